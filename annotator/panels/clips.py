"""The clips of a study, each with its progress."""

from __future__ import annotations

from aamcore.support.wording import counted
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets
from annotator.workflows import Workflows

_REFRESH_MS = 300
_PADDING, _BAR = 6, 3


class ClipsPanel(QtWidgets.QListWidget):
    """A click goes to the clip. The bar under a name shows how much of it is tracked, and how much accepted."""

    def __init__(self, workflows: Workflows) -> None:
        super().__init__()
        self._clips, document = workflows.clips, workflows.document
        self.progress = self._clips.progress()
        self.addItems([document.frames.host_name(clip.start) for clip in self._clips.all])
        self.setItemDelegate(_Row(self))
        self.setUniformItemSizes(True)
        self.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Clips")
        self._stale = QtCore.QTimer(self)
        self._stale.setSingleShot(True)
        self._stale.setInterval(_REFRESH_MS)
        self._stale.timeout.connect(self._refresh)
        self.itemClicked.connect(lambda item: document.go_to(self._clips.all[self.row(item)].start))
        document.frames_edited.connect(self._refresh_soon)
        self._clips.changed.connect(self._follow)
        self._follow()

    def summary(self, row: int) -> str:
        """Such as "14 doubtful · 2 labels"."""
        done, size = self.progress[row], len(self._clips.all[row])
        if done.accepted == size:
            return "All accepted"
        tracked = f"{100 * done.tracked // size}% tracked" if done.tracked > done.labelled else "Not tracked"
        state = f"{done.doubtful:,} doubtful" if done.doubtful else tracked
        return f"{state} · {counted(done.labelled, 'label')}" if done.labelled else state

    def size_of(self, row: int) -> int:
        return len(self._clips.all[row])

    def _follow(self) -> None:
        self.setCurrentRow(self._clips.all.index(self._clips.current))

    def _refresh_soon(self) -> None:
        if not self._stale.isActive():
            self._stale.start()

    def _refresh(self) -> None:
        self.progress = self._clips.progress()
        if viewport := self.viewport():
            viewport.update()


class _Row(QtWidgets.QStyledItemDelegate):
    def __init__(self, panel: ClipsPanel) -> None:
        super().__init__(panel)
        self._panel = panel

    def sizeHint(self, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex) -> QtCore.QSize:
        return QtCore.QSize(1, 2 * option.fontMetrics.height() + 2 * _PADDING + _BAR)

    def paint(
        self, painter: QtGui.QPainter | None, option: QtWidgets.QStyleOptionViewItem, index: QtCore.QModelIndex
    ) -> None:
        assert painter is not None
        colours, row, metrics = theme.colours(), index.row(), option.fontMetrics
        if row == self._panel.currentRow():
            painter.fillRect(option.rect, theme.tint(colours.accent, 0.2))
        box = option.rect.adjusted(_PADDING, _PADDING // 2, -_PADDING, -_PADDING)
        for line, (text, colour) in enumerate(
            [(index.data(), colours.text), (self._panel.summary(row), colours.muted)]
        ):
            painter.setPen(QtGui.QColor(colour))
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box.left(), box.top() + line * metrics.height() + metrics.ascent(), shown)
        done, size = self._panel.progress[row], self._panel.size_of(row)
        for count, colour in (size, colours.faint), (done.tracked, colours.proposed), (done.accepted, colours.accepted):
            painter.fillRect(box.left(), box.bottom(), box.width() * count // size, _BAR, QtGui.QColor(colour))
