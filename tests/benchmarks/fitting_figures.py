"""Print how well the default search knows when it is wrong, and finds turned objects, on the yardstick's stills."""

import os
import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import mannwhitneyu, spearmanr

import aamcore
from aamcore.geometry import Similarity

sys.path.insert(0, str(Path(__file__).with_name("yardstick")))

import protocol

LABELS = 10


def hopeless(start, random):
    """Turned any way, and moved by a third to two thirds of the diagonal."""
    shift = protocol.diagonal(start) * random.uniform(1 / 3, 2 / 3) * np.exp(2j * np.pi * random.random())
    return (Similarity(1, shift) @ Similarity.about(start.mean(axis=0), 1, random.uniform(-np.pi, np.pi)))(start)


def turned(image, truth, random):
    """By any angle, and reduced by up to a half."""
    move = Similarity.about(np.array(image.shape[1::-1]) / 2, random.uniform(0.5, 1), random.uniform(-np.pi, np.pi))
    return cv2.warpAffine(image, move.matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE), move(truth)


def area_under_curve(confidence, lost):
    return mannwhitneyu(confidence[~lost], confidence[lost]).statistic / (lost.sum() * (~lost).sum())


def measure(folder, random):
    judged, misses, uncertainties, unaided = [], [], [], []
    for task in protocol.rounds(folder, LABELS):
        model = aamcore.train(
            aamcore.Example(aamcore.read_image(t.host), aamcore.read_shape(t.asf)) for t in task.train
        )
        for label, start in zip(task.test, task.starts, strict=True):
            image, size = aamcore.read_image(label.host), protocol.diagonal(label.points)
            fits = [aamcore.fit(model, image, each) for each in (start, hopeless(start, random))]
            judged += [(fit.confidence, protocol.error(fit.points, label.points) > 8) for fit in fits]
            misses += list(protocol.misses(fits[0].points, label.points))
            uncertainties += list(fits[0].uncertainty / size)
            cases = (image, label.points), turned(image, label.points, random)
            unaided.append([protocol.error(aamcore.fit(model, each).points, truth) > 8 for each, truth in cases])
    return np.array(judged), np.array(misses), np.array(uncertainties), np.mean(unaided, axis=0)


def main():
    random, everything = np.random.default_rng(0), []
    print("| Set | AUC | Uncertainty / miss | Rank correlation | Lost unaided | Lost unaided, turned |")
    for folder in sorted(Path(os.environ["AAM_REAL_DATA"], "stills").iterdir()):
        judged, misses, uncertainties, lost = measure(folder, random)
        everything.append(judged)
        figures = area_under_curve(judged[:, 0], judged[:, 1] > 0), uncertainties.mean() / misses.mean()
        cells = [f"{figure:.2f}" for figure in (*figures, spearmanr(misses, uncertainties).statistic)]
        print(f"| {folder.name} | {' | '.join(cells)} | {lost[0]:.0%} | {lost[1]:.0%} |")
    confidence, lost = np.concatenate(everything).T
    print(
        f"AUC over all sets: {area_under_curve(confidence, lost > 0):.3f} ({lost.sum():.0f} of {len(lost)} fits lost)"
    )


if __name__ == "__main__":
    main()
