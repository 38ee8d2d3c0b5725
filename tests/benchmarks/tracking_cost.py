"""What a person pays for a tracked clip: keyframes and drags, until 95% of the labelled points are within tolerance.

    python tests/benchmarks/tracking_cost.py DATA [flies lips tongue]

A simulated person corrects the frame that N leads to, or else evenly spaced ones. The truth is known on labelled frames
only, so they take the nearest of those that has a wrong point. A drag moves one point. It also runs on release 0.1.
"""

import json
import sys
from pathlib import Path

import numpy as np

import aamcore
from aamcore import tracking

GOAL = 0.95
CLIP_TOLERANCE = 0.05
"""Of the diagonal, for lips and tongue, whose labels differ from frame to frame by about half of that."""
FLY_FRAMES = range(995, 1196)
"""Where they walk, and the male spreads each wing. They stand still before."""


def flies(data):
    task = json.loads((data / "unaided/flies/tracks.json").read_text())
    edges = {"edges": tuple(map(tuple, task["edges"]))} if hasattr(aamcore.Scheme, "edges") else {}
    scheme, truth = aamcore.Scheme((aamcore.LandmarkPath(1),) * len(task["names"]), **edges), {}
    for frame, objects in task["points"].items():
        for track, points in objects.items() if int(frame) in FLY_FRAMES else ():
            shape = aamcore.Shape(np.array([point or (np.nan, np.nan) for point in points], float), scheme)
            truth.setdefault(track, {})[int(frame) - FLY_FRAMES.start] = shape
    with aamcore.open_frames(data / "unaided/flies" / task["video"]) as frames:
        yield [image for _, image in frames.stream(FLY_FRAMES, grey=True)], truth, task["tolerance_px"]


def clips(data, name, step):
    for video in sorted((data / "clips" / name).glob("*/*.avi"))[::step]:
        with aamcore.LabelSet.open(video, read_only=True) as labels:
            truth = labels.keyframes()
            size = np.median([np.hypot(*np.ptp(shape.points, axis=0)) for shape in truth.values()])
            yield labels.frames, {"": truth}, CLIP_TOLERANCE * size


def propagated(frames, keyframes, span):
    if hasattr(aamcore, "propagate_tracks"):
        return {(track, i): fit for track, i, fit in aamcore.propagate_tracks(frames, keyframes, span=span)}
    return {(t, i): fit for t, own in keyframes.items() for i, fit in aamcore.propagate(frames, own, span=span)}


def advised(fits, tracks, labelled, count):
    """The frames that N leads to, in its order."""
    if hasattr(tracking, "worst_first"):
        doubts = {track: tracking.Doubts.none(count) for track in tracks}
        for (track, index), fit in fits.items():
            if index not in labelled:
                doubts[track].note(index, fit)
        return [index for _, index in tracking.worst_first(doubts, [range(count)])]
    confidence = np.array([min(fits[track, index].confidence for track in tracks) for index in range(count)])
    return tracking.next_to_label(confidence, confidence < 0.5, labelled)


def cost(frames, truth, tolerance, by_advice):
    """(keyframes, drags) after the first keyframe. Each correction has the span between its neighbours redone."""
    known = sorted(next(iter(truth.values())))
    labelled, drags, span, fits = [known[0]], 0, range(len(frames)), {}
    while True:
        fits |= propagated(frames, {t: {i: own[i] for i in labelled} for t, own in truth.items()}, span)
        misses = {
            i: np.concatenate([np.linalg.norm(fits[t, i].points - own[i].points, axis=1) for t, own in truth.items()])
            for i in known
        }
        wrong = {index: int((miss > tolerance).sum()) for index, miss in misses.items() if index not in labelled}
        if sum(wrong.values()) <= (1 - GOAL) * sum(np.isfinite(miss).sum() for miss in misses.values()):
            return len(labelled) - 1, drags
        left = [index for index, count in wrong.items() if count]
        if by_advice and (advice := advised(fits, truth, labelled, len(frames))):
            chosen = min(left, key=lambda index: abs(index - advice[0]))
        else:
            chosen = max(left, key=lambda index: min(abs(index - other) for other in labelled))
        span, drags = tracking.span_between(labelled, chosen, len(frames)), drags + wrong[chosen]
        labelled.append(chosen)


def main(data, *names):
    tasks = {"flies": flies(data), "lips": clips(data, "lips", 3), "tongue": clips(data, "tongue", 3)}
    for name in names or tasks:
        costs = np.array([[cost(*task, by_advice) for by_advice in (True, False)] for task in tasks[name]]).sum(axis=0)
        print(json.dumps({"set": name, "by_n": costs[0].tolist(), "evenly": costs[1].tolist()}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
