"""Carry labels from keyframes to the other frames."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from aamcore.fitting import detect, fit
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.parallel import serial_blas
from aamcore.support.progress import Progress
from aamcore.tracking.clip_inputs import ClipInputs, TrackInputs
from aamcore.tracking.clips import clips_of, part_within
from aamcore.tracking.flow_pass import FlowPass
from aamcore.tracking.frame_source import UNREADABLE, FrameSource, shows_motion, stream
from aamcore.tracking.identity import is_taken
from aamcore.tracking.inputs import EarlierResults, FramePins, RunInputs
from aamcore.tracking.refinement import refined
from aamcore.tracking.result import Result, TrackedFit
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
) -> Iterator[tuple[int, TrackedFit]]:
    """`propagate_tracks` for one object: (frame, fit) for every frame. A later result replaces an earlier one."""
    results = propagate_tracks(
        frames,
        {"": keyframes},
        model,
        span=span,
        pins={"": pins or {}},
        stop_at_failure=stop_at_failure,
        tracker=tracker,
        progress=progress,
    )
    return ((index, found) for _, index, found in results)


def propagate_tracks(
    frames: FrameSource,
    keyframes: Mapping[str, Mapping[int, Shape]],
    model: Model | None = None,
    *,
    span: range | None = None,
    pins: Mapping[str, FramePins] | None = None,
    earlier: EarlierResults | None = None,
    focus: Callable[[], int] | None = None,
    stop_at_failure: bool = False,
    tracker: Tracker | None = None,
    progress: Progress | None = None,
) -> Iterator[Result]:
    """(track, frame, fit) for every track on every frame, in any order. A later result replaces an earlier one.

    `keyframes` and `pins` are by track and then by frame; a pin is a point's (x, y), which must not move. Without
    `model`, one is trained on the keyframes. Each video of a folder is tracked apart from the others.
    `span` gives the frames wanted, and runs backwards if its step is negative; keyframes outside it still count.
    `earlier(frame)` gives each track's points from before this run. They say which object is whose where the span
    starts far from a keyframe, and keep this run off the objects of tracks that it leaves out.
    `focus()` gives the frame that is being looked at, whose surroundings are refined first.
    With `stop_at_failure`, tracking in each direction ends with the first frame that is lost.
    """
    run = RunInputs(frames, keyframes, model, pins or {}, earlier, progress or Progress())
    span = range(len(frames)) if span is None else span
    if not (span and keyframes):
        return iter(())
    if not (0 <= span[0] < len(frames) and 0 <= span[-1] < len(frames)):
        raise IndexError(f"There are {len(frames)} frames, and {span} goes beyond them.")
    results = _all_clips(run, span, stop_at_failure, tracker, focus)
    # BLAS rounds differently with each number of threads, which other work changes, and a track can turn on that.
    next_result = serial_blas(lambda: next(results, None))
    return (result for result in iter(next_result, None) if result[1] in span)


def _all_clips(
    run: RunInputs, span: range, stops: bool, tracker: Tracker | None, focus: Callable[[], int] | None
) -> Iterator[Result]:
    clips = [clip for clip in clips_of(run.frames) if part_within(span, clip)][:: 1 if span.step > 0 else -1]
    whole, done = run.progress, 0
    while clips:
        clip = next((each for each in clips if focus and not stops and focus() in each), clips[0])
        clips.remove(clip)
        part, known = part_within(span, clip), ClipInputs(run, clip)
        tracks = [TrackInputs(known, track) for track in run.keyframes]
        if len(part) < len(span):
            run.progress = _share_of(whole, done, len(part), len(span))
        stop_within, has_failed = part if stops else range(0), False
        if tracker:
            results = _by_tracker(tracks, part, stop_within, tracker)
        elif shows_motion(run.frames, clip):
            results = _by_flow(tracks, part, stop_within, focus)
        else:
            results = _each_alone(tracks, part, stop_within)
        for result in results:
            has_failed = result[2].lost and stops
            yield result
        if has_failed:
            return
        done += len(part)


def _share_of(whole: Progress, before: int, size: int, total: int) -> Progress:
    """The progress of one clip, reported as part of the whole run's."""

    class Share(Progress):
        def check(self) -> None:
            whole.check()

        def update(self, done: int, own_total: int, activity: str = "") -> None:
            whole.update(before + size * done // max(own_total, 1), total, activity)

    return Share()


def _by_flow(
    tracks: Sequence[TrackInputs], span: range, stop_within: range, focus: Callable[[], int] | None
) -> Iterator[Result]:
    first = FlowPass(tracks, span, stop_within)
    for result in first.results():
        if result:
            yield result
            continue
        yield from refined(tracks, first.fits, focus)
        for fits in first.fits.values():
            fits.clear()
    yield from reversed(first.failures)


def _by_tracker(tracks: Sequence[TrackInputs], span: range, stop_within: range, tracker: Tracker) -> Iterator[Result]:
    """Another tracker knows of one object only, so it takes the tracks in turn."""
    runs = {inputs: passes(span, inputs.keyframes) for inputs in tracks}
    progress, done, total = tracks[0].run.progress, count(), sum(map(frames_in, runs.values()))
    for inputs in tracks:
        for run in runs[inputs]:
            for index, found in run_tracker(tracker, inputs, run):
                progress.update(next(done), total, "Propagating")
                yield inputs.track, index, found
                if found.lost and index in stop_within:
                    break
    progress.update(total, total, "Propagating")


def _each_alone(tracks: Sequence[TrackInputs], span: range, stop_within: range) -> Iterator[Result]:
    """Unrelated stills have no motion to follow, and nothing in them says which object is whose."""
    run = tracks[0].run
    for index, image in run.progress.over(stream(run.frames, span), "Propagating", len(span)):
        found = {inputs.track: inputs.keyframe_fit(index) for inputs in tracks if index in inputs.keyframes}
        for inputs in sorted(tracks, key=lambda inputs: index not in inputs.pins):
            if inputs.track in found:
                continue
            if image is UNREADABLE:
                latest = run.model.exemplars[-1]
                found[inputs.track] = inputs.pinned(index, TrackedFit.guessed(latest.placement.inverse(latest.points)))
            elif len(tracks) == 1 or index in inputs.pins:
                found[inputs.track] = TrackedFit.of(fit(run.model, image, pins=inputs.pins.get(index)))
            else:
                taken = [each.points for each in found.values() if not each.lost]
                free = (TrackedFit.of(each) for each in detect(run.model, image) if not is_taken(each.points, taken))
                found[inputs.track] = next(free, None) or TrackedFit.guessed(fit(run.model, image).points)
        yield from ((track, index, each) for track, each in sorted(found.items(), key=lambda item: item[1].lost))
        if index in stop_within and any(each.lost for each in found.values()):
            return
