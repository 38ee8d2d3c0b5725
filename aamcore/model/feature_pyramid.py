"""Image features around a shape at several sizes, resampled into the model's frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import HUES, ORIENTATIONS, Features, Pyramid, cut, has_colour, shrink
from aamcore.support.arrays import Array, Image, Mask, Points

SIDE = 4
GRID = (3.1 * (np.mgrid[:SIDE, :SIDE].reshape(2, -1).T[:, ::-1] - (SIDE - 1) / 2)).astype(np.float32)
"""Where a patch is sampled around its point, row by row."""
EDGE_VALUES = len(GRID) * ORIENTATIONS
PATCH_VALUES = EDGE_VALUES + len(GRID) * HUES
_BORDER = 12
_AMPLE_SIZE = 512
"""Twice the finest search. Down to this diagonal, a quicker and rougher reduction than the pyramid's loses nothing."""


@dataclass(frozen=True, eq=False)
class FeatureLevel:
    """Features of the image around one pose, at one size."""

    features: Features
    into: Similarity
    """Maps the image's pixels into the features'."""

    def patches(self, points: Points) -> Array:
        """(n, EDGE_VALUES), or (n, PATCH_VALUES) in colour. `points` are in the features' pixels."""
        return self.features.sample(points, GRID)


class FeaturePyramid:
    """The features of one image, or of its part around some points. Colour is used if wanted and present."""

    def __init__(self, image: Image, around: Points | None = None, *, colour: bool = True) -> None:
        self.extent = np.array(image.shape[1::-1])
        placement = None
        if around is not None:
            reach = 0.6 * diagonal(around)
            image, placement = cut(image, around.min(axis=0) - reach, around.max(axis=0) + reach)
            if (halvings := int(np.log2(max(diagonal(around) / _AMPLE_SIZE, 1)))) > 0:
                image, into = shrink(image, 0.5**halvings)
                placement = into @ placement
        self.colour = colour and has_colour(image)
        self.pyramid = Pyramid(image, placement)

    def view(self, points: Points, pose: Similarity, size: float) -> FeatureLevel:
        """Around the points, with the frame that `pose` places on the image upright and `size` pixels across."""
        into = Similarity(size) @ pose.inverse
        at = into(points).clip(-2 * size, 2 * size)
        low = at.min(axis=0) - _BORDER
        width, height = (at.max(axis=0) + _BORDER - low).astype(int) + 1
        into = Similarity(1, -complex(*low)) @ into
        return FeatureLevel(Features(self.pyramid.view(into, (width, height)), colour=self.colour), into)

    def shows(self, points: Points) -> Mask:
        """(n,): the points that lie on the image."""
        return np.asarray(((points > -0.5) & (points < self.extent - 0.5)).all(axis=1))


def mirrored_values() -> Array:
    """The order of a patch's values in its mirror image."""
    cells = np.arange(len(GRID)).reshape(SIDE, SIDE)[:, ::-1].reshape(-1, 1)
    edges = cells * ORIENTATIONS + (ORIENTATIONS // 2 - np.arange(ORIENTATIONS)) % ORIENTATIONS
    return np.concatenate([edges.ravel(), (EDGE_VALUES + cells * HUES + np.arange(HUES)).ravel()])
