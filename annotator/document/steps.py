"""What one Ctrl+Z takes back, and when each instance was last edited."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from aamcore.labelset import Edit, Key
from annotator.qt import QtCore, QtWidgets

UNDO_LIMIT = 2000


@dataclass(eq=False)
class Step:
    """A job may add to its step as results arrive, so that a whole run is undone at once."""

    text: str
    at: Key | None
    """Where undo and redo go, so that the person sees what they do."""
    inverses: list[Edit]
    open: bool = True
    """False once it has been undone. Nothing is added to it after that."""

    @property
    def reversal(self) -> Edit:
        """The edit that undoes the step, or redoes it if it is undone."""
        return Edit.joined(reversed(self.inverses))


class _StepCommand(QtWidgets.QUndoCommand):
    def __init__(self, step: Step) -> None:
        super().__init__(step.text)
        self.step = step


class UndoStack(QtWidgets.QUndoStack):
    """Only holds each step's place and name: the document makes the edits, since they can fail."""

    def __init__(self, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.setUndoLimit(UNDO_LIMIT)

    @property
    def last_done(self) -> Step | None:
        return self._step(self.index() - 1)

    @property
    def last_undone(self) -> Step | None:
        return self._step(self.index())

    def add(self, step: Step, inverse: Edit) -> None:
        """A step takes its place with its first edit."""
        is_new = not step.inverses
        step.inverses.append(inverse)
        if is_new:
            self.push(_StepCommand(step))

    def to_merge_with(self, text: str, at: Key | None) -> Step | None:
        last = None if self.canRedo() else self.last_done  # only a new step ends what can be redone
        return last if last and last.open and (last.text, last.at) == (text, at) else None

    def _step(self, place: int) -> Step | None:
        command = self.command(place)
        return command.step if isinstance(command, _StepCommand) else None


class EditClock:
    """Counts a person's edits. A job notes `now` when it starts, and later leaves alone what was edited since."""

    def __init__(self) -> None:
        self.now = self._all_edited = 0
        self._edited: dict[Key, int] = {}

    def tick(self, keys: Iterable[Key] | None) -> None:
        """None is every instance."""
        self.now += 1
        if keys is None:
            self._all_edited = self.now
        else:
            self._edited.update(dict.fromkeys(keys, self.now))

    def edited_since(self, key: Key, time: int) -> bool:
        return max(self._all_edited, self._edited.get(key, 0)) > time
