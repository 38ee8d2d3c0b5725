"""Read an image at other positions and scales, with no half-pixel bias."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.arrays import Array, Image
from aamcore.geometry import Similarity


def to_grey(image: Image) -> Array:
    """(h, w) float32 in the image's own units, with NaN and infinity as 0."""
    if image.dtype not in (np.uint8, np.uint16):
        image = np.nan_to_num(image.astype(np.float32), copy=False, posinf=0, neginf=0)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    return grey.astype(np.float32, copy=False)


def cut(image: Image, low: Array, high: Array) -> tuple[Image, Similarity]:
    """The part of the image in the box from `low` to `high` (x, y), never empty, and the map into it."""
    last = np.array(image.shape[1::-1]) - 1
    left, top = np.clip(np.floor(low), 0, last).astype(int)
    right, bottom = np.clip(np.ceil(high), 0, last).astype(int) + 1
    return image[top:bottom, left:right], Similarity(1, -complex(left, top))


def shrink(image: Image, scale: float) -> tuple[Image, Similarity]:
    """The image reduced by averaging, and the map into it. It is never enlarged."""
    scale = max(scale, 1 / min(image.shape[:2]))
    if scale >= 1:
        return image, Similarity()
    if image.dtype not in (np.uint8, np.uint16, np.float32):
        image = image.astype(np.float32)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return small, Similarity(scale, (scale - 1) / 2 * (1 + 1j))


class Pyramid:
    """A grey image at halving sizes, made as they are needed. `placement` maps outside coordinates into the image."""

    def __init__(self, grey: Array, placement: Similarity | None = None) -> None:
        self._levels = [grey]
        self._placement = placement or Similarity()

    def view(self, into: Similarity, size: tuple[int, int]) -> Array:
        """The (width, height) picture in which a point p appears at `into(p)`. The image's border is repeated."""
        back = self._placement @ into.inverse
        halvings = max(0, int(np.floor(np.log2(back.scale) + 0.25)))
        while len(self._levels) <= halvings:
            self._levels.append(cv2.pyrDown(self._levels[-1]))  # pixel 2i becomes pixel i
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        matrix = back.matrix / 2**halvings
        return cv2.warpAffine(self._levels[halvings], matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
