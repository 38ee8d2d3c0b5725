"""The chosen measurement under the timeline, frame for frame. A click goes to the nearest spot of the curve."""

from __future__ import annotations

import numpy as np

from aamcore.support.arrays import Floats
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, pg
from annotator.timeline.scrubber import INSET, Scrubber
from annotator.workflows import Workflows

_HEIGHT, _TOP, _BOTTOM = 92, 20, 84
_REACH = 5
"""How far to either side of a click, in pixels, a spike is taken as meant."""


class MeasurementPlot(QtWidgets.QWidget):
    def __init__(self, workflows: Workflows, scrubber: Scrubber) -> None:
        super().__init__()
        self._document, self._measuring, self._scrubber = workflows.document, workflows.measuring, scrubber
        self._clips = workflows.clips
        self._values, self._unit, self._limits = np.empty(0), "", (0.0, 1.0)
        self._painted: QtGui.QPixmap | None = None
        self.setFixedHeight(_HEIGHT)
        self.setAccessibleName("Measurement over time")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setVisible(False)
        for signal in (
            self._measuring.changed,
            self._measuring.redefined,
            self._document.track_changed,
            self._clips.changed,
        ):
            signal.connect(self._take_curve)
        scrubber.scale_changed.connect(self._redraw)
        self._document.frame_changed.connect(self.update)
        theme.on_change(self._redraw)

    def place_of(self, frame: int) -> QtCore.QPointF:
        return QtCore.QPointF(self._scrubber.x_of(frame), float(self._y(self._values[frame : frame + 1])[0]))

    def _take_curve(self) -> None:
        is_wanted = self._document.key.track in self._measuring.measured
        if is_wanted:
            self._values, self._unit = self._measuring.curve(self._clips.current)
        self.setVisible(is_wanted)
        self._redraw()

    def _why_empty(self, frame: int) -> str:
        values, _ = self._measuring.measured[self._document.key.track]
        return "has no scale here" if np.isfinite(values[frame, 1 + self._measuring.chosen]) else "–"

    def _redraw(self) -> None:
        self._painted = None
        self.update()

    def _y(self, values: Floats) -> Floats:
        low, high = self._limits
        return _BOTTOM - (values - low) / (high - low) * (_BOTTOM - _TOP)

    def _painted_curve(self) -> QtGui.QPixmap:
        ratio, scale, colours = self.devicePixelRatioF(), self._scrubber.scale, theme.colours()
        if self._painted is not None and self._painted.size() == self.size() * ratio:
            return self._painted
        self._painted = QtGui.QPixmap(self.size() * ratio)
        self._painted.setDevicePixelRatio(ratio)
        self._painted.fill(QtGui.QColor(colours.window))
        shown = self._values[scale.frames]
        if not np.isfinite(shown).any():
            return self._painted
        low, high = float(np.nanmin(shown)), float(np.nanmax(shown))
        self._limits = (low, high) if high > low else (low - 1, high + 1)
        if scale.cell >= 1:
            x, y = (np.arange(len(shown)) + 0.5) * scale.cell, self._y(shown)
        else:  # each pixel's lowest and highest, so that no spike is lost
            ends = np.column_stack([scale.columns(self._values, reduce) for reduce in (np.fmin, np.fmax)])
            x, y = np.arange(scale.width).repeat(2) + 0.5, self._y(ends.ravel())
        with QtGui.QPainter(self._painted) as painter:
            painter.translate(INSET, 0)
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing, scale.cell >= 1)
            if self._clips.are_videos or scale.cell < 1:
                painter.strokePath(
                    pg.arrayToQPath(x, y, connect="finite"), QtGui.QPen(QtGui.QColor(colours.measure), 0)
                )
            size = float(np.clip(scale.cell * 0.6, 1.5, 5))
            painter.setPen(QtGui.QPen(QtGui.QColor(colours.measure), size, cap=Qt.PenCapStyle.RoundCap))
            known = np.isfinite(y)
            painter.drawPoints(QtGui.QPolygonF(map(QtCore.QPointF, x[known].tolist(), y[known].tolist())))
            painter.setPen(QtGui.QColor(colours.muted))
            painter.setFont(theme.scaled_font(self.font(), 0.85))
            for value, side in (high, Qt.AlignmentFlag.AlignTop), (low, Qt.AlignmentFlag.AlignBottom):
                painter.drawText(0, 0, scale.width, _HEIGHT, side | Qt.AlignmentFlag.AlignRight, f"{value:.4g}")
        return self._painted

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        index, measuring, colour = self._document.index, self._measuring, QtGui.QColor(theme.colours().text)
        with QtGui.QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._painted_curve())
            painter.fillRect(QtCore.QRectF(self._scrubber.x_of(index) - 0.5, 0, 1, _HEIGHT), colour)
            value = (
                f"{self._values[index]:.4g} {self._unit}"
                if np.isfinite(self._values[index])
                else self._why_empty(index)
            )
            painter.setPen(colour)
            painter.setFont(theme.scaled_font(self.font(), 0.85))
            text = f"{measuring.measurements[measuring.chosen].name}  {value}"
            painter.drawText(self.rect().adjusted(INSET, 0, 0, 0), Qt.AlignmentFlag.AlignTop, text)

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event is not None
        scale, x = self._scrubber.scale, event.localPos().x() - INSET
        near = np.arange(scale.frame_at(x - _REACH), scale.frame_at(x + _REACH) + 1)
        gaps = np.hypot((near - scale.first + 0.5) * scale.cell - x, self._y(self._values[near]) - event.y())
        self._document.go_to(int(near[np.nanargmin(gaps)]) if np.isfinite(gaps).any() else scale.frame_at(x))

    def mouseMoveEvent(self, event: QtGui.QMouseEvent | None) -> None:
        if event and self._document.image is not None:
            self._document.go_to(self._scrubber.scale.frame_at(event.localPos().x() - INSET))

    def wheelEvent(self, event: QtGui.QWheelEvent | None) -> None:
        self._scrubber.wheelEvent(event)
