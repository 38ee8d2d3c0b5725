"""Score one tool on the real-data sets. Prints one JSON line for each set and number of labels."""

from __future__ import annotations

import argparse
import json
import os
import time
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import protocol
from followers import Follow, move_alone, shape_follower
from protocol import Points
from tools import TOOLS


def count_drags(follow: Follow, found: Points, truth: Points, tolerance: float) -> int:
    """Drag the worst point onto its label until every point is within the tolerance."""
    pins: dict[int, Points] = {}
    while True:
        misses = protocol.misses(found, truth)
        if misses[list(pins)].max(initial=0) > 1e-6:
            raise AssertionError("a pinned point moved")
        worst = int(misses.argmax())
        if misses[worst] <= tolerance:
            return len(pins)
        pins[worst] = truth[worst]
        found = follow(found, dict(pins))


def measure_stills(tool, folder: Path, size: int, most: int | None, unaided: bool) -> dict:
    tolerance = protocol.settings(folder)["tolerance"]
    errors, drags, trainings, fits = [], [], [], []
    for task in islice(protocol.rounds(folder, size), most):
        images = [tool.load(label) for label in task.train]
        began = time.perf_counter()
        model = tool.train(images, task.train)
        tool.fit(model, images[0], task.train[0].points)  # so that work put off until the first fit counts
        trainings.append(time.perf_counter() - began)
        for label, start in zip(task.test, task.starts, strict=False):
            image = tool.load(label)
            began = time.perf_counter()
            found = tool.fit(model, image, None if unaided else start)
            fits.append(time.perf_counter() - began)
            errors.append(protocol.error(found, label.points))
            if hasattr(tool, "follow"):
                drags.append([count_drags(partial(tool.follow, model, image), found, label.points, tolerance)] * 2)
            else:
                followers = move_alone, shape_follower(task.train, found)
                drags.append([count_drags(follow, found, label.points, tolerance) for follow in followers])
    return {
        **summary(errors),
        **dict(zip(("drags", "drags_followed"), np.mean(drags, axis=0).round(2).tolist(), strict=False)),
        "train_s": round(float(np.median(trainings)), 3),
        "fit_ms": round(1e3 * float(np.median(fits)), 2),
    }


def measure_clips(tool, folder: Path, size: int, most: int | None) -> dict:
    errors, frames, seconds = [], 0, 0.0
    for clip in islice(protocol.clips(folder, size), most):
        began = time.perf_counter()
        found = tool.propagate(clip)
        seconds += time.perf_counter() - began
        frames += len(found)
        errors += [protocol.error(found[i], label.points) for i, label in clip.scored.items()]
    return {**summary(errors), "fps": round(frames / seconds, 1)}


def summary(errors: list[float]) -> dict:
    return {"error": round(float(np.mean(errors)), 3), "lost": round(float(np.mean(np.array(errors) > 8)), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=TOOLS)
    data = os.environ.get("AAM_REAL_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="by default, AAM_REAL_DATA")
    parser.add_argument("--sets", nargs="+", help="only these sets")
    parser.add_argument("--labels", nargs="+", type=int, help="these numbers of labels, not the protocol's")
    parser.add_argument("--most", type=int, help="only the first rounds or clips: for timing, not for scores")
    parser.add_argument("--unaided", action="store_true", help="stills only, with no start shape")
    args = parser.parse_args()
    tool = TOOLS[args.tool]()
    for folder in sorted(path.parent for path in args.data.glob("*/*/protocol.json")):
        stills = folder.parent.name == "stills"
        able = hasattr(tool, "fit") if stills else hasattr(tool, "propagate") and not args.unaided
        if not able or (args.sets and folder.name not in args.sets):
            continue
        for size in args.labels or protocol.settings(folder)["sizes"]:
            if size == 1 and args.tool.startswith("menpofit"):
                continue  # it cannot build a model from one example
            if stills:
                row = measure_stills(tool, folder, size, args.most, args.unaided)
            else:
                row = measure_clips(tool, folder, size, args.most)
            print(json.dumps({"tool": args.tool, "set": folder.name, "labels": size, **row}), flush=True)


if __name__ == "__main__":
    main()
