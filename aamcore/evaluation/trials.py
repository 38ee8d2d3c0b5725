"""Searching labelled images, and scoring what is found."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from aamcore.evaluation.measures import overlap, point_to_curve, point_to_point
from aamcore.evaluation.scores import Evaluation, LowerBound, Trial
from aamcore.evaluation.starts import filled_in, pseudo_starts
from aamcore.fitting import Search, measure_appearance, measure_of, search_steps, trained_finder
from aamcore.geometry import diagonal
from aamcore.model import Model
from aamcore.shapes import Example, Shape
from aamcore.support.arrays import Image, Points
from aamcore.support.errors import ModelError
from aamcore.support.parallel import in_parallel
from aamcore.support.progress import Progress
from aamcore.support.workers import offloaded

STARTS = ("auto", "pseudo")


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
    warm_up(model, search, starts)
    with offloaded(partial(score, model, starts, search), len(usable)) as scored:

        def run(example: Example) -> Evaluation:
            part = scored(loaded(example))
            return replace(part, trials=[replace(trial, example=example) for trial in part.trials])

        for outcome in (progress or Progress()).over(in_parallel(run, usable), "Searching", len(usable)):
            evaluation.add(outcome)
    if evaluation.problems and not evaluation.trials:
        raise evaluation.problems[0]
    return evaluation


def scorable(model: Model, examples: Iterable[Example]) -> list[Example]:
    usable = [example for example in examples if has_extent(example.shape)]
    if not usable:
        raise ModelError("There are no labels to compare with.")
    for example in usable:
        if (count := example.shape.scheme.size) != model.scheme.size:
            name = example.name or "an image"
            raise ModelError(f"The model has {model.scheme.size} points, but the label of {name} has {count}.")
    return usable


def has_extent(truth: Shape) -> bool:
    """Without that, the mean shape cannot be laid on it."""
    return bool(truth.placed.any()) and diagonal(truth.points) > 0


def loaded(example: Example) -> Example:
    """With its pixels in place of the means to read them, which another process could not use."""
    return replace(example, image=example.pixels())


def warm_up(model: Model, search: Search | None, starts: str = "pseudo") -> None:
    """So that no search is timed while the model builds a part."""
    if starts == "auto" and search is None:
        trained_finder(model)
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
        measures = measure_appearance(model.appearance, image, steps[-1], measure_of(search))
        first = steps[0] if start is None else start
        trials.append(Trial(example, number, first, steps, measures, *_distances(steps[-1], truth), milliseconds))
    return Evaluation(trials, [_lower_bound(model, image, example)])


def _distances(found: Points, truth: Shape) -> tuple[float, float, float]:
    return point_to_point(found, truth), point_to_curve(found, truth), overlap(found, truth)


def _lower_bound(model: Model, image: Image, example: Example) -> LowerBound:
    appearance, points = model.appearance, filled_in(model, example.shape)
    scores, pose = appearance.shape.project(points)
    residual = measure_appearance(appearance, image, points).texture_error * len(appearance.texture.reference) ** 0.5
    return LowerBound(example.name, *_distances(pose(appearance.shape.points(scores)), example.shape), residual)
