"""One track in the second pass: heatmaps check that the object is there, and place the points that flow has lost.

Flow follows a contour or a rigid corner better than any heatmap of a few keyframes. It fails on a thin limb, and once
it has failed it stays wrong. So points on paths keep their places, and each loose point chooses among its heatmap's
peaks and the flow's place, over time.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np

from aamcore.geometry import Similarity, as_complex, as_points
from aamcore.imaging import match_patches, patch_similarity
from aamcore.support.arrays import Array, Floats, Image, Mask, Points
from aamcore.tracking.change import WatchedRegion
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import is_blank
from aamcore.tracking.heatmap_settings import HEATMAPS
from aamcore.tracking.identity import same_object
from aamcore.tracking.keyframe_heatmaps import Crop, KeyframeHeatmaps, log_likelihood
from aamcore.tracking.point_chains import ChainLink, max_marginals
from aamcore.tracking.result import Fits, TrackedFit

_FLOW = 0
"""The candidate that is the flow's place."""
_NEVER = -1e4


@dataclass(frozen=True, eq=False)
class _Look:
    """What one frame's crop showed. Arrays are (n, k), and places are complex, in the image."""

    places: Array
    heat: Floats
    chain: ChainLink
    upright: Similarity
    """From the image into the crop that would have suited the object best."""


