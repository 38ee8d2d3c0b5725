"""Other trackers plug into propagation here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol, runtime_checkable

from aamcore.fitting import Fit, fit
from aamcore.model import Model
from aamcore.support.arrays import Image, Points
from aamcore.tracking.frame_source import stream
from aamcore.tracking.inputs import PropagationInputs


class ModelTracker(Protocol):
    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """One fit for each of `images`, which follow `image`, where the object is at `points`."""


@runtime_checkable
class ModelFreeTracker(Protocol):
    """A tracker for which no model is trained. It may be given its images in grey."""

    def carry(self, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """As `ModelTracker.track`."""


Tracker = ModelTracker | ModelFreeTracker


def run_tracker(tracker: Tracker, inputs: PropagationInputs, run: range) -> Iterator[tuple[int, Fit]]:
    """Start the tracker afresh at each keyframe of the run, and move its results onto the pins."""
    starts = sorted({0, *(run.index(key) for key in inputs.keyframes if key in run)})
    for begin, end in pairwise([*starts, len(run)]):
        leg = run[begin:end]
        images = (image for _, image in stream(inputs.frames, leg, grey=isinstance(tracker, ModelFreeTracker)))
        for index, found in zip(leg, _fits(tracker, inputs, leg[0], images), strict=False):
            yield index, inputs.pinned(index, found)


def _fits(tracker: Tracker, inputs: PropagationInputs, start: int, images: Iterator[Image]) -> Iterator[Fit]:
    """One for each of the images, the first of which is frame `start`."""
    if isinstance(tracker, ModelFreeTracker) and inputs.keyframes and start not in inputs.keyframes:
        nearest = min(inputs.keyframes, key=lambda key: abs(key - start))  # a label is a safer template than a fit
        yield from tracker.carry(inputs.image(nearest), inputs.points(nearest), images)
        return
    image = next(images)
    first = (
        inputs.keyframe_fit(start)
        if start in inputs.keyframes
        else fit(inputs.model, image, pins=inputs.pins.get(start))
    )
    yield first
    if isinstance(tracker, ModelFreeTracker):
        yield from tracker.carry(image, first.points, images)
    else:
        yield from tracker.track(inputs.model, image, first.points, images)
