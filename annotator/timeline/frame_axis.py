"""Where frames lie along the timeline."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from aamcore.support.arrays import Array, Floats, Indices, Mask

WIDEST_CELL = 28.0


@dataclass(frozen=True)
class FrameAxis:
    """Frames `first` to `first + shown` of `total` fill `width` pixels, in cells of equal width."""

    total: int
    width: int
    first: int
    shown: int
    start: int = 0
    """Where the clip begins. Only its `total` frames can be shown, and they are numbered from it."""

    @property
    def cell(self) -> float:
        return self.width / self.shown

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + self.shown)

    def edge(self, frame: float) -> float:
        """The left edge of a frame's cell."""
        return (frame - self.first) * self.cell

    def centre(self, frame: int) -> float:
        return self.edge(frame + 0.5)

    def frame_at(self, x: float) -> int:
        return min(max(self.first + math.floor(x / self.cell), self.start), self.start + self.total - 1)

    def moved_to(self, first: int) -> FrameAxis:
        return replace(self, first=min(max(first, self.start), self.start + self.total - self.shown))

    def zoomed(self, factor: float, x: float) -> FrameAxis:
        """The frame under x stays there."""
        fewest = min(self.total, max(1, round(self.width / WIDEST_CELL)))
        shown = min(max(round(self.shown / factor), fewest), self.total)
        return replace(self, shown=shown).moved_to(round(self.first + x / self.width * (self.shown - shown)))

    def revealing(self, frame: int) -> FrameAxis:
        if frame < self.first:
            return self.moved_to(frame - self.shown * 9 // 10)
        if frame >= self.first + self.shown:
            return self.moved_to(frame - self.shown // 10)
        return self

    def columns(self, values: Array, reduce: np.ufunc) -> Array:
        """One value a pixel from one a frame. Where frames share a pixel, `reduce` keeps the one that matters."""
        starts = np.arange(self.width) * self.shown // self.width
        return np.asarray(reduce.reduceat(values[self.frames], starts))

    def spots(self, frames: Indices, apart: float) -> Floats:
        """The centres of those frames that are in view, thinned to about one in every `apart` pixels."""
        centres = (frames - self.first + 0.5) * self.cell
        centres = centres[(centres >= 0) & (centres <= self.width)]
        return np.asarray(centres[np.unique(centres // apart, return_index=True)[1]], float)

    def ticks(self, apart: float) -> range:
        """The frames with round numbers, at least `apart` pixels from each other."""
        steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
        step = next(step for step in steps if step * self.cell >= apart)
        return range(self.start - (self.start - self.first) // step * step, self.first + self.shown, step)


def runs(mask: Mask) -> list[list[int]]:
    """The start and stop of each stretch of True."""
    stretches: list[list[int]] = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()
    return stretches


def frames_between(one: int, other: int) -> range:
    """Both ends included."""
    return range(min(one, other), max(one, other) + 1)
