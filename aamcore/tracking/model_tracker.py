"""One track in the second pass, where the model has learnt from other recordings and so knows more than flow."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from aamcore.fitting import detect, fit, fit_near
from aamcore.model import Model
from aamcore.support.arrays import Floats, Image, Mask, Points
from aamcore.tracking.change import WatchedRegion
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import is_blank
from aamcore.tracking.identity import is_taken, same_object, separation
from aamcore.tracking.result import Fits, TrackedFit
from aamcore.tracking.roi import extent
from aamcore.tracking.spans import stretches

_LONGEST_GAP = 12
_MOVE = 0.04
"""Of the diagonal. The model is fitted again after so many frames, or when some point has moved this far."""
_CHANGE = 0.03
"""Or when the picture has changed by this share of its range of grey, on average."""
_PATIENCE = 8
"""After so many failures in a row, an object that is lost is sought only now and then."""
_SURE = 0.9
"""A fit with less confidence has the whole image searched."""
_DRIFT = 0.4
"""The share of a point's step by which flow may be wrong."""
_NOISE = 0.002
"""Of the diagonal: the same for a point that stands still."""
_ABSENT = 0.05
"""A confidence under which the model overrules flow that is in good health."""


class ModelTracker:
    """Fits the model now and then, and moves the flow's track onto those fits by a Kalman smoother."""

    def __init__(self, inputs: TrackInputs, model: Model, everyone: Fits) -> None:
        self._inputs, self._model, self._everyone = inputs, model, everyone
        self.restart()

    def restart(self) -> None:
        self._fitted: dict[int, TrackedFit] = {}
        self._latest: tuple[int, WatchedRegion] | None = None
        self._failures = 0

    def visit(self, index: int, image: Image, fits: Mapping[int, TrackedFit]) -> None:
        flow, keyframes = fits.get(index), self._inputs.keyframes
        # Flow from a keyframe knows better than the model when part of the object is covered.
        if flow is None or index in keyframes or (flow.lost and keyframes) or is_blank(image):
            self._latest = None
        elif self._is_due(index, image, fits):
            self._fitted[index] = found = self._fit(index, flow)
            self._latest = index, WatchedRegion(image, (flow if found.lost else found).points)
            self._failures = self._failures + 1 if found.lost else 0

    def _is_due(self, index: int, image: Image, fits: Mapping[int, TrackedFit]) -> bool:
        if self._latest is None or index - self._latest[0] >= _LONGEST_GAP:
            return True
        flow, before = fits[index], fits[self._latest[0]]
        if flow.lost or before.lost:
            return not flow.lost or self._failures < _PATIENCE
        has_moved = np.hypot(*(flow.points - before.points).T).max() > _MOVE * extent(flow.points)
        return bool(has_moved or self._latest[1].change(image)[0] > _CHANGE)

    def _fit(self, index: int, flow: TrackedFit) -> TrackedFit:
        """From the flow's points; or, where those prove a poor start, the best object that no other track has."""
        image, pins = self._inputs.run.frames[index], self._inputs.pins.get(index)
        # With no label to vouch for it, flow may have a point wrong, and patches would keep it there.
        found = (fit if self._inputs.keyframes else fit_near)(self._model, image, flow.points, pins)
        if (found.confidence < _SURE or separation(found.points, flow.points) > _MOVE or flow.lost) and not pins:
            others = (own.get(index) for track, own in self._everyone.items() if track != self._inputs.track)
            taken = [other.points for other in others if other and not other.lost]
            free = [each for each in detect(self._model, image) if not is_taken(each.points, taken)]
            if self._inputs.keyframes:
                free = [each for each in free if same_object(each.points, flow.points)]
            found = min(free, key=lambda each: separation(each.points, flow.points), default=found)
            if found.lost and not (self._inputs.keyframes or taken):
                found = fit(self._model, image)
        return TrackedFit.of(found)

    def results(self, frames: range, fits: Mapping[int, TrackedFit]) -> Iterator[tuple[int, TrackedFit]]:
        reach = range(frames.start - 2 * _LONGEST_GAP, frames.stop + 2 * _LONGEST_GAP)
        for index, found in self._fitted.items():
            if index in frames and fits[index].lost and found.lost:
                yield index, self._inputs.pinned(index, TrackedFit.guessed(found.points))
            elif index in frames and fits[index].lost:
                yield index, self._rated(index, found.points, found.error, found.shown, len(self._everyone) > 1)
        for stretch in stretches(index for index in reach if index in fits and not fits[index].lost):
            yield from (result for result in self._corrected(stretch, fits) if result[0] in frames)
        self._fitted = {i: found for i, found in self._fitted.items() if i >= frames.stop - 2 * _LONGEST_GAP}

    def _corrected(self, stretch: range, fits: Mapping[int, TrackedFit]) -> Iterator[tuple[int, TrackedFit]]:
        fitted = {index: found for index, found in self._fitted.items() if index in stretch}
        if not fitted:
            return
        inputs, track = self._inputs, np.array([fits[index].points for index in stretch])
        offsets, variances = np.zeros_like(track), np.full(track.shape[:2], np.inf)
        for at, index in enumerate(stretch):
            if index in inputs.keyframes:
                variances[at, inputs.keyframes[index].present] = 1e-9
            elif (found := fitted.get(index)) and not found.lost:
                own = found.error**2 + 1e-9
                # With keyframes, the flow's own place is an opinion too.
                share = 1 / (1 + own / (fits[index].error ** 2 + 1e-9)) if inputs.keyframes else np.ones(len(own))
                offsets[at], variances[at] = share[:, None] * (found.points - track[at]), share * own
        steps = np.linalg.norm(np.diff(track, axis=0, prepend=track[:1]), axis=2)
        drifts = (_DRIFT * steps) ** 2 + (_NOISE * extent(track[0])) ** 2
        for before, after in pairwise(np.flatnonzero(np.isfinite(variances).any(axis=1))):
            # Where the whole shape's offset jumps, flow has missed a move, and the fits must not be averaged.
            jump = np.median(((offsets[after] - offsets[before]) ** 2).sum(axis=1) - variances[[before, after]].sum(0))
            drifts[after] += 10 * max(jump, 0)
        offsets, smoothed = _kalman_smoothed(offsets, variances, drifts)
        for at, index in enumerate(stretch):
            if index in inputs.keyframes:
                continue
            flow, nearest = fits[index], fitted[min(fitted, key=lambda other: abs(other - index))]
            if nearest.lost and not inputs.keyframes and (index in fitted or nearest.confidence < _ABSENT):
                yield index, inputs.pinned(index, TrackedFit.guessed(nearest.points))
                continue
            # The fits share their errors, so many are no surer than one.
            error = np.minimum(nearest.error, flow.error) if inputs.keyframes else nearest.error
            error = np.minimum(np.maximum(error, np.sqrt(smoothed[at])), extent(flow.points))
            shown = flow.shown & (nearest.shown | nearest.lost)
            yield index, self._rated(index, track[at] + offsets[at], error, shown, flow.identity_in_doubt)

    def _rated(self, index: int, points: Points, error: Floats, shown: Mask, in_doubt: bool) -> TrackedFit:
        return self._inputs.pinned(index, TrackedFit.rated(points, error, self._inputs.run.tolerance, shown, in_doubt))


def _kalman_smoothed(values: Floats, variances: Floats, drifts: Floats) -> tuple[Floats, Floats]:
    """The means and variances of a random walk (Rauch, Tung and Striebel, 1965).

    It is seen as (frames, n, 2) `values` with (frames, n) `variances`, and gains `drifts` of variance on each frame.
    """
    means, spreads = np.zeros_like(values), np.zeros_like(variances)
    mean, spread = np.zeros_like(values[0]), np.full(values.shape[1], 1e8)
    for at in range(len(values)):
        spread = spread + drifts[at]
        gain = spread / (spread + variances[at])
        means[at] = mean = mean + gain[:, None] * (values[at] - mean)
        spreads[at] = spread = (1 - gain) * spread
    for at in range(len(values) - 2, -1, -1):
        ahead = spreads[at] + drifts[at + 1]
        gain = spreads[at] / ahead
        means[at] += gain[:, None] * (means[at + 1] - means[at])
        spreads[at] += gain**2 * (spreads[at + 1] - ahead)
    return means, spreads
