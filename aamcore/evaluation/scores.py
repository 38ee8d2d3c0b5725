"""The scores of searches on labelled images, with their summary and plots."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from aamcore.evaluation.measures import point_errors
from aamcore.evaluation.plots import Plot, Series
from aamcore.fitting import AppearanceMeasures
from aamcore.geometry import diagonal
from aamcore.shapes import Example
from aamcore.support.arrays import Floats, Points
from aamcore.support.errors import AamError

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


@dataclass(frozen=True, eq=False)
class Trial:
    """One search of one image."""

    example: Example
    start_number: int
    """From 1."""
    start: Points
    steps: Floats
    """(iterations, n, 2). The last is the answer."""
    measures: AppearanceMeasures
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
        return self.measures.mahalanobis

    @property
    def error(self) -> float:
        return self.measures.error

    @property
    def texture_error(self) -> float:
        return self.measures.texture_error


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
