"""What a model keeps of one label: its points, and the part of the image around them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.arrays import Image, Points
from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import cut, shrink
from aamcore.shapes import Example, Shape

MARGIN = 0.3
"""How much of the surroundings is kept, as a share of the shape's diagonal."""


@dataclass(frozen=True, eq=False)
class Exemplar:
    name: str
    group: str
    stamp: str
    shape: Shape
    """The label, in its image's pixels."""
    image: Image
    placement: Similarity
    """Maps the original image's pixels into `image`."""
    points: Points
    """In `image`. Points that were not placed are estimated from the others."""
    inherited: bool = False
    """It came with a base model, and is not one of this set's labels."""

    @classmethod
    def cut_from(cls, example: Example, points: Points, detail: int) -> Exemplar:
        """`points` are the example's own, completed."""
        size = diagonal(points)
        crop, into_crop = cut(example.pixels(), points.min(axis=0) - MARGIN * size, points.max(axis=0) + MARGIN * size)
        small, into_small = shrink(crop, detail / size)
        placement = into_small @ into_crop
        kept = np.array(small)  # a view would keep the whole image alive
        return cls(example.name, example.group, example.stamp, example.shape, kept, placement, placement(points))
