"""Points that a person has put in place, and how the others follow them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from aamcore.arrays import Floats, Indices, Points
from aamcore.errors import ShapeError
from aamcore.geometry import Similarity
from aamcore.model import Model
from aamcore.stats import conditional_shift, coordinates_of, solve_positive

Pins = Mapping[int, Any]
"""Point index to its (x, y)."""

_RESTRAINT = 0.006
_FAR = 0.15
"""A pull of this share of the diagonal says that the whole shape is astray."""


@dataclass(frozen=True, eq=False)
class Pinned:
    """Pins that have been checked. False where there are none."""

    indices: Indices
    places: Points

    @classmethod
    def checked(cls, pins: Pins | None, count: int) -> Pinned:
        pins = pins or {}
        for index, place in pins.items():
            if not (isinstance(index, Integral) and 0 <= index < count):
                raise ShapeError(f"There is no point {index!r} to pin: the model's points are 0 to {count - 1}.")
            if np.shape(place) != (2,) or not np.isfinite(place).all():
                raise ShapeError(f"The pin on point {index} needs an x and a y, not {place!r}.")
        return cls(np.array(list(pins), np.intp), np.array(list(pins.values()), float).reshape(-1, 2))

    def __len__(self) -> int:
        return len(self.indices)

    def imposed(self, points: Points) -> Points:
        points = points.copy()
        points[self.indices] = self.places
        return points

    def farthest(self, points: Points) -> float:
        """The longest way from a point to its pin."""
        return float(np.linalg.norm(points[self.indices] - self.places, axis=1).max(initial=0))


NO_PINS = Pinned.checked(None, 0)


def spread(model: Model, pose: Similarity, at: Points, doubt: Floats, pins: Pinned) -> tuple[Points, Floats]:
    """The points in the image once the pins are obeyed, and the covariance by which they followed.

    `at` is the best guess without the pins, and `doubt` its covariance, both in the frame that `pose` places.
    """
    pulls = pose.inverse(pins.places) - at[pins.indices]
    squares = (pulls**2).sum(axis=1)
    errors = 2 * doubt + model.prior.disagreement
    # People drag the worst point first, so the others are off by less. That rules out the large, sweeping errors.
    cap = _RESTRAINT * len(at) * squares.sum() + 1e-6
    errors = cap * solve_positive(errors + cap * np.eye(at.size), errors)
    errors = (errors + errors.T) / 2 + 0.003**2 * np.eye(at.size)
    errors += 1e-3 * min(squares.max() / _FAR**2, 20) ** 3 * model.prior.covariance
    shift = conditional_shift(errors, coordinates_of(pins.indices), pulls.ravel())
    return pins.imposed(pose(at + shift.reshape(-1, 2))), errors


def remaining_share(errors: Floats, pins: Pinned) -> Floats:
    """(n,): how much of each point's deviation is left once the pinned points are known."""
    known = coordinates_of(pins.indices)
    explained = np.einsum("ki,ki->i", errors[known], solve_positive(errors[np.ix_(known, known)], errors[known]))
    share = np.sqrt((1 - explained / np.diag(errors)).reshape(-1, 2).mean(axis=1).clip(0))
    share[pins.indices] = 0
    return np.asarray(share)
