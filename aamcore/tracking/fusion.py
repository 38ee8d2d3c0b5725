"""Weigh the model's fit against the flow's, point by point.

Flow follows looks that no keyframe shows, but its errors build up along the way. The model does not drift, but
when the object does something that it has not seen, it stays near the shapes that it knows.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from aamcore.fitting import refine
from aamcore.geometry import as_complex
from aamcore.model import Model
from aamcore.support.arrays import Floats, Points
from aamcore.tracking.roi import Roi, RoiCropper
from aamcore.tracking.smoothing import FlowStep, interpolated

_USUAL_RESPONSE = 0.85
_ASSUMED_DEFORMATION = 0.005
"""Of the shape's RMS radius. A track that deforms less than this says little of the model's response."""
_MODEL_VARIANCE = 0.03
_RESPONSE_POWER = 6
"""The model's variance counts for this much beside the flow's, divided by this power of its response."""
_FLOW_ERROR, _MODEL_ERROR = 1.8, 0.85
"""What each misses by on average, over the deviation that it states."""
_NOTICEABLE = 0.25
"""In the pixels of a coarse picture."""
_LONGEST_SILENCE = 5
_REVIEW_AT = 16, 64, 256


class _ModelEstimate(NamedTuple):
    step: FlowStep
    points: Points
    uncertainty: Floats


class Fusion:
    """Fuses the model's fits with the flow. The model is fitted only when the shape has changed enough to matter."""

    def __init__(self, cropper: RoiCropper) -> None:
        self._cropper = cropper
        self._response = _USUAL_RESPONSE
        self._opinions: dict[int, _ModelEstimate] = {}
        self._latest: _ModelEstimate | None = None

    def consult(self, model: Model, step: FlowStep, view: Roi) -> None:
        points, latest = step.points, self._latest
        if latest and latest.step.node is step.node and abs(step.index - latest.step.index) < _LONGEST_SILENCE:
            change = points - latest.step.points
            deformation = np.linalg.norm(change - change.mean(axis=0), axis=1) * view.placement.scale
            if (self._share(step.variance, latest.uncertainty) * deformation).max() < _NOTICEABLE:
                return
        into = self._cropper.zoom @ view.placement
        found = refine(model, view.fine, into(points))
        assert found.uncertainty is not None
        self._latest = _ModelEstimate(step, into.inverse(found.points), found.uncertainty / into.scale)
        self._opinions[step.index] = self._latest
        if len(self._opinions) in _REVIEW_AT:
            self.review()

    def review(self) -> None:
        """Measure again how well the model keeps up."""
        if opinions := self._opinions.values():
            flowed = np.array([opinion.step.points for opinion in opinions])
            self._response = _response(flowed, np.array([opinion.points for opinion in opinions]))

    def quick(self, step: FlowStep) -> tuple[Points, Floats]:
        """The points of the newest frame, and how far each is expected to be from its place."""
        if (latest := self._latest) is None or latest.step.node is not step.node:
            return step.points, _FLOW_ERROR * np.sqrt(step.variance)
        return self._fused(step.points, step.variance, latest.points - latest.step.points, latest.uncertainty)

    def track(self, steps: Sequence[FlowStep]) -> tuple[Floats, Floats]:
        """As `quick`, for consecutive frames. Between two opinions, the flow shows the way."""
        points, variances = np.array([step.points for step in steps]), np.array([step.variance for step in steps])
        opinions = (self._opinions.get(step.index) for step in steps)
        asked = {at: opinion for at, opinion in enumerate(opinions) if opinion and opinion.step is steps[at]}
        if not asked:
            return points, _FLOW_ERROR * np.sqrt(variances)
        # By how far the shape has come, not by time, so that a sudden change does not leak into the frames before it.
        shapes = points - points.mean(axis=1, keepdims=True)
        way = np.cumsum((np.diff(shapes, axis=0, prepend=shapes[:1]) ** 2).sum(axis=(1, 2)) + 1e-6)
        offsets = interpolated({way[at]: opinion.points - points[at] for at, opinion in asked.items()}, way)
        uncertainty = interpolated({way[at]: opinion.uncertainty for at, opinion in asked.items()}, way)
        return self._fused(points, variances, offsets, uncertainty)

    def forget(self, keep: Container[int]) -> None:
        self._opinions = {index: opinion for index, opinion in self._opinions.items() if index in keep}

    def _share(self, variance: Floats, uncertainty: Floats) -> Floats:
        return variance / (variance + _MODEL_VARIANCE * uncertainty**2 / self._response**_RESPONSE_POWER)

    def _fused(self, points: Floats, variance: Floats, offsets: Floats, uncertainty: Floats) -> tuple[Floats, Floats]:
        share = self._share(variance, uncertainty)
        error = (1 - share) * _FLOW_ERROR * np.sqrt(variance) + share * _MODEL_ERROR * uncertainty
        return points + share[..., None] * offsets, error


def _response(flowed: Floats, fitted: Floats) -> float:
    """How much of the deformation in the flow's (frames, n, 2) track is in the model's too: 1 if it keeps up."""
    tracks = as_complex(np.array([flowed, fitted]))
    tracks = tracks - tracks.mean(axis=2, keepdims=True)
    first = tracks[0, 0] / np.linalg.norm(tracks[0, 0])
    aligned = tracks * (np.vecdot(tracks, first) / (np.vecdot(tracks, tracks).real + 1e-12))[..., None]
    ours, theirs = aligned - aligned.mean(axis=1, keepdims=True)
    assumed = len(flowed) * _ASSUMED_DEFORMATION**2
    shared = np.vdot(ours, theirs).real + assumed * _USUAL_RESPONSE
    return float(np.clip(shared / (np.vdot(ours, ours).real + assumed), 0.05, 1.1))
