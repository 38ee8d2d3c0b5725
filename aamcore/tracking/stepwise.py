"""The plainest tracking: search each frame from where the frame before ended."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from aamcore.fitting import Fit, Search, assess, search_steps
from aamcore.model import Model
from aamcore.support.arrays import Image, Points

_LOOK_AFRESH_EVERY = 5
"""While the object is lost, a search of the whole image is too slow for every frame."""


class FitWithSteps(NamedTuple):
    fit: Fit
    steps: list[Points]


def search_from(model: Model, image: Image, start: Points | None = None, search: Search | None = None) -> FitWithSteps:
    """A fit, with the steps that led to it."""
    steps = [points.copy() for points in search_steps(model, image, start, search=search)]
    return FitWithSteps(assess(model, image, steps[-1]), steps)


class StepwiseSearch:
    """A tracker to call with each frame in turn. With no start, it searches the first unaided."""

    def __init__(self, model: Model, start: Points | None = None, search: Search | None = None) -> None:
        self._model, self._start, self._search = model, start, search
        self._lost_for = 0

    def __call__(self, image: Image) -> FitWithSteps:
        found = search_from(self._model, image, self._start, self._search)
        if found.fit.lost and self._start is not None and self._lost_for % _LOOK_AFRESH_EVERY == 0:
            afresh = search_from(self._model, image, None, self._search)
            found = max(found, afresh, key=lambda searched: searched.fit.confidence)
        self._lost_for = self._lost_for + 1 if found.fit.lost else 0
        if self._start is None or not found.fit.lost:
            self._start = found.fit.points
        return found


@dataclass(frozen=True)
class SearchTracker:
    """Lets `propagate` use any search, such as the classic one."""

    search: Search | None = None

    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        return (found.fit for found in map(StepwiseSearch(model, points, self.search), images))
