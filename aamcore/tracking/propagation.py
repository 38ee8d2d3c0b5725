"""Carry labels from keyframes to the other frames."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from aamcore.arrays import Image, Points
from aamcore.fitting import Fit, fit
from aamcore.model import Model
from aamcore.progress import Progress
from aamcore.shapes import Example, Shape
from aamcore.tracking.footage import Footage
from aamcore.tracking.spans import passes
from aamcore.tracking.trackers import Tracker, run_tracker
from aamcore.training import train


class _Refit:
    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        for image in images:
            found = fit(model, image, points)
            points = points if found.lost else found.points
            yield found


def propagate(
    frames: Footage,
    keyframes: Mapping[int, Shape],
    model: Model | None = None,
    *,
    span: range | None = None,
    pins: Mapping[int, Mapping[int, Any]] | None = None,
    stop_at_failure: bool = False,
    tracker: Tracker | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[int, Fit]]:
    """A fit for every frame of `span`, in any order. A later result for a frame replaces an earlier one."""
    span = range(len(frames)) if span is None else span
    model = model or train(Example(partial(frames.__getitem__, i), shape) for i, shape in keyframes.items())
    anchors = {i: np.where(np.isnan(s.points), np.nanmean(s.points, axis=0), s.points) for i, s in keyframes.items()}
    for run in passes(span, anchors) if span else ():
        results = run_tracker(tracker or _Refit(), model, frames, run, anchors, pins or {})
        for index, found in (progress or Progress()).over(results, "Propagating", len(run)):
            if index in span:
                yield index, found
                if found.lost and stop_at_failure:
                    break
