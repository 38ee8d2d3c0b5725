"""The plainest tracking: search each frame from where the frame before ended."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from aamcore.arrays import Image, Points
from aamcore.fitting import Fit, Search, assess, search_steps
from aamcore.model import Model

_LOOK_AFRESH_EVERY = 5
"""While the object is lost, a search of the whole image is too slow for every frame."""


class Searched(NamedTuple):
    image: Image
    fit: Fit
    steps: list[Points]


def search_from(model: Model, image: Image, start: Points | None = None, search: Search | None = None) -> Searched:
    """A fit, with the steps that led to it."""
    steps = [points.copy() for points in search_steps(model, image, start, search=search)]
    return Searched(image, assess(model, image, steps[-1]), steps)


def search_each(
    model: Model, images: Iterable[Image], start: Points | None = None, search: Search | None = None
) -> Iterator[Searched]:
    """With no start, the first frame is searched unaided. A lost frame is not where the next one starts."""
    lost_for = 0
    for image in images:
        found = search_from(model, image, start, search)
        if found.fit.lost and start is not None and lost_for % _LOOK_AFRESH_EVERY == 0:
            found = max(found, search_from(model, image, None, search), key=lambda searched: searched.fit.confidence)
        lost_for = lost_for + 1 if found.fit.lost else 0
        if start is None or not found.fit.lost:
            start = found.fit.points
        yield found


@dataclass(frozen=True)
class SearchTracker:
    """Lets `propagate` use any search, such as the classic one."""

    search: Search | None = None

    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        return (found.fit for found in search_each(model, images, points, self.search))
