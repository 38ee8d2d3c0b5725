"""What happens when the model is moved off a label by a known amount."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from aamcore.evaluation.measures import point_to_point
from aamcore.evaluation.plots import Plot, Series
from aamcore.evaluation.starts import filled_in, mean_on
from aamcore.evaluation.trials import loaded, scorable
from aamcore.fitting import Search, predicted_moves, search_steps
from aamcore.geometry import Similarity, diagonal
from aamcore.model import Model
from aamcore.shapes import Example
from aamcore.stats import evenly_spread
from aamcore.support.arrays import Floats
from aamcore.support.errors import AamError
from aamcore.support.parallel import in_parallel
from aamcore.support.progress import Progress
from aamcore.support.workers import offloaded

POSE_PARTS = {"x": "x (px)", "y": "y (px)", "s": "scale", "theta": "rotation (radians)"}
CONVERGED = 3.0
"""A search has converged if its mean error is under this percentage of the diagonal."""

_SWEEP = np.linspace(-1, 1, 11)
_DISPLACEMENTS = np.array([0, 2.5, 5, 7.5, 10, 15, 20, 25, 30, 40])
_MOST_IMAGES = 60
_WORK_PER_IMAGE = 5
"""An image's 40 searches from a start take about as long as this many of the whole image."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """By the names in `POSE_PARTS`. Pixels are those of a shape at the model's usual size."""

    relative: Floats
    """(11,): the shifts, as shares of the shape's width or height."""
    applied: dict[str, Floats]
    """(11,)"""
    predicted: dict[str, Floats]
    """(levels, 11, images), coarsest level first."""
    problems: list[AamError]

    def plots(self) -> list[Plot]:
        plots = []
        for part, title in POSE_PARTS.items():
            x, levels = self.applied[part], self.predicted[part]
            curves = (
                Series(f"Level {len(levels) - depth}", x, y.mean(axis=1), spread=y.std(axis=1))
                for depth, y in enumerate(levels, 1)
            )
            name = title.partition(" (")[0]
            plots.append(
                Plot(
                    f"Prediction of {name}", f"Applied {title}", "Predicted", (*curves, Series("Exact", x, x, "guide"))
                )
            )
        return plots


@dataclass(frozen=True, eq=False)
class Convergence:
    """In percent of the diagonal."""

    displacements: Floats
    errors: Floats
    """(displacements, searches)"""
    problems: list[AamError]

    @property
    def converged(self) -> Floats:
        """(displacements,): the percentage of searches that ended within `CONVERGED`."""
        return np.asarray(100 * (self.errors < CONVERGED).mean(axis=1))

    def plots(self) -> list[Plot]:
        x, label = self.displacements, "Displacement (% of the diagonal)"
        errors = Series("Median", x, np.median(self.errors, axis=1)), Series("Mean", x, self.errors.mean(axis=1))
        return [
            Plot(
                "Convergence",
                label,
                f"Searches that end within {CONVERGED:g}% (%)",
                (Series("Converged", x, self.converged),),
            ),
            Plot("Error after the search", label, "Error (% of the diagonal)", errors),
        ]


def prediction_test(model: Model, examples: Iterable[Example], *, progress: Progress | None = None) -> Predictions:
    """Displace each label's pose, one part at a time, and ask each level's update matrix once what was done."""
    appearance = model.appearance
    width, height = np.ptp(appearance.shape.mean, axis=0)
    shifts, scales, angles = 0.2 * _SWEEP, 1 + 0.15 * _SWEEP, np.radians(15) * _SWEEP
    moves = [
        *(Similarity(1, shift) for shift in (*(width * shifts), *(1j * height * shifts))),
        *(Similarity(turn) for turn in (*scales, *np.exp(1j * angles))),
    ]

    def predict(example: Example) -> Floats:
        found = predicted_moves(model, example.pixels(), filled_in(model, example.shape), moves)
        parts = np.array([[(m.shift.real, m.shift.imag, m.scale, m.angle) for m in level] for level in found])
        own = np.einsum("lpdp->pld", parts.reshape(len(parts), 4, len(_SWEEP), 4))
        return np.asarray(own * np.array([appearance.size, appearance.size, 1, 1])[:, None, None])

    results, problems = _each(predict, scorable(model, examples), progress)
    applied = (appearance.size * width * shifts, appearance.size * height * shifts, scales, angles)
    depth = min(result.shape[1] for result in results)
    predicted = np.stack([result[:, :depth] for result in results], axis=-1)
    return Predictions(
        shifts, dict(zip(POSE_PARTS, applied, strict=True)), dict(zip(POSE_PARTS, predicted, strict=True)), problems
    )


def convergence(
    model: Model, examples: Iterable[Example], *, search: Search | None = None, progress: Progress | None = None
) -> Convergence:
    """Search from the mean shape, moved left, right, up and down by more and more. A large set is sampled evenly."""

    def errors(example: Example) -> Floats:
        image, truth = example.pixels(), example.shape
        mean, percent = mean_on(model, truth), (diagonal(truth.points) or 1) / 100

        @cache  # the four starts of no displacement are one
        def error(shift: complex) -> float:
            *_, points = search_steps(model, image, Similarity(1, shift)(mean), search=search)
            return point_to_point(points, truth) / percent

        return np.array([[error(far * way) for way in (-1, 1, -1j, 1j)] for far in _DISPLACEMENTS * percent])

    usable = scorable(model, examples)
    chosen = evenly_spread(len(usable), _MOST_IMAGES)
    with offloaded(errors, _WORK_PER_IMAGE * len(chosen)) as away:
        results, problems = _each(lambda example: away(loaded(example)), [usable[i] for i in chosen], progress)
    return Convergence(_DISPLACEMENTS, np.hstack(results), problems)


def _each(
    function: Callable[[Example], Floats], examples: list[Example], progress: Progress | None
) -> tuple[list[Floats], list[AamError]]:
    outcomes = list((progress or Progress()).over(in_parallel(function, examples), "Displacing", len(examples)))
    problems = [outcome for outcome in outcomes if isinstance(outcome, AamError)]
    if len(problems) == len(outcomes):
        raise problems[0]
    return [outcome for outcome in outcomes if not isinstance(outcome, AamError)], problems
