"""A picture with shapes on it, to look at rather than to edit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from aamcore.geometry import Similarity, as_complex, as_points
from aamcore.shapes import Shape
from aamcore.support.arrays import Floats, Image, Points
from annotator import theme
from annotator.canvas import ScreenImage, Tone, framing, paint_ghost, paint_shape, paint_texts
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal

_GHOST_COLOUR, _PLAIN_COLOUR = "#ff5ce1", theme.PATH_COLOURS[0]  # Both show on skin and on grey.
_CORNER = 6
_ZOOM_A_NOTCH = 1.25
_MOST_ZOOM = 40.0


@dataclass(frozen=True, eq=False)
class Figure:
    """An image with shapes and arrows on it. All positions are in the pixels of `image`."""

    image: Image
    """Of any depth, or RGBA uint8 for a synthesis that has no background."""
    shape: Shape | None = None
    ghost: Shape | None = None
    marked: tuple[int, ...] = ()
    """Points of `shape` that are ringed."""
    tags: Mapping[int, str] = field(default_factory=dict)
    """Words to write beside some of its points."""
    arrows: Floats | None = None
    """(m, 2, 2): the tail and head of each."""
    focus: Points | None = None
    """What the view should hold. By default, the whole image."""
    diagram: bool = False
    """The shape is the subject: it takes the theme's colour, and the image fades."""
    outline_only: bool = False
    """For a thumbnail, which the points' marks would cover."""

    def framing(self, size: Floats) -> Similarity:
        if self.focus is not None and np.isfinite(self.focus).any():
            return framing(self.focus, size, 0.84)
        return framing(np.array([[0, 0], self.image.shape[1::-1]]) - 0.5, size, 1.0)

    def paint(self, painter: QtGui.QPainter, area: QtCore.QRectF, view: Similarity | None = None) -> None:
        """`view` maps into `area`, measured from its corner."""
        view = Similarity(1, complex(area.x(), area.y())) @ (view or self.framing(_size(area)))
        painter.save()
        frame = QtGui.QPainterPath()
        frame.addRoundedRect(area, _CORNER, _CORNER)
        painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
        painter.fillPath(frame, QtGui.QColor(theme.colours().stage))
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        self._paint_image(painter, area, view)
        if self.ghost:
            paint_ghost(painter, self.ghost, view, _GHOST_COLOUR, 0.95)
        if self.shape:
            self._paint_shape(painter, self.shape, view)
        if self.arrows is not None:
            _paint_arrows(painter, view(self.arrows), theme.colours().series[1] if self.diagram else "#ffffff")
        painter.restore()

    @cached_property
    def _picture(self) -> ScreenImage:
        return ScreenImage(self.image)

    def _paint_image(self, painter: QtGui.QPainter, area: QtCore.QRectF, view: Similarity) -> None:
        painter.setOpacity(0.35 if self.diagram else 1)
        if self.image.shape[2:] == (4,):
            height, width = self.image.shape[:2]
            image = QtGui.QImage(self.image.tobytes(), width, height, QtGui.QImage.Format.Format_RGBA8888_Premultiplied)
            left, top = view(np.array([-0.5, -0.5])).tolist()
            painter.drawImage(QtCore.QRectF(left, top, width * view.scale, height * view.scale), image)
        else:
            self._picture.paint(painter, view, area, Tone())
        painter.setOpacity(1)

    def _paint_shape(self, painter: QtGui.QPainter, shape: Shape, view: Similarity) -> None:
        # Beside a ghost the shape has one colour, so that the two are told apart at a glance.
        colour = theme.colours().accent if self.diagram else _PLAIN_COLOUR if self.ghost or self.outline_only else ""
        if self.outline_only:
            _paint_outline(painter, shape, view, colour)
            return
        paint_shape(painter, shape, view, selection=self.marked, colour=colour)
        paint_texts(painter, view(shape.points[list(self.tags)]) + np.array([3, -3]), list(self.tags.values()))


class FigureView(QtWidgets.QWidget):
    """Shows a figure. With `zoomable`, the wheel zooms, a drag pans and a double click shows it all again."""

    clicked = Signal()
    resized = Signal()

    def __init__(self, *, zoomable: bool = False) -> None:
        super().__init__()
        self.scene: Figure | None = None
        self._zoomable, self._zoom = zoomable, Similarity()
        self._held: QtCore.QPointF | None = None
        self.setMinimumSize(48, 48)
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Expanding)
        if zoomable:
            self.setToolTip("The wheel zooms, a drag pans, and a double click resets.")

    def show_figure(self, scene: Figure | None, *, keep_zoom: bool = False) -> None:
        self.scene = scene
        if not keep_zoom:
            self._zoom = Similarity()
        self.update()

    @property
    def view(self) -> Similarity:
        """From the scene's pixels to the widget's."""
        return self._zoom @ self.scene.framing(_size(QtCore.QRectF(self.rect()))) if self.scene else Similarity()

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        if self.scene:
            with QtGui.QPainter(self) as painter:
                self.scene.paint(painter, QtCore.QRectF(self.rect()), self.view)

    def resizeEvent(self, event: QtGui.QResizeEvent | None) -> None:
        self.resized.emit()

    def wheelEvent(self, event: QtGui.QWheelEvent | None) -> None:
        assert event
        event.setAccepted(self._zoomable)
        if self._zoomable:
            zoom = float(np.clip(self._zoom.scale * _ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), 0.25, _MOST_ZOOM))
            about = np.array([event.position().x(), event.position().y()])
            self._zoom = Similarity.about(about, zoom / self._zoom.scale) @ self._zoom
            self.update()

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event
        self._held = event.localPos()

    def mouseMoveEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event
        if self._zoomable and self._held is not None:
            step, self._held = event.localPos() - self._held, event.localPos()
            self._zoom = Similarity(1, complex(step.x(), step.y())) @ self._zoom
            self.update()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event
        self._held = None
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.pos()):
            self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent | None) -> None:
        self.show_figure(self.scene)


def _size(area: QtCore.QRectF) -> Floats:
    return np.array([area.width(), area.height()])


def _paint_lines(painter: QtGui.QPainter, lines: Floats, colour: str) -> None:
    painter.setPen(QtGui.QPen(QtGui.QColor(colour), 1))
    drawn = lines[np.isfinite(lines).all(axis=(1, 2))].reshape(-1, 4).tolist()
    if drawn:
        painter.drawLines(*(QtCore.QLineF(*line) for line in drawn))


def _paint_outline(painter: QtGui.QPainter, shape: Shape, view: Similarity, colour: str) -> None:
    places, scheme = view(shape.points), shape.scheme
    _paint_lines(painter, places[scheme.lines], colour)
    painter.setBrush(QtGui.QColor(colour))
    for x, y in places[(scheme.neighbours[:, 0] == scheme.neighbours[:, 1]) & shape.present].tolist():
        painter.drawEllipse(QtCore.QPointF(x, y), 1.2, 1.2)


def _paint_arrows(painter: QtGui.QPainter, arrows: Floats, colour: str) -> None:
    tails, heads = as_complex(arrows).T
    seen = np.abs(heads - tails) > 2
    tails, heads = tails[seen], heads[seen]
    length = np.abs(tails - heads)
    barb = (tails - heads) / length * np.minimum(length / 3, 6)
    ends = np.concatenate([tails, heads + barb * np.exp(0.45j), heads + barb * np.exp(-0.45j)])
    _paint_lines(painter, as_points(np.column_stack([np.tile(heads, 3), ends])), colour)
