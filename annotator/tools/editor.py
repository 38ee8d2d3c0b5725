"""The tools and commands of one canvas, and which tool is in hand."""

from __future__ import annotations

from enum import Enum, auto

from aamcore.shapes import PointState, Shape, editing
from aamcore.support.arrays import Floats
from annotator.document import Document, edits
from annotator.qt import QtCore, QtWidgets, Signal
from annotator.tools.doubtful_points import DoubtCommands
from annotator.tools.draw import PathTool, PointTool
from annotator.tools.edges import EdgeTool
from annotator.tools.in_order import InOrderTool
from annotator.tools.instance_commands import InstanceCommands
from annotator.tools.place import PlaceTool
from annotator.tools.point_commands import PointCommands
from annotator.tools.pointer import Pointer, Tool
from annotator.tools.scale import ScaleTool
from annotator.tools.scheme_commands import SchemeCommands
from annotator.tools.select import SelectTool


class ToolMode(Enum):
    SELECT = auto()
    PATH = auto()
    POINT = auto()
    EDGE = auto()
    PLACE = auto()
    IN_ORDER = auto()
    SCALE = auto()


class Editor(QtCore.QObject):
    changed = Signal()
    """The tool, or the path that it is drawing, has changed."""
    length_clicked = Signal(float)
    """The scale tool's two clicks were so many pixels apart."""

    def __init__(self, document: Document, window: QtWidgets.QWidget) -> None:
        """Questions open over `window`."""
        super().__init__(window)
        self.document = document
        self.scheme_commands = SchemeCommands(document, window)
        self.point_commands = PointCommands(document)
        self.doubt_commands = DoubtCommands(document)
        self.select_tool = SelectTool(document, self.scheme_commands)
        self.path_tool = PathTool(document, self.scheme_commands)
        self.place_tool = PlaceTool(document, self.doubt_commands.not_there)
        self.edge_tool = EdgeTool(document, self.scheme_commands)
        self.in_order_tool, self.scale_tool = InOrderTool(document), ScaleTool(self._take_length)
        self.instance_commands = InstanceCommands(document)
        self._tools: dict[ToolMode, Tool] = {
            ToolMode.SELECT: self.select_tool,
            ToolMode.PATH: self.path_tool,
            ToolMode.POINT: PointTool(document, self.scheme_commands),
            ToolMode.EDGE: self.edge_tool,
            ToolMode.PLACE: self.place_tool,
            ToolMode.IN_ORDER: self.in_order_tool,
            ToolMode.SCALE: self.scale_tool,
        }
        self.mode = ToolMode.SELECT
        document.frame_changed.connect(self._leave_instance)
        document.track_changed.connect(self._leave_instance)
        document.undone.connect(self._ask_in_order)

    @property
    def tool(self) -> Tool:
        """Clicks in order make the points of a set that has none. Once all are clicked, they can be dragged."""
        if self.mode is ToolMode.IN_ORDER and self.document.scheme is None:
            return self._tools[ToolMode.POINT]
        is_done = self.mode is ToolMode.IN_ORDER and self.in_order_tool.wanted is None
        return self.select_tool if is_done else self._tools[self.mode]

    @property
    def asks_for_a_point(self) -> bool:
        return self.tool in (self.place_tool, self.in_order_tool)

    @property
    def line_start(self) -> Floats | None:
        """Where in the image the next line would start from."""
        tip = self.edge_tool.tip if self.mode is ToolMode.EDGE else self.path_tool.tip
        shape = self.path_tool.preview or self.scheme_commands.shape
        return self.scale_tool.start if tip is None else shape.points[tip]

    def add_instance(self) -> None:
        """Its points are then asked for in turn."""
        self.use(ToolMode.SELECT)
        if self.instance_commands.add():
            self.use(ToolMode.PLACE)

    def duplicate_instance(self) -> None:
        self.use(ToolMode.SELECT)
        self.instance_commands.duplicate()

    def use(self, mode: ToolMode) -> None:
        self.path_tool.finish()
        self.scale_tool.start = None
        if mode is ToolMode.IN_ORDER:
            self.in_order_tool.begin()
        elif mode is self.mode is ToolMode.PLACE:
            self.place_tool.skip()
        elif mode is ToolMode.PLACE:
            self.place_tool.begin()
        self.mode = ToolMode.SELECT if mode is ToolMode.PLACE and self.place_tool.wanted is None else mode
        self.changed.emit()

    def click(self, pointer: Pointer) -> None:
        self.tool.click(pointer)
        self._stop_asking_if_done()

    def mark_missing(self) -> None:
        self.doubt_commands.mark_missing()
        self._ask_for_another()

    def toggle_occluded(self) -> None:
        self.point_commands.toggle_occluded()
        if self.point_commands.are(PointState.OCCLUDED):
            self._ask_for_another()

    def finish(self) -> bool:
        """Enter: finish the path that is being drawn. False if there is none."""
        return self._announce(self.path_tool.finish())

    def undo_last_point(self) -> bool:
        """Undo, for a point that is not stored yet. False if there is none."""
        return self._announce(self.path_tool.undo_last_point())

    def cancel(self) -> bool:
        """Esc: stop drawing, or else put the tool down and deselect. False if there was nothing to do."""
        if self.path_tool.cancel():
            return self._announce(True)
        busy = self.mode is not ToolMode.SELECT or bool(self.document.selection)
        self.document.select([])
        self.use(ToolMode.SELECT)
        return busy

    def use_layout(self, layout: Shape) -> None:
        self.use(ToolMode.SELECT)
        self.scheme_commands.use_layout(layout)

    def select_all(self) -> None:
        self.use(ToolMode.SELECT)
        self.document.select(range(self.scheme_commands.shape.scheme.size))

    def select_paths(self) -> None:
        spans = self.scheme_commands.shape.scheme.spans
        self.use(ToolMode.SELECT)
        self.document.select([index for number in self.scheme_commands.paths for index in spans[number]])

    def select_next(self, step: int) -> None:
        size, selection = self.scheme_commands.shape.scheme.size, self.document.selection
        if size:
            self.document.select([(selection[-1] + step) % size if selection else min(step, 0) % size])

    def delete(self) -> None:
        """The selected points leave the scheme. With all of them selected, only this frame's shape goes.

        While a path is being drawn, its last point goes. With the two ends of an edge selected, only the edge does.
        """
        tip = self.path_tool.tip
        selection = self.document.selection if tip is None else [tip]
        if self.undo_last_point() or not selection:
            return
        if len(selection) == self.scheme_commands.shape.scheme.size:
            edits.set_shape(self.document, None, "Delete shape")
            return
        if len(selection) == 2 and self.scheme_commands.selected_edges:
            self.scheme_commands.toggle_edge()
            return
        self.scheme_commands.attempt(editing.delete_points, selection)
        if (tip := self.path_tool.tip) is not None:
            self.document.select([tip])

    def _leave_instance(self) -> None:
        """A drawing tool is put down: on the next image, a stray click would change the scheme of the set.

        A selection of every point ends too, or dragging one point of the next proposal would move them all.
        """
        if 1 < len(self.document.selection) == self.scheme_commands.shape.scheme.size:
            self.document.select([])
        if self.mode not in (ToolMode.SELECT, ToolMode.IN_ORDER):
            self.use(ToolMode.SELECT)
        self._ask_in_order()

    def _ask_for_another(self) -> None:
        """The point that a tool asked for has been dealt with by a key."""
        if isinstance(tool := self.tool, PlaceTool | InOrderTool) and tool.wanted is not None:
            tool.ask(tool.wanted)
            self._stop_asking_if_done()

    def _stop_asking_if_done(self) -> None:
        if self.mode is ToolMode.PLACE and self.place_tool.wanted is None:
            self.mode = ToolMode.SELECT
        self.changed.emit()

    def _ask_in_order(self) -> None:
        if self.mode is ToolMode.IN_ORDER:
            self.in_order_tool.ask()

    def _take_length(self, pixels: float) -> None:
        self.use(ToolMode.SELECT)
        self.length_clicked.emit(pixels)

    def _announce(self, happened: bool) -> bool:
        if happened:
            self.changed.emit()
        return happened
