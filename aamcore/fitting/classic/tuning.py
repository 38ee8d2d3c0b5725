"""Fine tuning: a general optimiser lowers the error from where the search stopped."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from aamcore.fitting.classic.iteration import Objective, SearchState
from aamcore.fitting.classic.learning import usual_step
from aamcore.support.arrays import Floats

TUNINGS = ("none", "steepest-descent", "conjugate-gradient", "bfgs", "pattern-search", "simulated-annealing")
"""In the order of the thesis's numbers."""

_EVALUATIONS = 1500
_DIFFERENCE = 0.02
"""For gradients, in usual steps: well above the rounding of a float32 residual."""

Cost = Callable[[Floats], float]


def fine_tune(objective: Objective, found: SearchState, tuning: int) -> SearchState:
    """A match that is no worse. The optimisers work in units of the level's usual step, on a cost that starts at 1."""
    from scipy import optimize

    level, units = objective.level, usual_step(objective.level)
    best = found

    def cost(x: Floats) -> float:
        nonlocal best
        at = objective.allowed(level.moved(found.parameters, x.clip(-10, 10) * units))
        error = objective.error(at)
        if error < best.error:
            best = objective.match(at, error)
        return error / (found.error or 1)

    origin, rounds = np.zeros(level.size), max(3, _EVALUATIONS // (4 * level.size))
    match TUNINGS[tuning]:
        case "steepest-descent":
            _steepest_descent(cost, origin, rounds)
        case "conjugate-gradient" | "bfgs" as name:
            method = "BFGS" if name == "bfgs" else "CG"
            optimize.minimize(
                cost, origin, jac=lambda x: _gradient(cost, x), method=method, options={"maxiter": rounds}
            )
        case "pattern-search":
            _pattern_search(cost, origin)
        case "simulated-annealing":
            bounds = [(-1, 1)] * level.size
            optimize.dual_annealing(
                cost, bounds, x0=origin, maxfun=_EVALUATIONS, initial_temp=0.05, no_local_search=True, seed=0
            )
    return best


def _gradient(cost: Cost, x: Floats) -> Floats:
    return np.array([(cost(x + h) - cost(x - h)) / (2 * _DIFFERENCE) for h in _DIFFERENCE * np.eye(len(x))])


def _steepest_descent(cost: Cost, x: Floats, rounds: int) -> None:
    from scipy.optimize import minimize_scalar

    for _ in range(rounds):
        slope = _gradient(cost, x)
        downhill = -slope / (np.linalg.norm(slope) or 1)
        line = minimize_scalar(
            lambda t, x, d: cost(x + t * d), bounds=(0, 3), args=(x, downhill), options={"xatol": 0.01}
        )
        x = x + line.x * downhill


def _pattern_search(cost: Cost, x: Floats) -> None:
    """Hooke and Jeeves: probe along each axis, and repeat a move that paid."""
    lowest, length, base = cost(x), 0.5, x
    for _ in range(max(3, _EVALUATIONS // (2 * len(x)))):
        before = lowest
        for step in length * np.eye(len(x)):
            for tried in (x + step, x - step):
                if (value := cost(tried)) < lowest:
                    x, lowest = tried, value
                    break
        if lowest == before:
            length /= 2
        elif (value := cost(2 * x - base)) < lowest:
            x, lowest = 2 * x - base, value
        base = x
