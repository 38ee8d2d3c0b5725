"""Keeps the disk and the open set alike: saves each edit, tries again after a failure, and sees outside changes."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from aamcore.labelset import LabelSet
from aamcore.support.errors import StorageError
from annotator.qt import Qt, QtCore, Signal

TICK_MS = 1000
SCAN_SHARE = 0.02
"""The most of one core's time that goes into looking through the folder for outside changes."""


class Autosave(QtCore.QObject):
    error_changed = Signal()
    due = Signal(object)
    """About once a second, with the names of any files that were changed outside."""
    _finished = Signal(object, object)

    def __init__(self, labels: LabelSet, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.error: str | None = None
        self._labels = labels
        self._worker = ThreadPoolExecutor(2, "storage")
        self._writing = self._scanning = self._closed = False
        self._next_scan = 0.0
        self._finished.connect(self._conclude, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._timer.start(TICK_MS)

    def save(self, *, durable: bool = True, wait: bool = False) -> bool:
        """False if that fails. The journal makes an edit durable, so without `wait` a thread writes the files."""
        try:
            self._labels.commit(durable=durable)
            if wait:
                self._labels.write_files()
        except StorageError as error:
            self._report(str(error))
            return False
        if not self._labels.store.unwritten:
            self._report(None)
        elif not self._writing:
            self._writing = True
            self._run(self._labels.write_files, self._written)
        return True

    def close(self) -> None:
        self._closed = True
        self._timer.stop()
        self._worker.shutdown()

    def _tick(self) -> None:
        self.save(durable=self.error is not None)
        if not self._scanning and time.monotonic() >= self._next_scan:
            self._scanning = True
            self._run(self._scan, self._scanned)
        else:
            self.due.emit([])

    def _scan(self) -> list[str]:
        began = time.monotonic()
        names = self._labels.changed_outside()
        self._next_scan = began + (time.monotonic() - began) / SCAN_SHARE
        return names

    def _scanned(self, outcome: Future[list[str]]) -> None:
        self._scanning = False
        self.due.emit(outcome.result())

    def _written(self, outcome: Future[None]) -> None:
        self._writing = False
        try:
            outcome.result()
        except StorageError as error:
            self._report(str(error))
        else:
            self.save(durable=False)  # the files of the edits that were made meanwhile

    def _run(self, work: Callable[[], object], then: Callable[[Any], None]) -> None:
        self._worker.submit(work).add_done_callback(lambda outcome: self._finished.emit(then, outcome))

    def _conclude(self, then: Callable[[Any], None], outcome: Future[Any]) -> None:
        if not self._closed:
            then(outcome)

    def _report(self, error: str | None) -> None:
        if error != self.error:
            self.error = error
            self.error_changed.emit()
