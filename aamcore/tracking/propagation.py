"""Carry labels from keyframes to the other frames."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import count

from aamcore.fitting import Fit, fit
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.progress import Progress
from aamcore.tracking.frame_source import UNREADABLE, FrameSource, shows_motion, stream
from aamcore.tracking.graph_tracker import GraphTracker
from aamcore.tracking.inputs import FramePins, PropagationInputs
from aamcore.tracking.spans import frames_in, passes
from aamcore.tracking.trackers import Tracker, run_tracker


def propagate(
    frames: FrameSource,
    keyframes: Mapping[int, Shape],
    model: Model | None = None,
    *,
    span: range | None = None,
    pins: FramePins | None = None,
    stop_at_failure: bool = False,
    tracker: Tracker | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[int, Fit]]:
    """A fit for every frame, in any order. A later result for a frame replaces an earlier one.

    Without `model`, one is trained on the keyframes. `span` gives the frames wanted, and runs backwards if its step
    is negative; keyframes outside it still count. `pins` holds, by frame and point, places that must not move.
    With `stop_at_failure`, tracking in each direction ends with the first frame that is lost.
    """
    inputs = PropagationInputs(frames, keyframes, model, pins or {}, progress or Progress())
    span = range(len(frames)) if span is None else span
    if not span:
        return iter(())
    if not (0 <= span[0] < len(frames) and 0 <= span[-1] < len(frames)):
        raise IndexError(f"There are {len(frames)} frames, and {span} goes beyond them.")
    results = _results(inputs, span, span if stop_at_failure else range(0), tracker)
    return ((index, found) for index, found in results if index in span)


def _results(
    inputs: PropagationInputs, span: range, stop_within: range, tracker: Tracker | None
) -> Iterator[tuple[int, Fit]]:
    runs = passes(span, inputs.keyframes)
    if tracker:
        walks, total = [run_tracker(tracker, inputs, run) for run in runs], frames_in(runs)
    elif shows_motion(inputs.frames):
        yield from GraphTracker(inputs, runs[0][0]).over(runs, stop_within)
        return
    else:
        walks, total = [_fit_each(inputs, span)], len(span)
    done = count()
    for results in walks:
        for index, found in results:
            inputs.progress.update(next(done), total, "Propagating")
            yield index, found
            if found.lost and index in stop_within:
                break
    inputs.progress.update(total, total, "Propagating")


def _fit_each(inputs: PropagationInputs, span: range) -> Iterator[tuple[int, Fit]]:
    """Unrelated stills have no motion to follow."""
    for index, image in stream(inputs.frames, span):
        if index in inputs.keyframes:
            yield index, inputs.keyframe_fit(index)
        elif image is UNREADABLE:
            latest = inputs.model.exemplars[-1]
            yield index, inputs.pinned(index, Fit(latest.placement.inverse(latest.points), 0.0, lost=True))
        else:
            yield index, fit(inputs.model, image, pins=inputs.pins.get(index))
