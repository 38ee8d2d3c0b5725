"""How soon every frame has a result, and how soon all are finished, beside an earlier release in the same run.

    python -m tests.benchmarks.tracking_against_release DATA OLD_SOURCE

OLD_SOURCE is a checkout of that release. The two take turns, each in a process of its own that has been warmed up.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import aamcore

ROUNDS = {"lips": 3, "talking-face": 2}
"""The best counts, since other work on the machine only ever slows a run."""


def tasks(data):
    """By name, a list of (video, paths, {frame: points}): plain values, which every release can take."""
    from tests.benchmarks.time_tracking import labels_of, talking_face

    def plain(video, keyframes):
        paths = [(path.size, path.closed) for path in next(iter(keyframes.values())).scheme.paths]
        return str(video), paths, {index: shape.points.tolist() for index, shape in keyframes.items()}

    videos, (frames, keyframes) = sorted((data / "clips" / "lips").glob("*/*.avi"))[::3], talking_face(data)
    lips = [plain(video, dict(list(labels_of(video).items())[::2])) for video in videos]
    return {"lips": lips, "talking-face": [plain(frames.path, keyframes)]}


def timed(clips, most=None):
    """Frames; and wall and CPU seconds until every frame has a result, and until the end."""
    frames, totals = 0, [0, 0, 0, 0]
    for video, paths, labels in clips:
        scheme = aamcore.Scheme(tuple(aamcore.LandmarkPath(size, closed=closed) for size, closed in paths))
        keyframes = {int(index): aamcore.Shape(np.array(points), scheme) for index, points in labels.items()}
        began, done = (time.perf_counter(), time.process_time()), set()
        for index, _ in aamcore.propagate(aamcore.open_frames(video), keyframes, span=most and range(most)):
            if index not in done:
                done.add(index)
                every = time.perf_counter(), time.process_time()
        ends = *every, time.perf_counter(), time.process_time()
        totals = [total + end - start for total, end, start in zip(totals, ends, began * 2, strict=True)]
        frames += len(done)
    return frames, *totals


def timed_in(source, clips):
    command, environment = [sys.executable, __file__], os.environ | {"PYTHONPATH": str(source)}
    return json.loads(subprocess.check_output(command, input=json.dumps(clips), text=True, env=environment))


def main(data, old_source):
    sources = Path(__file__).resolve().parents[2], old_source.resolve()
    for name, clips in tasks(data).items():
        rounds = [[timed_in(source, clips) for source in sources] for _ in range(ROUNDS[name])]
        (frames, *ours), (_, *theirs) = np.min(rounds, axis=0)
        for at, what in enumerate(["first result, wall", "first result, CPU", "finished, wall", "finished, CPU"]):
            rates = frames / ours[at], frames / theirs[at]
            print(f"{name}, {what}: {rates[0]:.0f} frames/s against {rates[1]:.0f}, {rates[0] / rates[1]:.2f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*map(Path, sys.argv[1:]))
    else:
        given = json.load(sys.stdin)
        timed(given[:1], most=20)
        print(json.dumps(timed(given)))
