"""Mirror images, by which a model of one side also serves for the other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from aamcore.geometry import Similarity, diagonal, procrustes
from aamcore.model import find_mirror_order
from aamcore.shapes import Shape
from aamcore.support.arrays import Floats, Image, Indices, Points
from aamcore.views.labels import AngledExample

MIRRORED = " (mirrored)"
"""Ends the name of a label's mirror image."""

_NEAR_FRONT = 40.0
_SIDE_ONLY = 15.0
"""A layout with no label nearer the front than this belongs to a side view."""
_MOST_MISMATCH = 0.05
"""RMS distance between one side's mean shape and the other's reflection, as a share of the diagonal."""


def flipped(image: Image) -> Image:
    """OpenCV is ten times as fast as a reversed copy, and takes any type of pixel as that many bytes."""
    pixels = np.ascontiguousarray(image).view(np.uint8).reshape(*image.shape[:2], -1)
    return np.asarray(cv2.flip(pixels, 1)).view(image.dtype).reshape(image.shape)


def reflected(points: Points, width: int) -> Points:
    """Where the points are in the flipped image."""
    return np.asarray(points * [-1, 1] + [width - 1, 0])


def mirrored(label: AngledExample, order: Indices) -> AngledExample:
    """The label as a mirror shows it. Point i takes the place of point `order[i]`."""
    example, shape = label.example, label.shape
    points = reflected(shape.points, example.pixels().shape[1])[order]
    other = replace(
        example,
        image=lambda: flipped(example.pixels()),
        shape=Shape(points, shape.scheme, shape.states[order]),
        name=example.name + MIRRORED,
    )
    return AngledExample(other, label.person, -label.angle)


def counterparts(labels: Sequence[AngledExample]) -> Indices | None:
    """For labels of one layout, each point's counterpart in a mirror. None if the object has no such symmetry.

    The scheme's mirror pairs come first, then pairs that the most frontal labels show. A layout that only a side view
    has needs no pairs: its points are those of whichever side is nearer.
    """
    scheme, nearest = labels[0].shape.scheme, min(abs(label.angle) for label in labels)
    whole = [label for label in labels if label.shape.present.all()]
    front = [label.shape.points for label in whole if abs(label.angle) <= min(nearest + 10, _NEAR_FRONT)]
    order = scheme.mirror_order
    if order is None and front:
        order = find_mirror_order(_mean(front), scheme)
    if order is not None:
        return order if not front or _stands_upright(_mean(front), order) else None
    if nearest < _SIDE_ONLY:
        return None
    left = [reflected(label.shape.points, 0) for label in whole if label.angle < 0]
    right = [label.shape.points for label in whole if label.angle > 0]
    if left and right:
        one, other = _mean(left), _mean(right)
        if np.sqrt(((Similarity.between(one, other)(one) - other) ** 2).sum(axis=1).mean()) > _MOST_MISMATCH:
            return None
    return np.arange(scheme.size)


def _stands_upright(mean: Points, order: Indices) -> bool:
    """Only a symmetry about the vertical is one that flipping the image gives."""
    return abs(Similarity.between(reflected(mean, 0)[order], mean).angle) < np.pi / 3


def _mean(shapes: Sequence[Floats]) -> Points:
    mean = procrustes(np.array(shapes))[1]
    return mean / (diagonal(mean) or 1)
