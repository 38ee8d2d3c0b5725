"""For controls in a panel that scrolls."""

from __future__ import annotations

from annotator.qt import QtCore, QtWidgets


class _PassWheel(QtCore.QObject):
    def eventFilter(self, watched: QtCore.QObject | None, event: QtCore.QEvent | None) -> bool:
        if event and event.type() == QtCore.QEvent.Type.Wheel:
            event.ignore()
            return True
        return False


def pass_wheel(widget: QtWidgets.QWidget) -> None:
    """Let the wheel scroll the panel, rather than change whichever control comes under the pointer."""
    widget.installEventFilter(_PassWheel(widget))
