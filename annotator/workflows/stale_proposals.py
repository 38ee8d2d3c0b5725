"""In a folder of stills, marks the proposals that an older model made. Each is renewed when it comes into view."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aamcore.labelset import Edit, Flag, Key, Snapshot, Status, prepare
from aamcore.support.arrays import Mask
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.workflows.clips import Clips
from annotator.workflows.object_search import is_untouched
from annotator.workflows.propagation import Propagation
from annotator.workflows.workflow import Workflow

_AT_A_TIME, _PAUSE_MS = 50, 40
"""Frames are marked a few at a time, from where the person is, so that no gesture waits for a large set."""


class StaleProposals(Workflow):
    """`changed` follows the marking. Provisional proposals need no mark, since every look renews them."""

    def __init__(self, document: Document, jobs: JobRunner, propagation: Propagation, clips: Clips) -> None:
        super().__init__(document, jobs)
        self._propagation, self._clips, self._model = propagation, clips, document.model
        self._then, self._waiting = document.snapshot, dict[str, Mask]()
        document.model_changed.connect(self._mark)
        propagation.changed.connect(self._mark)

    def _mark(self) -> None:
        document, snapshot, before, now = self.document, self.document.snapshot, self._model, self.document.model
        if now is None or now is before or self._propagation.job("propagate"):  # a run goes on with its own model
            return
        self._model = now
        if before is None or before.token == now.token or self._clips.are_videos or not document.writable:
            return
        self._then = snapshot
        self._waiting = {
            track: ((each.status == Status.PROPOSED) | (each.status == Status.LOST))
            & ~each.proposals["provisional"]
            & (each.flags & Flag.STALE.value == 0)
            for track, each in snapshot.track_summaries.items()
        }
        self._mark_nearest(0)

    def _mark_nearest(self, delay_ms: int) -> None:
        document, snapshot, clock = self.document, self.document.snapshot, self.document.clock.now
        frames = np.flatnonzero(np.any(list(self._waiting.values()), axis=0))
        start = max(0, int(np.searchsorted(frames, document.index)) - _AT_A_TIME // 2)
        nearest = frames[start : start + _AT_A_TIME].tolist()
        keys = [Key(index, track) for track, waiting in self._waiting.items() for index in nearest if waiting[index]]

        def work(progress: Progress) -> Edit:
            old = [key for key in keys if self._is_as_then(snapshot, key) and is_untouched(snapshot, key)]
            marked = {key: replace(proposal, stale=True) for key in old if (proposal := snapshot.proposal(key))}
            return prepare(snapshot, Edit(proposals=marked), progress)

        def store(edit: Edit) -> None:
            changed = [
                key.frame
                for key in edit.keys
                if document.edited_since(key, clock) or not self._is_as_then(document.snapshot, key)
            ]
            edit = edit.without({index: document.frames.name(index) for index in changed})
            if not edit.is_empty and document.add_result(edit, None):
                self.changed.emit()
            for waiting in self._waiting.values():
                waiting[nearest] = False
            self._mark_nearest(_PAUSE_MS)

        if keys:
            self.run("mark", "Marking proposals", work, store, quiet=True, delay_ms=delay_ms)

    def _is_as_then(self, snapshot: Snapshot, key: Key) -> bool:
        """False if the new model has replaced the proposal meanwhile."""
        then, since = (each.summaries.get(key.track) for each in (self._then, snapshot))
        return bool(then and since and then.confidence[key.frame] == since.confidence[key.frame])
