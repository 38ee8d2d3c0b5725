"""Sub-trajectories in a form that can be compared and averaged, whatever their durations."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Floats

SAMPLES = 50
_LEAST_INTERVAL = 0.2 / SAMPLES
"""As a share of the duration. It keeps time running forwards in any blend of vectors."""


@dataclass(frozen=True, eq=False)
class SubTrajectory:
    """A piece of the path, sampled at equal arc lengths, with the time of each sample."""

    places: Floats
    """(SAMPLES, d): equally spaced along the curve."""
    times: Floats
    """(SAMPLES,): when each is reached, in frames from the first."""
    entry: Floats
    """(d,): the step that led to the first place."""

    @classmethod
    def through(cls, rows: Floats) -> SubTrajectory:
        """From a sub-trajectory's rows, after that of the frame before it."""
        from scipy.interpolate import CubicSpline

        frames = np.arange(len(rows) - 1)
        lengths = np.linalg.norm(np.diff(rows[1:], axis=0), axis=1)
        arc = np.concatenate([[0], np.cumsum(lengths + 1e-12)])
        times = np.interp(np.linspace(0, arc[-1], SAMPLES), arc, frames)
        return cls(CubicSpline(frames, rows[1:])(times), times, rows[1] - rows[0])

    @classmethod
    def of_vector(cls, vector: Floats) -> SubTrajectory:
        rows, shares, log_duration = vector[:-SAMPLES].reshape(SAMPLES + 1, -1), vector[-SAMPLES:-1], vector[-1]
        times = np.concatenate([[0], np.cumsum(np.maximum(shares, _LEAST_INTERVAL))])
        return cls(rows[1:], times * np.exp(log_duration) / times[-1], rows[0])

    @property
    def vector(self) -> Floats:
        """The entry, the places, each interval's share of the duration, and the duration's logarithm."""
        duration = self.times[-1]
        return np.concatenate([self.entry, self.places.ravel(), np.diff(self.times) / duration, [np.log(duration)]])

    @property
    def pace(self) -> float:
        """The mean distance that it covers in a frame."""
        return float(np.linalg.norm(np.diff(self.places, axis=0), axis=1).sum() / self.times[-1])

    def played(self) -> Floats:
        """The inverse of `through`, to the nearest whole number of frames."""
        steps = max(1, round(self.times[-1]))
        rows = between(
            self.places, np.interp(np.linspace(0, self.times[-1], steps + 1), self.times, np.arange(SAMPLES))
        )
        return np.vstack([rows[0] - self.entry, rows])


def between(rows: Floats, at: Floats) -> Floats:
    """The rows at these fractional indices."""
    before = np.minimum(at.astype(int), len(rows) - 2)
    share = (at - before)[:, None]
    return np.asarray((1 - share) * rows[before] + share * rows[before + 1])
