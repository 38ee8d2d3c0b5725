"""Find a scheme's mirror pairs from its mean shape."""

from __future__ import annotations

import numpy as np

from aamcore.arrays import Indices, Points
from aamcore.geometry import Similarity
from aamcore.model import Model

_MOST_ASYMMETRY = 0.035
"""RMS distance between the mean shape and its reflection, as a share of the diagonal."""


def suggest_mirror_pairs(model: Model) -> tuple[tuple[int, int], ...]:
    """The pairs under which the mean shape is its own mirror image; none where it has no such symmetry."""
    order = mirror_order(model.mean, model.scheme.neighbours)
    return () if order is None else tuple((i, int(j)) for i, j in enumerate(order) if i < j)


def mirror_order(mean: Points, neighbours: Indices) -> Indices | None:
    """Each point's counterpart in a reflection that also maps paths onto paths. `mean` has unit diagonal."""
    from scipy.optimize import linear_sum_assignment

    best, least = None, _MOST_ASYMMETRY
    own = np.arange(len(mean))
    for angle in np.radians([0, 30, -30, 60, -60, 90, 120, -120, 150, -150, 180]):
        reflected = Similarity.about(np.zeros(2), angle=angle)(mean * [-1, 1])
        for _ in range(3):
            order = linear_sum_assignment(((reflected[:, None] - mean) ** 2).sum(axis=2))[1]
            reflected = Similarity.between(reflected, mean[order])(reflected)
        keeps_paths = np.array_equal(np.sort(order[neighbours]), np.sort(neighbours[order]))
        asymmetry = float(np.sqrt(((reflected - mean[order]) ** 2).sum(axis=1).mean()))
        if keeps_paths and np.array_equal(order[order], own) and (order != own).any() and asymmetry < least:
            best, least = order, 0.5 * asymmetry  # the upright axis comes first, and wins a near tie
    return best
