"""Other trackers plug into propagation here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, pairwise
from typing import Protocol

from aamcore.arrays import Image, Points
from aamcore.fitting import Fit, fit, follow
from aamcore.model import Model
from aamcore.tracking.footage import Footage, stream


class Tracker(Protocol):
    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        """One fit for each of `images`, which follow `image`, where the object is at `points`."""


def run_tracker(
    tracker: Tracker,
    model: Model,
    frames: Footage,
    run: range,
    anchors: Mapping[int, Points],
    pins: Mapping[int, Mapping[int, Points]],
) -> Iterator[tuple[int, Fit]]:
    """Start the tracker afresh at each keyframe of the run, and move its results onto the pins."""
    starts = sorted({0, *(run.index(key) for key in anchors if key in run)})
    for begin, end in pairwise([*starts, len(run)]):
        leg = run[begin:end]
        images = (image for _, image in stream(frames, leg))
        image = next(images)
        first = Fit(anchors[leg[0]], 1.0) if leg[0] in anchors else fit(model, image, pins=pins.get(leg[0]))
        for index, found in zip(leg, chain([first], tracker.track(model, image, first.points, images)), strict=False):
            yield index, replace(found, points=follow(model, found.points, pins[index])) if index in pins else found
