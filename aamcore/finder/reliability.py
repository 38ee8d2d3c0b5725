"""How far a proposal can be believed, from how the model did, unaided, on labels that it had not seen.

How errors go with the cues is much the same on every set, so those weights are constants, which
tests/benchmarks/reliability_weights.py fits. A set's own trials shift the result, as a whole and point by point.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.finder.settings import METHOD
from aamcore.support.arrays import Array, Floats, Mask

LOST_ERROR = 0.08
"""A fit whose mean error is over this share of the diagonal is lost."""
_WORST_ERROR = 0.2
_ASSUMED_TRIALS = 10
"""How many trials the assumed correlation of errors is worth."""
_TRUSTS = np.linspace(0, 1, 6)
_PATCH_REACH = 0.06
"""A patch search that moves a point by this share of the diagonal has strayed. A trusted one may go further."""
_EXACT_MATCH = 0.9, 0.95
_ERROR_SCALE = 0.4
"""Of the logistic distribution of a log error about its prediction."""


@dataclass(frozen=True)
class CueWeights:
    points: tuple[float, ...]
    """Of `Cues.predictors`, for the log of a point's error."""
    presence: tuple[float, ...]
    found: tuple[float, ...]
    """Of `Reliability.fit_predictors`, for the log odds that the object is there, and that it was then found."""
    usual_match: tuple[float, ...]
    """`Cues.match` of a right answer, until trials show it."""


_FULL = CueWeights(
    points=(0.18, 0.42, 0.16, 0.24, 0.15, -0.41, 0.0, 0.2, -0.04, 0.34, -0.08, -0.6, 0.21, 0.05, 0.55),
    presence=(-1.75, 21.55, 7.46, 5.89, -10.13, -8.77, -9.42, -2.16),
    found=(-9.91, -2.21, 3.53, 1.97, 0.13, 0.76, -3.32, -3.09),
    usual_match=(0.51, 0.76, 0.67),
)
_LIGHT = CueWeights(
    points=(0.46, 0.41, 0.13, 0.25, 0.23, -0.25, -0.07, 0.28, -0.01, 0.4, 0.0, -0.79, 0.33, 0.06, 0.47),
    presence=(-3.28, 2.78, 19.81, 5.37, -11.25, -10.1, -10.23, -3.98),
    found=(-7.87, -5.46, 7.53, 2.7, -4.27, 5.04, -8.42, -3.08),
    usual_match=(0.52, 0.63, 0.68),
)
_BUILT_IN = CueWeights(
    points=(0.94, -0.02, 0.36, 0.18, -0.34, -0.29, -0.23, 0.54, 0.01, 0.86, -0.26, -1.29, -0.01, 0.24, 0.29),
    presence=(-0.77, 8.48, 10.39, 9.59, -7.76, -7.07, -15.54, -2.62),
    found=(-4.17, 4.59, 1.99, -0.88, -5.78, -4.96, -5.96, -4.31),
    usual_match=(0.66, 0.73, 0.7),
)


@dataclass(frozen=True, eq=False)
class Cues:
    """What a search can see of its own answer. Each is (n,), and lengths are shares of the diagonal."""

    spread: Floats
    """Of the point's posterior."""
    wide_spread: Floats
    near_rival: Floats
    far_rival: Floats
    """Heat elsewhere, as a share of the point's own."""
    patch_move: Array
    """Complex: from the finder's point to the patch search's."""
    heat: Floats
    feature_ncc: Floats
    patch_ncc: Floats

    def match(self, weights: Floats) -> Floats:
        """(3,): the means of the heat and of the two correlations."""
        return np.asarray(np.clip([self.heat, self.feature_ncc, self.patch_ncc], 0, 1.1) @ weights / weights.sum())

    def moves(self, trust: Floats | float) -> Array:
        """The part of the patch search's moves that is kept. Patches that match almost exactly are always right."""
        trust = np.maximum(trust, np.interp(self.patch_ncc.mean(), _EXACT_MATCH, (0, 1)))
        return np.asarray(trust * self.patch_move / (1 + (np.abs(self.patch_move) * (1.1 - trust) / _PATCH_REACH) ** 4))

    def predictors(self, weights: Floats, usual: Floats | float = 0) -> Floats:
        """(n, 15): what the log of each point's error is regressed on. `usual` is how that stood out in the trials."""
        lengths = np.log(np.array([self.spread, self.wide_spread, np.abs(self.patch_move)]) + 0.004)
        own = np.vstack(
            [lengths, np.clip([self.heat, self.feature_ncc], 0, 1.1), self.patch_ncc, self.near_rival, self.far_rival]
        )
        means = np.tile(own[1:6] @ weights / weights.sum(), (len(weights), 1))
        return np.column_stack([np.ones(len(weights)), own.T, means, np.broadcast_to(usual, len(weights))])


