"""An edit that may take long to work out, such as a change of scheme in thousands of labels."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from aamcore.labelset import Edit, Snapshot, prepare
from aamcore.support.progress import Progress
from annotator.qt import Qt, QtCore, Signal

PATIENCE = 0.15
"""Seconds for which the window simply waits, since a dialog that came and went sooner would only flicker."""

BuildEdit = Callable[[Snapshot, Progress], Edit]


class LongEdit(QtCore.QObject):
    """It is worked out from a snapshot, on a thread. Nothing changes until it has ended."""

    ended = Signal()
    _returned = Signal()

    def __init__(self, title: str, build: BuildEdit, snapshot: Snapshot, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self.title, self.progress = title, Progress(self._report)
        self.done, self.total = 0, 0
        self._returned.connect(self.ended, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]
        worker = ThreadPoolExecutor(1, "edit")
        self.outcome = worker.submit(lambda: prepare(snapshot, build(snapshot, self.progress), self.progress))
        worker.shutdown(wait=False)

    def ends_at_once(self) -> bool:
        """If not, `ended` follows."""
        if wait([self.outcome], PATIENCE).done:
            return True
        self.outcome.add_done_callback(lambda _: self._returned.emit())
        return False

    def stop(self) -> None:
        self.progress.cancel()
        wait([self.outcome])

    def _report(self, done: int, total: int, activity: str) -> None:
        self.done, self.total = done, total
