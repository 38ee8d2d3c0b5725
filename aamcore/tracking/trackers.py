"""Other trackers plug into propagation here."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Protocol

from aamcore.arrays import Image, Points
from aamcore.fitting import Fit, fit
from aamcore.model import Model
from aamcore.tracking.footage import stream
from aamcore.tracking.given import Given


class Tracker(Protocol):
    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """One fit for each of `images`, which follow `image`, where the object is at `points`."""


def run_tracker(tracker: Tracker, given: Given, run: range) -> Iterator[tuple[int, Fit]]:
    """Start the tracker afresh at each keyframe of the run, and move its results onto the pins."""
    starts = sorted({0, *(run.index(key) for key in given.keyframes if key in run)})
    for begin, end in pairwise([*starts, len(run)]):
        leg = run[begin:end]
        images = (image for _, image in stream(given.frames, leg))
        image, start = next(images), leg[0]
        if start in given.keyframes:
            first = given.keyframe_fit(start)
        else:
            first = fit(given.model, image, pins=given.pins.get(start))
        yield start, first
        for index, found in zip(leg[1:], tracker.track(given.model, image, first.points, images), strict=False):
            yield index, given.pinned(index, found)
