"""Progress for the one kind of edit that cannot run beside others."""

from __future__ import annotations

from annotator import theme
from annotator.document import LongEdit
from annotator.qt import Qt, QtCore, QtWidgets

_REPAINT_MS = 50


class WaitingDialog(QtWidgets.QDialog):
    """While it is open the window is painted, and Esc stops the edit, but nothing else responds."""

    def __init__(self, edit: LongEdit, parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(edit.title)
        self._edit, self._bar = edit, QtWidgets.QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setMinimumWidth(280)
        stop = theme.button("Stop", self.reject)
        self.setLayout(
            theme.column(theme.Label(f"{edit.title}…"), self._bar, theme.row(None, stop), margin=theme.MARGIN)
        )
        timer = QtCore.QTimer(self)
        timer.timeout.connect(self._show_progress)
        timer.start(_REPAINT_MS)
        edit.ended.connect(self.accept)

    def reject(self) -> None:
        """It closes once the edit has stopped."""
        self._edit.progress.cancel()

    def _show_progress(self) -> None:
        self._bar.setMaximum(self._edit.total)
        self._bar.setValue(self._edit.done)
