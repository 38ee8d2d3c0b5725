"""Frames for the players of the Studies view, which leave the current frame where it is."""

from __future__ import annotations

import sample_sets
from aamcore import media
from annotator.jobs import FrameLoader

_CACHE_BYTES = 96 * 2**20


class StudyFrames:
    """Opens frames for the Studies view, and closes them with the set."""

    def __init__(self, own: media.Frames) -> None:
        self._own = own
        self._loaders: list[FrameLoader] = []

    def open(self, sample: str | None = None) -> FrameLoader:
        """A new loader of that sample set, where it is installed, or else of the open set."""
        frames = media.open_frames(sample_sets.folder(sample)) if sample else self._own
        self._loaders.append(FrameLoader(frames, capacity=_CACHE_BYTES))
        return self._loaders[-1]

    def close(self) -> None:
        for loader in self._loaders:
            loader.close()
            if loader.frames is not self._own:
                loader.frames.close()
