"""Similarity transforms of the plane, as complex arithmetic: z -> turn * z + shift."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Array, Floats, Points


def as_complex(points: Array) -> Array:
    """(..., 2) points as (...) complex numbers x + iy."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def as_points(numbers: Array) -> Points:
    """The inverse of `as_complex`."""
    return np.ascontiguousarray(np.asarray(numbers, np.complex128)[..., None]).view(np.float64)


def diagonal(points: Array) -> float:
    """The diagonal of the points' bounding box, which is the measure of size throughout. NaN is ignored."""
    return float(np.hypot(*(np.fmax.reduce(points, axis=0) - np.fmin.reduce(points, axis=0))))


@dataclass(frozen=True)
class Similarity:
    """Scale and rotation about the origin, then a shift. A positive angle is clockwise on screen."""

    turn: complex = 1
    shift: complex = 0

    @classmethod
    def between(cls, source: Array, target: Array, weights: Array | None = None) -> Similarity:
        """The least-squares map of (n, 2) `source` onto `target`; a pure shift where `source` has no extent.

        Points with weight 0 may be NaN.
        """
        start, end = as_complex(source), as_complex(target)
        if weights is None:
            share = np.full(len(start), 1 / len(start))
        else:
            used = weights > 0
            start, end, share = start[used], end[used], weights[used] / weights.sum()
        start_centre, end_centre = share @ start, share @ end
        centred = start - start_centre
        weighted = share * centred
        spread = np.vdot(weighted, centred).real
        turn = np.vdot(weighted, end - end_centre) / spread if spread > 1e-20 else 1
        return cls(complex(turn), complex(end_centre - turn * start_centre))

    @classmethod
    def about(cls, centre: Array, scale: float = 1, angle: float = 0) -> Similarity:
        """Scale and rotate (radians) around the point `centre`."""
        turn, pivot = complex(scale * np.exp(1j * angle)), complex(*centre)
        return cls(turn, pivot - turn * pivot)

    @property
    def scale(self) -> float:
        return abs(self.turn)

    @property
    def angle(self) -> float:
        return float(np.angle(self.turn))

    @property
    def inverse(self) -> Similarity:
        return Similarity(1 / self.turn, -self.shift / self.turn)

    @property
    def matrix(self) -> Floats:
        """The (2, 3) affine matrix."""
        turn, shift = self.turn, self.shift
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]], np.float64)

    def __call__(self, points: Array) -> Points:
        return as_points(self.turn * as_complex(points) + self.shift)

    def __matmul__(self, first: Similarity) -> Similarity:
        """`(second @ first)(points)` is `second(first(points))`."""
        return Similarity(self.turn * first.turn, self.turn * first.shift + self.shift)
