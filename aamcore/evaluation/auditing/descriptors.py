"""How much the pixels under a shape are like those under other labels.

It compares with the nearest examples rather than with their mean, so a rare pose or lighting is not held against a
label. That makes it a referee between a label and a search, which can itself go astray.
"""

from __future__ import annotations

import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import Features, Pyramid, to_grey
from aamcore.support.arrays import Array, Image, Points

_DIAGONAL = 110
_GRID = (3.0 * (np.mgrid[:5, :5].reshape(2, -1).T - 2)).astype(np.float32)
_MARGIN = 12
_MOST_POINTS = 100
_NEAREST = 3
_LEAST_MISMATCH = 0.02


def describe(image: Image, points: Points, mean: Points) -> Array:
    """(points, features): a unit vector for each point's surroundings, seen in the pose of the `mean` shape."""
    scale = _DIAGONAL * _norm(mean) / _norm(points)
    into = Similarity.about(np.zeros(2), scale, Similarity.between(points, mean).angle)
    low, high = into(points).min(axis=0) - _MARGIN, into(points).max(axis=0) + _MARGIN
    into = Similarity(1, -complex(*low)) @ into
    width, height = np.minimum(high - low, 4 * _DIAGONAL).astype(int) + 1
    features = Features(Pyramid(to_grey(image)).view(into, (width, height)))
    patches = features.sample(into(points[:: -(-len(points) // _MOST_POINTS)]), _GRID)
    patches -= patches.mean(axis=1, keepdims=True)
    return np.asarray(patches / np.maximum(np.linalg.norm(patches, axis=1, keepdims=True), 1e-6))


def mismatch(described: Array, others: Array) -> float:
    """From 0 to about 1. `others` is (labels, points, features)."""
    similarity = np.sort(np.einsum("kpf,pf->kp", others, described), axis=0)
    return max(float(1 - similarity[-_NEAREST:].mean()), _LEAST_MISMATCH)


def _norm(points: Points) -> float:
    return float(np.linalg.norm(points - points.mean(axis=0))) or 1.0
