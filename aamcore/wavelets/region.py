"""The part of an image that a network describes, as a small grid of samples."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import cut, shrink, to_grey
from aamcore.shapes import LandmarkPath, Scheme, Shape
from aamcore.support.arrays import Array, Floats, Image, Points
from aamcore.support.errors import ShapeError

_SIDE = 40
"""Samples across a square object. Any other has about as many in all, but none is sampled finer than its pixels."""
_LEAST_ASPECT = 0.4
_FADE = 8
"""Samples in the window's soft edge, whose middle is on the outline."""
_LEAST_DEPTH = 12
"""Samples from the window's edge to its middle. A point or a thin shape is thus given some of its surroundings."""
_LEAST_INSIDE = 0.3
_SHADING_DEGREE = 2
_UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def box(left: float, top: float, width: float, height: float) -> Shape:
    """A label of four corners, clockwise from the top left, for an object that has no landmarks."""
    corners = _UNIT_SQUARE * (width, height) + (left, top)
    shape = Shape(corners, Scheme((LandmarkPath(4, closed=True, name="box"),)))
    if not (width > 0 and height > 0 and shape.present.all()):
        raise ShapeError("A box needs a place, and a width and height above 0.")
    return shape


def moved(affine: Array, points: Array) -> Points:
    """The points under a (2, 3) or (3, 3) affine matrix."""
    return np.asarray(points @ affine[:2, :2].T + affine[:2, 2])


def homogeneous(similarity: Similarity) -> Floats:
    return np.vstack([similarity.matrix, (0, 0, 1)])


@dataclass(frozen=True, eq=False)
class Region:
    window: Floats
    """(h, w): each sample's weight in an inner product. It is 0 on the border."""
    placement: Floats
    """(3, 3): from the grid into the image."""

    @classmethod
    def around(cls, points: Points, image: Image) -> Region:
        """The part of the points' convex hull that is in the image. NaN is ignored."""
        if not (known := points[np.isfinite(points).all(axis=1)]).size:
            raise ShapeError("A wavelet network needs a label or a box to say where the object is.")
        low, extent = known.min(axis=0), np.ptp(known, axis=0)
        step = max(1.0, np.sqrt(np.maximum(extent, _LEAST_ASPECT * extent.max()).prod()) / _SIDE)
        into_image = Similarity(step, complex(*(low - step * (_LEAST_DEPTH + 1))))
        window = _soft_hull(into_image.inverse(known))
        pixels = into_image(np.indices(window.shape).transpose(1, 2, 0)[..., ::-1]) + 0.5
        inside = window * ((pixels > 0) & (pixels < image.shape[1::-1])).all(axis=2)
        if inside.sum() < _LEAST_INSIDE * window.sum():
            raise ShapeError("Most of the label or box lies outside the picture.")
        left, top, width, height = cv2.boundingRect((inside > 0).astype(np.uint8))
        placement = into_image @ Similarity(1, complex(left - 1, top - 1))
        return cls(np.pad(inside[top : top + height, left : left + width], 1), homogeneous(placement))

    @property
    def size(self) -> tuple[int, int]:
        return self.window.shape[1], self.window.shape[0]

    @cached_property
    def places(self) -> Floats:
        """(2, h, w): the x and y of each sample in the grid."""
        return np.indices(self.window.shape, float)[::-1]

    @cached_property
    def corners(self) -> Points:
        """In the grid."""
        return np.asarray(_UNIT_SQUARE * (np.array(self.size) - 1), float)

    @cached_property
    def shares(self) -> Floats:
        """The window, summing to 1."""
        return np.asarray(self.window / self.window.sum())

    @cached_property
    def shadings(self) -> Floats:
        """(k, h, w): an orthonormal basis of the polynomials in x and y that stand for the light."""
        x, y = self.places / _SIDE
        terms = np.array([x**i * y**j for i in range(_SHADING_DEGREE + 1) for j in range(_SHADING_DEGREE + 1 - i)])
        return np.tensordot(np.linalg.inv(np.linalg.cholesky(self.inner(terms, terms))), terms, 1)

    def unshaded(self, pictures: Array) -> Floats:
        """(..., h, w), each less its shading."""
        return np.asarray(pictures - np.tensordot(self.inner(pictures, self.shadings), self.shadings, 1))

    def inner(self, some: Array, others: Array) -> Floats:
        """The inner product of each of (..., h, w) with each of (..., h, w)."""
        return np.tensordot(some * self.shares, others, ((-2, -1), (-2, -1)))

    def sample(self, image: Image, motion: Floats | None = None) -> Array:
        """The (h, w) grey picture of the region, after it has moved by the (3, 3) `motion`."""
        pose = self.placement if motion is None else motion @ self.placement
        return SearchWindow(image, self, pose, reach=0.1).sample(pose)


def _soft_hull(places: Points) -> Floats:
    """A window on a grid that has `_LEAST_DEPTH` to spare all round the places."""
    corners = np.round(places).astype(np.int32)
    hull = np.zeros(corners.max(axis=0)[::-1] + _LEAST_DEPTH + 2, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(corners), 1)
    depth: Array = cv2.distanceTransform(hull, cv2.DIST_L2, 5) - cv2.distanceTransform(1 - hull, cv2.DIST_L2, 5)
    depth = cv2.GaussianBlur(depth, (5, 5), 1.2)  # smooths the outline's staircase
    depth = depth + max(_FADE / 2, _LEAST_DEPTH - depth.max())
    return np.asarray(np.sin((depth / _FADE).clip(0, 1) * np.pi / 2) ** 2, float)


class SearchWindow:
    """An image within `reach` region sizes of a pose, reduced once for all the cycles of a search."""

    def __init__(self, image: Image, region: Region, pose: Floats, reach: float) -> None:
        corners, step = moved(pose, region.corners), np.sqrt(abs(np.linalg.det(pose)))
        margin = reach * np.sqrt(region.window.size) * step
        part, into_part = cut(image, corners.min(axis=0) - margin, corners.max(axis=0) + margin)
        small, into_small = shrink(part, 3 / step)
        self._grey = cv2.GaussianBlur(to_grey(small), (5, 5), 1.3)
        self._into, self._size = homogeneous(into_small @ into_part)[:2], region.size

    def sample(self, pose: Floats, size: tuple[int, int] | None = None) -> Array:
        """The grid, or a larger one, where `pose` puts it in the image. The border is repeated."""
        flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        width, height = size or self._size
        # Twice as fine and then halved, so that the blur moves with the object and nothing aliases.
        back, fine = self._into @ pose * (0.5, 0.5, 1), (2 * width - 1, 2 * height - 1)
        return cv2.pyrDown(cv2.warpAffine(self._grey, back, fine, flags=flags, borderMode=border))
