"""The tool that takes the points in their order, whatever was proposed, on one image after another."""

from __future__ import annotations

from aamcore.labelset import Edit, Proposal
from aamcore.shapes import Origin, Shape
from annotator.document import Document, edits
from annotator.tools.place import place_point
from annotator.tools.pointer import Pointer, Tool
from annotator.tools.selection import blank


class InOrderTool(Tool):
    """Each click places the selected point, and the model then places those that remain."""

    def __init__(self, document: Document) -> None:
        self._document, self._asking = document, False

    @property
    def wanted(self) -> int | None:
        selection = self._document.selection
        return selection[0] if self._asking and len(selection) == 1 else None

    def begin(self) -> None:
        """A label gets a draft beside it, and stays until that is accepted."""
        document = self._document
        if document.scheme and document.shown and document.shown.status.is_label:
            edits.set_draft(document, blank(document.scheme), "Start a shape")
        self.ask()

    def ask(self, after: int = -1) -> None:
        """For the next point that the person has not placed. Nothing is asked of a label."""
        shown, scheme = self._document.shown, self._document.scheme
        if shown is None:
            left = list(range(scheme.size if scheme else 0))
        elif shown.status.is_proposal:
            left = [point for point in range(shown.shape.scheme.size) if point not in shown.pins]
        else:
            left = [] if shown.status.is_label else [at for at, has in enumerate(shown.shape.present) if not has]
        wanted = [point for point in left if point > after][:1]
        self._asking = bool(wanted)
        self._document.select(wanted)

    def click(self, pointer: Pointer) -> None:
        document, point = self._document, self.wanted
        if point is None or document.scheme is None:
            return
        if document.shown is None and document.model and not document.is_blind:  # its proposal has not come yet
            mean = document.model.mean
            shape = Shape(mean - mean[point] + pointer.at, document.scheme, origin=Origin.LOST)
            document.add_result(Edit(proposals={document.key: Proposal(shape)}), None)
        elif document.shown is None:
            edits.set_draft(document, blank(document.scheme), "Start a shape")
        if place_point(document, point, pointer):
            self.ask(point)
