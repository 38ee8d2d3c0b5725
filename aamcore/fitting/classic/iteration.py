"""The iteration at one level: predict a step from the residual, and take as much of it as helps."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from aamcore.fitting.classic.learning import TrainedLevel
from aamcore.fitting.classic.level import SCALE, Level, LevelImage
from aamcore.fitting.classic.measures import dissimilarity
from aamcore.geometry import as_complex, as_points
from aamcore.model import Parameters
from aamcore.support.arrays import Floats, Points

STEP_SIZES = (1, 1.5, 0.5, 0.25)
MOST_ITERATIONS = 30
_LEAST_GAIN = 0.01
_LONGEST = np.array([0.2, 0.2, 0.2, 0.2, 0.1, 0.1])
"""For the pose and lighting in one step. Far from the object, the matrix takes background for a change of light."""
_PIN_SLACK = 0.01
"""In diagonals: the model cannot reach every place, so it is held to a pin only this closely."""
_POSE_FREEDOM = 0.1


class SearchState(NamedTuple):
    """One state of a search."""

    points: Points
    parameters: Parameters
    error: float
    mahalanobis: float
    """The sum of the squared combined parameters, in σ."""


class Objective(NamedTuple):
    """What a search at one level lowers."""

    level: Level
    view: LevelImage
    measure: str
    pins: Mapping[int, Any]

    def allowed(self, at: Parameters) -> Parameters:
        """The nearest parameters that heed the pins and the limits."""
        return self.level.limited(self.level.moved(at, self._pull(at)) if self.pins else at)

    def error(self, at: Parameters) -> float:
        return dissimilarity(self.level.model, self.level.residual(self.view, at), self.measure)

    def match(self, at: Parameters, error: float) -> SearchState:
        sigmas = at.c / self.level.deviations
        return SearchState(self.level.points(at), at, error, float(sigmas @ sigmas))

    def _pull(self, at: Parameters) -> Floats:
        """The likeliest step that brings the pinned points to their pins."""
        level, held = self.level, list(self.pins)
        back = at.pose.inverse
        now = back(level.points(at)[held])
        spots, ones = as_complex(now), np.ones(len(held))
        by_pose = _POSE_FREEDOM * as_points(np.array([spots, 1j * spots, ones, 1j * ones]))
        by_modes = level.shape_basis.reshape(len(level.deviations), len(level.model.shape.mean), 2)[:, held]
        effect = np.concatenate([by_modes * level.deviations[:, None, None], by_pose]).reshape(-1, now.size)
        gap = (back(np.array(list(self.pins.values()), np.float64)) - now).ravel()
        step = np.append(np.linalg.solve(effect @ effect.T + _PIN_SLACK**2 * np.eye(len(effect)), effect @ gap), [0, 0])
        step[SCALE:] = (_POSE_FREEDOM * step[SCALE:]).clip(-1, 1)
        return step


def descend(
    stage: TrainedLevel,
    view: LevelImage,
    points: Points,
    measure: str,
    pins: Mapping[int, Any],
    most: int = MOST_ITERATIONS,
) -> Iterator[SearchState]:
    """The start as this level has it, then each improvement."""
    level = stage.level
    objective = Objective(level, view, measure, pins)
    at = objective.allowed(level.start(view, points))
    residual = level.residual(view, at)
    error = dissimilarity(level.model, residual, measure)
    yield objective.match(at, error)
    for _ in range(most):
        step = -(stage.update @ residual).astype(np.float64)
        step[SCALE:] = np.minimum(np.maximum(step[SCALE:], -_LONGEST), _LONGEST)
        for k in STEP_SIZES:
            tried = objective.allowed(level.moved(at, k * step))
            residual = level.residual(view, tried)
            lower = dissimilarity(level.model, residual, measure)
            if lower < error:
                break
        else:
            return
        at, gain, error = tried, 1 - lower / error, lower
        yield objective.match(at, error)
        if gain <= _LEAST_GAIN:
            return
