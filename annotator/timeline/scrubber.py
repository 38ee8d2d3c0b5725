"""The strip that shows every frame: drag to scrub, Shift+drag to select, turn the wheel to zoom."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aamcore.labelset import Status, TrackLabels
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal
from annotator.timeline.frame_axis import FrameAxis, frames_between
from annotator.timeline.glyphs import describe_frame
from annotator.timeline.lanes import CURVE_TOP, Curve, Lanes, paint_lanes
from annotator.workflows import Workflows

INSET = theme.MARGIN
CATCH_UP_MS = 16
REPAINT_MS = 120
"""While a job fills the timeline, its lanes are painted again no more often than this."""


class Scrubber(QtWidgets.QWidget):
    scale_changed = Signal()

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document, self._attention = workflows.document, workflows.frame_suggestions
        self._clips = workflows.clips
        self.scale = self._whole_clip(1)
        self.curve: Curve | None = None
        self._painted: QtGui.QPixmap | None = None
        self._range_anchor: int | None = None
        self._pan_from: tuple[float, int] | None = None
        self._images = workflows.images
        self._scrub_to: int | None = None
        self._catch_up = QtCore.QTimer(self)
        self._catch_up.setInterval(CATCH_UP_MS)
        self._catch_up.timeout.connect(self._scrub)
        self._stale = QtCore.QTimer(self)
        self._stale.setSingleShot(True)
        self._stale.setInterval(REPAINT_MS)
        self._stale.timeout.connect(self._redraw)
        self.lanes = Lanes.around(self._document.labels)
        self.setFixedHeight(self.lanes.height)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._document.frames_edited.connect(self._redraw_soon)
        self._document.frame_changed.connect(self._follow)
        self._document.track_changed.connect(self._redraw)
        self._document.project_changed.connect(self._redraw)
        self._document.range_changed.connect(self.update)
        self._attention.changed.connect(self._redraw_soon)
        theme.on_change(self._redraw)

    def set_curve(self, curve: Curve | None) -> None:
        self.curve = curve
        self._redraw()

    def x_of(self, frame: int) -> float:
        return INSET + self.scale.centre(frame)

    def _frame_at(self, x: float) -> int:
        return self.scale.frame_at(x - INSET)

    def _whole_clip(self, width: int) -> FrameAxis:
        clip = self._clips.current
        return FrameAxis(len(clip), width, clip.start, len(clip), clip.start)

    def _set_scale(self, scale: FrameAxis) -> None:
        if scale != self.scale:
            self.scale = scale
            self._redraw()
            self.scale_changed.emit()

    def _follow(self, frame: int) -> None:
        is_same_clip = self.scale.start == self._clips.current.start
        self._set_scale(self.scale.revealing(frame) if is_same_clip else self._whole_clip(self.scale.width))
        self.update()

    def _scrub(self) -> None:
        """One frame at a time. Asking for every frame that the pointer passes would never show any of a slow video."""
        if self._scrub_to is not None and not self._images.waiting:
            self._document.go_to(self._scrub_to)

    def _redraw_soon(self) -> None:
        if not self._stale.isActive():
            self._stale.start()

    def _redraw(self) -> None:
        self._painted, self.lanes = None, Lanes.around(self._document.labels)
        self.setFixedHeight(self.lanes.height)
        self.update()

    def _painted_lanes(self) -> QtGui.QPixmap:
        ratio = self.devicePixelRatioF()
        if self._painted is None or self._painted.devicePixelRatioF() != ratio:
            self._painted = QtGui.QPixmap(self.size() * ratio)
            self._painted.setDevicePixelRatio(ratio)
            self._painted.fill(QtGui.QColor(theme.colours().window))
            with QtGui.QPainter(self._painted) as painter:
                painter.translate(INSET, 0)
                painter.setFont(theme.scaled_font(self.font(), 0.85))
                paint_lanes(painter, self.scale, self._document.labels, self._attention.suggested, self.curve)
        return self._painted

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        colours, scale = theme.colours(), self.scale
        top, height = CURVE_TOP - 1, self.lanes.ruler_top - CURVE_TOP + 1
        with QtGui.QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._painted_lanes())
            painter.translate(INSET, 0)
            painter.setClipRect(-1, 0, scale.width + 2, self.lanes.height)
            if chosen := self._document.frame_range:
                left, right = scale.edge(chosen.start), scale.edge(chosen.stop)
                painter.fillRect(QtCore.QRectF(left, top, right - left, height), theme.tint(colours.accent, 0.2))
                for x in left, right - 1:
                    painter.fillRect(QtCore.QRectF(x, top, 1, height), QtGui.QColor(colours.accent))
            index = self._document.index if self._scrub_to is None else self._scrub_to
            if scale.cell >= 6:
                cell = QtCore.QRectF(scale.edge(index), top, scale.cell - 1, height - 1)
                painter.fillRect(cell, theme.tint(colours.text, 0.1))
                painter.setPen(QtGui.QColor(colours.text))
                painter.drawRect(cell)
            else:
                playhead = QtCore.QRectF(scale.centre(index) - 1, top - 2, 2, height + 4)
                painter.fillRect(playhead, QtGui.QColor(colours.text))

    def resizeEvent(self, event: QtGui.QResizeEvent | None) -> None:
        self._set_scale(replace(self.scale, width=max(1, self.width() - 2 * INSET)))

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event is not None
        x = event.localPos().x()
        if event.button() == Qt.MouseButton.MiddleButton:
            self._pan_from = x, self.scale.first
        elif event.button() == Qt.MouseButton.LeftButton:
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._range_anchor = self._frame_at(x)
            else:
                self._document.go_to(self._document.index, self.lanes.track_at(event.y()))
                self._document.go_to(self._nearest_landmark(x))

    def mouseMoveEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event is not None
        x = event.localPos().x()
        if self._pan_from:
            start, first = self._pan_from
            self._set_scale(self.scale.moved_to(first + round((start - x) / self.scale.cell)))
        elif self._range_anchor is not None:
            self._document.select_range(frames_between(self._range_anchor, self._frame_at(x)))
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._scrub_to = self._frame_at(x)
            self.update()
            if not self._catch_up.isActive():
                self._catch_up.start()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event is not None
        if self._range_anchor is not None:
            end = self._frame_at(event.localPos().x())
            clicked = end == self._range_anchor
            self._document.select_range(frames_between(self._document.index if clicked else self._range_anchor, end))
        if self._scrub_to is not None:
            self._document.go_to(self._scrub_to)
        self._catch_up.stop()
        self._range_anchor = self._pan_from = self._scrub_to = None

    def wheelEvent(self, event: QtGui.QWheelEvent | None) -> None:
        assert event is not None
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            self._set_scale(self.scale.moved_to(self.scale.first - round(turn.x() / self.scale.cell)))
        else:
            self._set_scale(self.scale.zoomed(1.5 ** (turn.y() / 120), event.position().x() - INSET))

    def event(self, event: QtCore.QEvent | None) -> bool:
        if isinstance(event, QtGui.QHelpEvent):
            frame = self._nearest_landmark(event.x())
            track = self.lanes.track_at(event.y())
            labels = self._document.labels if track is None else TrackLabels(self._document.snapshot, track)
            text = describe_frame(labels, frame, frame in self._attention.suggested)
            if self.curve and np.isfinite(self.curve.values[frame]):
                text += f"\n{self.curve.name}: {self.curve.values[frame]:.3g}"
            QtWidgets.QToolTip.showText(event.globalPos(), theme.tooltip(text), self)
            return True
        return super().event(event)

    def _nearest_landmark(self, x: float) -> int:
        """The frame at x. Where many share a pixel, a click on a label's or an offered frame's glyph means it."""
        frame = self._frame_at(x)
        if self.scale.cell >= 2:
            return frame
        low, high = self._frame_at(x - 4), self._frame_at(x + 4)
        labelled = low + np.flatnonzero(self._document.labels.status[low : high + 1] == Status.LABELLED)
        near = [*labelled.tolist(), *(each for each in self._attention.suggested if low <= each <= high)]
        return int(min(near, key=lambda each: abs(each - frame), default=frame))
