"""Points that a person has put in place, and how the others follow them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from aamcore.finder import Reliability
from aamcore.geometry import Similarity, as_complex
from aamcore.model import Model
from aamcore.stats import coordinates_of, leading_modes, solve_positive
from aamcore.support.arrays import Floats, Indices, Points
from aamcore.support.errors import ShapeError

Pins = Mapping[int, Any]
"""Point index to its (x, y)."""

_RESTRAINT = 0.006
_OWN_NOISE = 0.003
_WILD_DRAG = 5
"""Times a point's typical error."""
_FOLLOWED = 0.75
"""People drag the worst point first, so the others are off by less than its error would suggest."""
_LEAST_MOVE = 0.45
"""A move of under this share of a point's typical error is as likely to spoil it as to mend it, and is left out."""
_ERROR_MODES = 200
_FAR = 0.15
"""A pull of this share of the diagonal says that the whole shape is astray."""


@dataclass(frozen=True, eq=False)
class CheckedPins:
    """Pins that have been checked. False where there are none."""

    indices: Indices
    places: Points

    @classmethod
    def checked(cls, pins: Pins | None, count: int) -> CheckedPins:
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


NO_PINS = CheckedPins.checked(None, 0)


def condition_on_pins(model: Model, pose: Similarity, at: Points, pins: CheckedPins) -> tuple[Points, Floats]:
    """The points in the image once the pins are obeyed, and the share of each one's uncertainty that is left.

    `at` is the best guess without the pins, in the frame that `pose` places. The model must be calibrated.
    """
    pulls = pose.inverse(pins.places) - at[pins.indices]
    squares, known, modes = (pulls**2).sum(axis=1), coordinates_of(pins.indices), model.prior.modes
    variances, directions = model.part("errors", lambda: _errors(model))
    # People drag the worst point first, so the others are off by less. That rules out the large, sweeping errors.
    cap = _RESTRAINT * len(at) * squares.sum() + 1e-4
    variances = variances * cap / (variances + cap)
    astray = 1e-3 * min(squares.max() / _FAR**2, 20) ** 3
    shared = (directions[known] * variances) @ directions.T + astray * modes[known] @ modes.T
    shared[np.arange(len(known)), known] += _OWN_NOISE**2
    gains = solve_positive(np.ascontiguousarray(shared[:, known]), shared)
    own = directions**2 @ variances + astray * (modes**2).sum(axis=1) + _OWN_NOISE**2
    left = np.sqrt((1 - (gains * shared).sum(axis=0) / own).reshape(-1, 2).mean(axis=1).clip(0))
    left[pins.indices] = 0
    return pins.imposed(pose(at + (pulls.ravel() @ gains).reshape(-1, 2))), left


def dragged(
    model: Model, reliability: Reliability, points: Points, pins: CheckedPins, errors: Floats, size: float
) -> Points:
    """The finder's points once the pins are obeyed, given each one's typical error as a share of `size` pixels.

    The others follow a short drag as far as their errors go with the dragged point's. A long drag only says that the
    point was on the wrong thing, so it moves no other.
    """
    correlations = model.part(
        "error correlations", lambda: reliability.error_correlations(as_complex(model.prior.mean))
    )
    pulls, known = (pins.places - points[pins.indices]) / size, pins.indices
    typical = np.sqrt(errors * np.median(errors))  # a point's own figure is itself uncertain
    shared = correlations[:, known] * np.outer(typical, typical[known])
    wild = (np.linalg.norm(pulls, axis=1) / (_WILD_DRAG * typical[known])) ** 4
    gains = solve_positive(shared[known] + np.diag(typical[known] ** 2 * (0.05 + wild)), pulls)
    moves = _FOLLOWED * shared @ gains
    lengths = np.linalg.norm(moves, axis=1) ** 4
    moves *= (lengths / (lengths + (_LEAST_MOVE * typical) ** 4))[:, None]
    return pins.imposed(points + size * moves)


def _errors(model: Model) -> tuple[Floats, Floats]:
    """The variances and directions of the gap between a fit and the label that a person would make."""
    assert model.calibration
    of_fit = model.prior.posterior_covariance(model.calibration.information)
    variances, directions = leading_modes(2 * of_fit + model.prior.label_noise(model.scheme), _ERROR_MODES)
    return np.asarray(variances.clip(0), float), np.asarray(directions, float)
