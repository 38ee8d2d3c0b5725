"""The tools and commands of one canvas, and which tool is in hand."""

from __future__ import annotations

from enum import Enum, auto

from aamcore.shapes import Shape, editing
from annotator.document import Document
from annotator.qt import QtCore, QtWidgets, Signal
from annotator.tools.draw import PathTool, PointTool
from annotator.tools.place import PlaceTool
from annotator.tools.pointer import Pointer, Tool
from annotator.tools.positions import Positions
from annotator.tools.select import SelectTool
from annotator.tools.structure import Structure


class Mode(Enum):
    SELECT = auto()
    PATH = auto()
    POINT = auto()
    PLACE = auto()


class Editor(QtCore.QObject):
    changed = Signal()
    """The tool, or the path that it is drawing, has changed."""

    def __init__(self, document: Document, window: QtWidgets.QWidget) -> None:
        """Questions open over `window`."""
        super().__init__(window)
        self.document = document
        self.structure = Structure(document, window)
        self.positions = Positions(document)
        self.select_tool = SelectTool(document, self.structure)
        self.path_tool = PathTool(document, self.structure)
        self.place_tool = PlaceTool(document)
        self._tools: dict[Mode, Tool] = {
            Mode.SELECT: self.select_tool,
            Mode.PATH: self.path_tool,
            Mode.POINT: PointTool(document, self.structure),
            Mode.PLACE: self.place_tool,
        }
        self.mode = Mode.SELECT
        document.frame_changed.connect(self._leave_frame)

    @property
    def tool(self) -> Tool:
        return self._tools[self.mode]

    def use(self, mode: Mode) -> None:
        self.path_tool.finish()
        if mode is self.mode is Mode.PLACE:
            self.place_tool.skip()
        elif mode is Mode.PLACE:
            self.place_tool.begin()
        self.mode = Mode.SELECT if mode is Mode.PLACE and self.place_tool.wanted is None else mode
        self.changed.emit()

    def click(self, pointer: Pointer) -> None:
        self.tool.click(pointer)
        if self.mode is Mode.PLACE and self.place_tool.wanted is None:
            self.mode = Mode.SELECT
        self.changed.emit()

    def finish(self) -> bool:
        """Enter: finish the path that is being drawn. False if there is none."""
        return self._announce(self.path_tool.finish())

    def take_back(self) -> bool:
        """Undo, for a point that is not stored yet. False if there is none."""
        return self._announce(self.path_tool.take_back())

    def cancel(self) -> bool:
        """Esc: stop drawing, or else put the tool down and deselect. False if there was nothing to do."""
        if self.path_tool.cancel():
            return self._announce(True)
        busy = self.mode is not Mode.SELECT or bool(self.document.selection)
        self.document.select([])
        self.use(Mode.SELECT)
        return busy

    def use_layout(self, layout: Shape) -> None:
        self.use(Mode.SELECT)
        self.structure.use_layout(layout)

    def select_all(self) -> None:
        self.use(Mode.SELECT)
        self.document.select(range(self.structure.shape.scheme.size))

    def select_paths(self) -> None:
        spans = self.structure.shape.scheme.spans
        self.use(Mode.SELECT)
        self.document.select([index for number in self.structure.paths for index in spans[number]])

    def select_next(self, step: int) -> None:
        size, selection = self.structure.shape.scheme.size, self.document.selection
        if size:
            self.document.select([(selection[-1] + step) % size if selection else min(step, 0) % size])

    def delete(self) -> None:
        """The selected points leave the scheme. With all of them selected, only this frame's shape goes.

        While a path is being drawn, its last point goes.
        """
        tip = self.path_tool.tip
        selection = self.document.selection if tip is None else [tip]
        if self.take_back() or not selection:
            return
        if len(selection) == self.structure.shape.scheme.size:
            self.document.set_shape(None, "Delete shape")
            return
        self.structure.attempt(editing.delete_points, selection)
        if (tip := self.path_tool.tip) is not None:
            self.document.select([tip])

    def _leave_frame(self) -> None:
        """A drawing tool is put down: on the next image, a stray click would change the scheme of the set.

        A selection of every point ends too, or dragging one point of the next proposal would move them all.
        """
        if 1 < len(self.document.selection) == self.structure.shape.scheme.size:
            self.document.select([])
        if self.mode is not Mode.SELECT:
            self.use(Mode.SELECT)

    def _announce(self, happened: bool) -> bool:
        if happened:
            self.changed.emit()
        return happened
