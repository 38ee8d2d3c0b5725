"""A list of frames with their pictures and status. Only the rows in view cost anything."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from aamcore.labelset import Status
from aamcore.support.arrays import Indices
from annotator import theme
from annotator.jobs import Thumbnailer
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.timeline import OFFERED, STATUS_GLYPHS, describe_frame, flag_glyphs, frames_between, status_text
from annotator.workflows import Workflows

PICTURE = QtCore.QSize(60, 45)
PADDING = 5
BADGE = 15
PIP = 7
"""The width of the bar that says that a track is labelled."""
ROW = PICTURE.height() + 2 * PADDING


class FrameList(QtWidgets.QAbstractScrollArea):
    """Not a QListView, which would call into Python for each of 100,000 rows whenever the filter changed."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._document, self._attention = workflows.document, workflows.frame_suggestions
        self.rows: Indices = np.empty(0, np.intp)
        """The frame in each row, ascending."""
        self.thumbnails = Thumbnailer(workflows.images, workflows.jobs, PICTURE * 2, self)
        viewport, bar = self.viewport(), self.verticalScrollBar()
        assert viewport is not None and bar is not None
        self._viewport, self._bar = viewport, bar
        self._bar.setSingleStep(ROW // 2)
        self._current = self._document.index
        self.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        self.setAccessibleName("Frames")
        self.thumbnails.made.connect(self._viewport.update)
        self._attention.changed.connect(self._viewport.update)
        self._document.frame_changed.connect(self._follow)
        self._document.track_changed.connect(self._viewport.update)
        self._document.range_changed.connect(self._viewport.update)
        self._document.frames_edited.connect(self._repaint_edited)

    def set_rows(self, rows: Indices) -> None:
        if not np.array_equal(rows, self.rows):
            self.rows = rows
            self._fit_bar()
            self._viewport.update()

    def select_all(self) -> None:
        self._document.select_frames(self.rows.tolist())

    def reveal_current(self) -> None:
        top = int(np.searchsorted(self.rows, self._document.index)) * ROW
        if not self._bar.value() <= top <= self._bar.value() + self._viewport.height() - ROW:
            # A page at a time, so that most steps repaint two rows and not all of them.
            ahead = top > self._bar.value()
            self._bar.setValue(top - ROW if ahead else top + 2 * ROW - self._viewport.height())

    def row_rect(self, frame: int) -> QtCore.QRect:
        row = int(np.searchsorted(self.rows, frame))
        return QtCore.QRect(0, row * ROW - self._bar.value(), self._viewport.width(), ROW)

    def _in_view(self) -> list[int]:
        top = self._bar.value()
        frames: list[int] = self.rows[top // ROW : (top + self._viewport.height()) // ROW + 1].tolist()
        return frames

    def _frame_at(self, y: int) -> int | None:
        row = (self._bar.value() + y) // ROW
        return int(self.rows[row]) if 0 <= row < len(self.rows) else None

    def _fit_bar(self) -> None:
        self._bar.setRange(0, max(0, len(self.rows) * ROW - self._viewport.height()))
        self._bar.setPageStep(self._viewport.height())

    def _follow(self, frame: int) -> None:
        self.reveal_current()
        self._repaint_edited([self._current, frame])
        self._current = frame

    def _repaint_edited(self, frames: Collection[int]) -> None:
        in_view = self._in_view()
        for frame in in_view if len(frames) > len(in_view) else set(in_view).intersection(frames):
            self._viewport.update(self.row_rect(frame))

    def resizeEvent(self, event: QtGui.QResizeEvent | None) -> None:
        self._fit_bar()
        self.reveal_current()

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        assert event is not None
        frames = self._in_view()
        self.thumbnails.want(frames)
        with QtGui.QPainter(self._viewport) as painter:
            painter.setRenderHint(QtGui.QPainter.RenderHint.SmoothPixmapTransform)
            for frame in frames:
                if event.region().intersects(box := self.row_rect(frame)):
                    self._paint_row(painter, box, frame)

    def _paint_row(self, painter: QtGui.QPainter, box: QtCore.QRect, frame: int) -> None:
        colours, labels = theme.colours(), self._document.labels
        if frame in (self._document.selected_frames or [self._document.index]):
            painter.fillRect(box, QtGui.QColor(colours.selection))
        if frame == self._document.index:
            painter.fillRect(0, box.top(), 3, ROW, QtGui.QColor(colours.accent))
        well = QtCore.QRect(QtCore.QPoint(theme.GAP, box.top() + PADDING), PICTURE)
        painter.fillRect(well, QtGui.QColor(colours.stage))
        picture = self.thumbnails.pictures.get(frame)
        if picture is not None and picture.isNull():
            theme.icon("image-broken-variant", "lost").paint(painter, well.adjusted(12, 12, -12, -12))
        elif picture is not None:
            place = QtCore.QRect(QtCore.QPoint(), picture.size() / 2)
            place.moveCenter(well.center())
            painter.drawImage(place, picture)

        left, right = well.right() + theme.GAP, box.right() - 4
        upper, lower = box.center().y() - 8, box.center().y() + 10
        status = STATUS_GLYPHS[Status(labels.status[frame])]
        status.draw(painter, left + 5, lower)
        self._text(painter, status_text(labels, frame), colours.muted, left + 14, right, lower)
        badges = flag_glyphs(labels.flags[frame]) + [OFFERED] * (frame in self._attention.suggested)
        for order, glyph in enumerate(badges[: PICTURE.width() // BADGE]):
            badge = QtCore.QRectF(well.left() + order * BADGE, well.top(), BADGE, BADGE)
            painter.fillRect(badge, QtGui.QColor(colours.surface))
            glyph.draw(painter, badge.center().x(), badge.center().y())
        tracks = labels.snapshot.tracks if len(labels.snapshot.tracks) > 1 else ()
        labelled = (track.key for track in tracks if labels.snapshot.summaries[track.key].label_status[frame])
        for order, key in zip(range(PICTURE.width() // PIP), labelled, strict=False):
            painter.fillRect(
                well.left() + order * PIP, well.bottom() - 3, PIP - 1, 4, QtGui.QColor(theme.track_colour(tracks, key))
            )
        name = f"Frame {frame:,}" if labels.frames.is_sequence else labels.frames.name(frame)
        self._text(painter, name, colours.text, left, right, upper)

    def _text(self, painter: QtGui.QPainter, text: str, colour: str, left: int, right: int, middle: int) -> None:
        painter.setPen(QtGui.QColor(colour))
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, right - left)
        painter.drawText(QtCore.QRect(left, middle - 10, right - left, 20), Qt.AlignmentFlag.AlignVCenter, shown)

    def mousePressEvent(self, event: QtGui.QMouseEvent | None) -> None:
        assert event is not None
        frame = self._frame_at(event.y())
        if frame is None or event.button() != Qt.MouseButton.LeftButton:
            return
        document = self._document
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            span = frames_between(document.index, frame)
            document.select_frames(self.rows[(self.rows >= span.start) & (self.rows < span.stop)].tolist())
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            listed = [document.index] if document.index in self.rows else []
            document.select_frames(sorted({*(document.selected_frames or listed)} ^ {frame}))
        else:
            if frame not in document.selected_frames:
                document.select_frames(())
            document.go_to(frame)

    def keyPressEvent(self, event: QtGui.QKeyEvent | None) -> None:
        """Up and Down walk the rows that the filter leaves."""
        assert event is not None
        if event.key() == Qt.Key.Key_Down:
            beyond = self.rows[self.rows > self._document.index]
        elif event.key() == Qt.Key.Key_Up:
            beyond = self.rows[self.rows < self._document.index][::-1]
        else:
            super().keyPressEvent(event)
            return
        if beyond.size:
            self._document.go_to(int(beyond[0]))

    def viewportEvent(self, event: QtCore.QEvent | None) -> bool:
        if isinstance(event, QtGui.QHelpEvent) and (frame := self._frame_at(event.y())) is not None:
            text = describe_frame(self._document.labels, frame, frame in self._attention.suggested)
            QtWidgets.QToolTip.showText(event.globalPos(), theme.tooltip(text), self._viewport, self.row_rect(frame))
            return True
        return super().viewportEvent(event)
