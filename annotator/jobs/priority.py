"""Who gets a core first: the window, then the frame loader, then jobs."""

import os
import sys
import time

from aamcore.support.progress import Progress

LOADER_NICENESS, JOB_NICENESS = 5, 10
_GESTURE_GAP = 0.1
"""Seconds. The steps of a held key come closer together than this."""
_PAUSE = 0.02
"""Seconds at each check, which leaves a tracker about as fast as a held key."""

_last_step = -_GESTURE_GAP


def lower_thread_priority(niceness: int) -> None:
    """For this thread, and the decoders that it starts. Only on Linux is niceness a thread's own."""
    if sys.platform == "linux":
        os.nice(niceness)


def note_step() -> None:
    """The person has gone to another frame."""
    global _last_step
    _last_step = time.monotonic()


class YieldingProgress(Progress):
    """Slows its job down while the person goes from frame to frame. Niceness does not share out the interpreter."""

    def check(self) -> None:
        self._stop.wait(min(_PAUSE, _last_step + _GESTURE_GAP - time.monotonic()))
        super().check()
