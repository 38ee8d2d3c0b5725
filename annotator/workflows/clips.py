"""The clips of a folder of videos, and which of them is being looked at."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from aamcore.labelset import Status
from annotator.document import Document
from annotator.qt import QtCore, Signal
from annotator.workflows.doubts import doubtful


class ClipProgress(NamedTuple):
    """Counts of a clip's frames."""

    labelled: int
    tracked: int
    """Every track has a label or a propagated shape."""
    accepted: int
    """Every track has a label, or was accepted in a range."""
    doubtful: int


class Clips(QtCore.QObject):
    """Any other set is one clip of all its frames."""

    changed = Signal()
    """Another clip is the current one."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, frames = document, document.frames
        self.are_videos = frames.frame_number(0) is not None
        self.all = [range(len(frames))]
        if self.are_videos and not frames.is_sequence:
            from aamcore.tracking import clips_of

            self.all = clips_of(frames)
        self.current = self.of(document.index)
        document.frame_changed.connect(self._follow)

    @property
    def several(self) -> bool:
        return len(self.all) > 1

    def of(self, index: int) -> range:
        return self.all[bisect_right(self.all, index, key=lambda clip: clip.start) - 1]

    def step(self, direction: int) -> None:
        """Go to the start of the next clip (1) or of the one before (-1)."""
        place = self.all.index(self.current) + direction
        if 0 <= place < len(self.all):
            self._document.go_to(self.all[place].start)
        else:
            self._document.say(f"This is the {'last' if direction > 0 else 'first'} clip.")

    def progress(self) -> list[ClipProgress]:
        """For each clip."""
        snapshot = self._document.snapshot
        summaries = snapshot.track_summaries.values()
        status = np.array([each.status for each in summaries])
        kept = (status >= Status.ACCEPTED) | ((status > 0) & ~np.array([s.proposals["provisional"] for s in summaries]))
        counted = (
            (status == Status.LABELLED).any(axis=0),
            kept.all(axis=0),
            np.isin(status, (Status.ACCEPTED, Status.LABELLED)).all(axis=0),
            np.any(list(doubtful(snapshot).values()), axis=0),
        )
        totals = np.add.reduceat(np.array(counted, int), [clip.start for clip in self.all], axis=1)
        return [ClipProgress(*row) for row in totals.T.tolist()]

    def _follow(self, index: int) -> None:
        if index not in self.current:
            self.current = self.of(index)
            self._document.select_range(None)
            self.changed.emit()
