"""What a model keeps of one label: its points, and the part of the image around them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from aamcore.backbone import content_key
from aamcore.finder import SearchImage
from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import Pyramid, as_filterable, cut, shrink, to_grey
from aamcore.shapes import Example, Origin, Shape
from aamcore.support.arrays import Array, Image, Points
from aamcore.support.errors import ModelError

MARGIN = 0.3
"""How much of the surroundings is kept, as a share of the shape's diagonal."""
_THUMBNAIL = 12
_HUGE = 1e10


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
    extent: tuple[int, int] = (1, 1)
    """The original image's (width, height)."""
    search_image: SearchImage | None = None
    """A reduced copy of the whole image, where the finder learns from this label."""
    synthetic: bool = False
    """It is no real label, but one of those that are drawn from a saved model's modes to stand for them all."""
    stands_for: float = 1
    """How many labels, where it is synthetic."""
    image_key: Hashable = None
    thumbnail: Array = field(default_factory=lambda: np.empty(0))
    """A few grey values of unit length and zero mean, to compare pictures by. Both are filled in from `image`."""

    def __post_init__(self) -> None:
        if self.image_key is None:
            object.__setattr__(self, "image_key", content_key(self.image))
            object.__setattr__(self, "thumbnail", _thumbnail(self.image))

    @classmethod
    def cut_from(cls, example: Example, detail: int, *, for_finder: bool = False) -> Exemplar:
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
            extent=(image.shape[1], image.shape[0]),
            search_image=SearchImage.around(image, placed) if for_finder else None,
        )

    def with_points(self, points: Points) -> Exemplar:
        """`points` are in the original image."""
        return replace(self, points=self.placement(points))

    def surroundings(self) -> SearchImage:
        """As much of the whole image as is kept."""
        return self.search_image or SearchImage(self.extent, ((as_filterable(self.image), self.placement),))

    @cached_property
    def fingerprint(self) -> Hashable:
        """A key that is equal for two exemplars with the same image, points and states."""
        return self.image_key, self.shape.states.tobytes(), self.shape.points[self.shape.placed].tobytes()

    def same_picture(self, other: Exemplar) -> bool:
        """Whether both were cut from one image, judged by the part around this one's points."""
        into = Similarity(2 * _THUMBNAIL / diagonal(self.shape.points[self.shape.placed]))
        into = Similarity(1, -complex(*into(self.shape.points[self.shape.placed]).min(axis=0))) @ into
        views = [to_grey(Pyramid(e.image, e.placement).view(into, (_THUMBNAIL,) * 2)) for e in (self, other)]
        return bool(np.abs(views[0] - views[1]).mean() <= 0.1 * views[0].std())


def _thumbnail(image: Image) -> Array:
    coarse = cv2.resize(image, (4 * _THUMBNAIL,) * 2) if image.dtype == np.uint8 else image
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
    image = image if image.ndim == 2 else image[..., 0] if image.shape[2] == 1 else image[..., :3]
    return _in_range(image) if image.dtype.kind == "f" or image.dtype.itemsize > 4 else image


def _in_range(image: Image) -> Image:
    """With values whose squares fit in float32. A few huge ones mark missing data, and count as 0, as NaN does."""
    if not max(float(np.fmax.reduce(image, axis=None)), -float(np.fmin.reduce(image, axis=None))) > _HUGE:
        return image
    values = np.nan_to_num(image.astype(float), posinf=0, neginf=0)
    if (usual := np.percentile(np.abs(values), 90, method="lower")) > _HUGE:
        values /= usual
    return np.where(np.abs(values) > _HUGE, 0, values).astype(np.float32)
