"""How a model did on labels that it had not seen, and what follows from that for a new fit."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.support.arrays import Floats

_UNTRIED_SCORE = 0.6
_UNTRIED_LOST_SCORE = 0.47
_UNTRIED_ERROR = 0.03
_LOST_SHARE = 0.66
"""A fit is as likely lost as not when it scores this share of what held-out labels do."""
_LOST_SCORES = (0.28, 0.52)
_SOFTNESS = 0.04
_ASSUMED_TRIALS = 4


@dataclass(frozen=True, eq=False)
class HeldOutFit:
    """One fit to a held-out label."""

    errors: Floats
    """(n,): shares of the diagonal; NaN where the label does not place the point."""
    ncc: Floats
    """(n,)"""
    score: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """A model's held-out fits, from which a new fit's confidence and uncertainty are estimated."""

    trials: tuple[HeldOutFit, ...]
    information: Floats
    """(n, 2, 2), in the model's frame: how much an image usually tells of each point."""
    weight: float = 1.0
    """Of the image against the shape prior."""
    finest: bool = False
    """Whether the labels are precise enough, and their images large enough, for the finest level."""
    fingerprints: frozenset[Hashable] = frozenset()
    """Of the exemplars that the model had."""
    validated_size: int = 0
    """How many exemplars it had when all the trials were last run."""

    @cached_property
    def held_out(self) -> Floats | None:
        """(n,): mean error in percent of the diagonal. A point that no trial placed gets the others' mean."""
        if not self.trials:
            return None
        total, count = self._point_errors
        return np.asarray(100 * np.where(count > 0, total / np.maximum(count, 1), total.sum() / count.sum()))

    @cached_property
    def median_error(self) -> float | None:
        return float(np.nanmedian([trial.errors for trial in self.trials])) if self.trials else None

    @cached_property
    def usual_score(self) -> float:
        return float(np.median([trial.score for trial in self.trials])) if self.trials else _UNTRIED_SCORE

    def confidence(self, score: float) -> float:
        threshold = np.clip(_LOST_SHARE * self.usual_score, *_LOST_SCORES) if self.trials else _UNTRIED_LOST_SCORE
        return float(1 / (1 + np.exp((threshold - score) / _SOFTNESS)))

    def uncertainty(self, ncc: Floats, score: float) -> Floats:
        """(n,), as shares of the diagonal: each point's held-out error, raised where the match is worse than usual."""
        usual_error, usual_ncc = self._usual
        return np.asarray(usual_error * np.exp(usual_ncc - ncc + self.usual_score - score))

    @cached_property
    def _point_errors(self) -> tuple[Floats, Floats]:
        errors = np.array([trial.errors for trial in self.trials]).reshape(-1, len(self.information))
        return np.nansum(np.minimum(errors, 0.2), axis=0), np.isfinite(errors).sum(axis=0)

    @cached_property
    def _usual(self) -> tuple[Floats, Floats]:
        """Each point's miss and likeness. With few trials they lean on the mean of all points."""
        total, count = self._point_errors
        assumed = total.sum() / count.sum() if self.trials else _UNTRIED_ERROR
        ncc = np.array([trial.ncc for trial in self.trials] or [np.full(len(total), _UNTRIED_SCORE)])
        return (
            (total + _ASSUMED_TRIALS * assumed) / (count + _ASSUMED_TRIALS),
            (ncc.sum(axis=0) + _ASSUMED_TRIALS * ncc.mean()) / (len(ncc) + _ASSUMED_TRIALS),
        )
