"""Sets on which the finder is measured: the real ones, and synthetic ones of kinds that those lack."""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

import aamcore
from aamcore.geometry import Similarity
from sample_sets.render import heart_slice, lizard, portrait

sys.path.insert(0, str(Path(__file__).with_name("yardstick")))

import protocol

TESTS = 12


@dataclass(frozen=True)
class Task:
    name: str
    subject: str
    """Pictures of other subjects do not show this task's object."""
    train: list
    test: list


def radiograph(number):
    """A small heart near one place on a large 16-bit film, among blobs of the same contrast."""
    random, picture = np.random.default_rng(number), heart_slice(100 + number)
    film = sum(
        cv2.resize(random.normal(0, 260, (cells, 2 * cells)), (2400, 1300), interpolation=cv2.INTER_CUBIC)
        for cells in (5, 25, 90)
    )
    move = Similarity(1.3, complex(*random.normal((1300, 700), 70)))
    rows, columns = np.indices(picture.image.shape) - len(picture.image) / 2
    fading = np.clip((len(picture.image) / 2 - np.hypot(rows, columns)) / 20, 0, 1)
    heart, share = (cv2.warpAffine(layer.astype(float), move.matrix, (2400, 1300)) for layer in (picture.image, fading))
    image = (share * heart + (1 - share) * (film + 900) + 20_000).astype(np.uint16)
    return aamcore.Example(image, picture.shape.with_points(move(picture.shape.points)))


def snapshot(number):
    """A head at any size, place and turn, before a cluttered background."""
    random = np.random.default_rng(number)
    picture = portrait(100 + number, random.uniform(-45, 45), seed=number)
    size = random.uniform(0.5, 1.3)
    move = Similarity(
        size * np.exp(1j * random.normal(0, 0.2)),
        complex(*random.uniform(0, 1, 2) * ((640, 480) - np.full(2, 288 * size))),
    )
    image = np.full((480, 640, 3), 128, np.uint8)
    for _ in range(150):
        centre, axes = random.integers(640, size=2).tolist(), random.integers(3, 70, size=2).tolist()
        cv2.ellipse(image, centre, axes, random.uniform(0, 180), 0, 360, random.integers(256, size=3).tolist(), -1)
    cv2.warpAffine(picture.image, move.matrix, (640, 480), image, borderMode=cv2.BORDER_TRANSPARENT)
    return aamcore.Example(image, picture.shape.with_points(move(picture.shape.points)))


def synthetic_tasks():
    def animal(number):
        picture = lizard(100 + number)
        return aamcore.Example(picture.image, picture.shape)

    for name, subject, make in (
        ("lizards", "lizard", animal),
        ("films", "heart", radiograph),
        ("snapshots", "face", snapshot),
    ):
        yield Task(
            name, subject, [make(number) for number in range(10)], [make(50 + number) for number in range(TESTS)]
        )


def real_tasks(data):
    for path in sorted(data.glob("unaided/*/stills.json")):
        task = json.loads(path.read_text())
        count = len(next(iter(task["points"].values())))
        scheme = replace(aamcore.Scheme.isolated(count), mirror_pairs=tuple(map(tuple, task.get("mirror_pairs", ()))))
        shapes = {
            name: aamcore.Shape([p or (np.nan, np.nan) for p in points], scheme)
            for name, points in task["points"].items()
        }
        for names in task["rounds"]:
            parts = (
                [aamcore.Example(aamcore.read_image(path.parent / n), shapes[n]) for n in names[part]]
                for part in ("train", "test")
            )
            yield Task(path.parent.name, path.parent.name.replace("reaching", "mouse"), *parts)
    for folder in sorted(data.glob("stills/*")):
        first = next(protocol.rounds(folder, 10))
        labels = first.train, first.test[:: max(1, len(first.test) // TESTS)]
        parts = (
            [aamcore.Example(aamcore.read_image(t.host), aamcore.read_shape(t.asf)) for t in part] for part in labels
        )
        yield Task(folder.name, folder.name.removesuffix("s"), *parts)


def strangers(task, tasks, count, seed):
    """Pictures of other subjects."""
    others = [other for other in tasks if other.subject != task.subject]
    return [
        other.test[seed % len(other.test)].image for other in np.random.default_rng(seed).permutation(others)[:count]
    ]
