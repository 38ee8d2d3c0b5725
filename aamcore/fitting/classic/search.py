"""The classic search, from the top of the pyramid to its base."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.fitting import Pins, Search, follow, search_steps
from aamcore.fitting.classic.initialisation import locate, usual_grid
from aamcore.fitting.classic.iteration import Objective, SearchState, descend
from aamcore.fitting.classic.learning import trained_levels
from aamcore.fitting.classic.level import level_images
from aamcore.fitting.classic.measures import SIMILARITY_MEASURES
from aamcore.fitting.classic.tuning import TUNINGS, fine_tune
from aamcore.formats import Aof
from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import has_colour
from aamcore.model import Model
from aamcore.support.arrays import Image, Points
from aamcore.support.errors import ModelError


@dataclass(frozen=True)
class ClassicSearch:
    """The search of Cootes, Edwards and Taylor (1998), for `fit(..., search=)`."""

    measure: str = "l2"
    """One of `SIMILARITY_MEASURES`."""
    tuning: int = 0
    """An index into `TUNINGS`."""
    grid: Aof | None = None
    """What automatic initialisation tries. By default, what the labels suggest."""

    def __post_init__(self) -> None:
        if self.measure not in SIMILARITY_MEASURES:
            raise ModelError(f"The similarity measures are {', '.join(SIMILARITY_MEASURES)}, not {self.measure!r}.")
        if self.tuning not in range(len(TUNINGS)):
            raise ModelError(f"Fine tuning is a number from 0 to {len(TUNINGS) - 1}, not {self.tuning}.")

    def steps(self, model: Model, image: Image, start: Points | None, pins: Pins) -> Iterator[Points]:
        for match in self.matches(model, image, start, pins):
            yield match.points
        if pins:  # the modes may not reach a pin, so the last of the way is made as it is during a drag
            yield follow(model, match.points, pins)

    def matches(
        self, model: Model, image: Image, start: Points | None = None, pins: Pins | None = None
    ) -> Iterator[SearchState]:
        """At each level, the start as that level has it and then each iteration. Errors compare within a level."""
        stages, pins = trained_levels(model, colour=has_colour(image)), pins or {}
        levels = [stage.level for stage in stages]
        points = _brought_to(self.locate(model, image) if start is None else np.asarray(start, np.float64), pins)
        views = level_images(levels, image, levels[0].model.shape.pose(points))
        for stage, view in zip(stages, views, strict=True):
            for match in descend(stage, view, points, self.measure, pins):
                yield match
            points = match.points
        if self.tuning:
            yield fine_tune(Objective(levels[-1], views[-1], self.measure, pins), match, self.tuning)

    def locate(self, model: Model, image: Image) -> Points:
        """A start, found unaided."""
        stages = trained_levels(model, colour=has_colour(image))
        grid = self.grid or model.part("classic grid", lambda: usual_grid(model, stages[0].level))
        return locate(stages, image, grid, self.measure)


@dataclass(frozen=True)
class GridStart:
    """The default search, which the classic initialisation starts where nobody else does."""

    grid: Aof

    def steps(self, model: Model, image: Image, start: Points | None, pins: Pins) -> Iterator[Points]:
        return search_steps(
            model, image, ClassicSearch(grid=self.grid).locate(model, image) if start is None else start, pins
        )


def measure_of(search: Search | None) -> str:
    """The similarity measure by which to report a search's error."""
    return search.measure if isinstance(search, ClassicSearch) else "l2"


def predicted_moves(model: Model, image: Image, points: Points, moves: Sequence[Similarity]) -> list[list[Similarity]]:
    """For each level, coarsest first: its one guess at each move, made in the model's frame, away from the points."""
    stages = trained_levels(model, colour=has_colour(image))
    views = level_images([stage.level for stage in stages], image, stages[0].level.model.shape.pose(points))
    guesses = []
    for stage, view in zip(stages, views, strict=True):
        level = stage.level
        truth = level.start(view, points)
        steps = (stage.update @ level.residual(view, truth._replace(pose=truth.pose @ move)) for move in moves)
        guesses.append([truth.pose.inverse @ level.moved(truth, step).pose for step in steps])
    return guesses


def _brought_to(points: Points, pins: Pins) -> Points:
    """Pins far from the shape mean that it is in the wrong place altogether."""
    held, places = list(pins), np.array(list(pins.values()), np.float64)
    if not held or np.linalg.norm(places - points[held], axis=1).min() < 0.2 * diagonal(points):
        return points
    if diagonal(points[held]) > 0.3 * diagonal(points) and diagonal(places) > 0:
        return Similarity.between(points[held], places)(points)
    return np.asarray(points + (places - points[held]).mean(axis=0))


SEARCHES: dict[str, Search | None] = {"default": None, "classic": ClassicSearch()}
"""By the names that the window and the console offer."""
