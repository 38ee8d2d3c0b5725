"""Frames whose points are estimated, and the motion measured between two of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.imaging import DenseFlow, match_patches, patch_similarity, read_at
from aamcore.support.arrays import Array, Floats, Points
from aamcore.tracking.roi import Roi, RoiCropper

_LEAST_VARIANCE = 0.002
_USUAL_VARIANCE = 0.3
_SHARP = 0.03
"""A fine match is trusted less than its own variance says once that is above this: it is then on soft texture."""
_DISAGREEMENT = 0.1
_ROUND_TRIP = 3.0


@dataclass(eq=False)
class Node:
    """A frame in the graph. Positions are in its coarse picture, and variances in those pixels squared."""

    index: int
    view: Roi
    points: Points
    variance: Floats
    """(n,): what has built up on the best way here from a label."""
    thumbnail: Array
    anchor: Points
    anchor_variance: Floats
    """(n,): how firmly each point is held at `anchor`, whatever its links say. Infinite where it is not."""
    seen: Floats
    """(n,), 0 to 1: how surely the picture shows each point's own surroundings, and not something in front."""
    health: float = 1.0
    is_keyframe: bool = False
    settled: bool = False

    @property
    def in_frame(self) -> Points:
        return self.view.placement.inverse(self.points)


class FlowLink:
    """The motion of each point from a node into another view, measured at two scales.

    Dense flow at the coarse scale finds large and soft motion. Small patches at the fine scale are far more exact
    where there is sharp texture to hold on to. Each counts by its own variance.
    """

    def __init__(self, flow: DenseFlow, cropper: RoiCropper, source: Node, supports: Points, view: Roi) -> None:
        self.source = source
        self.forward = flow.between(source.view.coarse, view.coarse)
        self.backward: Array | None = None
        self.unlikeness = 0.0
        """How different the two frames look as a whole, from 0."""
        self._step = step = read_at(self.forward, supports[None])[0]
        self._ends = supports + step
        self.similarity = patch_similarity(source.view.coarse, supports, view.coarse, self._ends)
        start = cropper.zoom(source.points)
        end, variance = match_patches(source.view.fine, start, view.fine, start + step * cropper.zoom.scale)
        self._fine_step = (end - start) / cropper.zoom.scale
        self._fine_variance = variance / cropper.zoom.scale**2

    @property
    def recognition(self) -> Floats:
        """`similarity`, less where the flow does not lead back. Flow finds some likeness even in unrelated pictures."""
        if self.backward is None:
            return self.similarity
        miss = self._step + read_at(self.backward, self._ends[None])[0]
        return np.asarray(self.similarity / (1 + np.vecdot(miss, miss) / _ROUND_TRIP**2))

    def measure(self, supports: Points, target_supports: Points | None = None) -> tuple[Points, Floats]:
        """Each point's step from the source's picture to the other, and its variance."""
        step = read_at(self.forward, supports[None])[0].astype(np.float64)
        mismatch = (1 - self.similarity) / np.maximum(self.similarity, 0.02)
        variance = _LEAST_VARIANCE + self.unlikeness + mismatch
        if self.backward is not None:
            back = read_at(self.backward, (supports + step if target_supports is None else target_supports)[None])[0]
            variance += np.vecdot(step + back, step + back)
            step = (step - back) / 2
            variance *= np.sqrt(variance / _USUAL_VARIANCE)  # poor links all fall short, so many do not make a good one
        apart = self._fine_step - step
        fine_variance = self._fine_variance**2 / _SHARP + _DISAGREEMENT * np.vecdot(apart, apart) + 1e-5
        share = variance / (variance + fine_variance)
        return step + share[:, None] * apart, variance * (1 - share) / np.maximum(self.source.seen, 0.02)
