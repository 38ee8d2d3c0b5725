"""Searches on labelled images, and their scores."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from aamcore.arrays import Floats, Image, Points
from aamcore.errors import AamError, ModelError
from aamcore.evaluation.measures import overlap, point_errors, point_to_curve, point_to_point
from aamcore.evaluation.plots import Plot, Series
from aamcore.fitting import Appraisal, Search, appraise, measure_of, search_steps
from aamcore.geometry import Similarity, diagonal
from aamcore.model import Model
from aamcore.parallel import in_parallel
from aamcore.progress import Progress
from aamcore.shapes import Example, Shape

STARTS = ("auto", "pseudo")
MEASURES = {
    "point_to_point": "Point to point (px)",
    "point_to_curve": "Point to curve (px)",
    "relative_error": "Point to point (% of the diagonal)",
    "overlap": "Overlap",
    "texture_error": "Texture error",
    "iterations": "Iterations",
    "mahalanobis": "Mahalanobis distance",
    "error": "Similarity measure",
    "milliseconds": "Time (ms)",
}
"""The attributes of a `Trial` that are summarised, with their titles."""
STATISTICS = ("mean", "standard_error", "median", "min", "max")

_PLOTTED_MEDIANS = 5
"""The cumulative curves stop at this multiple of the median, or one lost image would squeeze them flat."""
_PSEUDO_SHIFT, _PSEUDO_TURN, _PSEUDO_SCALE = 0.1, np.radians(5), 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    """One search of one image."""

    example: Example
    start_number: int
    """From 1."""
    start: Points
    steps: Floats
    """(iterations, n, 2). The last is the answer."""
    appraisal: Appraisal
    point_to_point: float
    point_to_curve: float
    overlap: float
    milliseconds: float

    @property
    def name(self) -> str:
        return self.example.name

    @property
    def points(self) -> Points:
        return np.asarray(self.steps[-1])

    @property
    def relative_error(self) -> float:
        return 100 * self.point_to_point / (diagonal(self.example.shape.points) or np.nan)

    @property
    def iterations(self) -> int:
        return len(self.steps)

    @property
    def mahalanobis(self) -> float:
        return self.appraisal.mahalanobis

    @property
    def error(self) -> float:
        return self.appraisal.error

    @property
    def texture_error(self) -> float:
        return self.appraisal.texture_error


@dataclass(frozen=True)
class LowerBound:
    """The scores of a label after projection into the shape and texture models: the best that they can do."""

    name: str
    point_to_point: float
    point_to_curve: float
    overlap: float
    texture_residual: float
    """The length of what the texture modes leave unexplained."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    trials: list[Trial] = field(default_factory=list)
    bounds: list[LowerBound] = field(default_factory=list)
    problems: list[AamError] = field(default_factory=list)
    """Why some images were passed over."""

    def add(self, part: Evaluation | AamError) -> None:
        if isinstance(part, AamError):
            self.problems.append(part)
        else:
            self.trials.extend(part.trials)
            self.bounds.extend(part.bounds)
            self.problems.extend(part.problems)

    def values(self, measure: str) -> Floats:
        return np.array([getattr(trial, measure) for trial in self.trials], np.float64)

    def summary(self) -> dict[str, dict[str, float]]:
        """For each of `MEASURES`, its `STATISTICS`."""
        return {measure: statistics(self.values(measure)) for measure in MEASURES}

    def cumulative(self, measure: str = "relative_error") -> tuple[Floats, Floats]:
        """The errors in rising order, and the percentage of searches that were within each."""
        errors = np.sort(self.values(measure))
        return errors, 100 * np.arange(1, len(errors) + 1) / len(errors)

    def plots(self) -> list[Plot]:
        if not self.trials:
            return []
        curves = []
        widest = _PLOTTED_MEDIANS * np.median(self.values("point_to_point"))
        for measure in ("point_to_point", "point_to_curve"):
            errors, shares = self.cumulative(measure)
            curves.append(
                Series(MEASURES[measure].removesuffix(" (px)"), errors[errors <= widest], shares[errors <= widest])
            )
        misses = np.array([point_errors(trial.points, trial.example.shape) for trial in self.trials])
        scored = np.flatnonzero(np.isfinite(misses).any(axis=0))
        by_point = Series("Median", scored, np.nanmedian(misses[:, scored], axis=0), "bars")
        by_search = Series("Point to point", np.arange(1, len(misses) + 1), self.values("point_to_point"), "points")
        return [
            Plot("Cumulative error", "Error (px)", "Searches within it (%)", tuple(curves)),
            Plot("Error of each point", "Point", "Median error (px)", (by_point,)),
            Plot("Error of each search", "Search", "Error (px)", (by_search,)),
        ]


