"""Who gets a core first: the window, then the frame loader, then jobs."""

import os
import sys

LOADER_NICENESS, JOB_NICENESS = 5, 10


def lower_thread_priority(niceness: int) -> None:
    """For this thread, and the decoders that it starts. Only on Linux is niceness a thread's own."""
    if sys.platform == "linux":
        os.nice(niceness)
