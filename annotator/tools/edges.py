"""The tool that draws a skeleton: each click joins a point to the one before."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aamcore.shapes import Scheme, editing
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
        """A click on a point of the same skeleton, or with Shift, only moves on to it, for a branch to start there."""
        shape, tip = self._commands.shape, None if pointer.shift else self.tip
        if (point := point_at(shape, pointer)) is not None:
            if tip is not None and not _are_connected(shape.scheme, tip, point):
                self._commands.attempt(editing.add_edges, [(tip, point)])
            self._document.select([] if point == tip else [point])
        else:
            change = editing.add_path(shape, np.array([pointer.at]))
            edges = (*change.scheme.edges, *([] if tip is None else [(tip, shape.scheme.size)]))
            self._commands.change(replace(change, scheme=replace(change.scheme, edges=edges)))


def _are_connected(scheme: Scheme, first: int, second: int) -> bool:
    from scipy.sparse import coo_array, csgraph

    lines = coo_array((np.ones(len(scheme.lines)), tuple(scheme.lines.T)), (scheme.size, scheme.size))
    parts = csgraph.connected_components(lines, directed=False)[1]
    return bool(parts[first] == parts[second])
