"""The real-data sets, the tasks posed on them, and how an answer is scored."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from PIL import Image

Points = np.ndarray  # (n, 2): x, y in pixels, pixel centres on integers


@dataclass(frozen=True)
class Label:
    asf: Path
    host: Path
    points: Points


@dataclass(frozen=True)
class Round:
    """Train on `train`, then fit each test image from its rough start."""

    train: list[Label]
    test: list[Label]
    starts: list[Points]


@dataclass(frozen=True)
class Clip:
    """Propagate `keys` through the video, then compare on the frames in `scored`."""

    video: Path
    keys: dict[int, Label]
    scored: dict[int, Label]


def settings(folder: Path) -> dict:
    return json.loads((folder / "protocol.json").read_text())


def rounds(folder: Path, size: int) -> Iterator[Round]:
    for names in settings(folder)["rounds"]:
        train = [read_label(folder / f"{name}.asf") for name in names["train"][:size]]
        test = [read_label(folder / f"{name}.asf") for name in names["test"]]
        mean = mean_shape([label.points for label in train])
        seeds = [np.random.default_rng(zlib.crc32(label.asf.name.encode())) for label in test]
        yield Round(train, test, [rough_start(mean, t.points, rng) for t, rng in zip(test, seeds, strict=False)])


def clips(folder: Path, size: int) -> Iterator[Clip]:
    """Labelled frames alternate between a pool of keyframes and the scored frames."""
    for clip in sorted(path for path in folder.iterdir() if path.is_dir()):
        labels = [(int(path.suffixes[-2][1:]), read_label(path)) for path in sorted(clip.glob("*.asf"))]
        pool = labels[::2]
        keys = dict(pool[round(i)] for i in np.linspace(0, len(pool) - 1, size))
        yield Clip(labels[0][1].host, keys, dict(labels[1::2]))


def read_label(asf: Path) -> Label:
    lines = [line.strip() for line in asf.read_text().splitlines()]
    _, *rows, name = [line for line in lines if line and not line.startswith("#")]
    host = asf.parent / name
    if host.suffix in (".avi", ".mp4"):
        with av.open(str(host)) as video:
            size = video.streams.video[0].width, video.streams.video[0].height
    else:
        with Image.open(host) as image:
            size = image.size
    return Label(asf, host, np.array([row.split()[2:4] for row in rows], float) * size)


def diagonal(points: Points) -> float:
    return float(np.hypot(*np.ptp(points, axis=0)))


def misses(found: Points, truth: Points) -> np.ndarray:
    """Each point's distance from its label, as a share of the labelled shape's diagonal."""
    return np.nan_to_num(np.linalg.norm(found - truth, axis=1) / diagonal(truth), nan=np.inf)


def error(found: Points, truth: Points) -> float:
    """Mean miss in percent, capped so that one lost image cannot decide a whole set."""
    return min(100 * float(misses(found, truth).mean()), 20.0)


def rough_start(mean: Points, truth: Points, rng: np.random.Generator) -> Points:
    """The mean shape on the object, off by up to 10% in scale, 8 degrees and 6% in x and y."""
    z = align(mean, truth) @ [1, 1j]
    turn = rng.uniform(0.9, 1.1) * np.exp(1j * np.radians(rng.uniform(-8, 8)))
    z = (z - z.mean()) * turn + z.mean() + 0.06 * diagonal(truth) * (rng.uniform(-1, 1, 2) @ [1, 1j])
    return np.column_stack([z.real, z.imag])


def align(source: Points, target: Points) -> Points:
    s, t = (source - source.mean(0)) @ [1, 1j], target @ [1, 1j]
    z = s * np.vdot(s, t - t.mean()) / np.vdot(s, s) + t.mean()
    return np.column_stack([z.real, z.imag])


def mean_shape(shapes: list[Points]) -> Points:
    mean = shapes[0]
    for _ in range(5):
        mean = align(np.mean([align(shape, mean) for shape in shapes], axis=0), shapes[0])
    return mean
