"""Motion between two 8-bit grey pictures of the same size."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from aamcore.support.arrays import Array, Floats, Points

FLOW_PATCH = 8
"""The side of the patches that dense flow matches, in pixels."""
_WINDOW = 9
_SAME = 2
"""Grey levels. Pictures that nowhere differ by more show no motion, and much of a video of animals is so."""
_QUIET = 12.0
"""The variance, in grey levels, below which a patch counts as blank."""


class DenseFlow:
    """Dense inverse search (Kroeger and others, ECCV 2016) with variational refinement. One thread uses each."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(0)
        self._search.setPatchSize(FLOW_PATCH)
        self._search.setPatchStride(FLOW_PATCH // 2)
        self._search.setGradientDescentIterations(6)
        self._search.setVariationalRefinementIterations(4)
        self._search.setVariationalRefinementAlpha(15)
        self._search.setVariationalRefinementDelta(20)

    def between(self, first: Array, second: Array) -> Array:
        """(h, w, 2): how far each pixel of `first` moves."""
        if cv2.norm(first, second, cv2.NORM_INF) <= _SAME:
            return np.zeros((*first.shape, 2), np.float32)
        return self._search.calc(first, second, None)  # type: ignore[call-overload,no-any-return]


def read_at(picture: Array, places: Array) -> Array:
    """The picture or flow at (k, m, 2) places, interpolated. Its border is repeated."""
    return cv2.remap(picture, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@cache
def _grid(side: int) -> Array:
    steps = np.arange(side, dtype=np.float32) - (side - 1) / 2
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _patches(picture: Array, points: Points, side: int = _WINDOW) -> Array:
    """(n, side * side), each less its mean."""
    values = read_at(picture, points.astype(np.float32)[:, None] + _grid(side)).astype(np.float32)
    values -= values.sum(axis=1, keepdims=True) / side**2
    return values


def patch_similarity(first: Array, points: Points, second: Array, moved: Points) -> Floats:
    """(n,): how alike the patches at `points` and at `moved` are: 1 if the same, about 0 if unrelated."""
    before, after = _patches(first, points), _patches(second, moved)
    energy = np.vecdot(before, before) + np.vecdot(after, after) + _QUIET * _WINDOW**2
    after -= before
    return np.asarray(1 - np.vecdot(after, after) / energy, np.float64)


def match_patches(first: Array, points: Points, second: Array, guess: Points) -> tuple[Points, Floats]:
    """Where small patches go, by Lucas-Kanade from a close guess, and each match's variance in pixels squared.

    The variance is that of the shift which would explain what is left of the difference between the patches,
    in the direction that their texture constrains least.
    """
    found, converged, _ = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        points.astype(np.float32),
        guess.astype(np.float32),
        winSize=(_WINDOW, _WINDOW),
        maxLevel=0,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.01),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    moved = np.where(converged, found, guess)
    before = _patches(first, points)
    left = _patches(second, moved) - before
    square = before.reshape(-1, _WINDOW, _WINDOW)
    across = (square[:, 1:-1, 2:] - square[:, 1:-1, :-2]).reshape(len(points), -1)
    down = (square[:, 2:, 1:-1] - square[:, :-2, 1:-1]).reshape(len(points), -1)
    xx, xy, yy = np.vecdot(across, across), np.vecdot(across, down), np.vecdot(down, down)
    weakest = (xx + yy - np.hypot(xx - yy, 2 * xy)) / (8 * across.shape[1])
    variance = (np.vecdot(left, left) / _WINDOW**2 + 1) / np.maximum(weakest, 1e-6)
    return moved, np.where(converged[:, 0], variance, np.inf)
