"""Progress for the one kind of edit that cannot run beside others."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

from aamcore.support.progress import Progress
from annotator.qt import Qt, QtWidgets

PATIENCE = 0.4
"""Seconds of work before the dialog appears."""
_REPAINT_EVERY = 0.05


@contextmanager
def modal_progress(title: str) -> Iterator[Progress]:
    """For work on the GUI thread. If it goes on, the window is painted and Esc stops it, but nothing else responds."""
    dialog: QtWidgets.QProgressDialog | None = None
    due = time.monotonic() + PATIENCE

    def report(done: int, total: int, activity: str) -> None:
        nonlocal dialog, due
        if time.monotonic() < due or done == total:
            return
        if dialog is None:
            dialog = QtWidgets.QProgressDialog(f"{activity}…", "Stop", 0, total, QtWidgets.QApplication.activeWindow())
            dialog.setWindowTitle(title)
            dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
            dialog.canceled.connect(progress.cancel)
            dialog.rejected.connect(progress.cancel)
            dialog.show()
        dialog.setValue(done)
        QtWidgets.QApplication.processEvents()
        due = time.monotonic() + _REPAINT_EVERY

    progress = Progress(report)
    try:
        yield progress
    finally:
        if dialog:
            dialog.hide()
            dialog.deleteLater()
