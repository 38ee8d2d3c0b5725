"""Estimate the points that a label does not place, from those that it does and from the other labels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.model.kernels import DEFORMATION, covariance
from aamcore.shapes import Scheme, Shape
from aamcore.stats import conditional_shift, coordinates_of
from aamcore.support.arrays import Array, Floats, Mask, Points


def completed(shapes: Sequence[Shape], scheme: Scheme) -> Floats:
    """(k, n, 2): each shape's placed points as they are, and estimates for the others."""
    points, placed = np.array([shape.points for shape in shapes]), np.array([shape.placed for shape in shapes])
    if placed.all():
        return points
    mean, poses = _mean_shape(points, placed | (~placed.any(axis=0) & _near(points, placed)), scheme)
    rest = np.array([pose.inverse(own) for pose, own in zip(poses, points, strict=True)]) - mean
    rest = np.where(placed[..., None], rest, 0).reshape(len(points), -1)
    spread = covariance(mean, scheme, DEFORMATION) + rest.T @ rest / len(rest)
    for k in np.flatnonzero(~placed.all(axis=1)):
        known = coordinates_of(np.flatnonzero(placed[k]))
        guess = poses[k](mean + conditional_shift(spread, known, rest[k, known]).reshape(-1, 2))
        points[k, ~placed[k]] = guess[~placed[k]]
    return points


def _near(points: Floats, placed: Mask) -> Mask:
    """Where no label places a point, a position close to the rest of its shape is all there is to go on."""
    return np.array(
        [
            np.linalg.norm(own - own[known].mean(axis=0), axis=1) < 1.5 * diagonal(own[known])
            for own, known in zip(points, placed, strict=True)
        ]
    )


def _mean_shape(points: Floats, known: Mask, scheme: Scheme) -> tuple[Points, list[Similarity]]:
    """The mean of each point over the shapes that know it, at unit diagonal, and its pose on each shape."""
    sized = np.array([diagonal(own[mask]) > 0 for own, mask in zip(points, known, strict=True)])
    fullest = (known.sum(axis=1) * sized).argmax()
    mean = _bridged(points[fullest], known[fullest], scheme)
    trust: Array = known[fullest] + 1e-3
    for _ in range(3):
        mean = (mean - mean.mean(axis=0)) / diagonal(mean)
        poses = [Similarity.between(mean, own, mask * trust) for own, mask in zip(points, known, strict=True)]
        for k in np.flatnonzero(~sized):  # one point gives a place, but no size or angle
            turned = Similarity(poses[fullest].turn)
            poses[k] = Similarity(1, complex(*(points[k] - turned(mean))[known[k]].mean(axis=0))) @ turned
        poses = [pose if pose.scale > 1e-9 else Similarity(1, pose.shift) for pose in poses]
        aligned = np.array([pose.inverse(own) for pose, own in zip(poses, points, strict=True)])
        counts = known.sum(axis=0)
        total = np.where(known[..., None], aligned, 0).sum(axis=0)
        mean, trust = _bridged(total / np.maximum(counts, 1)[:, None], counts > 0, scheme), np.ones(len(mean))
    return mean, poses


def _bridged(points: Points, known: Mask, scheme: Scheme) -> Points:
    """Unknown points are put on the line between their path's known ones, or else in the middle."""
    bridged = np.where(known[:, None], points, points[known].mean(axis=0))
    for path, span in zip(scheme.paths, scheme.spans, strict=True):
        anchors = [index for index in span if known[index]]
        if anchors and path.connected:
            for axis in 0, 1:
                period = path.size if path.closed else None
                bridged[span, axis] = np.interp(span, anchors, points[anchors, axis], period=period)
    return bridged