class HeatmapTracker:
    """Is shown consecutive frames, and looks at those in which something has changed."""

    def __init__(self, inputs: TrackInputs, heatmaps: KeyframeHeatmaps, everyone: Fits) -> None:
        self._inputs, self._heatmaps, self._everyone = inputs, heatmaps, everyone
        self._often_absent = np.any([~shape.present for shape in inputs.keyframes.values()], axis=0)
        loose = inputs.run.loose
        self._loose = heatmaps.learnt & loose[heatmaps.points] & (len(heatmaps.points) == len(loose))
        self._looks: dict[int, _Look | None] = {}
        """None where the object is not there."""
        self._latest: tuple[int, Crop | None, WatchedRegion] | None = None
        """The frame that was looked at last, its crop if it held the object, and how it looked."""
        self._usual_match = 1.0
        self._turns = cycle([each for turn in HEATMAPS.turns for each in (turn, *[0] * (HEATMAPS.turn_every - 1))])

    def restart(self) -> None:
        self._looks, self._latest = {}, None

    def visit(self, index: int, image: Image, fits: Mapping[int, TrackedFit]) -> None:
        flow = fits.get(index)
        if flow is None or flow.lost or is_blank(image):
            self._latest = None
        elif self._is_due(index, image):
            self._look(index, image, fits)

    def results(self, frames: range, fits: Mapping[int, TrackedFit]) -> Iterator[tuple[int, TrackedFit]]:
        """For these frames, which are then forgotten. Later ones that have been visited have their say."""
        found = {index: look for index, look in self._looks.items() if look}
        chances = dict(zip(found, max_marginals([look.chain for look in found.values()]), strict=True))
        looked = np.array(list(self._looks))
        for index in frames if len(looked) else ():
            if index in fits and not fits[index].lost and index not in self._inputs.keyframes:
                at = int(np.searchsorted(looked, index, "right"))
                if at and self._looks[looked[at - 1]] is None:
                    yield index, self._inputs.pinned(index, TrackedFit.guessed(fits[index].points))
        if self._loose.any():
            yield from self._placed(frames, fits, chances)
        kept = looked[max(int(np.searchsorted(looked, frames.stop, "right")) - 1, 0) :].tolist()
        self._looks = {index: self._looks[index] for index in kept}

    def _placed(
        self, frames: range, fits: Mapping[int, TrackedFit], chances: Mapping[int, Floats]
    ) -> Iterator[tuple[int, TrackedFit]]:
        """Between two looks the picture hardly changed, so the first one's points hold, moved as the object did."""
        run, before = self._inputs.run, None
        for index in range(min(self._looks, default=frames.stop), frames.stop):
            if index not in fits or fits[index].lost or (index in self._looks and index not in chances):
                before = None
            elif look := self._looks.get(index):
                before, chosen = index, self._chosen(look, chances[index], fits[index])
            if before is None or index not in frames or index in self._inputs.keyframes:
                continue
            flow, (points, error, follows_flow, is_faint) = fits[index], chosen
            moves = flow.points - fits[before].points
            points = points + np.where(follows_flow[:, None], moves, np.median(moves, axis=0))
            may_be_hidden = self._often_absent | self._is_under_another(index, points)
            shown = flow.shown & ~(is_faint & may_be_hidden)
            fit = TrackedFit.rated(points, error, run.tolerance, shown, flow.identity_in_doubt)
            yield index, self._inputs.pinned(index, fit)

    def _is_under_another(self, index: int, points: Points) -> Mask:
        """(n,): which points lie within the outline of another track's object."""
        fits = (own.get(index) for track, own in self._everyone.items() if track != self._inputs.track)
        outlines = [cv2.convexHull(fit.points.astype(np.float32)) for fit in fits if fit and not fit.lost]
        return np.array([any(cv2.pointPolygonTest(each, xy, False) > 0 for each in outlines) for xy in points.tolist()])

    def _chosen(self, look: _Look, chances: Floats, flow: TrackedFit) -> tuple[Points, Floats, Mask, Mask]:
        """The points, their expected errors, which of them are the flow's, and which can hardly be made out."""
        rows, best = np.arange(len(chances)), chances.argmax(axis=1)
        gaps = np.abs(look.places - look.places[rows, best, None]) * look.upright.scale
        near = gaps < 2 * HEATMAPS.peak_error
        weights = near * (chances + 1e-3) * np.exp(log_likelihood(look.heat))
        place, heat = (weights * look.places).sum(axis=1) / weights.sum(axis=1), (near * look.heat).max(axis=1)
        variance = (HEATMAPS.peak_error / look.upright.scale / heat.clip(0.25, 1)) ** 2
        # Squared, since the peaks of one scene share their bias, and so must not dilute flow that is exact.
        share = near[:, _FLOW] / (1 + (flow.error**2 / variance) ** 2)
        agreement = np.interp(look.heat[:, _FLOW] / heat.clip(0.1), HEATMAPS.agreement, (0, 1))
        share = np.where(self._loose, np.maximum(share, near[:, _FLOW] * agreement), 1)
        place += share * (look.places[:, _FLOW] - place)
        is_faint = self._loose & (heat < HEATMAPS.faint)
        rival = (~near * chances).max(axis=1)
        astray = np.clip(rival / (1 + rival) + (1 - share) * np.interp(heat, (0.15, 0.7), (0.6, 0)), 0, 1)
        disputed = HEATMAPS.dispute * np.abs(place - look.places[:, _FLOW]) * (1 - heat.clip(0, 1))
        error = share * np.minimum(flow.error, np.sqrt(variance)) + (1 - share) * np.sqrt(variance)
        error += astray * HEATMAPS.usual_miss / look.upright.scale + disputed
        return as_points(place), np.where(self._loose, error, flow.error), share > 0.5, is_faint

    def _is_due(self, index: int, image: Image) -> bool:
        if self._latest is None or index in self._inputs.keyframes or index in self._inputs.pins:
            return True
        latest, _, region = self._latest
        mean, greatest = region.change(image)
        if index - latest >= HEATMAPS.longest_gap or mean > HEATMAPS.gross_change:
            return True
        return bool(self._loose.any() and greatest > HEATMAPS.change)

    def _look(self, index: int, image: Image, fits: Mapping[int, TrackedFit]) -> None:
        heatmaps, flow = self._heatmaps, fits[index]
        own, errors = flow.points[heatmaps.points], flow.error[heatmaps.points]
        latest, before = self._latest[:2] if self._latest else (index, None)
        earlier, poses = self._looks.get(latest) if before else None, [heatmaps.pose_of(own, 1 / (errors + 1) ** 2)]
        if earlier and self._loose.any() and same_object(flow.points, fits[latest].points):
            # Flow may have slid onto a wing, and have turned with it. Its step since the last look is still good.
            step = np.median(own - fits[latest].points, axis=0)
            poses.insert(0, earlier.upright @ Similarity(1, -complex(*step)))
        inside = flow.shown[heatmaps.points]
        crop, peaks, match = self._best_crop(image, poses, inside)
        at_flow = as_complex(crop.into(own))
        is_gone = max(match, heatmaps.match(crop, at_flow, inside)[0]) < heatmaps.absent_below
        is_gone &= index not in self._inputs.keyframes and index not in self._inputs.pins
        self._latest, self._looks[index] = (index, None if is_gone else crop, WatchedRegion(image, own)), None
        if is_gone:
            return
        if before and earlier:
            places, steps, news = _linked(before, earlier, crop, np.column_stack([at_flow, peaks]))
        else:
            places, steps = np.column_stack([at_flow, peaks, peaks[:, : HEATMAPS.carried]]), None
            news = np.ones((len(places), 1))
        heat = crop.read(crop.maps.heat, places)
        variance = (errors * crop.into.scale)[:, None] ** 2 + HEATMAPS.peak_error**2
        by_flow = np.exp(-0.5 * np.abs(places - at_flow[:, None]) ** 2 / variance) / (2 * np.pi * variance)
        claimed = heatmaps.claimed(crop, places, peaks[:, :1])
        by_flow *= HEATMAPS.flow_odds * np.exp(-claimed)  # flow that has slid onto another point is no witness
        odds = news * (log_likelihood(heat) + np.log(heatmaps.prior(places) + by_flow) - claimed)
        held = self._held(index)
        odds[held, _FLOW + 1 :], places[held, _FLOW + 1 :] = _NEVER, at_flow[held, None]
        upright = heatmaps.pose_change(crop, peaks[:, 0]) @ crop.into
        zoom = (poses[-1].scale / upright.scale) ** HEATMAPS.zoom_rate
        self._looks[index] = _Look(
            (places - crop.into.shift) / crop.into.turn,
            heat,
            ChainLink.after(earlier.chain if earlier else None, odds, steps),
            Similarity.about(heatmaps.mean.mean(axis=0), zoom) @ upright,
        )

    def _best_crop(self, image: Image, poses: list[Similarity], inside: Mask) -> tuple[Crop, Array, float]:
        """With its peaks and their match. A later pose is tried only if the earlier ones disappoint."""
        tried = []
        for pose in poses:
            tried.append(self._settled(image, pose, 3 if len(poses) == 1 else 1, inside))
            if tried[-1][2] > HEATMAPS.setback * self._usual_match:
                break
        best = max(tried, key=lambda each: each[2])
        if best[2] < HEATMAPS.upright and self._loose.any() and (angle := next(self._turns)):
            turned = Similarity.about(self._heatmaps.mean.mean(axis=0), angle=angle) @ best[0].into
            best = max(best, self._settled(image, turned, 2, inside), key=lambda each: each[2])
        self._usual_match += 0.1 * (best[2] - self._usual_match)
        return best

    def _settled(self, image: Image, pose: Similarity, crops: int, inside: Mask) -> tuple[Crop, Array, float]:
        crop, peaks = self._heatmaps.settled_crop(image, pose, crops)
        return crop, peaks, self._heatmaps.match(crop, peaks[:, 0], inside)[0]

    def _held(self, index: int) -> Array:
        """(n,): the points that must be where the first pass has them."""
        held = np.zeros(self._inputs.run.scheme.size, bool)
        for near in range(index - HEATMAPS.pinned_frames, index + HEATMAPS.pinned_frames + 1):
            held[list(self._inputs.pins.get(near, ()))] = True
        if index in self._inputs.keyframes:
            held |= self._inputs.keyframes[index].present
        return np.asarray(held[self._heatmaps.points] | ~self._loose)


