"""The figures of docs/wavelets.md: `python -m tests.benchmarks.wavelet_figures`. Rates are by CPU time."""

import os
import time
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

import aamcore
from aamcore import wavelets
from aamcore.geometry import diagonal
from aamcore.tracking.flow_tracker import FlowTracker
from tests.aamcore.wavelets.clips import affine_clip, misses, sample_face, warped
from tests.benchmarks.time_tracking import talking_face
from tests.benchmarks.tracking_truth import Clip

COUNTS = 8, 12, 16, 24, 32, 64, 128
FACES = 8


def real_faces(real_data):
    with aamcore.LabelSet.open(real_data / "stills" / "faces", read_only=True) as labels:
        for index in range(0, 30 * FACES, 30):
            yield cv2.cvtColor(labels.frames[index], cv2.COLOR_RGB2GRAY), labels.label(index)


def against_count(title, faces):
    """Speed and precision under known affine motion."""
    runs, widths = {count: [] for count in COUNTS}, []
    for seed, (image, shape) in enumerate(faces):
        images, truth = affine_clip(image, shape.points, seed=seed)
        largest = wavelets.build_network(images[0], shape.points, max(COUNTS))
        widths.append(np.ptp(shape.points[:, 0]))
        for count in COUNTS:
            began = time.process_time()
            matches = list(wavelets.track(largest.first(count), images[1:]))
            rate = len(matches) / (time.process_time() - began)
            errors = misses([match.fit(shape.points) for match in matches], truth[1:])
            cycles = np.mean([match.cycles for match in matches])
            runs[count].append((100 * largest.explained()[count - 1], errors.mean(), errors.max(), cycles, rate))
    print(f"\n{title}, {np.mean(widths):.0f} px wide, under known affine motion\n")
    print("| N | Explained (%) | Mean error (px) | Worst frame (px) | Cycles | Frames/s |\n|---|---|---|---|---|---|")
    for count, rows in runs.items():
        explained, error, _, cycles, rate = np.mean(rows, axis=0)
        print(
            f"| {count} | {explained:.0f} | {error:.2f} | {np.max(rows, axis=0)[2]:.2f} | {cycles:.1f} | {rate:.0f} |"
        )


def in_order(results):
    return [fit for _, fit in sorted(dict(results).items())]


def agreement(frames, keyframes, reference):
    """From the first, a middle and the last keyframe alone, against the default tracker's track from all of them."""
    keys = sorted(keyframes)
    print(
        "\n| Keyframe | Within a tenth (%) | Median gap (% of width) | Worst | Lost | Frames/s |\n" + "|---" * 6 + "|"
    )
    for key in keys[0], keys[len(keys) // 2], keys[-1]:
        began = time.process_time()
        fits = in_order(aamcore.propagate(frames, {key: keyframes[key]}, tracker=wavelets.WaveletTracker(16)))
        rate = len(fits) / (time.process_time() - began)
        gaps = np.linalg.norm(([fit.points for fit in fits] - reference).mean(axis=1), axis=1)
        gaps *= 100 / np.ptp(reference[..., 0], axis=1)
        lost, within = sum(fit.lost for fit in fits), 100 * np.mean(gaps < 10)
        print(f"| {key} | {within:.1f} | {np.median(gaps):.1f} | {gaps.max():.1f} | {lost} | {rate:.0f} |")


def with_first_guess(images, shape, steps):
    """The default tracker, with `steps[i]` for the shift that it expects into frame i. NaN leaves it its own guess."""
    visit = FlowTracker.visit

    def guided(flow_tracker, trace, index, image, taken):
        if np.isfinite(steps[index]).all():
            trace.velocity = steps[index]
        return visit(flow_tracker, trace, index, image, taken)

    with mock.patch.object(FlowTracker, "visit", guided):
        return in_order(aamcore.propagate(images, {0: shape}))


def shaken(images, truth, jolt, seed):
    """Each frame after the first is shifted at random, by `jolt` diagonals RMS in x and in y."""
    shifts = np.random.default_rng(seed).normal(0, jolt * diagonal(truth[0]), (len(images), 2)).round()
    shifts[0] = 0
    return [
        warped(image, np.c_[np.eye(2), shift]) for image, shift in zip(images, shifts, strict=True)
    ], truth + shifts[:, None]


def first_guess(title, clips, scheme):
    """One row: error and lost frames with the default's own guess, with the wavelets', and with the true shift."""
    scores, speeds = [], []
    for images, truth in clips:
        matches = wavelets.track(wavelets.build_network(images[0], truth[0]), images)
        centres = [np.full(2, np.nan) if match.lost else match.fit(truth[0]).points.mean(axis=0) for match in matches]
        tracks = np.full((len(images), 2), np.nan), centres, truth.mean(axis=1)
        shape, size = aamcore.Shape(truth[0], scheme), diagonal(truth[0])
        runs = [with_first_guess(images, shape, np.diff(track, axis=0, prepend=np.nan))[1:] for track in tracks]
        scores.append([(100 * misses(fits, truth[1:]).mean() / size, sum(fit.lost for fit in fits)) for fits in runs])
        speeds.append(100 * np.linalg.norm(np.diff(tracks[2], axis=0), axis=1).mean() / size)
    cells = [f"{errors.mean():.2f}, {lost.sum():.0f} lost" for errors, lost in np.transpose(scores, (1, 2, 0))]
    gains = np.array([own[0] - guided[0] for own, guided, _ in scores])
    cells.insert(2, f"{gains.mean():.2f} ± {gains.std(ddof=1) / len(gains) ** 0.5:.2f}")
    print(f"| {title} | {sum(len(images) - 1 for images, _ in clips)} | {np.mean(speeds):.0f} | {' | '.join(cells)} |")


def fast_motion(name, clips, scheme):
    for jolt in 0, 0.1, 0.2:
        jolted = [shaken(images, truth, jolt, seed) for seed, (images, truth) in enumerate(clips)]
        first_guess(f"{name}, shaken by {jolt:.0%}" if jolt else name, jolted, scheme)


def sample_fast_motion():
    clip = Clip()
    picks = [range(start, 150, 5) for start in range(5)] + [range(start, 0, -5) for start in range(146, 151)]
    print(
        "\n| Footage | Frames | Step | Own guess | Wavelets' guess | Gain | True shift |\n|---|---|---|---|---|---|---|"
    )
    clips = [([clip.images[index] for index in pick], clip.points[pick]) for pick in picks]
    fast_motion("sample clip, every 5th frame", clips, clip.truth[0].scheme)


def real_fast_motion(frames, keyframes, reference):
    picks = [range(key, key + 600, 15) for key in sorted(keyframes)[:8:2]]
    clips = [([image for _, image in frames.stream(pick, grey=True)], reference[pick]) for pick in picks]
    fast_motion("talking-face, every 15th frame", clips, keyframes[picks[0].start].scheme)


def main():
    against_count("Sample faces", map(sample_face, range(FACES)))
    sample_fast_motion()
    if "AAM_REAL_DATA" in os.environ:
        real_data = Path(os.environ["AAM_REAL_DATA"])
        frames, keyframes = talking_face(real_data)
        reference = np.array([fit.points for fit in in_order(aamcore.propagate(frames, keyframes))])
        real_fast_motion(frames, keyframes, reference)
        agreement(frames, keyframes, reference)
        against_count("Real faces", real_faces(real_data))


if __name__ == "__main__":
    main()
