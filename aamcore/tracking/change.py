"""How much the picture of an object has changed since it was last looked at, so that a still one costs nothing."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import Pyramid
from aamcore.support.arrays import Image, Points
from aamcore.tracking.roi import extent

_SIDE = 96
_REACH = 1.5
"""The side of the region that is watched, in diagonals."""
_NOISE = 4
"""A spot must change by this many times the median change to have changed at all."""


class WatchedRegion:
    """A small picture of the surroundings of some points."""

    def __init__(self, image: Image, points: Points) -> None:
        scale = _SIDE / (_REACH * extent(points))
        self._into = Similarity(scale, complex(*(_SIDE / 2 - scale * (points.min(axis=0) + points.max(axis=0)) / 2)))
        self._picture = self._of(image)

    def change(self, image: Image) -> tuple[float, float]:
        """In the same region of a later image: the mean and the greatest spot's, as shares of the range of grey."""
        change = cv2.blur(np.abs(self._of(image) - self._picture), (2, 2)) / (np.ptp(self._picture) + 1e-20)
        return float(change.mean()), float(change.max() - _NOISE * np.median(change[::4, ::4]))

    def _of(self, image: Image) -> Image:
        return Pyramid(image).view(self._into, (_SIDE, _SIDE))
