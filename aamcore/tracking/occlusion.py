"""Notice when the object is covered or gone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aamcore.geometry import diagonal
from aamcore.support.arrays import Floats, Points

_LOST_BELOW = 0.54
"""The share of their usual likeness under which a group of points is taken to be hidden."""
_SOFTNESS = 0.05
_UNSEEN_BELOW, _SEEN_ABOVE = 0.4, 0.8
"""A half-recognised point vouches for later frames less than it was recognised, so a cover is never learnt."""
_NEIGHBOURHOOD = 0.25
"""Of the diagonal."""
_LEAST_USUAL = 0.4
_LEARNING_RATE = 0.02


class Visibility(NamedTuple):
    """How much of the object is in sight in one frame."""

    health: float
    """0 to 1, for the part of the object that is recognised least. Under a half, the object is lost."""
    seen: Floats
    """(n,), 0 to 1: how surely each point is in sight."""


class OcclusionDetector:
    """Compares how well each point is recognised with what this video's noise allows."""

    def __init__(self, template: Points) -> None:
        self._pool = neighbourhoods(template)
        self._usual = np.ones(len(template))
        self._count = 0

    def judge(self, similarity: Floats, evidence: Floats | float = 1.0) -> Visibility:
        """`evidence` is, for each point, the `similarity` that a perfect match would have."""
        recognised = (self._pool @ similarity + 1e-3) / (self._pool @ (self._usual * evidence) + 1e-3)
        health = 1 / (1 + np.exp((_LOST_BELOW - recognised.min()) / _SOFTNESS))
        return Visibility(float(health), np.interp(recognised, (_UNSEEN_BELOW, _SEEN_ABOVE), (0, 1)))

    def learn(self, similarity: Floats) -> None:
        """From two frames that are close in time, which differ mostly by noise."""
        self._count += 1
        self._usual += max(1 / self._count, _LEARNING_RATE) * (np.maximum(similarity, _LEAST_USUAL) - self._usual)


def neighbourhoods(template: Points) -> Floats:
    """(n, n) weights. One point may go unrecognised, so each is pooled with those near it, and a little with all."""
    gaps = np.linalg.norm(template[:, None] - template, axis=2) / max(diagonal(template), 1e-9)
    return np.asarray(np.exp(-((gaps / _NEIGHBOURHOOD) ** 2)) + 0.3 / len(template))