def _linked(before: Crop, earlier: _Look, crop: Crop, places: Array) -> tuple[Array, Floats | None, Floats]:
    """The (n, k) candidates, with the best earlier ones carried here, the log odds of each step to them, and the (n, 1)
    weight of this look. A picture that has not changed only repeats the heatmaps' mistakes.
    """
    starts = before.into.turn * earlier.places + before.into.shift
    ends, slips = _followed(before, crop, starts)
    best = np.argsort(-_distinct(earlier, starts))[:, : HEATMAPS.carried]
    places = np.column_stack([places, np.take_along_axis(ends, best, axis=1)])
    near = np.exp(-0.5 * (np.abs(places[:, None] - ends[..., None]) / HEATMAPS.peak_error) ** 2)
    far = (1 + (np.abs(places[:, None] - starts[..., None]) / HEATMAPS.stride) ** 2 / 2) ** -2
    news = np.minimum(slips.mean(axis=1, keepdims=True) / HEATMAPS.fresh, 1)
    return places, np.log((1 - slips[..., None]) * near + slips[..., None] * far), news


def _followed(before: Crop, crop: Crop, starts: Array) -> tuple[Array, Floats]:
    """Where these places of the earlier crop have gone, and the chance of each that its point has not gone with it.

    A foot on the ground stays where it was in the image, and the body where it was in the crop, so both are tried.
    """
    points = np.tile(as_points(starts).reshape(-1, 2), (2, 1))
    guesses = np.vstack([points[: starts.size], (crop.into @ before.into.inverse)(points[: starts.size])])
    ends, _ = match_patches(before.picture, points, crop.picture, guesses)
    alike = patch_similarity(before.picture, points, crop.picture, ends).reshape(2, *starts.shape)
    on_body, on_ground = as_complex(ends).reshape(alike.shape)
    slips = np.clip(2 * (1 - alike.max(axis=0)), 0, 0.9) ** 2 + HEATMAPS.least_slip
    return np.where(alike[0] >= alike[1], on_body, on_ground), slips


def _distinct(look: _Look, places: Array) -> Floats:
    """The candidates' forward scores, but for those that a better one lies on."""
    scores = look.chain.forward - 1e-6 * np.arange(places.shape[1])
    beaten = (np.abs(places[:, None] - places[..., None]) < HEATMAPS.peak_error) & (scores[:, None] > scores[..., None])
    return np.where(beaten.any(axis=2), _NEVER, scores)
