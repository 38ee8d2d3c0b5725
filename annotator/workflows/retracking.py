"""After a correction, the frames that were tracked from the old shape are marked as stale, and tracked again."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from aamcore.labelset import Edit, Flag, Key, Proposal, Snapshot, Status, TrackLabels, prepare
from aamcore.shapes import Origin
from aamcore.support.progress import Progress
from annotator.document import Document, Step
from annotator.jobs import JobRunner
from annotator.workflows.clips import Clips
from annotator.workflows.propagation import Propagation
from annotator.workflows.workflow import Workflow

_TEXT = "Propagate the correction"
_REACH_OF_A_PIN = 60
"""Frames on each side. A pin is one step of a correction, so its effect should be seen at once."""


class Retracking(Workflow):
    """Watches the keyframes and pins. What follows from a drag is undone with it."""

    def __init__(self, document: Document, jobs: JobRunner, propagation: Propagation, clips: Clips) -> None:
        super().__init__(document, jobs)
        self._propagation, self._clips, self._before = propagation, clips, document.snapshot
        document.frames_edited.connect(self._edited)

    def after_accepting(self, key: Key) -> None:
        if not self._propagation.go_on_from(key.frame):
            self._redo(key, Step(_TEXT, None, []))

    def after_pinning(self, key: Key, step: Step) -> None:
        if self.document.snapshot.pins(key):
            self._redo(key, step, _REACH_OF_A_PIN)

    def _edited(self, frames: list[int] | range) -> None:
        before, now, stack = self._before, self.document.snapshot, self.document.undo_stack
        self._before, step = now, stack.last_done
        if len(frames) != 1 or before.files is now.files or stack.canRedo() or (step and not step.open):
            return  # undo and redo bring their own neighbours back
        for key in now.keys_on(frames):
            if key in before.keyframe_keys and before.generation == now.generation and _differs(before, now, key):
                self._redo(key, step if step and step.at and step.at.frame == key.frame else Step(_TEXT, None, []))

    def _redo(self, key: Key, step: Step, reach: int | None = None) -> None:
        """Between the neighbouring keyframes, as far as the frames beside this one have been tracked."""
        from aamcore.tracking import span_between

        snapshot, index, began = self.document.snapshot, key.frame, self.document.clock.now
        labels, clip = TrackLabels(snapshot, key.track), self._clips.of(key.frame)
        if not (self._clips.are_videos and snapshot.keyframe_keys):
            return
        between, reach = span_between(labels.keyframe_indices, index, len(labels)), reach or len(clip)
        span = range(max(between.start, clip.start, index - reach), min(between.stop, clip.stop, index + reach + 1))
        is_machine_work = labels.has_kept_proposal(span) | (labels.status[span.start : span.stop] == Status.ACCEPTED)
        tracked = np.flatnonzero(is_machine_work) + span.start
        if not any(abs(tracked - index) == 1):
            return
        span = range(min(index, tracked[0]), max(index, tracked[-1]) + 1)

        def marked(edit: Edit) -> None:
            edit = self.without_newer_work(edit, began)
            if edit.is_empty or self.document.add_result(edit, step):
                accepted = (Key(frame, key.track) for frame in span if labels.status[frame] == Status.ACCEPTED)
                self._propagation.redo(span, step, frozenset(accepted))

        others = [frame for frame in tracked.tolist() if frame != index]
        self.run(f"stale {key}", "Marking frames", partial(_as_stale, labels, others), marked, quiet=True)


def _differs(before: Snapshot, now: Snapshot, key: Key) -> bool:
    return key not in now.keyframe_keys or before.label(key) != now.label(key)


def _as_stale(labels: TrackLabels, frames: list[int], progress: Progress) -> Edit:
    """Frames that were accepted in a range become proposals again, so that the old shapes are not exported."""
    snapshot, proposals, reopened = labels.snapshot, {}, []
    for key in map(labels.key, progress.over(frames)):
        instance = snapshot.instance(key)
        if instance.pins or instance.review.corrections or labels.flags[key.frame] & (Flag.STALE | Flag.EXCLUDED):
            continue
        if instance.status is Status.ACCEPTED:
            proposals[key] = Proposal(replace(instance.shape, origin=Origin.PROPOSAL), stale=True)
            reopened.append(key)
        elif instance.proposal:
            proposals[key] = replace(instance.proposal, stale=True)
    return prepare(snapshot, Edit(labels=dict.fromkeys(reopened), proposals=proposals), progress)
