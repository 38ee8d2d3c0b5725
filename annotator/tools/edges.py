"""The tool that draws a skeleton: each click joins a point to the one before."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aamcore.shapes import editing
from annotator.document import Document
from annotator.tools.drags import PointDrag
from annotator.tools.pointer import Drag, Pointer, Tool, point_at
from annotator.tools.scheme_commands import SchemeCommands


class EdgeTool(Tool):
    """The next edge starts from the selected point. A click where there is no point adds one, even on an edge."""

    def __init__(self, document: Document, scheme_commands: SchemeCommands) -> None:
        self._document, self._commands = document, scheme_commands

    @property
    def tip(self) -> int | None:
        selection = self._document.selection
        return selection[0] if len(selection) == 1 and self._document.shown else None

    def press(self, pointer: Pointer) -> Drag | None:
        shape = self._commands.shape
        if (point := point_at(shape, pointer)) is None:
            return None
        return PointDrag(self._document, pointer, point, shape.points[point], lambda: self.click(pointer))

    def click(self, pointer: Pointer) -> None:
        """A click on a point that is joined to the selected one already, or with Shift, only moves on to it."""
        shape, tip = self._commands.shape, None if pointer.shift else self.tip
        if (point := point_at(shape, pointer)) is not None:
            if (
                tip is not None
                and tip != point
                and not any({tip, point} == set(line) for line in shape.scheme.lines.tolist())
            ):
                self._commands.attempt(editing.add_edges, [(tip, point)])
            self._document.select([] if point == tip else [point])
        else:
            change = editing.add_path(shape, np.array([pointer.at]))
            edges = (*change.scheme.edges, *([] if tip is None else [(tip, shape.scheme.size)]))
            self._commands.change(replace(change, scheme=replace(change.scheme, edges=edges)))
