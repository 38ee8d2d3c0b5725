"""Read an image at other positions and scales, with no half-pixel bias."""

from __future__ import annotations

import math

import cv2
import numpy as np

from aamcore.geometry import Similarity
from aamcore.support.arrays import Array, Image

_LARGE = 12


def as_filterable(image: Image) -> Image:
    """The image in a type that OpenCV can filter, with NaN and infinity as 0."""
    if image.dtype in (np.uint8, np.uint16):
        return image
    return np.nan_to_num(image.astype(np.float32), copy=False, posinf=0, neginf=0)


def to_grey(image: Image) -> Array:
    """(h, w) float32 in the image's own units."""
    image = as_filterable(image)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    return grey.astype(np.float32, copy=False)


def has_colour(image: Image) -> bool:
    """False for a grey picture, even one that is stored as RGB."""
    if image.ndim == 2:
        return False
    step = max(1, min(image.shape[:2]) // 16)
    sparse = as_filterable(image[::step, ::step]).astype(np.float32)
    return bool(np.abs(sparse[..., ::2] - sparse[..., 1:2]).mean() > 0.007 * sparse.std())


def cut(image: Image, low: Array, high: Array) -> tuple[Image, Similarity]:
    """The part of the image in the box from `low` to `high` (x, y), never empty, and the map into it."""
    last = np.array(image.shape[1::-1]) - 1
    left, top = np.clip(np.floor(low), 0, last).astype(int)
    right, bottom = np.clip(np.ceil(high), 0, last).astype(int) + 1
    return image[top:bottom, left:right], Similarity(1, -complex(left, top))


def shrink(image: Image, scale: float) -> tuple[Image, Similarity]:
    """The image reduced by averaging, and the map into it. It is never enlarged."""
    remaining = scale = min(max(scale, 1 / min(image.shape[:2])), 1.0)
    if scale < 1:
        image = as_filterable(image)
    while remaining < 1:  # linear steps of a half or more skip no pixel, and are ten times as fast as INTER_AREA
        step = max(remaining, 0.5 if min(image.shape[:2]) > 3 else 0)
        image, remaining = cv2.resize(image, None, fx=step, fy=step, interpolation=cv2.INTER_LINEAR), remaining / step
    return image, Similarity(scale, (scale - 1) / 2 * (1 + 1j))


class Pyramid:
    """An image at halving sizes, made as they are needed. `placement` maps outside coordinates into the image."""

    def __init__(self, image: Image, placement: Similarity | None = None) -> None:
        self._levels = [as_filterable(image)]
        self._placement = placement or Similarity()

    def view(self, into: Similarity, size: tuple[int, int]) -> Array:
        """The float32 (width, height) picture in which a point p appears at `into(p)`. The border is repeated."""
        back = self._placement @ into.inverse
        halvings = max(0, math.floor(math.log2(back.scale) + 0.25))
        while len(self._levels) <= halvings:
            self._levels.append(cv2.pyrDown(self._levels[-1]))  # pixel 2i becomes pixel i
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        source, back = self._levels[halvings], Similarity(0.5**halvings) @ back
        if source.size > _LARGE * size[0] * size[1]:
            corners = back(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * size)
            source, into_part = cut(source, corners.min(axis=0) - 1, corners.max(axis=0) + 1)
            back = into_part @ back
        source = source.astype(np.float32, copy=False)  # or the picture would be rounded to the image's type
        return cv2.warpAffine(source, back.matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
