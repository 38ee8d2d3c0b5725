"""Other trackers plug into propagation here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol, runtime_checkable

from aamcore.fitting import Fit, fit
from aamcore.model import Model
from aamcore.support.arrays import Image, Points
from aamcore.tracking.footage import stream
from aamcore.tracking.given import Given


class ModelTracker(Protocol):
    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """One fit for each of `images`, which follow `image`, where the object is at `points`."""


@runtime_checkable
class ModelFreeTracker(Protocol):
    """No model is trained for it, and it may be given its images in grey."""

    def carry(self, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """As `ModelTracker.track`."""


Tracker = ModelTracker | ModelFreeTracker


def run_tracker(tracker: Tracker, given: Given, run: range) -> Iterator[tuple[int, Fit]]:
    """Start the tracker afresh at each keyframe of the run, and move its results onto the pins."""
    starts = sorted({0, *(run.index(key) for key in given.keyframes if key in run)})
    for begin, end in pairwise([*starts, len(run)]):
        leg = run[begin:end]
        images = (image for _, image in stream(given.frames, leg, grey=isinstance(tracker, ModelFreeTracker)))
        for index, found in zip(leg, _fits(tracker, given, leg[0], images), strict=False):
            yield index, given.pinned(index, found)


def _fits(tracker: Tracker, given: Given, start: int, images: Iterator[Image]) -> Iterator[Fit]:
    """One for each of the images, the first of which is frame `start`."""
    if isinstance(tracker, ModelFreeTracker) and given.keyframes and start not in given.keyframes:
        nearest = min(given.keyframes, key=lambda key: abs(key - start))  # a label is a safer template than a fit
        yield from tracker.carry(given.image(nearest), given.points(nearest), images)
        return
    image = next(images)
    first = (
        given.keyframe_fit(start) if start in given.keyframes else fit(given.model, image, pins=given.pins.get(start))
    )
    yield first
    if isinstance(tracker, ModelFreeTracker):
        yield from tracker.carry(image, first.points, images)
    else:
        yield from tracker.track(given.model, image, first.points, images)
