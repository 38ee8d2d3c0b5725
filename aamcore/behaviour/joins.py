"""Smooth joins: bending a new sub-trajectory so that it carries on from where the last one ended, at its speed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Floats

_MOST_KEPT = 0.99
_DAMPING = 0.92
"""On top of what is learnt, for each frame. A spring that swings back adds motion that the object never made."""


@dataclass(frozen=True, eq=False)
class Joins:
    """How a gap in place and in speed dies away: along each axis, as a damped spring does.

    A slow axis, such as the head's position, keeps its offset for long, and a quick one sheds it in a few frames.
    One fade for all would hurry the first or let the second drift.
    """

    weights: Floats
    """(2, d): an offset is these times the two before it, the earlier first."""

    @classmethod
    def learn(cls, offsets: Sequence[Floats]) -> Joins:
        """From how real sub-trajectories stray from their groups' means, each as (frames, d).

        Burg's method, whose springs never gain energy.
        """
        early, middle, late = np.concatenate([[own[:-2], own[1:-1], own[2:]] for own in offsets], axis=1)
        first = _reflection_coefficient(np.concatenate([early, middle]), np.concatenate([middle, late]))
        second = _reflection_coefficient(early - first * middle, late - first * middle)
        return cls(np.array([_DAMPING**2 * second, _DAMPING * first * (1 - second)]))

    def continued(self, latest: Floats, places: Floats) -> Floats:
        """The (frames, d) places, bent so that the first two are the (2, d) `latest`."""
        offsets = np.empty_like(places)
        offsets[:2] = latest - places[:2]
        for frame in range(2, len(places)):
            offsets[frame] = self.weights[0] * offsets[frame - 2] + self.weights[1] * offsets[frame - 1]
        return places + offsets


def _reflection_coefficient(one: Floats, other: Floats) -> Floats:
    energy = np.maximum((one**2 + other**2).sum(axis=0), 1e-30)
    return np.asarray((2 * (one * other).sum(axis=0) / energy).clip(-_MOST_KEPT, _MOST_KEPT))
