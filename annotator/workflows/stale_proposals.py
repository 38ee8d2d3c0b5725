"""In a folder of stills, marks the proposals that an older model made. Each is renewed when it comes into view."""

from __future__ import annotations

from dataclasses import replace

from aamcore.labelset import Edit, Flag, Key, Status, prepare
from aamcore.support.progress import Progress
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.workflows.clips import Clips
from annotator.workflows.object_search import is_untouched
from annotator.workflows.propagation import Propagation
from annotator.workflows.workflow import Workflow


class StaleProposals(Workflow):
    """`changed` follows the marking. Provisional proposals need no mark, since every look renews them."""

    def __init__(self, document: Document, jobs: JobRunner, propagation: Propagation, clips: Clips) -> None:
        super().__init__(document, jobs)
        self._propagation, self._clips, self._model = propagation, clips, document.model
        document.model_changed.connect(self._mark)
        propagation.changed.connect(self._mark)

    def _mark(self) -> None:
        document, snapshot, before, now = self.document, self.document.snapshot, self._model, self.document.model
        if now is None or now is before or self._propagation.job("propagate"):  # a run goes on with its own model
            return
        self._model = now
        if before is None or self._clips.are_videos or not document.writable:
            return
        keys = snapshot.keys_where(
            {
                track: ((each.status == Status.PROPOSED) | (each.status == Status.LOST))
                & ~each.proposals["provisional"]
                & (each.flags & Flag.STALE == 0)
                for track, each in snapshot.track_summaries.items()
            }
        )

        def work(progress: Progress) -> Edit:
            old = [key for key in progress.over(keys) if before.token != now.token and is_untouched(snapshot, key)]
            marked = {key: replace(proposal, stale=True) for key in old if (proposal := snapshot.proposal(key))}
            return prepare(snapshot, Edit(proposals=marked), progress)

        def store(edit: Edit) -> None:
            changed = {key.frame for key in edit.keys if document.edited_since(key, clock) or was_replaced(key)}
            edit = edit.without({index: document.frames.name(index) for index in changed})
            if not edit.is_empty and document.add_result(edit, None):
                self.changed.emit()

        def was_replaced(key: Key) -> bool:
            then, since = (each.summaries.get(key.track) for each in (snapshot, document.snapshot))
            return not (then and since and then.confidence[key.frame] == since.confidence[key.frame])

        clock = document.clock.now
        if keys:
            self.run(f"mark {id(now)}", "Marking proposals", work, store, quiet=True)
