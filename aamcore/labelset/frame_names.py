"""From a frame's index to its name, and back."""

from __future__ import annotations

from bisect import bisect_left
from functools import cache, cached_property

from aamcore.labelset.image_rows import row_name
from aamcore.media import Frames


class FrameNames:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self.name_of = cache(frames.name)
        """As `frames.name`, but quick enough to call for thousands of labels after each edit."""

    def index_of(self, name: str) -> int | None:
        return self._indices.get(name)

    def frames_of(self, name: str) -> range:
        """The frame of this name, or all the frames of the video or stack."""
        if (index := self.index_of(name)) is not None:
            return range(index, index + 1)
        if (first := self.index_of(row_name(name, 0))) is None:
            return range(0)
        every = range(len(self._frames))
        return range(first, bisect_left(every, True, first, key=lambda index: self._frames.host_name(index) != name))

    @cached_property
    def _indices(self) -> dict[str, int]:
        return dict(zip(self._frames.names(), range(len(self._frames)), strict=True))
