"""Other trackers plug into propagation here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol, runtime_checkable

from aamcore.fitting import Fit, fit
from aamcore.model import Model
from aamcore.support.arrays import Image, Points
from aamcore.tracking.clip_inputs import TrackInputs
from aamcore.tracking.frame_source import stream
from aamcore.tracking.result import TrackedFit


class ModelTracker(Protocol):
    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """One fit for each of `images`, which follow `image`, where the object is at `points`."""


@runtime_checkable
class ModelFreeTracker(Protocol):
    """A tracker for which no model is trained. It may be given its images in grey."""

    def carry(self, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """As `ModelTracker.track`."""


Tracker = ModelTracker | ModelFreeTracker


def run_tracker(tracker: Tracker, inputs: TrackInputs, run: range) -> Iterator[tuple[int, TrackedFit]]:
    """Start the tracker afresh at each keyframe of the run, and move its results onto the pins."""
    starts = sorted({0, *(run.index(key) for key in inputs.keyframes if key in run)})
    for begin, end in pairwise([*starts, len(run)]):
        leg = run[begin:end]
        images = (image for _, image in stream(inputs.run.frames, leg, grey=isinstance(tracker, ModelFreeTracker)))
        for index, found in zip(leg, _fits(tracker, inputs, leg[0], images), strict=False):
            yield index, inputs.pinned(index, TrackedFit.of(found))


def _fits(tracker: Tracker, inputs: TrackInputs, start: int, images: Iterator[Image]) -> Iterator[Fit]:
    """One for each of the images, the first of which is frame `start`."""
    if isinstance(tracker, ModelFreeTracker) and inputs.keyframes and start not in inputs.keyframes:
        nearest = min(inputs.keyframes, key=lambda key: abs(key - start))  # a label is a safer template than a fit
        yield from tracker.carry(inputs.run.image(nearest), inputs.points(nearest), images)
        return
    image = next(images)
    first = (
        inputs.keyframe_fit(start)
        if start in inputs.keyframes
        else fit(inputs.run.model, image, pins=inputs.pins.get(start))
    )
    yield first
    if isinstance(tracker, ModelFreeTracker):
        yield from tracker.carry(image, first.points, images)
    else:
        yield from tracker.track(inputs.run.model, image, first.points, images)
