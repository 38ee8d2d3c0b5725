"""A set as separate clips: nothing is tracked from the end of one into the next."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from aamcore.media import Frames
from aamcore.tracking.frame_source import FrameSource


def clips_of(frames: FrameSource) -> list[range]:
    """The frames of each video or stack, and of each run of single images that share a folder, in order."""
    if not isinstance(frames, Frames) or frames.is_sequence:
        return [range(len(frames))] if len(frames) else []
    return list(_clips(frames))


def _clips(frames: Frames) -> Iterator[range]:
    every, start = range(len(frames)), 0
    while start < len(frames):
        host = frames.host_name(start)
        if frames.frame_number(start) is None:
            folder = host.rpartition("/")[0]
            others = (
                index
                for index in every[start:]
                if frames.frame_number(index) is not None or frames.host_name(index).rpartition("/")[0] != folder
            )
            stop = next(others, len(frames))
        else:
            stop = bisect_left(every, True, start, key=lambda index: frames.host_name(index) != host)
        yield range(start, stop)
        start = stop


def part_within(span: range, clip: range) -> range:
    """The frames of `span` that are in the clip, in the span's order."""
    rising = span if span.step > 0 else span[::-1]
    part = rising[bisect_left(rising, clip.start) : bisect_left(rising, clip.stop)]
    return part if span.step > 0 else part[::-1]
