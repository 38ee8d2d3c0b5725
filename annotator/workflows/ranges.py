"""Accepts and clears the proposals of a whole range of frames, for every track."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore import labelset
from aamcore.labelset import Edit, Status
from aamcore.support.arrays import Mask
from aamcore.support.wording import counted
from annotator.workflows.doubts import doubtful
from annotator.workflows.workflow import Workflow


class RangeWorkflow(Workflow):
    def count_doubtful(self, span: Sequence[int] | None = None) -> int:
        """The frames of the range that could be accepted, but should be looked at first."""
        return int(self._left_out(span or self.document.selected_frames, Status.PROPOSED).any(axis=0).sum())

    def accept(self, span: Sequence[int] | None = None, *, with_doubtful: bool = False) -> None:
        """The frames are stored and exported, but neither train the model nor anchor propagation."""
        document = self.document
        span = span or document.selected_frames
        document.finish_gesture()
        if not span or not document.check_writable():
            return
        snapshot, began, doubts = document.snapshot, document.clock.now, doubtful(document.snapshot)
        noun = "frame" if len(doubts) == 1 else "shape"  # on one frame, a track may be accepted and another not
        reasons = (
            (int(self._left_out(span, Status.LOST).sum()), "where the object was lost"),
            (0 if with_doubtful else int(self._left_out(span, Status.PROPOSED).sum()), "in doubt"),
        )
        parts = [f"{counted(count, noun)} {why}" for count, why in reasons if count]
        left_out = f" Left out: {', and '.join(parts)}. N goes there." if parts else ""
        keys = (key for key in snapshot.keys_on(span) if with_doubtful or not doubts[key.track][key.frame])

        def store(edit: Edit) -> None:
            edit = self.without_newer_work(edit, began)
            frames = counted(len(edit.keys), noun)
            if not edit.files:
                document.say(f"The range has no proposals to accept.{left_out}")
            elif document.apply(edit, f"Accept {frames}"):
                document.say(f"Accepted {frames}.{left_out}")

        self.run("accept", "Accepting", lambda progress: labelset.accept_range(snapshot, keys, progress), store)

    def clear(self, span: Sequence[int] | None = None) -> None:
        """Remove the proposals, and the frames that were accepted in bulk. Labels stay."""
        document = self.document
        document.finish_gesture()
        edit = labelset.clear_range(document.snapshot, document.snapshot.keys_on(span or document.selected_frames))
        frames = counted(len(edit.frames), "frame")
        if edit.is_empty:
            document.say("The range has no proposals to clear.")
        elif document.apply(edit, f"Clear {frames}"):
            document.say(f"Cleared {frames}. Labels were left as they are.")

    def _left_out(self, span: Sequence[int], status: Status) -> Mask:
        """(tracks, frames of the span): those that are doubtful, or lost, and have this status."""
        snapshot = self.document.snapshot
        rows = [
            (snapshot.summaries[track].status == status) & (own | (status is Status.LOST))
            for track, own in doubtful(snapshot).items()
        ]
        return np.array(rows)[:, np.asarray(span, int)]
