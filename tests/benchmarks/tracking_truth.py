"""Propagation on the sample clip, against its known truth: keyframes saved, failures noticed, and steadiness."""

import numpy as np

import aamcore
import sample_sets
from aamcore.geometry import diagonal
from aamcore.tracking import next_to_label, varied_frames

MOST_KEYFRAMES = 10


class Clip:
    def __init__(self):
        with aamcore.open_frames(sample_sets.folder("talking")) as frames:
            self.images = [image for _, image in frames.stream(range(len(frames)), grey=True)]
        self.truth = sample_sets.truth("talking")
        self.points = np.array([self.truth[index].points for index in range(len(self.images))])
        self.sizes = np.array([diagonal(points) for points in self.points])
        self.covered = sample_sets.covered("talking")
        self.clear = np.setdiff1d(range(len(self.images)), self.covered)

    def propagate(self, labelled):
        fits = dict(aamcore.propagate(self.images, {index: self.truth[index] for index in labelled}))
        return [fits[index] for index in range(len(self.images))]

    def misses(self, fits):
        """(frames, n), in percent of the diagonal."""
        return 100 * np.linalg.norm([fit.points for fit in fits] - self.points, axis=2) / self.sizes[:, None]

    def error(self, fits):
        return self.misses(fits)[self.clear].mean()

    def evenly(self, count):
        """The middles of equal parts, which does better than starting and ending on a keyframe."""
        return self.clear[((np.arange(count) + 0.5) * len(self.clear) / count).astype(int)].tolist()


def advised(clip, first):
    """The error after each new keyframe. A person passes over advice to label a covered frame."""
    labelled = varied_frames(clip.images, first)
    while len(labelled) <= MOST_KEYFRAMES:
        fits = clip.propagate(labelled)
        yield len(labelled), clip.error(fits)
        confidence, lost = np.array([fit.confidence for fit in fits]), np.array([fit.lost for fit in fits])
        advice = [index for index in next_to_label(confidence, lost, labelled) if index not in clip.covered]
        if not advice:
            return
        labelled.append(advice[0])


def keyframe_saving(clip):
    even = {count: clip.error(clip.propagate(clip.evenly(count))) for count in range(2, 2 * MOST_KEYFRAMES + 1)}
    print("| Keyframes | Error, advised | Error, evenly spaced | Evenly spaced keyframes for the advised error |")
    print("|---|---|---|---|")
    for count, error in advised(clip, first=2):
        needed = next((number for number in even if even[number] <= error), f"over {max(even)}")
        print(f"| {count} | {error:.2f} | {even[count]:.2f} | {needed} |", flush=True)


def honesty_and_steadiness(clip):
    labelled = clip.evenly(5)
    fits = clip.propagate(labelled)
    lost = {index for index, fit in enumerate(fits) if fit.lost}
    print(f"With 5 evenly spaced keyframes, the error is {clip.error(fits):.2f}.")
    noticed = len(lost & set(clip.covered))
    print(f"Lost: {noticed} of {len(clip.covered)} covered frames, and {len(lost) - noticed} others.")
    found = [index for index in range(len(fits)) if index not in lost and index not in labelled]
    misses = clip.misses(fits)
    print(f"The worst frame that is not lost has an error of {misses[found].mean(axis=1).max():.2f}.")
    said = 100 * np.array([fits[index].uncertainty / clip.sizes[index] for index in found])
    print(f"Uncertainty says {said.mean():.2f} where the error is {misses[found].mean():.2f}.")

    track = np.array([fit.points for fit in fits])
    pairs = clip.clear[:-1][np.diff(clip.clear) == 1]
    wander = np.linalg.norm(np.diff(track - clip.points, axis=0), axis=2)[pairs].mean()
    print(f"The error of a point changes by {wander:.2f} px from one frame to the next.")


def extremes(clip):
    """How far an eye and the mouth shut and open, before and after one frame of each extreme is labelled."""
    scheme, labelled = clip.truth[0].scheme, clip.evenly(5)
    spans = {path.name: span for path, span in zip(scheme.paths, scheme.spans, strict=True)}
    eye, mouth = (opening(clip.points[clip.clear][:, spans[name]]) for name in ("left eye", "inner lips"))
    extra = [int(clip.clear[eye.argmin()]), int(clip.clear[mouth.argmax()])]
    tracks = {
        "Truth": clip.points,
        "5 even keyframes": np.array([fit.points for fit in clip.propagate(labelled)]),
        "And a blink and a wide mouth": np.array([fit.points for fit in clip.propagate(labelled + extra)]),
    }
    print("| Opening in px | Eye in a blink | Lips shut | Lips wide |\n|---|---|---|---|")
    unlabelled = ~np.isin(clip.clear, labelled + extra)
    for name, track in tracks.items():
        cells = [
            opening(track[clip.clear][:, spans[part]])[unlabelled][np.argsort(rank[unlabelled])[:4]].mean()
            for part, rank in (("left eye", eye), ("inner lips", mouth), ("inner lips", -mouth))
        ]
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


def opening(outlines):
    """Area over width."""
    x, y = outlines.transpose(2, 0, 1)
    return np.abs((x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum(axis=1)) / 2 / np.ptp(x, axis=1)


if __name__ == "__main__":
    sample = Clip()
    honesty_and_steadiness(sample)
    extremes(sample)
    keyframe_saving(sample)
