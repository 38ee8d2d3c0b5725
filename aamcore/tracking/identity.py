"""Which object is whose."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from aamcore.support.arrays import Points
from aamcore.tracking.result import TrackedFit
from aamcore.tracking.roi import extent

_SAME_OBJECT = 0.2
"""Shapes with half their points this near their counterparts, in diagonals, are on one object."""
_CROSSING = 0.4
"""Objects whose centres are this near, in diagonals, lie over each other."""


def separation(points: Points, others: Points) -> float:
    """The median distance between the two shapes' points, in diagonals."""
    gaps = np.sort(np.hypot(*(points - others).T))
    return float(gaps[len(gaps) // 2]) / extent(others)


def same_object(points: Points, others: Points) -> bool:
    return separation(points, others) < _SAME_OBJECT


def is_taken(points: Points, taken: Iterable[Points]) -> bool:
    return any(same_object(points, others) for others in taken)


def arbitrated(fits: Mapping[str, TrackedFit], standing: Mapping[str, float]) -> dict[str, TrackedFit]:
    """One frame's fits, with tracks that cross in doubt. Of two on one object, that of less `standing` is lost.

    A keyframe has infinite standing, and is never changed.
    """
    fits = dict(fits)
    for first, second in combinations(sorted(fits, key=standing.__getitem__, reverse=True), 2):
        one, other = fits[first], fits[second]
        if one.lost or np.hypot(*(one.points - other.points).mean(axis=0)) > _CROSSING * extent(one.points):
            continue
        if not other.lost and same_object(one.points, other.points) and standing[second] < np.inf:
            fits[second] = TrackedFit.guessed(other.points)
        for track in first, second:
            if standing[track] < np.inf:
                fits[track] = replace(fits[track], identity_in_doubt=True)
    return fits
