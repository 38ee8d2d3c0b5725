"""Runs long work off the GUI thread, and hands its results back on it."""

from __future__ import annotations

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from aamcore.support.errors import AamError, Cancelled
from aamcore.support.progress import Progress
from annotator.jobs.priority import JOB_NICENESS, YieldingProgress, lower_thread_priority
from annotator.jobs.threads import start_thread
from annotator.qt import Qt, QtCore, Signal

Result = TypeVar("Result")
Item = TypeVar("Item")

DELIVERY_INTERVAL_MS = 50
SHUTDOWN_SECONDS = 1.0


class Job:
    """A handle on one piece of work. Its methods are for the GUI thread."""

    def __init__(self, runner: JobRunner, title: str, key: str | None, quiet: bool, kind: type[Progress]) -> None:
        self.title, self.key, self.quiet = title, key, quiet
        self.began = time.monotonic()
        self.done, self.total, self.activity = 0, 0, ""
        self.progress = kind(self._report)
        self._runner = runner
        self._may_start = threading.Event()
        self._items: deque[Any] = deque()
        self._on_items: Callable[[list[Any]], object] | None = None
        self._on_end: Callable[[], object] | None = None

    @property
    def running(self) -> bool:
        return self in self._runner.running

    @property
    def delayed(self) -> bool:
        """Its work has yet to begin, so to replace it wastes nothing."""
        return not self._may_start.is_set()

    @property
    def cancelled(self) -> bool:
        return self.progress.cancelled

    def cancel(self) -> None:
        """Stop the job. Its `on_end` is called now, and nothing else of it arrives afterwards."""
        if self.running:
            self._interrupt()
            self._runner._end(self)

    def stop(self) -> None:
        """Cancel, but first deliver the items that were already made, so that what is done is kept."""
        self._deliver()
        self.cancel()

    def _interrupt(self) -> None:
        self.progress.cancel()
        self._may_start.set()

    def _report(self, done: int, total: int, activity: str) -> None:
        self.done, self.total, self.activity = done, total, activity

    def _deliver(self) -> None:
        if self._on_items and self._items and self.running:
            self._on_items([self._items.popleft() for _ in range(len(self._items))])


class JobRunner(QtCore.QObject):
    """Runs jobs on threads. Every callback runs on the GUI thread.

    A job with a `key` replaces the last job with that key, and begins once that one has left its thread.
    A `quiet` job is one that the user did not ask for: Esc leaves it alone, and its progress shows only if it drags on.
    `on_end` comes last, however the job ended. Without `on_error`, an `AamError` or `OSError` goes to `failed`,
    and any other exception, being a bug, to `sys.excepthook`.
    """

    changed = Signal()
    """A job began, made progress or ended."""
    failed = Signal(str, str)
    """The job's title, and a sentence for the user."""
    _returned = Signal(object, object)

    def __init__(self, parent: QtCore.QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._threads: list[tuple[str | None, threading.Thread]] = []
        self._timer = QtCore.QTimer(self)
        self._timer.setInterval(DELIVERY_INTERVAL_MS)
        self._timer.timeout.connect(self._tick)
        self._returned.connect(self._conclude, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]

    def run(
        self,
        title: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object] | None = None,
        *,
        on_error: Callable[[Exception], object] | None = None,
        on_end: Callable[[], object] | None = None,
        key: str | None = None,
        quiet: bool = False,
        delay_ms: int = 0,
    ) -> Job:
        """Run a function. With `delay_ms`, the job counts as running at once, but its work begins that much later."""
        job = Job(self, title, key, quiet, Progress)
        job._on_end = on_end
        return self._start(job, work, on_done, on_error, delay_ms)

    def stream(
        self,
        title: str,
        work: Callable[[Progress], Iterable[Item]],
        on_items: Callable[[list[Item]], object],
        *,
        on_done: Callable[[], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        on_end: Callable[[], object] | None = None,
        key: str | None = None,
        quiet: bool = False,
    ) -> Job:
        """Run a generator. What it yields arrives in order, in batches, and before `on_done` or `on_error`."""
        job = Job(self, title, key, quiet, YieldingProgress)
        job._on_items, job._on_end = on_items, on_end

        def drain(progress: Progress) -> None:
            items = work(progress)
            try:
                for item in items:
                    progress.check()
                    job._items.append(item)
            finally:
                if isinstance(items, Generator):
                    items.close()

        return self._start(job, drain, lambda _: on_done and on_done(), on_error)

    @property
    def shown(self) -> list[Job]:
        """The jobs that the user asked for, oldest first."""
        return [job for job in self.running if not job.quiet]

    def find(self, key: str) -> Job | None:
        return next((job for job in self.running if job.key == key), None)

    def cancel(self, key: str) -> None:
        if job := self.find(key):
            job.cancel()

    def stop_newest(self) -> Job | None:
        """What Esc does."""
        if not self.shown:
            return None
        job = self.shown[-1]
        job.stop()
        return job

    def shutdown(self) -> None:
        """Stop everything, and give the threads a moment to let go of their files."""
        while self.running:
            self.running[-1].cancel()
        deadline = time.monotonic() + SHUTDOWN_SECONDS
        for _, thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _start(
        self,
        job: Job,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object] | None,
        on_error: Callable[[Exception], object] | None,
        delay_ms: int = 0,
    ) -> Job:
        if job.key:
            self.cancel(job.key)
        self._threads = [(key, thread) for key, thread in self._threads if thread.is_alive()]
        predecessors = [thread for key, thread in self._threads if key and key == job.key]

        def body() -> None:
            lower_thread_priority(JOB_NICENESS)
            job._may_start.wait()
            for predecessor in predecessors:
                predecessor.join()
            outcome: Callable[[], object]
            try:
                job.progress.check()
                result = work(job.progress)
                outcome = lambda: on_done and on_done(result)  # noqa: E731
            except Exception as error:
                traceback.clear_frames(error.__traceback__)  # or the work's arrays and thread pools would outlive it
                failure = error
                outcome = lambda: self._fail(job, failure, on_error)  # noqa: E731
            if not job.cancelled:
                self._returned.emit(job, outcome)

        self.running.append(job)
        if delay_ms:
            QtCore.QTimer.singleShot(delay_ms, job._may_start.set)
        else:
            job._may_start.set()
        self._threads.append((job.key, start_thread(f"job: {job.title}", body, job._interrupt)))
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()
        return job

    def _fail(self, job: Job, error: Exception, on_error: Callable[[Exception], object] | None) -> None:
        if isinstance(error, Cancelled):
            return
        if on_error:
            on_error(error)
        elif isinstance(error, AamError | OSError):
            self.failed.emit(job.title, str(error))
        else:
            raise error

    def _tick(self) -> None:
        for job in list(self.running):
            job._deliver()
        self.changed.emit()

    def _conclude(self, job: Job, outcome: Callable[[], object]) -> None:
        try:
            job._deliver()
        finally:
            if job.running:
                self._end(job, outcome)

    def _end(self, job: Job, outcome: Callable[[], object] | None = None) -> None:
        self.running.remove(job)
        if not self.running:
            self._timer.stop()
        try:
            if outcome:
                outcome()
        finally:
            if job._on_end:
                job._on_end()
            self.changed.emit()
