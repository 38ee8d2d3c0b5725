"""Find the reflection that maps a shape, and its paths, onto itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from aamcore.geometry.similarity import Similarity, diagonal
from aamcore.support.arrays import Floats, Indices, Points

_MOST_ASYMMETRY = 0.09
"""RMS distance between the shape and its reflection, as a share of the diagonal."""


def reflection_order(points: Points, runs: Sequence[tuple[range, bool]]) -> Indices | None:
    """Each point's counterpart in a mirror, or None. `runs` gives each path's points, and whether it is closed."""
    points = (points - points.mean(axis=0)) / diagonal(points)
    kinds = defaultdict(list)
    for span, closed in runs:
        kinds[len(span), closed].append(span)
    groups = [(np.array(spans), _walks(*kind)) for kind, spans in kinds.items()]
    best, least, own = None, _MOST_ASYMMETRY, np.arange(len(points))
    for angle in np.radians([0, 45, -45, 90, -90, 135, -135, 180]):
        reflected = Similarity.about(np.zeros(2), angle=angle)(points * [-1, 1])
        for _ in range(2):
            order = _nearest_order(((reflected[:, None] - points) ** 2).sum(axis=2), groups)
            reflected = Similarity.about(np.zeros(2), angle=Similarity.between(reflected, points[order]).angle)(
                reflected
            )
        asymmetry = float(np.sqrt(((reflected - points[order]) ** 2).sum(axis=1).mean()))
        if asymmetry < least and np.array_equal(order[order], own) and (order != own).any():
            best, least = order, 0.4 * asymmetry  # the upright axis comes first, and wins a near tie
    return best


def _walks(size: int, closed: bool) -> Indices:
    """(w, size): every order in which a path's points can be walked."""
    forwards = (np.arange(size if closed else 1)[:, None] + np.arange(size)) % size
    return np.concatenate([forwards, forwards[:, ::-1]])


def _nearest_order(costs: Floats, groups: list[tuple[Indices, Indices]]) -> Indices:
    """Match each path with the cheapest walk along any path of its kind."""
    order = np.empty(len(costs), np.intp)
    for paths, walks in groups:
        partners = paths[:, walks].reshape(-1, paths.shape[1])
        order[paths] = partners[costs[paths[:, None], partners].sum(axis=2).argmin(axis=1)]
    return order