def statistics(values: Floats) -> dict[str, float]:
    known = values[np.isfinite(values)]
    if not len(known):
        return dict.fromkeys(STATISTICS, np.nan)
    spread = known.std(ddof=1) / len(known) ** 0.5 if len(known) > 1 else np.nan
    return dict(
        zip(STATISTICS, map(float, (known.mean(), spread, np.median(known), known.min(), known.max())), strict=True)
    )


def evaluate(
    model: Model,
    examples: Iterable[Example],
    *,
    starts: str = "auto",
    search: Search | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Search each image unaided ("auto"), or eight times from displaced mean shapes ("pseudo")."""
    usable, evaluation = scorable(model, examples), Evaluation()
    warm_up(model, search)
    for part in (progress or Progress()).over(
        in_parallel(partial(score, model, starts, search), usable), "Searching", len(usable)
    ):
        evaluation.add(part)
    if evaluation.problems and not evaluation.trials:
        raise evaluation.problems[0]
    return evaluation


def scorable(model: Model, examples: Iterable[Example]) -> list[Example]:
    usable = [example for example in examples if example.shape.placed.any()]
    if not usable:
        raise ModelError("There are no labels to compare with.")
    for example in usable:
        if (count := example.shape.scheme.size) != model.scheme.size:
            name = example.name or "an image"
            raise ModelError(f"The model has {model.scheme.size} points, but the label of {name} has {count}.")
    return usable


def warm_up(model: Model, search: Search | None) -> None:
    """So that no search is timed while the model builds a part."""
    first = model.exemplars[0]
    list(search_steps(model, first.image, first.points, search=search))


def score(model: Model, starts: str, search: Search | None, example: Example) -> Evaluation:
    """The trials and the lower bound of one image."""
    if starts not in STARTS:
        raise ModelError(f"The starts are {' or '.join(STARTS)}, not {starts!r}.")
    image, truth = example.pixels(), example.shape
    trials = []
    beginnings: Sequence[Points | None] = pseudo_starts(model, truth) if starts == "pseudo" else [None]
    for number, start in enumerate(beginnings, 1):
        began = time.perf_counter()
        steps = np.array([points.copy() for points in search_steps(model, image, start, search=search)])
        milliseconds = 1000 * (time.perf_counter() - began)
        appraisal = appraise(model.appearance, image, steps[-1], measure_of(search))
        first = steps[0] if start is None else start
        trials.append(Trial(example, number, first, steps, appraisal, *_distances(steps[-1], truth), milliseconds))
    return Evaluation(trials, [_lower_bound(model, image, example)])


def mean_on(model: Model, truth: Shape) -> Points:
    """The mean shape, aligned with the label."""
    return Similarity.between(model.mean, truth.points, truth.present.astype(float))(model.mean)


def completed(model: Model, truth: Shape) -> Points:
    """The label's points, with the mean shape's where it has none."""
    return np.where(truth.present[:, None], truth.points, mean_on(model, truth))


def pseudo_starts(model: Model, truth: Shape) -> list[Points]:
    """Stegmann's eight: -x, +x, -y and +y by 10% of the shape, turned 5° each way, 5% smaller and larger."""
    mean = mean_on(model, truth)
    centre, (width, height) = mean.mean(axis=0), _PSEUDO_SHIFT * np.ptp(mean, axis=0)
    moves = [
        *(Similarity(1, shift) for shift in (-width, width, -1j * height, 1j * height)),
        *(Similarity.about(centre, angle=sign * _PSEUDO_TURN) for sign in (-1, 1)),
        *(Similarity.about(centre, 1 + sign * _PSEUDO_SCALE) for sign in (-1, 1)),
    ]
    return [move(mean) for move in moves]


def _distances(found: Points, truth: Shape) -> tuple[float, float, float]:
    return point_to_point(found, truth), point_to_curve(found, truth), overlap(found, truth)


def _lower_bound(model: Model, image: Image, example: Example) -> LowerBound:
    appearance, points = model.appearance, completed(model, example.shape)
    scores, pose = appearance.shape.project(points)
    residual = appraise(appearance, image, points).texture_error * len(appearance.texture.reference) ** 0.5
    return LowerBound(example.name, *_distances(pose(appearance.shape.points(scores)), example.shape), residual)
