"""What a model keeps of one label: its points, and the part of the image around them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import Pyramid, cut, shrink, to_grey
from aamcore.shapes import Example, Origin, Shape
from aamcore.support.arrays import Array, Image, Points
from aamcore.support.errors import ModelError

MARGIN = 0.3
"""How much of the surroundings is kept, as a share of the shape's diagonal."""
_THUMBNAIL = 12


@dataclass(frozen=True, eq=False)
class Exemplar:
    """One training label, with the crop of its image."""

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
    source: str = ""
    """Names the image, which the instances on one frame share."""

    @classmethod
    def cut_from(cls, example: Example, detail: int) -> Exemplar:
        """The points that the label does not place are still to be estimated, with `with_points`."""
        shape, image = example.shape, checked_image(example.pixels())
        placed = shape.points[shape.placed]
        margin = (MARGIN if shape.placed.all() else 1.5 * MARGIN) * diagonal(placed)
        crop, into_crop = cut(image, placed.min(axis=0) - margin, placed.max(axis=0) + margin)
        small, into_small = shrink(crop, detail / diagonal(placed))
        placement = into_small @ into_crop
        kept = np.array(small) if small is crop else small  # a view would keep the whole image alive
        return cls(
            example.name,
            example.group,
            example.stamp,
            shape,
            kept,
            placement,
            placement(shape.points),
            source=example.source,
        )

    def with_points(self, points: Points) -> Exemplar:
        """`points` are in the original image."""
        return replace(self, points=self.placement(points))

    @property
    def fingerprint(self) -> Hashable:
        """A key that is equal for two live exemplars with the same image, points and states."""
        return id(self.image), self.shape.states.tobytes(), self.shape.points.tobytes()

    def same_picture(self, other: Exemplar) -> bool:
        """Whether both were cut from one image, judged by the part around this one's points."""
        into = Similarity(2 * _THUMBNAIL / diagonal(self.shape.points[self.shape.placed]))
        into = Similarity(1, -complex(*into(self.shape.points[self.shape.placed]).min(axis=0))) @ into
        views = [to_grey(Pyramid(e.image, e.placement).view(into, (_THUMBNAIL,) * 2)) for e in (self, other)]
        return bool(np.abs(views[0] - views[1]).mean() <= 0.1 * views[0].std())

    def thumbnail(self) -> Array:
        """A few grey values of unit length and zero mean, to compare pictures by."""
        coarse = cv2.resize(self.image, (4 * _THUMBNAIL,) * 2) if self.image.dtype == np.uint8 else self.image
        values = cv2.resize(to_grey(coarse), (_THUMBNAIL,) * 2, interpolation=cv2.INTER_AREA).ravel()
        values -= values.mean()
        return np.asarray(values / max(float(np.linalg.norm(values)), 1e-20))


def is_trainable(shape: Shape) -> bool:
    """Whether a model can learn from the shape: it is a label, and its placed points have some extent."""
    placed = shape.points[shape.placed]
    return shape.origin is Origin.LABEL and len(placed) > 1 and diagonal(placed) >= 1


def checked_image(image: Image) -> Image:
    """An image that came from outside, as (h, w) or (h, w, 3)."""
    image = np.asarray(image)
    if (
        image.size == 0
        or image.dtype.kind not in "buif"
        or image.ndim < 2
        or image.shape[2:] not in ((), (1,), (3,), (4,))
    ):
        raise ModelError(
            f"An image is an (h, w) or (h, w, 3) array of numbers, not {image.dtype} of shape {image.shape}."
        )
    return image if image.ndim == 2 else image[..., 0] if image.shape[2] == 1 else image[..., :3]
