"""What one Ctrl+Z takes back."""

from __future__ import annotations

from dataclasses import dataclass

from aamcore.labelset import Edit
from annotator.qt import QtWidgets


@dataclass(eq=False)
class Step:
    """A job may add to its step as results arrive, so that a whole run is undone at once."""

    text: str
    frame: int | None
    """Where undo and redo go, so that the person sees what they do."""
    inverses: list[Edit]
    open: bool = True
    """False once it has been undone. Nothing is added to it after that."""

    @property
    def reversal(self) -> Edit:
        """The edit that undoes the step, or redoes it if it is undone."""
        return Edit.joined(reversed(self.inverses))


class StepCommand(QtWidgets.QUndoCommand):
    """Only holds the step's place and name in the stack: the document makes the edits, since they can fail."""

    def __init__(self, step: Step) -> None:
        super().__init__(step.text)
        self.step = step
