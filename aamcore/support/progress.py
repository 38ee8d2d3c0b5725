"""The handle through which a long job reports, and is stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from operator import length_hint
from typing import TypeVar

from aamcore.support.errors import Cancelled

Item = TypeVar("Item")


class Progress:
    """`report(done, total, activity)` is called on the job's thread; a total of 0 means unknown."""

    def __init__(self, report: Callable[[int, int, str], None] | None = None) -> None:
        self._report = report
        self._stop = threading.Event()

    def cancel(self) -> None:
        """Ask the job to stop. Safe from any thread."""
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        """Raise `Cancelled` if the job was asked to stop."""
        if self.cancelled:
            raise Cancelled("Stopped.")

    def update(self, done: int, total: int, activity: str = "") -> None:
        self.check()
        if self._report:
            self._report(done, total, activity)

    def over(self, items: Iterable[Item], activity: str = "", total: int | None = None) -> Iterator[Item]:
        """Iterate, reporting and checking for a stop before each item."""
        total = length_hint(items) if total is None else total
        for done, item in enumerate(items):
            self.update(done, total, activity)
            yield item
        self.update(total, total, activity)
