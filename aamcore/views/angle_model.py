"""How a view's parameters change with the angle: c = c0 + cc cos θ + cs sin θ (Cootes, Walker and Taylor 2000)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.support.arrays import Array, Floats

_BEYOND = 15.0
"""How many degrees past its labels the relation is trusted."""
_STEP = 0.1
_DAMPING = 1e-3
"""Over a narrow range the cosine is nearly constant, and its coefficients would be mostly noise."""
_SHRINKAGE = 0.3


@dataclass(frozen=True, eq=False)
class AngleModel:
    """The regression of a view's parameters on the angle, in degrees."""

    coefficients: Floats
    """(3, d): c0, cc and cs."""
    weights: Floats
    """(d, d): the inverse covariance of the angle-free part."""
    low: float
    high: float
    """The least and greatest angle that it learnt from."""

    @classmethod
    def fit(cls, parameters: Floats, angles: Floats) -> AngleModel:
        """By regression, from (k, d) parameters at (k,) angles."""
        circle = _basis(angles)[:, 1:]
        centred, mean = circle - circle.mean(axis=0), parameters.mean(axis=0)
        scatter = centred.T @ centred
        slopes = np.linalg.solve(scatter + (_DAMPING * scatter.trace() + 1e-9) * np.eye(2), centred.T @ parameters)
        rest = parameters - mean - centred @ slopes
        covariance = rest.T @ rest / len(rest)
        floor = _SHRINKAGE * covariance.trace() / max(len(mean), 1) + 1e-9 * (slopes**2).sum() + 1e-30
        weights = np.linalg.inv(covariance + floor * np.eye(len(mean)))
        coefficients = np.vstack([mean - circle.mean(axis=0) @ slopes, slopes])
        return cls(coefficients, weights, float(angles.min()), float(angles.max()))

    def at(self, angle: float | Floats) -> Floats:
        """The mean person's parameters at this angle, or at each of these."""
        return _basis(angle) @ self.coefficients

    def angle_of(self, parameters: Array) -> float:
        """The angle whose mean parameters are nearest, by the Mahalanobis distance of the angle-free part.

        The paper takes the arctangent of a plain pseudo-inverse. That lets a smile or a broad face pass for a turn.
        """
        angles, basis, towards, lengths = self._candidates
        return float(angles[np.argmin(lengths - 2 * basis @ (towards @ parameters))])

    @cached_property
    def _candidates(self) -> tuple[Floats, Floats, Floats, Floats]:
        beyond = min(_BEYOND, self.high - self.low)
        first, last = round((self.low - beyond) / _STEP), round((self.high + beyond) / _STEP)
        angles = np.linspace(first * _STEP, last * _STEP, last - first + 1)
        basis, towards = _basis(angles), self.coefficients @ self.weights
        return angles, basis, towards, ((basis @ towards @ self.coefficients.T) * basis).sum(axis=1)


def _basis(angle: float | Floats) -> Floats:
    radians = np.radians(angle)
    return np.stack([np.ones_like(radians), np.cos(radians), np.sin(radians)], axis=-1)
