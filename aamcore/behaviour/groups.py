"""Groups of sub-trajectories that are alike, and the Gaussian model of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.behaviour.subtrajectories import SubTrajectory
from aamcore.stats import Pca
from aamcore.support.arrays import Floats, Indices

_DRAWS = 16
_AHEAD = 3
"""A gap in speed counts as the gap in place that it opens in this many frames."""
_FARTHEST = 2.5
"""In σ, along any one mode."""
_TIMING_WEIGHT = 0.5
_PACE_WEIGHT = 3
"""It keeps pauses apart from movements in the same place, since a blend of the two is neither."""
_STILL = 0.1
_COMPARED_EVERY = 4


def cluster(subtrajectories: Sequence[SubTrajectory], count: int) -> Indices:
    """Each one's group, the largest being 0. All start alone, and the merge that adds least variance is made next."""
    from scipy.cluster.hierarchy import fcluster, ward

    if len(subtrajectories) < 2:
        return np.zeros(len(subtrajectories), np.intp)
    places = np.array([subtrajectory.places[::_COMPARED_EVERY].ravel() for subtrajectory in subtrajectories])
    timings = np.log([subtrajectory.times[_COMPARED_EVERY::_COMPARED_EVERY] for subtrajectory in subtrajectories])
    paces = np.array([subtrajectory.pace for subtrajectory in subtrajectories])
    log_paces = np.log(paces + _STILL * (paces.mean() or 1))
    features = np.column_stack([places, _TIMING_WEIGHT * timings, _PACE_WEIGHT * log_paces])
    found = fcluster(ward(features), count, "maxclust")
    _, labels, sizes = np.unique(found, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels]


@dataclass(frozen=True, eq=False)
class Group:
    members: Indices
    """Which sub-trajectories."""
    pca: Pca
    """Of their vectors."""

    @classmethod
    def of(cls, members: Indices, subtrajectories: Sequence[SubTrajectory]) -> Group:
        return cls(members, Pca.fit(np.array([subtrajectories[member].vector for member in members])))

    @property
    def mean(self) -> SubTrajectory:
        return SubTrajectory.of_vector(self.pca.mean)

    def draw(self, latest: Floats, random: np.random.Generator) -> SubTrajectory:
        """Of a few draws, the one that begins most like the (2, d) `latest` two places: it needs least bending."""
        scores = random.standard_normal((_DRAWS, len(self.pca))).clip(-_FARTHEST, _FARTHEST) * self.pca.deviations
        beginning = slice(latest.size)
        entries, starts = np.split(self.pca.mean[beginning] + scores @ self.pca.components[:, beginning], 2, axis=1)
        gaps = (starts - latest[1]) ** 2 + (_AHEAD * (entries - (latest[1] - latest[0]))) ** 2
        return SubTrajectory.of_vector(self.pca.reconstruct(scores[gaps.sum(axis=1).argmin()]))