@dataclass(frozen=True, eq=False)
class UnaidedTrial:
    """One search of a whole image whose label was held out."""

    key: Hashable
    """Of that label, or None in a loaded model."""
    labels: int
    """How many taught the model that searched."""
    misses: Array
    """(n,) complex: from the label to the finder's points, as shares of the diagonal. NaN where it places none."""
    absent: Mask
    """(n,): the points that the label marks as missing."""
    cues: Cues


@dataclass(frozen=True, eq=False)
class Reliability:
    """All that follows from a model's unaided trials. With none, it goes by what is usual."""

    trials: tuple[UnaidedTrial, ...]
    labels: int
    weights: Floats
    """(n,): how much each point counts in a mean."""
    presence: Floats
    """(n,): the share of the labels that do not mark the point as missing."""
    backbone: str

    @cached_property
    def trust(self) -> Floats:
        """(n,): the share of the patch search's move that gives each point its least error."""
        # Patches gain from having neighbours, so until trials say otherwise they count for more in a dense shape.
        assumed = np.clip(len(self.weights) / 60, 0.1, 0.8)
        losses = np.array([self._log_errors(trust) for trust in _TRUSTS])
        own = (np.nan_to_num(losses) * self._recency[:, None]).sum(axis=1)
        shared = own.mean(axis=1, keepdims=True) + 0.6 * (_TRUSTS[:, None] - assumed) ** 2
        chances = np.exp(-2 * (own + 6 * shared - (own + 6 * shared).min(axis=0)))
        return np.asarray(_TRUSTS @ chances / chances.sum(axis=0))

    @cached_property
    def errors(self) -> Floats:
        """(trials, n): of the finished proposals, as shares of the diagonal."""
        return self._errors(self.trust)

    @cached_property
    def held_out(self) -> Floats | None:
        """(n,): mean error in percent of the diagonal. A point that no trial placed gets the others' mean."""
        counts = self._recency @ np.isfinite(self.errors)
        if not counts.any():
            return None
        totals = self._recency @ np.nan_to_num(np.minimum(self.errors, _WORST_ERROR))
        return np.asarray(100 * np.where(counts > 0, totals / np.maximum(counts, 1e-9), totals.sum() / counts.sum()))

    @cached_property
    def median_error(self) -> float | None:
        return float(np.nanmedian(self.errors)) if np.isfinite(self.errors).any() else None

    def typical_errors(self, cues: Cues) -> Floats:
        """(n,): the median error of points with these cues, as a share of the diagonal."""
        return np.asarray(
            np.exp(cues.predictors(self.weights, self.point_effects) @ self._constants.points + self._offset)
        )

    def error_correlations(self, mean: Array) -> Floats:
        """(n, n): how alike the errors of the points of this complex mean shape are, along either axis."""
        gaps = np.abs(mean[:, None] - mean) / METHOD.error_reach
        assumed = 0.45 * np.exp(-0.5 * gaps**2)
        misses = np.nan_to_num(
            np.reshape([t.misses + t.cues.moves(self.trust) for t in self.trials], self.errors.shape)
        )
        ways = misses / (np.abs(misses) + 0.5 * (self.median_error or 1))  # so that one wild miss cannot decide
        products = 2 * (ways.conj().T @ ways).real + _ASSUMED_TRIALS * (assumed + 0.55 * np.eye(len(mean)))
        products *= np.exp(-0.5 * (gaps / 2.5) ** 2)  # among so many pairs, some distant ones agree by chance
        return np.asarray(products / np.sqrt(np.outer(np.diag(products), np.diag(products))))

    def visible(self, cues: Cues) -> Mask:
        """(n,): False for a point that labels often lack, and whose heat is like that where they do."""
        share = (self.presence * self.labels + 0.5) / (self.labels + 1)
        evidence = (cues.heat / cues.match(self.weights)[0].clip(0.3) - self._absent_below) * 10
        return np.asarray((self.presence > 0) & ((self.presence == 1) | (evidence + np.log(share / (1 - share)) > 0)))

    def chances(self, cues: Cues) -> tuple[float, float]:
        """That the object is there; and, if it is, that the mean of the points' errors is under `LOST_ERROR`."""
        there, found = _logistic(
            np.array([self._constants.presence, self._constants.found]) @ self.fit_predictors(cues)
        )
        return float(there), float(found)

    def fit_predictors(self, cues: Cues) -> Floats:
        """(8,): the match, what it usually is, and the log of the mean error that is expected."""
        error = np.average(np.minimum(self.typical_errors(cues), 0.5), weights=self.weights)
        return np.concatenate([[1], cues.match(self.weights), self.usual_match, [np.log(error)]])

    @property
    def _constants(self) -> CueWeights:
        return {"full": _FULL, "light": _LIGHT}.get(self.backbone, _BUILT_IN)

    @cached_property
    def usual_match(self) -> Floats:
        """(3,): `Cues.match` of the trials that found the object."""
        found = self._recency * (
            np.nan_to_num(self.errors) @ self.weights < LOST_ERROR * np.isfinite(self.errors) @ self.weights
        )
        matches = np.reshape([trial.cues.match(self.weights) for trial in self.trials], (-1, 3))
        return np.asarray((found @ matches + self._constants.usual_match) / (found.sum() + 1))

    @cached_property
    def point_effects(self) -> Floats:
        """(n,): by how much each point's log error in the trials exceeds that of all the points."""
        logs = np.log(np.minimum(self.errors, _WORST_ERROR) + 0.004)
        totals, counts = self._recency @ np.nan_to_num(logs), self._recency @ np.isfinite(logs)
        return np.asarray((totals - counts * totals.sum() / max(counts.sum(), 1e-9)) / (counts + 3))

    @cached_property
    def _offset(self) -> float:
        """By how much this set's log errors exceed their predictions."""
        predicted = [trial.cues.predictors(self.weights) @ self._constants.points for trial in self.trials]
        gaps = (self._log_errors(self.trust) - np.reshape(predicted, self.errors.shape)).clip(-1.5, 1.5)
        return float((self._recency @ np.nan_to_num(gaps)).mean() / ((self._recency @ np.isfinite(gaps)).mean() + 1.5))

    @cached_property
    def _absent_below(self) -> Floats:
        """(n,): the heat, against the whole shape's, that lies between those of a present and of an absent point."""
        shape = self.errors.shape
        heats = np.reshape([t.cues.heat / t.cues.match(self.weights)[0].clip(0.3) for t in self.trials], shape)
        absent = np.reshape([trial.absent for trial in self.trials], shape).astype(bool)
        levels = [
            ((heats * rows).sum(axis=0) + 2 * usual) / (rows.sum(axis=0) + 2)
            for rows, usual in ((absent, 0.3), (np.isfinite(self.errors), 0.8))
        ]
        return np.asarray(np.mean(levels, axis=0))

    @cached_property
    def _recency(self) -> Floats:
        """(trials,): one by a model of far fewer labels says less about this one."""
        return np.array([min(1.5 * trial.labels / self.labels, 1) ** 2 for trial in self.trials])

    def _errors(self, trust: Floats | float) -> Floats:
        return np.abs([t.misses + t.cues.moves(trust) for t in self.trials]).reshape(-1, len(self.weights))

    def _log_errors(self, trust: Floats | float) -> Floats:
        return np.log(self._errors(trust) + 0.002)


def chance_within(typical_errors: Floats, tolerance: float) -> Floats:
    """The chance that each point's error is under the tolerance, given its median in the same unit."""
    return np.asarray(_logistic(np.log(tolerance / np.maximum(typical_errors, 1e-9 * tolerance)) / _ERROR_SCALE))


def _logistic(odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -30, 30))))
