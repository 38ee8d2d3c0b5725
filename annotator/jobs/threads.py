"""Background threads, which are ended before the interpreter is.

Python kills a daemon thread when it next asks for the interpreter's lock. Inside OpenCV, that aborts the process.
"""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Callable

_stops: dict[threading.Thread, Callable[[], object]] = {}


def start_thread(name: str, body: Callable[[], object], stop: Callable[[], object]) -> threading.Thread:
    """`stop` asks `body` to return soon. It must not touch Qt, which may be gone by then."""

    def run() -> None:
        try:
            body()
        finally:
            del _stops[thread]

    thread = threading.Thread(target=run, name=name, daemon=True)
    _stops[thread] = stop
    thread.start()
    return thread


@atexit.register
def end_threads(seconds: float | None = None) -> bool:
    """Stop them all, and wait for them. False if some are still at work after so many seconds."""
    running, began = _stops.copy(), time.monotonic()
    for stop in running.values():
        stop()
    for thread in running:
        thread.join(None if seconds is None else max(0.0, began + seconds - time.monotonic()))
    return not _stops
