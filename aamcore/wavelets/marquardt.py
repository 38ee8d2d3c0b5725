"""Levenberg-Marquardt for a handful of parameters. scipy's takes longer to set up than these problems take to solve."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from aamcore.support.arrays import Floats

_FIRST_DAMPING = 1e-3
_LEAST_AFTER_FAILURE = 0.1


def minimise(
    linearise: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    advance: Callable[[Floats, Floats], Floats],
    *,
    tolerance: float,
    most_cycles: int,
) -> tuple[Floats, int]:
    """The state with the least squared residual, and how many steps were tried.

    `linearise(state)` gives the (m,) residual and its (k, m) derivatives by the step that `advance(state, step)` takes.
    It stops after a step shorter than `tolerance`, so a step's parts should be in like units.
    """
    state, damping = start, _FIRST_DAMPING
    residual, slopes = linearise(state)
    identity = np.eye(len(slopes))
    for cycle in range(1, most_cycles + 1):
        curvature = slopes @ slopes.T
        ridge = damping * curvature.trace() / len(slopes) + 1e-30
        step = np.linalg.solve(curvature + ridge * identity, -(slopes @ residual))
        trial = advance(state, step)
        if step @ step < tolerance**2:
            return trial, cycle
        new_residual, new_slopes = linearise(trial)
        if new_residual @ new_residual < residual @ residual:
            state, residual, slopes, damping = trial, new_residual, new_slopes, damping / 10
        else:
            damping = max(damping * 10, _LEAST_AFTER_FAILURE)
    return state, most_cycles
