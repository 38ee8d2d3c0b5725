"""What shapes are normal in a set: a Gaussian that can judge many rearrangements of a label at once.

Shapes are complex vectors, centred and of unit norm. The covariance is the sample's, plus smooth
deformations that few labels have not shown yet, plus noise. Its rank is low, so the work is linear in the points.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.stats import evenly_spread
from aamcore.support.arrays import Array, Floats, Mask

_MOST_MODES = 120
_KERNEL_CENTRES = 24
_LEAST_NOISE = 0.006  # of the shape's radius, as are the next two
_UNSEEN_NOISE = 0.03
_UNSEEN_BENDING = 0.1
_LEAST_TURN = 0.25  # radians


def standardise(shapes: Array, known: Mask, mean: Array) -> tuple[Array, Array, Array]:
    """Lay (m, n) complex shapes on the mean by their known points, giving the others the mean's place.

    Returns them with the (m, 1) turn and shift that take each back: `shape = turn * laid + shift`.
    """
    centre, mean_centre = shapes[:, known].mean(axis=1, keepdims=True), mean[known].mean()
    centred, target = shapes[:, known] - centre, mean[known] - mean_centre
    # Matching sizes rather than least squares: a scrambled shape would otherwise be blown up.
    sizes = np.maximum(np.linalg.norm(centred, axis=1), 1e-12) / max(float(np.linalg.norm(target)), 1e-12)
    turn = (sizes * np.exp(1j * np.angle(centred @ target.conj())))[:, None]
    laid = np.tile(mean, (len(shapes), 1))
    laid[:, known] = centred / turn + mean_centre
    return laid, turn, centre - turn * mean_centre


@dataclass(frozen=True, eq=False)
class ShapeGaussian:
    mean: Array
    """(n,) complex, at the set's usual orientation."""
    damped: Floats
    """(r, 2n): the precision is (I - damped.T @ damped) / noise."""
    noise: float
    turn_spread: float

    @classmethod
    def learn(cls, shapes: Array, known: Mask, *, robust: bool = False) -> ShapeGaussian:
        """From (k, n) complex shapes and their (k, n) known points. `robust` uses medians, and learns no modes."""
        mean = _typical(shapes, known)
        for _ in range(2):
            laid, turns = _lay_all(shapes, known, mean)
            centre = np.median(laid.view(np.float64), axis=0).view(np.complex128) if robust else laid.mean(axis=0)
            mean = _unit(centre * np.exp(1j * np.angle((turns / np.abs(turns)).sum())))
        laid, turns = _lay_all(shapes, known, mean)
        count, size = shapes.shape
        offsets = (laid - mean).view(np.float64)
        if robust:
            modes, unexplained = np.empty((0, 2 * size)), float(np.median((offsets**2).mean(axis=1))) / 4
        else:
            _, spreads, axes = np.linalg.svd(offsets / np.sqrt(count), full_matrices=False)
            modes = (spreads[:, None] * axes)[:_MOST_MODES]
            unexplained = float((spreads[min(count - 1, 2 * size - 4) // 3 :] ** 2).sum()) / (2 * size)
        noise = unexplained / 2 + (_LEAST_NOISE**2 + (_UNSEEN_NOISE / count) ** 2) / size
        bending = 4 * unexplained + (_UNSEEN_BENDING / count) ** 2 / size
        fields = np.vstack([np.sqrt(bending) * _smooth_fields(mean), mean, np.full(size, size**-0.5)])
        basis = np.vstack([modes, fields.view(np.float64), (1j * fields).view(np.float64)])
        variances, mixes = np.linalg.eigh(basis @ basis.T)
        damped = (mixes / np.sqrt(np.maximum(variances, 0) + noise)).T @ basis
        turn_spread = 1.4826 * float(np.median(np.abs(np.angle(turns))))
        return cls(mean, damped, noise, max(turn_spread, _LEAST_TURN))

    def costs(self, shapes: Array, known: Mask) -> Floats:
        """(m,): the squared Mahalanobis distance of each shape's known points, and a little for an odd orientation."""
        offsets, turn, _ = self._offsets(shapes, known)
        distance = ((offsets**2).sum(axis=1) - ((offsets @ self.damped.T) ** 2).sum(axis=1)) / self.noise
        return np.asarray(distance + 4 * np.log1p((np.angle(turn[:, 0]) / self.turn_spread) ** 2))

    def point_costs(self, shape: Array, known: Mask) -> Floats:
        """(n,): how far the cost would fall if that point alone were free to move."""
        offsets = self._offsets(shape[None], known)[0][0]
        pull = (offsets - self.damped.T @ (self.damped @ offsets)).reshape(-1, 2, 1)
        columns = self.damped.T.reshape(len(shape), 2, -1)
        stiffness = np.eye(2) - columns @ columns.transpose(0, 2, 1)
        return np.asarray((pull * np.linalg.solve(stiffness, pull)).sum(axis=(1, 2)) * known / self.noise)

    def completed(self, shape: Array, known: Mask) -> Array:
        """The shape, with its other points where the known ones make them likeliest."""
        offsets, turn, shift = self._offsets(shape[None], known)
        return np.where(known, shape, (turn * (offsets.view(np.complex128) + self.mean) + shift)[0])

    def _offsets(self, shapes: Array, known: Mask) -> tuple[Floats, Array, Array]:
        laid, turn, shift = standardise(shapes, known, self.mean)
        offsets = (laid - self.mean).view(np.float64)
        if not known.all():
            free = np.repeat(~known, 2)
            columns = self.damped[:, free]
            stiffness = np.eye(columns.shape[1]) - columns.T @ columns
            offsets[:, free] = np.linalg.solve(stiffness, columns.T @ (self.damped @ offsets.T)).T
        return offsets, turn, shift


def _unit(shape: Array) -> Array:
    centred = shape - shape.mean()
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-12))


def _typical(shapes: Array, known: Mask) -> Array:
    """The shape that is most like the others, of those that have the most points."""
    counts = known.sum(axis=1)
    fullest = np.flatnonzero(counts == counts.max())[:50]
    centres = np.where(known, shapes, 0).sum(axis=1) / counts
    units = np.array([_unit(np.where(known[row], shapes[row], centres[row])) for row in fullest])
    return np.asarray(units[np.argmax(np.median(np.abs(units @ units.conj().T), axis=1))])


def _lay_all(shapes: Array, known: Mask, mean: Array) -> tuple[Array, Array]:
    laid, turns = np.empty_like(shapes), np.empty((len(shapes), 1), np.complex128)
    whole = known.all(axis=1)
    for rows in [np.flatnonzero(whole), *np.flatnonzero(~whole)[:, None]]:
        if len(rows):
            laid[rows], turns[rows], _ = standardise(shapes[rows], known[rows[0]], mean)
    return laid, turns[:, 0]


def _smooth_fields(mean: Array) -> Array:
    """(c, n): bumps round some of the points, which together give each point unit variance."""
    centres = mean[evenly_spread(len(mean), _KERNEL_CENTRES)]
    bumps = np.exp(-2 * len(mean) * np.abs(mean - centres[:, None]) ** 2) + 1e-9
    return np.asarray(bumps / np.linalg.norm(bumps, axis=0), np.complex128)
