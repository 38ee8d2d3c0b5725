"""Notice when the object is covered or gone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aamcore.arrays import Floats, Points
from aamcore.geometry import diagonal

_LOST_BELOW = 0.5
"""The share of their usual likeness under which a group of points is taken to be hidden."""
_NEIGHBOURHOOD = 0.2
_FIRST_GUESS = 0.7
_LEARNING_RATE = 0.05


class Sighting(NamedTuple):
    health: float
    """0 to 1, for the part of the object that is recognised least. Under a half, the object is lost."""
    seen: Floats
    """(n,), 0 to 1: how surely each point is in sight."""


class Lookout:
    """Compares how well each point is recognised with how well it usually is in this video."""

    def __init__(self, template: Points) -> None:
        gaps = np.linalg.norm(template[:, None] - template, axis=2) / max(diagonal(template), 1e-9)
        # One point alone may well go unrecognised, so each is pooled with those near it, and a little with all.
        self._pool = np.exp(-((gaps / _NEIGHBOURHOOD) ** 2)) + 1 / len(template)
        self._usual = np.full(len(template), _FIRST_GUESS)
        self._count = 1

    def judge(self, likeness: Floats, evidence: Floats) -> Sighting:
        """`evidence` is, for each point, the `likeness` that a perfect match would have."""
        recognised = (self._pool @ likeness + 1e-3) / (self._pool @ (self._usual * evidence) + 1e-3)
        health = 1 / (1 + np.exp((_LOST_BELOW - recognised.min()) * 14))
        return Sighting(float(health), np.clip((recognised - 0.35) / 0.4, 0, 1))

    def learn(self, likeness: Floats, evidence: Floats) -> None:
        self._count += 1
        self._usual += max(1 / self._count, _LEARNING_RATE) * (likeness - self._usual * evidence)
