"""The eight ways in which a stored picture may have to be turned or mirrored to stand upright."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aamcore.support.arrays import Array, Image


class Orientation(NamedTuple):
    """Applied in this order."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def from_exif(cls, tag: object) -> Orientation:
        return cls(tag in (5, 6, 7, 8), tag in (2, 3, 6, 7), tag in (3, 4, 7, 8))

    @classmethod
    def from_matrix(cls, matrix: Array) -> Orientation:
        """From a video's display matrix, which takes (x, y) to (ax + cy, bx + dy)."""
        a, b, _, c, d = matrix[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.transpose else (width, height)

    def upright(self, image: Image) -> Image:
        """An array that can be written to, and that is no view of a decoder's memory."""
        if not any(self):
            return np.require(image, requirements=["C", "O", "W"])
        import cv2  # many times quicker at this than numpy

        image = cv2.transpose(image) if self.transpose else image
        return cv2.flip(image, self.flip_x - 2 * (self.flip_x and self.flip_y)) if self.flip_x or self.flip_y else image
