"""Opening a sample set, rendering new people, and the demo."""

import subprocess
import sys
from itertools import count

import sample_sets
from sample_sets.render import portrait, talking_clip
from tests.benchmarks.timing import Timing, seconds


def measure(scratch, real_data):
    for name, size in ("talking", "a clip"), ("heads", "184 images"):
        took = seconds(lambda name=name: sample_sets.copy(name, scratch / f"sample-{name}"))
        yield Timing("copy a sample set", "API", size, took, 0.5)
    people = count(100)
    for size, budget in (288, 0.1), (1024, 1):
        took = seconds(lambda size=size: portrait(next(people), 30, size=size), repeats=5)
        yield Timing("render a new person", "API", f"{size}x{size}", took, budget)
    yield Timing("render a clip", "API", "50 frames of 480x360", seconds(lambda: list(talking_clip(100, 50))), 4)
    command = [sys.executable, "-m", "aamc", "demo", scratch / "demo"]
    yield Timing(
        "demo", "aamc", "250 frames", seconds(lambda: subprocess.run(command, check=True, capture_output=True)), 10
    )
