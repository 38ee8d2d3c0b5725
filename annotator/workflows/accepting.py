"""Enter, and the ranges: how a proposal or a draft becomes a label."""

from __future__ import annotations

import numpy as np

from aamcore import labelset
from aamcore.labelset import Edit, Flag, Status
from aamcore.shapes import PointState, Shape
from aamcore.support.progress import Progress
from aamcore.support.wording import counted
from annotator.document import Document, Kind, Shown
from annotator.jobs import JobRunner
from annotator.qt import Signal
from annotator.workflows.frame_suggestions import FrameSuggestions
from annotator.workflows.workflow import Workflow

_COMPARED = 24
"""How many other labels say which way a path should run."""


class AcceptWorkflow(Workflow):
    corrected = Signal(int)
    """A frame has a label that the frames around it have not been tracked from."""
    review_changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner, attention: FrameSuggestions) -> None:
        super().__init__(document, jobs)
        self.reviewed_point: int | None = None
        self._attention = attention
        self._found: Shape | None = None
        """What the frame showed when the person came to it, or last changed its marks."""
        self._was_half_done = False
        document.frame_changed.connect(self._arrived)
        document.frames_edited.connect(self._note_marks)
        document.renumbered.connect(self._end_review)
        self._arrived()

    def accept(self) -> bool:
        """Accept the frame's shape and go on. False, with a message, if it may not be accepted."""
        document, labels = self.document, self.labels
        if document.gesture:
            return False
        index, shown = document.index, document.shown
        if labels.marks(index).excluded:
            self._go_on(index)
            return False
        if shown and shown.kind.is_label and document.seen and self.reviewed_point is not None:
            return self._confirm(shown.shape, self.reviewed_point)
        if shown is None or (objection := self._objection(shown)):
            document.message.emit(objection if shown else "There is no shape to accept here yet.")
            return False
        if not document.check_writable():
            return False
        edit = labelset.accept(labels, index, shown.shape)
        is_news = bool(edit.labels) or shown.kind is Kind.DRAFT or labels.marks(index).half_done
        was_moved = shown.shape != self._found
        # A proposal that was right as it stood tells the tracker nothing new.
        is_correction = not shown.kind.is_proposal or was_moved or shown.pins or labels.marks(index).corrections
        if is_news and not document.apply(edit, "Accept"):
            return False
        if is_news or was_moved:
            self._check_direction(index, shown.shape)
            if is_correction:
                self.corrected.emit(index)
        self._go_on(index)
        return True

    def accept_range(self, span: range | None = None) -> None:
        """The frames are stored and exported, but neither train the model nor anchor propagation."""
        document, labels = self.document, self.labels
        span = span or document.frame_range
        document.finish_gesture()
        if not span or not document.check_writable():
            return
        clock = document.clock

        def store(edit: Edit) -> None:
            edit = edit.without(index for index in edit.frames if document.edited_since(index, clock))
            lost = int(np.count_nonzero(labels.status[list(span)] == Status.LOST))
            left_out = f" Left out: {counted(lost, 'frame')} where the object was lost." if lost else ""
            if not edit.files:
                document.message.emit(f"The range has no proposals to accept.{left_out}")
            elif document.perform(edit, f"Accept {counted(len(edit.files), 'frame')}"):
                document.message.emit(f"Accepted {counted(len(edit.files), 'frame')}.{left_out}")

        self.run("accept", "Accepting", lambda progress: labelset.accept_range(labels, span, progress), store)

    def clear_range(self, span: range | None = None) -> None:
        """Remove the proposals, and the frames that were accepted in bulk. Labels stay."""
        document = self.document
        document.finish_gesture()
        edit = labelset.clear_range(self.labels, span or document.frame_range or ())
        if edit.is_empty:
            document.message.emit("The range has no proposals to clear.")
        elif document.perform(edit, f"Clear {counted(len(edit.proposals), 'frame')}"):
            document.message.emit(f"Cleared {counted(len(edit.proposals), 'frame')}. Labels were left as they are.")

    def review_point(self, point: int | None) -> None:
        """Enter then confirms this point alone, and goes to the next label where it is only an estimate."""
        self.reviewed_point = point
        if point is not None and not self._is_estimated(self.document.index, point):
            self._go_on(self.document.index)
        elif point is not None:
            self.document.select([point])
        self.review_changed.emit()

    def _confirm(self, label: Shape, point: int) -> bool:
        """One point has been looked at, not the frame, which stays half done or accepted in bulk if it was."""
        index = self.document.index
        if self.labels.conforms(label) and label.states[point] == PointState.ESTIMATED:
            edit = Edit(labels={index: label.with_state([point], PointState.PLACED)})
            if not self.document.apply(edit, "Confirm point"):
                return False
        self._go_on(index)
        return True

    def _objection(self, shown: Shown) -> str | None:
        labels, index, shape = self.labels, self.document.index, shown.shape
        if not self.document.seen:
            return labels.problem(index) or "This shape has not been shown yet."
        if shown.kind is Kind.LOST:
            return "The object was lost here. Drag two or three points into place, or press F."
        if labels.marks(index).half_done and shape == self._found:
            return "This frame is marked as half done. Finish it, or clear the mark."
        if shown.kind is not Kind.DRAFT:
            return None
        others = np.count_nonzero(labels.status >= Status.ACCEPTED) - (shown.beneath is not None)
        if labels.scheme and not labels.conforms(shape) and (others or self.document.base_model):
            ours, theirs = labels.scheme.size, shape.scheme.size
            if ours == theirs:
                return "This drawing is unfinished: its paths are not those of the other labels."
            return f"This drawing is unfinished: it has {counted(theirs, 'point')}, and the other labels have {ours}."
        unplaced = ~shape.present
        if shown.beneath and shown.beneath.scheme.size == shape.scheme.size:
            unplaced &= shown.beneath.present
        if unplaced.any():
            return f"This shape is unfinished: {counted(int(unplaced.sum()), 'point')} to go. Q marks one as occluded."
        return None

    def _go_on(self, index: int) -> None:
        document, point = self.document, self.reviewed_point
        if point is None:
            self._arrived()
            if (following := self._attention.after(index)) < len(self.labels):
                document.go_to(following)
            else:
                document.message.emit("That was the last frame. N goes to any that needs attention.")
            return
        candidates = np.flatnonzero(self.labels.flags & Flag.ESTIMATED).tolist()
        for frame in sorted(candidates, key=lambda frame: (frame - index - 1) % len(self.labels)):
            if self._is_estimated(frame, point):
                document.go_to(frame)
                document.select([point])
                return
        self._end_review()
        document.message.emit("The point is confirmed on every label.")

    def _is_estimated(self, index: int, point: int) -> bool:
        """Frames that were accepted in bulk are passed over: there may be thousands, and they train nothing."""
        if self.labels.status[index] != Status.LABELLED or self.labels.marks(index).excluded:
            return False
        label = self.labels.label(index)
        return bool(label and self.labels.conforms(label) and label.states[point] == PointState.ESTIMATED)

    def _end_review(self) -> None:
        if self.reviewed_point is not None:
            self.review_point(None)

    def _arrived(self) -> None:
        self._found = self.document.shown.shape if self.document.shown else None
        self._was_half_done = self.labels.marks(self.document.index).half_done

    def _note_marks(self) -> None:
        if self.labels.marks(self.document.index).half_done != self._was_half_done:
            self._arrived()

    def _check_direction(self, index: int, shape: Shape) -> None:
        labels, base = self.labels, self.document.base_model
        frames = [frame for frame in labels.keyframe_indices if frame != index]

        def work(_: Progress) -> tuple[int, ...]:
            from aamcore.evaluation import looks_reversed

            others = map(labels.label, frames[:: -(-len(frames) // _COMPARED) or 1])
            inherited = [exemplar.shape for exemplar in base.exemplars[:_COMPARED]] if base else []
            return tuple(looks_reversed([*(s for s in others if s and labels.conforms(s)), *inherited], shape))

        def warn(paths: tuple[int, ...]) -> None:
            if paths:
                names = ", ".join(shape.scheme.paths[path].name or f"path {path + 1}" for path in paths)
                self.document.failed.emit(
                    f"On {labels.frames.name(index)}, {names} seems to be traced backwards: the reverse order fits the "
                    "other labels far better. Select it there, and reverse it with Shape > Mend on this frame only."
                )

        if labels.conforms(shape) and (frames or base):
            self.run(f"direction {index}", "Checking the paths", work, warn, quiet=True)
