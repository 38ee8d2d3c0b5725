"""Which frames a run visits, and in what order."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import groupby

LONGEST_RUN_UP = 120
"""Tracking starts at a keyframe outside the span if it is this near. Otherwise the model finds the object."""


def span_between(keyframes: Iterable[int], index: int, length: int) -> range:
    """What a correction at `index` redoes: the frames between the keyframes on either side of it."""
    keys = list(keyframes)
    before = max((key for key in keys if key < index), default=-1)
    return range(before + 1, min((key for key in keys if key > index), default=length))


def stretches(indices: Iterable[int]) -> list[range]:
    """The frames as runs of consecutive ones, in order."""
    runs = ([index for _, index in run] for _, run in groupby(enumerate(sorted(indices)), lambda at: at[1] - at[0]))
    return [range(run[0], run[-1] + 1) for run in runs]


def passes(span: range, keyframes: Collection[int], run_up: int = LONGEST_RUN_UP) -> list[range]:
    """One or two runs of consecutive frames that cover `span`, each starting on a keyframe where one is near.

    The first goes the span's way. The second goes back over what lies before the first one's start.
    """
    step = 1 if span.step > 0 else -1
    first, last = span[0], span[-1]
    ahead = sorted((key - first) * step for key in keyframes)
    behind = [gap for gap in ahead if -run_up <= gap <= 0]
    within = [gap for gap in ahead if 0 < gap <= abs(last - first) + run_up]
    gap = behind[-1] if behind else within[0] if within else 0
    start = first + gap * step
    beyond = [gap for gap in ahead if 0 <= gap - abs(last - first) <= 1]
    end = first + beyond[0] * step if beyond else last  # a keyframe just past the end is run into, to meet it smoothly
    onward = range(start, end + step, step) if gap <= abs(last - first) else range(0)
    back = range(start, first - step, -step) if gap > 0 else range(0)
    return [run for run in (onward, back) if run]


def frames_in(runs: Collection[range]) -> int:
    """How many frames the runs from `passes` cover. Two start on the same one."""
    return sum(map(len, runs)) - (len(runs) - 1)
