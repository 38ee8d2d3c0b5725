"""The canvas: it hands the mouse to the tools or to the view, and paints the scene."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Floats
from annotator import theme
from annotator.canvas import decorations, overlay, readout
from annotator.canvas.display import DisplayOptions, Layer
from annotator.canvas.markers import WHITE, Marker, markers_of
from annotator.canvas.navigation import Pan, ViewDrag, Windowing
from annotator.canvas.scene import CanvasScene
from annotator.canvas.viewport import Viewport
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.tools import POINT_REACH, Drag, Editor, Handle, Pointer, ToolMode, point_at
from annotator.workflows import Workflows

_NOTCH_ZOOM = 1.25
_Align, _Button, _Cursor = Qt.AlignmentFlag, Qt.MouseButton, Qt.CursorShape
_HANDLE_CURSORS = {
    Handle.MOVE: _Cursor.SizeAllCursor,
    Handle.SCALE: _Cursor.SizeFDiagCursor,
    Handle.WIDEN: _Cursor.SizeHorCursor,
    Handle.HEIGHTEN: _Cursor.SizeVerCursor,
    Handle.ROTATE: _Cursor.PointingHandCursor,
}


class Canvas(QtWidgets.QWidget):
    """The widget on which labels are edited.

    It binds no keys: the table of actions calls its methods, and those of `editor` and `display`.
    """

    context_menu_requested = Signal(QtCore.QPoint)
    """Where on the screen. What lies under the pointer is already selected."""
    state_changed = Signal()
    """The tool or a display option has changed."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self.document = document = workflows.document
        self.editor = Editor(document, self)
        self.display = DisplayOptions(document.label_set, self)
        self.viewport = Viewport()
        self.scene = CanvasScene(document, self.viewport, self.display)
        self._accepting = workflows.accepting
        self._drag: Drag | ViewDrag | None = None
        self._button = _Button.NoButton
        self._hover: Floats | None = None
        """Where the mouse is, in the widget."""
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 180)
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Image and shape")
        for signal in document.image_changed, document.shown_changed, document.frames_edited, self.state_changed:
            signal.connect(self._refresh)
        document.frame_changed.connect(self._leave_frame)
        document.renumbered.connect(self._let_go)
        document.track_changed.connect(self._leave_track)
        document.selection_changed.connect(self._reveal_selection)
        self.editor.changed.connect(self.state_changed)
        self.display.changed.connect(self.state_changed)
        theme.on_change(self._refresh)

    def cancel(self) -> bool:
        """Esc: cancel the gesture, or else stop drawing, or else deselect. False if there was nothing to do."""
        drag, self._drag = self._drag, None
        if drag is None:
            return self.editor.cancel()
        drag.cancel()
        self._refresh()
        return True

    def fit(self) -> None:
        self.viewport.fit()
        self.update()

    def zoom_to_actual_size(self) -> None:
        """One pixel of the image on each pixel of the screen."""
        self.zoom_by(1 / self.devicePixelRatioF() / self.viewport.zoom)

    def zoom_to_shape(self) -> None:
        """Or to the selection, where that is several points."""
        points, selection = self.editor.scheme_commands.shape.points, list(self.document.selection)
        self.viewport.frame(points[selection] if len(selection) > 1 else points)
        self.update()

    def zoom_by(self, factor: float, about: Floats | None = None) -> None:
        self.viewport.zoom_by(factor, self.viewport.size / 2 if about is None else about)
        self.update()

    def nudge(self, across: int, down: int) -> None:
        """By a pixel of the image, or of the screen where that is smaller."""
        step = min(1.0, 1 / self.viewport.zoom)
        if self.scene.current:
            self.editor.point_commands.nudge((across * step, down * step))

    def resizeEvent(self, event: QtGui.QResizeEvent | None) -> None:
        self.viewport.resize(self.width(), self.height())

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event is None or (self._drag and event.buttons() & self._button and event.button() != self._button):
            return
        self._end_drag()  # A release can be lost to a dialog, or to another program.
        self._hover, self._button = _place(event.localPos()), event.button()
        place, pointer, on_screen = self._hover, self._pointer(self._hover, event.modifiers()), event.globalPos()
        if event.button() == _Button.RightButton:
            self._drag = Windowing(self.display, place, lambda: self._ask_for_menu(pointer, on_screen))
        elif event.button() == _Button.LeftButton and self._editable:
            self._drag = self._fetch_stray(place, pointer) or self.editor.tool.press(pointer)
            self._drag = self._drag or Pan(self.viewport, place, lambda: self.editor.click(pointer))
        elif event.button() in (_Button.LeftButton, _Button.MiddleButton):
            self._drag = Pan(self.viewport, place)
        self._refresh()

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent | None) -> None:
        left = event is not None and event.button() == _Button.LeftButton and self._editable
        if event and left and self.editor.tool.double_click(self._pointer(_place(event.localPos()), event.modifiers())):
            self.state_changed.emit()
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event is None:
            return
        self._hover = _place(event.localPos())
        if not event.buttons() & self._button:
            self._end_drag()
        elif isinstance(self._drag, ViewDrag):
            self._drag.move(self._hover)
        elif self._drag:
            self._drag.move(self._pointer(self._hover, event.modifiers()))
        self._update_cursor()
        self.update()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event and event.button() == self._button:
            if isinstance(self._drag, Drag):
                self._drag.move(self._pointer(_place(event.localPos()), event.modifiers()))
            self._end_drag()
            self._refresh()

    def wheelEvent(self, event: QtGui.QWheelEvent | None) -> None:
        if event:
            self.zoom_by(_NOTCH_ZOOM ** (event.angleDelta().y() / 120), _place(event.position()))

    def event(self, event: QtCore.QEvent | None) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QtGui.QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom_by(1 + event.value(), _place(event.localPos()))
            return True
        return super().event(event)

    def leaveEvent(self, event: QtCore.QEvent | None) -> None:
        self._hover = None
        self.update()

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        area = QtCore.QRectF(self.rect())
        with QtGui.QPainter(self) as painter:
            self.scene.paint(painter, area, self.editor.path_tool.preview if self.scene.current else None)
            if self._editable:
                self._paint_tool(painter, area)
            self._paint_captions(painter, area.adjusted(theme.GAP, theme.GAP, -theme.GAP, -theme.GAP))
        if self._editable:
            self.document.mark_seen(self.scene.seen())

    @property
    def _editable(self) -> bool:
        """Only what can be seen can be changed or accepted."""
        return self.scene.current and not self.display.overlay_hidden

    def _pointer(self, place: Floats, keys: Qt.KeyboardModifiers | None = None) -> Pointer:
        shift, ctrl = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
        held = [keys is not None and bool(keys & key) for key in (shift, ctrl)]
        return Pointer(self.viewport.view.inverse(place), self.viewport.zoom, *held)

    def _refresh(self) -> None:
        self.scene.refresh()
        self._update_cursor()
        self.update()

    def _end_drag(self) -> None:
        drag, self._drag = self._drag, None
        if drag:
            drag.release()
        self._button = _Button.NoButton

    def _let_go(self) -> None:
        """The points that the mouse holds are gone, and the document has ended any gesture. Panning goes on."""
        if not (isinstance(self._drag, ViewDrag) and self._drag.moved):
            self._drag = None

    def _leave_frame(self) -> None:
        self._let_go()
        if self._accepting.reviewed_point is not None:
            self._reveal_selection()

    def _leave_track(self) -> None:
        """The view goes to an object that a key or the list chose, but never moves under a press of the mouse."""
        self._let_go()
        if self._button == _Button.NoButton:
            self.scene.reveal_next_shape()

    def _reveal_selection(self) -> None:
        """Bring a point that was chosen from a list into view, unless the user is about to say where it belongs."""
        selection, shown = self.document.selection, self.document.shown
        if shown and len(selection) == 1 and self._drag is None and self.editor.mode is ToolMode.SELECT:
            point = shown.shape.points[selection[0]]
            if np.isfinite(point).all() and not self.viewport.shows(point):
                self.viewport.look_at(point)
        self._refresh()

    def _fetch_stray(self, place: Floats, pointer: Pointer) -> Drag | None:
        """The arrow at the edge stands for its point: a drag brings the point here, and a click goes to it."""
        indices, edges = self.scene.strays()
        near = indices[np.hypot(*(edges - place).T) <= POINT_REACH].tolist()
        return self.editor.select_tool.fetch(near[0], pointer) if near else None

    def _ask_for_menu(self, pointer: Pointer, on_screen: QtCore.QPoint) -> None:
        if self.editor.finish() or not self.scene.current:
            return
        self.editor.select_tool.aim(pointer)
        self.context_menu_requested.emit(on_screen)

    def _hovered_point(self) -> int | None:
        shape = self.editor.path_tool.preview or self.editor.scheme_commands.shape
        if self._hover is None or self._drag or self.editor.asks_for_a_point:
            return None
        return point_at(shape, self._pointer(self._hover), self.document.selection)

    def _update_cursor(self) -> None:
        cursor = _Cursor.ArrowCursor
        if isinstance(self._drag, Pan) and self._drag.moved:
            cursor = _Cursor.ClosedHandCursor
        elif isinstance(self._drag, Drag):
            cursor = self.cursor().shape() if self._drag.focus is None else _Cursor.BlankCursor
        elif self._editable and (self.editor.mode is not ToolMode.SELECT or self._hovered_point() is not None):
            cursor = _Cursor.CrossCursor
        elif self._editable and self._hover is not None and (box := self.editor.select_tool.box(self.viewport.zoom)):
            pointer = self._pointer(self._hover)
            handle = box.handle_at(pointer)
            cursor = _HANDLE_CURSORS[handle] if handle else cursor
            if handle is Handle.SCALE and np.prod(pointer.at - box.centre) < 0:
                cursor = _Cursor.SizeBDiagCursor
        if cursor != self.cursor().shape():
            self.setCursor(cursor)

    def _paint_tool(self, painter: QtGui.QPainter, area: QtCore.QRectF) -> None:
        editor, view, drag = self.editor, self.viewport.view, self._drag if isinstance(self._drag, Drag) else None
        shape = editor.path_tool.preview or editor.scheme_commands.shape
        if drag and drag.box is not None:
            decorations.paint_band(painter, view(drag.box))
        elif editor.mode is ToolMode.SELECT and (box := editor.select_tool.box(view.scale)):
            decorations.paint_selection_box(painter, box, view)
        if self._hover is not None and drag is None and (start := editor.line_start) is not None:
            line = np.array([view(start), self._hover])
            overlay.stroke(painter, line, theme.tint(WHITE, 0.7), Qt.PenStyle.DashLine, shadow=True)
        if (point := self._hovered_point()) is not None:
            place, shown = view(shape.points[point]), self.scene.shown
            overlay.stamp(painter, place[None], [(Marker.SELECTED, WHITE)])
            mark = markers_of(shape, shown.pins if shown else ())[point]
            decorations.paint_tag(painter, readout.describe_point(shape.scheme, point, mark), place, area)
        if drag and drag.focus is not None and Layer.LOUPE in self.display.layers:
            self.scene.paint_loupe(painter, drag.focus, area)

    def _paint_captions(self, painter: QtGui.QPainter, area: QtCore.QRectF) -> None:
        scene, picture = self.scene, self.scene.picture
        if picture is None:
            problem = self.document.labels.problem(self.document.index)
            decorations.paint_caption(painter, problem or "Opening the image…", area, _Align.AlignCenter)
            return
        unseen = "" if scene.shape_in_view or self.document.was_seen(scene.shown) else "The shape is out of view"
        if self._editable and (next_point_prompt := readout.next_point_prompt(self.editor) or unseen):
            decorations.paint_caption(painter, next_point_prompt, area, _Align.AlignHCenter | _Align.AlignTop)
        parts = [f"{self.viewport.zoom * self.devicePixelRatioF():.0%}"]
        if isinstance(self._drag, Windowing) and self._drag.moved:
            low, high = self.display.tone.limits(picture.full_range)
            parts.append(f"window {high - low:.4g}   level {(low + high) / 2:.4g}")
        elif self._hover is not None:
            focus = self._drag.focus if isinstance(self._drag, Drag) else None
            at = self._pointer(self._hover).at if focus is None else focus
            parts.append(readout.describe_pixel(at, picture.value_at(at)))
        if scene.shown and scene.current:
            parts.append(readout.measure(scene.shown.shape, self.document.selection, scene.spacing))
        text = readout.SEPARATOR.join(filter(None, parts))
        decorations.paint_caption(painter, text, area, _Align.AlignLeft | _Align.AlignBottom)
        if scene.spacing:
            decorations.paint_scale_bar(painter, scene.spacing[0] / self.viewport.zoom, area)


def _place(point: QtCore.QPointF) -> Floats:
    return np.array([point.x(), point.y()])
