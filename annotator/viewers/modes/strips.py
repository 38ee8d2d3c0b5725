"""Each mode at -3σ, the mean and +3σ, side by side."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from aamcore.evaluation import MOST_SIGMAS, Modes
from aamcore.shapes import Shape
from aamcore.support.arrays import Floats
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.viewers.parts.figure import Figure

_LARGEST_RENDERING = 640  # A texture has far fewer pixels, so more would add only time.
_CAPTION_WIDTH = 76
_GAP = 4
_OVERSAMPLING = 1.6
_ROWS_KEPT = 24
_STOPS = {-MOST_SIGMAS: "−3σ", 0.0: "mean", MOST_SIGMAS: "+3σ"}


def mode_figure(modes: Modes, sigmas: Floats, size: QtCore.QSizeF, towards: Floats | None = None) -> Figure:
    """The model at `sigmas`, made for this many device pixels, with arrows to where its points go at `towards`."""
    pixels = _pixels(size)
    instance, pose = modes.instance(sigmas), modes.appearance.framing(pixels)
    points, is_shape = pose(instance.points), modes.kind == "shape"
    arrows = None
    if towards is not None and modes.kind != "texture":
        arrows = np.stack([points, pose(modes.instance(towards).points)], axis=1)
    shape = Shape(points, modes.model.scheme) if is_shape else None
    return Figure(instance.render(pixels), shape, arrows=arrows, diagram=is_shape)


def _pixels(size: QtCore.QSizeF) -> tuple[int, int]:
    scale = min(1.0, _LARGEST_RENDERING / max(size.width(), size.height(), 1))
    return max(8, round(size.width() * scale)), max(8, round(size.height() * scale))


class Strips(QtWidgets.QWidget):
    """A row for each mode, drawn only when it is scrolled into view."""

    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._modes: Modes | None = None
        self._arrows = False
        self._scenes = lru_cache(_ROWS_KEPT)(self._render)
        self.selected = 0
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # so that a scroll paints only what it uncovers

    def show_modes(self, modes: Modes, *, arrows: bool) -> None:
        self._modes, self._arrows = modes, arrows
        self._fit_rows()

    def select(self, mode: int) -> None:
        self.selected = mode
        self.update()

    def row_area(self, mode: int) -> QtCore.QRect:
        height = self._cell().height() + 2 * _GAP
        return QtCore.QRect(0, mode * height, self.width(), height)

    def rows_in(self, area: QtCore.QRect) -> range:
        height = self.row_area(0).height()
        return range(area.top() // height, min(area.bottom() // height + 1, len(self._modes or ())))

    def resizeEvent(self, event: QtGui.QResizeEvent | None) -> None:
        self._fit_rows()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event
        if self.rect().contains(event.pos()):
            for mode in self.rows_in(QtCore.QRect(event.pos(), event.pos())):
                self.picked.emit(mode)

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        assert event
        with QtGui.QPainter(self) as painter:
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), QtGui.QColor(theme.colours().surface))
            for mode in self.rows_in(event.rect()):
                self._paint_row(painter, mode)

    def _cell(self) -> QtCore.QSize:
        width = max(24, (self.width() - _CAPTION_WIDTH) // 3 - _GAP)
        aspect = float(np.divide(*np.ptp(self._modes.model.mean, axis=0)[::-1] + 1e-3)) if self._modes else 1.0
        return QtCore.QSize(width, round(width * float(np.clip(aspect + 0.1, 0.7, 1.05))))

    def _fit_rows(self) -> None:
        self._scenes.cache_clear()
        self.setMinimumHeight(self.row_area(len(self._modes or ())).top())
        self.update()

    def _paint_row(self, painter: QtGui.QPainter, mode: int) -> None:
        modes, colours, row, cell = self._modes, theme.colours(), self.row_area(mode), self._cell()
        assert modes is not None
        if mode == self.selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QtGui.QColor(colours.selection))
            painter.drawRoundedRect(row, 8, 8)
        lines = [(f"Mode {mode + 1}", colours.text), (f"{modes.percent[mode]:.1f}%", colours.muted)]
        if mode in modes.makers:
            lines.append(("one image", colours.proposed))
        spacing = self.fontMetrics().lineSpacing() + 2
        for number, (text, colour) in enumerate(lines):
            painter.setPen(QtGui.QColor(colour))
            painter.drawText(2 * _GAP, row.center().y() + round((number + 0.8 - len(lines) / 2) * spacing), text)
        scenes = self._scenes(mode)
        for column, (scene, caption) in enumerate(zip(scenes, _STOPS.values(), strict=True)):
            corner = QtCore.QPointF(_CAPTION_WIDTH + column * (cell.width() + _GAP), row.top() + _GAP)
            area = QtCore.QRectF(corner, QtCore.QSizeF(cell))
            scene.paint(painter, area, scene.framing(np.array([area.width(), area.height() - spacing / 2])))
            painter.save()
            painter.setFont(theme.scaled_font(self.font(), 0.85))
            painter.setPen(QtGui.QColor(colours.muted))
            painter.drawText(area.adjusted(5, 0, 0, -1), Qt.AlignmentFlag.AlignBottom, caption)
            painter.restore()

    def _render(self, mode: int) -> list[Figure]:
        modes = self._modes
        assert modes is not None
        size = QtCore.QSizeF(self._cell()) * _OVERSAMPLING * self.devicePixelRatioF()
        towards = modes.along(mode, MOST_SIGMAS) if self._arrows else None
        scenes = [mode_figure(modes, modes.along(mode, sigma), size, None if sigma else towards) for sigma in _STOPS]
        # The large picture leaves room for every mode. A row needs room only for its own.
        reach = np.vstack([modes.instance(modes.along(mode, sigma)).points for sigma in _STOPS])
        focus = modes.appearance.framing(_pixels(size))(reach)
        return [replace(scene, focus=focus, outline_only=True) for scene in scenes]
