"""Enter: how a proposal or a draft becomes a label."""

from __future__ import annotations

from collections.abc import Callable, Set
from dataclasses import replace

import numpy as np

from aamcore import labelset
from aamcore.labelset import Edit, Flag, Instance, Key, Status
from aamcore.shapes import PointState, Shape
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document
from annotator.jobs import JobRunner
from annotator.qt import Signal
from annotator.workflows.labelling_order import LabellingOrder
from annotator.workflows.workflow import Workflow

_COMPARED = 24
"""How many other labels say which way a path should run."""


class AcceptWorkflow(Workflow):
    corrected = Signal(object)
    """The `Key` of an instance that has a label that the frames around it have not been tracked from."""
    review_changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner, order: LabellingOrder) -> None:
        super().__init__(document, jobs)
        self.reviewed_point: int | None = None
        self._order = order
        self._found: dict[str, Shape] = {}
        """What each track showed when the person came to it, or last changed its marks."""
        self._was_half_done = False
        document.frame_changed.connect(self._arrived)
        document.frames_edited.connect(self._note_marks)
        document.renumbered.connect(self._end_review)
        self._arrived()

    def accept(
        self,
        *,
        every_instance: bool = False,
        stay: bool = False,
        not_there: Callable[[Key], Set[int]] = lambda _: set(),
    ) -> bool:
        """Accept the selected instance, or all on the frame, and go on. False, with a message, if that may not be.

        A draft is unfinished while it lacks any point but those that are `not_there`.
        """
        document, snapshot, index = self.document, self.document.snapshot, self.document.index
        if document.gesture:
            return False
        shown, marks = document.shown, snapshot.marks(index)
        if marks.excluded:
            self._go_on(index)
            return False
        if shown and shown.status.is_label and document.was_seen(shown) and self.reviewed_point is not None:
            return self._confirm(shown.shape, self.reviewed_point)
        chosen = [
            each for each in document.instances if each is shown or (every_instance and each.status is not Status.LOST)
        ]
        for instance in chosen:
            to_place = _still_to_place(instance, not_there(Key(index, instance.track)))
            if objection := self._objection(instance, len(to_place)):
                document.go_to(index, instance.track)
                document.select(to_place[:1] or document.selection)
                document.say(objection)
                return False
        if not chosen:
            document.say("There is no shape to accept here yet.")
        if not (chosen and document.check_writable()):
            return False
        edits, turn = dict[Key, Edit](), snapshot.next_turn
        for instance in chosen:
            key = Key(index, instance.track)
            edit = labelset.accept(snapshot, key, instance.shape, turn + len(edits))
            if edit.labels or instance.draft or marks.half_done:
                edits[key] = edit
        if every_instance and marks.half_done:
            edits[document.key] = replace(
                edits.get(document.key, Edit()), marks={index: replace(marks, half_done=False)}
            )
        if edits and not document.apply(Edit.joined(edits.values()), "Accept", at=document.key):
            return False
        for instance in chosen:
            key, was_moved = Key(index, instance.track), instance.shape != self._found.get(instance.track)
            if key in edits or was_moved:
                self._check_direction(key, instance.shape)
                # A proposal that was right as it stood tells the tracker nothing new.
                if not instance.status.is_proposal or was_moved or instance.pins or instance.review.corrections:
                    self.corrected.emit(key)
        if stay:
            self._arrived()
        else:
            self._go_on(index)
        self._order.note_accepted()
        return True

    def review_point(self, point: int | None) -> None:
        """Enter then confirms this point alone, and goes to the next label where it is only an estimate."""
        self.reviewed_point = point
        if point is not None and not self._is_estimated(self.document.key, point):
            self._go_on(self.document.index)
        elif point is not None:
            self.document.select([point])
        self.review_changed.emit()

    def _confirm(self, label: Shape, point: int) -> bool:
        """One point has been looked at, not the frame, which stays half done or accepted in bulk if it was."""
        index = self.document.index
        if self.document.snapshot.conforms(label) and label.states[point] == PointState.ESTIMATED:
            edit = Edit(labels={self.document.key: label.with_state([point], PointState.PLACED)})
            if not self.document.apply(edit, "Confirm point"):
                return False
        self._go_on(index)
        return True

    def _objection(self, shown: Instance, to_place: int) -> str | None:
        labels, index, shape = self.labels, self.document.index, shown.shape
        if not self.document.was_seen(shown):
            return labels.problem(index) or "This shape has not been shown yet."
        if shown.status is Status.LOST:
            return "The object was lost here. Drag two or three points into place, or press F."
        if labels.marks(index).half_done and shape == self._found.get(shown.track):
            return "This frame is marked as half done. Finish it, or clear the mark."
        if shown.status is not Status.DRAFT:
            return None
        others = self.document.snapshot.label_count - (shown.label is not None)
        if labels.scheme and not self.document.snapshot.conforms(shape) and (others or self.document.base_model):
            ours, theirs = labels.scheme.size, shape.scheme.size
            if ours == theirs:
                return "This drawing is unfinished: its paths are not those of the other labels."
            return f"This drawing is unfinished: it has {counted(theirs, 'point')}, and the other labels have {ours}."
        if to_place:
            advice = "Q marks one as occluded, and Shift+H as not there."
            return f"This shape is unfinished: {counted(to_place, 'point')} to go. {advice}"
        return None if shape.present.any() else "This shape has no points. Delete it, or place some."

    def _go_on(self, index: int) -> None:
        document, point = self.document, self.reviewed_point
        if point is not None:
            self._go_to_next_estimate(point)
        elif (track := self._waiting_track(index, after=document.key.track)) is not None:
            document.go_to(index, track)
        elif (following := self._order.after(index)) < len(self.labels):
            self._arrived()
            document.go_to(following, self._waiting_track(following))
        else:
            self._arrived()
            document.say("That was the last frame. N goes to any that needs attention.")

    def _waiting_track(self, index: int, after: str | None = None) -> str | None:
        """The frame's first track, or its next, that has a draft or a proposal to be accepted."""
        summaries = self.document.snapshot.track_summaries
        tracks = list(summaries)
        if after is not None:
            tracks = (
                []
                if self.labels.marks(index).excluded
                else tracks[tracks.index(after) + 1 :] + tracks[: tracks.index(after)]
            )
        return next(
            (track for track in tracks if summaries[track].status[index] in (Status.PROPOSED, Status.DRAFT)), None
        )

    def _go_to_next_estimate(self, point: int) -> None:
        document, snapshot = self.document, self.document.snapshot
        flagged = snapshot.keys_where(
            {track: each.flags & Flag.ESTIMATED for track, each in snapshot.track_summaries.items()}
        )
        for key in sorted(flagged, key=lambda key: (key.frame - document.index) % len(snapshot)):
            if self._is_estimated(key, point):
                document.go_to(*key)
                document.select([point])
                return
        self._end_review()
        document.say("The point is confirmed on every label.")

    def _is_estimated(self, key: Key, point: int) -> bool:
        """Frames that were accepted in bulk are passed over: there may be thousands, and they train nothing."""
        snapshot = self.document.snapshot
        if (
            snapshot.summaries[key.track].label_status[key.frame] != Status.LABELLED
            or snapshot.marks(key.frame).excluded
        ):
            return False
        label = snapshot.label(key)
        return bool(label and snapshot.conforms(label) and label.states[point] == PointState.ESTIMATED)

    def _end_review(self) -> None:
        if self.reviewed_point is not None:
            self.review_point(None)

    def _arrived(self) -> None:
        self._found = {instance.track: instance.shape for instance in self.document.instances}
        self._was_half_done = self.labels.marks(self.document.index).half_done

    def _note_marks(self) -> None:
        if self.labels.marks(self.document.index).half_done != self._was_half_done:
            self._arrived()

    def _check_direction(self, key: Key, shape: Shape) -> None:
        snapshot, base = self.document.snapshot, self.document.base_model
        keys = [other for other in snapshot.keyframe_keys if other != key]

        def work(_: Progress) -> tuple[int, ...]:
            from aamcore.evaluation import looks_reversed

            others = map(snapshot.label, keys[:: -(-len(keys) // _COMPARED) or 1])
            inherited = [exemplar.shape for exemplar in base.exemplars[:_COMPARED]] if base else []
            return tuple(looks_reversed([*(s for s in others if s and snapshot.conforms(s)), *inherited], shape))

        def warn(paths: tuple[int, ...]) -> None:
            if paths:
                names = ", ".join(shape.scheme.paths[path].name or f"path {path + 1}" for path in paths)
                self.document.warn(
                    f"On {snapshot.name_of(key)}, {names} seems to be traced backwards: the reverse order fits the "
                    "other labels far better. Select it there, and reverse it with Shape > Mend on this frame only."
                )

        if self.document.snapshot.conforms(shape) and (keys or base):
            self.run(f"direction {key}", "Checking the paths", work, warn, quiet=True)


def _still_to_place(instance: Instance, not_there: Set[int]) -> list[int]:
    """Of a draft. A point that the label beside it lacks is not asked for again."""
    unplaced, label = ~instance.shape.present & (instance.status is Status.DRAFT), instance.label
    if label and label.scheme.size == len(unplaced):
        unplaced &= label.present
    return [point for point in np.flatnonzero(unplaced).tolist() if point not in not_there]
