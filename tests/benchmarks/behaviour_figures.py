"""Prints the figures in docs/behaviour.md: `python -m tests.benchmarks.behaviour_figures`.

Those for real video need AAM_REAL_DATA.
"""

import os
from itertools import islice
from pathlib import Path

import numpy as np

import aamcore
import sample_sets
from aamcore import behaviour
from aamcore.behaviour import MarkovTree, Take
from tests.benchmarks.time_tracking import talking_face

SOURCE = {
    (0,): (0.1, 0.6, 0.3),
    (2,): (0.5, 0.4, 0.1),
    (0, 1): (0.05, 0.15, 0.8),
    (1, 1): (0.8, 0.1, 0.1),
    (0, 2, 1): (0.1, 0.8, 0.1),
    (1, 2, 1): (0.7, 0.1, 0.2),
    (2, 2, 1): (0.1, 0.1, 0.8),
}
"""Each context of a variable-order source, oldest symbol first, and the chances of the next symbol."""
MOUTHS = {8: (2, 6), 58: (41, 45), 65: (59, 63)}
"""The middles of the upper and lower lip, by the number of points."""
SEEDS = range(5)


def emit(count, seed):
    random, symbols = np.random.default_rng(seed), [0, 0, 0]
    for luck in random.random(count):
        chances = next(SOURCE[context] for order in (1, 2, 3) if (context := tuple(symbols[-order:])) in SOURCE)
        symbols.append(int(np.searchsorted(np.cumsum(chances[:-1]), luck)))
    return symbols[3:]


def mouth_statistics(points):
    """The opening's standard deviation, mean step and largest step, in pixels."""
    upper, lower = MOUTHS[points.shape[1]]
    opening = np.linalg.norm(points[:, upper] - points[:, lower], axis=1)
    steps = np.abs(np.diff(opening))
    return np.array([np.nanstd(opening), np.nanmean(steps), np.nanmax(steps)])


def abruptness(learnt, motion):
    """The points' mean acceleration at the joins, over that at the video's own nodes."""
    [video_model] = learnt.video_models
    made, real = (
        np.linalg.norm(np.diff(video_model.points(rows), 2, axis=0), axis=2).mean(axis=1)
        for rows in (motion.rows, learnt.trajectory.rows)
    )
    return made[motion.joins[motion.joins > 0] - 1].mean() / real[learnt.spans[:, 0] - 1].mean()


def likeness(take, frames):
    """(seeds, 5): the mouth's three statistics over the real ones, and the abruptness with and without joining."""
    learnt, real = behaviour.learn(take), mouth_statistics(take.points)
    motions = [behaviour.generate(learnt, frames, seed) for seed in SEEDS]
    points, raw = learnt.video_models[0].points, unjoined(learnt)
    return np.array([[*mouth_statistics(points(m.rows)) / real, abruptness(learnt, m), raw] for m in motions])


def unjoined(learnt):
    """The abruptness of members drawn in the tree's order and laid end to end, which is what joining improves on."""
    random = np.random.default_rng(0)
    symbols = islice(learnt.tree.continuation([], random), 500)
    spans = [learnt.spans[random.choice(learnt.groups[symbol].members)] for symbol in symbols]
    rows = np.vstack([learnt.trajectory.rows[first + 1 : last + 1] for first, last in spans])
    return abruptness(learnt, behaviour.Motion(rows, None, np.cumsum(np.diff(spans))[:-1] - 1))


def print_source():
    symbols, held_out = emit(20_000, seed=0), emit(20_000, seed=1)
    tree, first_order = MarkovTree.learn(symbols, 3), MarkovTree.learn(symbols, 3, depth=1)
    found = [context for context in SOURCE if context in tree.counts]
    needed = {context[start:] for context in SOURCE for start in range(len(context) + 1)}
    worst = max(np.abs(tree.predict(context) - SOURCE[context]).max() for context in found)
    truth = MarkovTree({c: 1e9 * np.array(SOURCE.get(c, (1, 1, 1))) for c in needed})
    print(f"Source: {len(found)} of {len(SOURCE)} contexts found, {len(set(tree.counts) - needed)} false ones;")
    print(f"  chances within {worst:.3f}; bits a held-out symbol: tree {tree.surprise(held_out):.3f},", end=" ")
    print(f"first order {first_order.surprise(held_out):.3f}, the source itself {truth.surprise(held_out):.3f}")


def print_likeness(name, takes, frames):
    ratios = np.vstack([likeness(take, frames) for take in takes])
    within = ((np.abs(ratios[:, :2] - 1) <= 0.25).all(axis=1) & (ratios[:, 2] <= 1.5)).sum()
    titles = "deviation", "mean step", "largest step", "abruptness of joins", "unjoined"
    ranges = (f"{title} {own.min():.2f}-{own.max():.2f}" for title, own in zip(titles, ratios.T, strict=True))
    print(f"{name}, {frames:,} frames: {', '.join(ranges)}; {within} of {len(ratios)} runs within bounds", flush=True)


def tracked(video):
    with aamcore.LabelSet.open(video, read_only=True) as labels:
        return Take.tracked(labels)


def talking_face_take(real_data):
    frames, keyframes = talking_face(real_data)
    scheme = next(iter(keyframes.values())).scheme
    return Take.of(frames, {index: fit.as_shape(scheme) for index, fit in aamcore.propagate(frames, keyframes)})


def main():
    print_source()
    print_likeness("Sample clip", [tracked(sample_sets.folder("talking"))], 2000)
    if real_data := os.environ.get("AAM_REAL_DATA"):
        print_likeness("Lips", map(tracked, sorted(Path(real_data, "clips", "lips").glob("*/*.avi"))), 2000)
        print_likeness("Talking-face", [talking_face_take(Path(real_data))], 4800)


if __name__ == "__main__":
    main()
