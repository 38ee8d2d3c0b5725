"""Playback of what was tracked, on which a box can be drawn."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from aamcore import wavelets
from aamcore.shapes import Origin, Shape
from aamcore.support.arrays import Image, Points
from aamcore.support.wording import counted
from annotator import theme
from annotator.jobs import FrameLoader
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.theme.chart import Chart
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.playback import Playback

_LEAST_DRAG = 8
_PLOT_EVERY_MS = 300


class BoxView(FigureView):
    pressed = Signal()
    boxed = Signal(object)
    """A `Shape`, in the scene's pixels."""

    def __init__(self) -> None:
        super().__init__()
        self._corner: Points | None = None
        self._band = QtWidgets.QRubberBand(QtWidgets.QRubberBand.Shape.Rectangle, self)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event and event.button() == Qt.MouseButton.LeftButton and self.scene:
            self._corner = np.array([event.x(), event.y()], float)
            self.pressed.emit()

    def mouseMoveEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event and self._corner is not None:
            self._band.setGeometry(QtCore.QRect(QtCore.QPoint(*map(int, self._corner)), event.pos()).normalized())
            self._band.show()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent | None) -> None:
        corner, self._corner = self._corner, None
        self._band.hide()
        if event and corner is not None and self.scene:
            ends = self.view.inverse(np.array([corner, (event.x(), event.y())]))
            low, high = np.sort(ends.clip(0, np.array(self.scene.image.shape[1::-1]) - 1), axis=0)
            if (high - low).min() * self.view.scale >= _LEAST_DRAG:
                self.boxed.emit(wavelets.box(*low, *(high - low)))


class PlayerCard(Card):
    def __init__(self, save: Callable[[], object]) -> None:
        self.view, self.playback, self.note = BoxView(), Playback(25), theme.Label(role="muted", wrap=True)
        self.chart = Chart("frame", "confidence", whole_x=True)
        self.chart.setFixedHeight(120)
        self.saving = theme.icon_button("tray-arrow-down", "Save an ASF file for each tracked frame", save)
        super().__init__("Tracking", self.view, self.playback, self.chart, self.note, controls=[self.saving])
        self.shapes: dict[int, Shape] = {}
        self.shown = 0
        """The frame whose picture is up, which may lag behind the slider."""
        self.footage: FrameLoader | None = None
        self._origin = ""
        self._plot_soon = QtCore.QTimer(self)
        self._plot_soon.setSingleShot(True)
        self._plot_soon.setInterval(_PLOT_EVERY_MS)
        self._plot_soon.timeout.connect(self.plot)
        self.playback.slider.setAccessibleName("Frame")
        self.playback.readout.setMinimumWidth(self.fontMetrics().horizontalAdvance("Frame 0,000"))
        self.playback.moved.connect(self._request)
        self.view.pressed.connect(self.playback.pause)

    def begin(self, footage: FrameLoader, index: int, origin: str) -> None:
        """Show that frame, with no results yet. `origin` says where they will come from."""
        if self.footage:
            self.footage.loaded.disconnect(self._show_frame)
            self.footage.failed.disconnect(self._show_failure)
        self.footage, self._origin, self.shapes = footage, origin, {}
        footage.loaded.connect(self._show_frame)
        footage.failed.connect(self._show_failure)
        self.playback.steps_a_second = footage.frames.fps
        with QtCore.QSignalBlocker(self.playback):
            self.playback.set_steps(len(footage.frames))
            self.playback.slider.setValue(index)
        self._request(index)
        self.plot()

    def add(self, results: list[tuple[int, Shape]]) -> None:
        self.shapes.update(results)
        if any(index == self.playback.step for index, _ in results):
            self._request(self.playback.step)
        if not self._plot_soon.isActive():
            self._plot_soon.start()

    def plot(self) -> None:
        frames = np.array(sorted(self.shapes), int)
        confidence = np.array([self.shapes[index].confidence for index in frames], float)
        lost = np.array([self.shapes[index].origin is Origin.LOST for index in frames], bool)
        self.saving.setEnabled(bool(self.shapes))
        self.chart.clear()
        self.chart.line(frames, confidence)
        self.chart.dots(frames[lost], confidence[lost], "lost")
        self.chart.set_range((0, max(self.playback.slider.maximum(), 1)), (0, 1))
        self.chart.set_cursor(self.shown)
        done = f"From {self._origin}: {counted(len(frames), 'frame')} tracked, {lost.sum():,} of them lost.\n"
        self.note.setText(f"{done * bool(self.shapes)}Drag a box on the picture to track what is in it.")

    def _request(self, index: int) -> None:
        assert self.footage
        self.footage.request(index)

    def _show_frame(self, index: int, image: Image) -> None:
        shape, self.shown = self.shapes.get(index), index
        lost = shape is not None and shape.origin is Origin.LOST
        self.view.show_figure(Figure(image, ghost=shape) if lost else Figure(image, shape))
        self.set_title("Tracking: lost" if lost else "Tracking")
        self.playback.readout.setText(f"Frame {index:,}")
        self.chart.set_cursor(index)

    def _show_failure(self, _index: int, why: str) -> None:
        self.view.show_figure(None)
        self.set_title(why)
