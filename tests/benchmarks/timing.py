"""What every `time_*.py` module reports, and the stopwatch that they share."""

import time
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Timing:
    feature: str
    interface: str  # "window", "aamc" or "API"
    input: str
    seconds: float
    budget: float  # what a user can fairly be asked to wait; results are ranked by seconds / budget
    note: str = ""


def seconds(action, repeats=1, percentile=50):
    """How long `action()` takes, at that percentile of the repeats."""
    laps = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        laps.append(time.perf_counter() - began)
    return float(np.percentile(laps, percentile))
