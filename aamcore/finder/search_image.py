"""An image as the finder reads it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import Pyramid, as_filterable, cut, has_colour, shrink
from aamcore.support.arrays import Array, Image, Points

_KEPT_REACH = 0.45
"""How far beyond a label its image is kept in detail, as a share of the diagonal: enough for a turned crop."""
_CLIPPED = 0.3
"""Percent of the pixels, at each end, that are outside a picture's range of brightness."""


@dataclass(frozen=True, eq=False)
class SearchImage:
    """The whole of an image, perhaps reduced, and perhaps one part of it in more detail."""

    extent: tuple[int, int]
    """The original's (width, height), in whose pixels all points are."""
    layers: tuple[tuple[Image, Similarity], ...]
    """Each picture with the map into it, the whole first."""

    @classmethod
    def of(cls, image: Image) -> SearchImage:
        return cls((image.shape[1], image.shape[0]), ((as_filterable(image), Similarity()),))

    @classmethod
    def around(cls, image: Image, points: Points) -> SearchImage:
        """A copy that is small enough to keep, and that still serves to learn and to find the object at `points`."""
        height, width = image.shape[:2]
        zoom, size = (METHOD.overview_areas[-1] / (width * height)) ** 0.5, diagonal(points)
        layers = [shrink(as_filterable(image), zoom)]
        if (detail := METHOD.crop_size / size) > zoom < 1:
            part, into_part = cut(
                image, points.min(axis=0) - _KEPT_REACH * size, points.max(axis=0) + _KEPT_REACH * size
            )
            small, into_small = shrink(as_filterable(part), detail)
            layers.append((small, into_small @ into_part))
        grey = image.ndim == 3 and not any(has_colour(layer) for layer, _ in layers)
        return cls((width, height), tuple((np.array(layer[..., 1] if grey else layer), into) for layer, into in layers))

    @property
    def size(self) -> float:
        """The side of a square of the image's area."""
        return float(np.sqrt(self.extent[0] * self.extent[1]))

    def picture(self, into: Similarity, size: tuple[int, int]) -> Array:
        """The (height, width, 3) uint8 picture in which a point p appears at `into(p)`.

        Its own range of brightness is stretched to 0..255, so that bit depth and exposure make no difference.
        """
        (whole, placement), *details = self.layers
        values = _resampled(whole, placement, into, size)
        for part, placement in details:
            if into.scale > self.layers[0][1].scale:
                covered = cv2.warpAffine(np.ones(part.shape[:2], np.uint8), (into @ placement.inverse).matrix, size)
                cv2.copyTo(_resampled(part, placement, into, size), covered, values)
        low, high = np.percentile(values[::3, ::3], [_CLIPPED, 100 - _CLIPPED]).tolist()
        gain = 255 / max(high - low, 1e-5 * abs(high), 1e-30)
        stretched: Array = ((values - low) * gain + 0.5).clip(0, 255).astype(np.uint8)
        return stretched if stretched.ndim == 3 else cv2.cvtColor(stretched, cv2.COLOR_GRAY2RGB)

    def shows(self, places: Array) -> Array:
        """Which of the complex positions lie on the image."""
        width, height = self.extent
        return np.asarray(
            (np.abs(places.real + 0.5 - width / 2) < width / 2) & (np.abs(places.imag + 0.5 - height / 2) < height / 2)
        )


def _resampled(image: Image, placement: Similarity, into: Similarity, size: tuple[int, int]) -> Array:
    """Only the part that is seen is reduced, so a crop costs the same in any size of image."""
    corners = (placement @ into.inverse)(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * np.add(size, 8) - 4)
    part, into_part = cut(image, corners.min(axis=0), corners.max(axis=0))
    small, into_small = shrink(part, into.scale / placement.scale)
    return Pyramid(small, into_small @ into_part @ placement).view(into, size)
