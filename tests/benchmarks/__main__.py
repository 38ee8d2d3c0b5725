"""Time every feature, and print a table with the longest waits against their budgets first."""

import argparse
import importlib
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tests.benchmarks.timing import Timing

AREAS = sorted(path.stem.removeprefix("time_") for path in Path(__file__).parent.glob("time_*.py"))


def measure(area):
    real_data = os.environ.get("AAM_REAL_DATA")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ.update({f"XDG_{kind}_HOME": f"{scratch}/.{kind}" for kind in ("DATA", "CONFIG", "CACHE")})
        module = importlib.import_module(f"tests.benchmarks.time_{area}")
        return list(module.measure(Path(scratch), Path(real_data).resolve() if real_data else None))


def spell(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def row(timing: Timing):
    cells = timing.feature, timing.interface, timing.input, spell(timing.seconds), spell(timing.budget), timing.note
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(AREAS)}; all by default")
    timings = []
    for area in parser.parse_args().areas or AREAS:
        # A process of its own, so that no area warms the caches or swells the memory of the next.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            timings += pool.submit(importlib.import_module("tests.benchmarks.__main__").measure, area).result()
    print("| Feature | Through | Input | Time | Budget | Note |\n|---|---|---|---|---|---|")
    for timing in sorted(timings, key=lambda timing: -timing.seconds / timing.budget):
        print(row(timing))


if __name__ == "__main__":
    main()
