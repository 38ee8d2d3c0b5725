"""How well labels repeat: a second, blind labelling of a sample, or a second person's, against the first."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath

import numpy as np

from aamcore.formats import write_table
from aamcore.labelset import REPEAT, HasSnapshot, Key, LabelSet, Snapshot, start_label_folder
from aamcore.morphometry.analysis import analyse_shapes
from aamcore.morphometry.measurements import centroid_size
from aamcore.morphometry.measuring import scaled_points
from aamcore.shapes import Scheme, Shape
from aamcore.support.arrays import Floats
from aamcore.support.errors import MediaError, ModelError
from aamcore.support.wording import counted


@dataclass(frozen=True, eq=False)
class Repeatability:
    scheme: Scheme
    names: Sequence[str]
    """Of the specimens that were labelled twice."""
    unit: str
    distances: Floats
    """(m, n): between each point's two places, on the image. NaN where either label lacks it."""
    error: Floats
    """(n,): the standard deviation of placing each point, which is the root mean square distance over √2."""
    variation: Floats
    """(n,): the standard deviation of each point between specimens, once they are aligned and of their mean size."""
    shape: float
    """The share of the variance in shape that is between specimens, and not error (Arnqvist and Mårtensson 1998)."""
    size: float
    """The same for centroid size."""

    def rows(self) -> list[list[object]]:
        header: list[object] = ["point", "unit", "mean_distance", "error", "variation", "error_over_variation"]
        with np.errstate(all="ignore"):
            means = np.nansum(self.distances, axis=0) / np.isfinite(self.distances).sum(axis=0)
            numbers = np.column_stack([means, self.error, self.variation, self.error / self.variation]).tolist()
        rows = [[float(f"{value:.4g}") if np.isfinite(value) else None for value in row] for row in numbers]
        return [header, *(list[object]((self.scheme.point_name(at), self.unit, *row)) for at, row in enumerate(rows))]

    def summary(self) -> str:
        error = f"A point is placed to {np.sqrt(np.nanmean(self.error**2)):.3g} {self.unit}"
        text = f"{counted(len(self.names), 'specimen')} labelled twice. {error}"
        if np.isnan(self.shape):
            return f"{text}. Repeatability needs two specimens that have all their points in both."
        variation = f"and varies by {np.sqrt(np.mean(self.variation**2)):.3g} {self.unit} between specimens"
        return f"{text}, {variation}. Repeatability is {self.shape:.3f} for shape and {self.size:.3f} for size."

    def write(self, path: str | os.PathLike[str]) -> None:
        write_table(path, self.rows())


def start_repeat(labels: HasSnapshot, sample: int = 10, seed: int | None = None) -> Path:
    """A new folder beside the labels, which opens as the same images with no labels, and offers a random sample."""
    snapshot = labels.snapshot
    frames = sorted({key.frame for key in snapshot.usable_labels})
    if not frames:
        raise ModelError("There are no labels to repeat.")
    chosen = np.random.default_rng(seed).permutation(frames)[:sample].tolist()
    folder = next(
        free
        for free in (snapshot.files.folder / f"aam-repeat-{number}" for number in count(1))
        if not os.path.lexists(free)
    )
    repeat = {
        "of": Path(os.path.relpath(snapshot.frames.path, folder)).as_posix(),
        "frames": list(map(snapshot.frames.name, chosen)),
    }
    start_label_folder(folder, replace(snapshot.project, settings={REPEAT: repeat}))
    return folder


def open_second_labels(first: HasSnapshot, path: str | os.PathLike[str]) -> LabelSet:
    """For reading: a repeat, a second person's copy of the set, or a folder of their ASF files alone."""
    try:
        return LabelSet.open(path, read_only=True)
    except MediaError:
        if not Path(path).is_dir():
            raise
        return LabelSet.open(first.snapshot.frames.path, read_only=True, labels=path)


def compare_labels(first: HasSnapshot, second: HasSnapshot) -> Repeatability:
    """Of the instances that both have labelled. Points go by name where all have one, and scales are the first's."""
    ours, scheme = first.snapshot, first.snapshot.scheme or Scheme()
    pairs = _pairs(ours, second.snapshot)
    if not pairs:
        raise ModelError("No image has a label in both, with the same points.")
    scaled = [[scaled_points(ours, key.frame, shape) for shape in shapes] for key, shapes in pairs.items()]
    in_mm = all(has_scale for pair in scaled for _, has_scale in pair)
    in_pixels = [
        [np.where(np.isnan(points), np.nan, shape.points) for (points, _), shape in zip(pair, shapes, strict=True)]
        for pair, shapes in zip(scaled, pairs.values(), strict=True)
    ]
    points = np.array([[points for points, _ in pair] for pair in scaled] if in_mm else in_pixels)
    distances = np.linalg.norm(points[:, 0] - points[:, 1], axis=2)
    with np.errstate(invalid="ignore"):
        error = np.sqrt(np.nansum(distances**2, axis=0) / np.isfinite(distances).sum(axis=0) / 2)
    whole = points[np.isfinite(distances).all(axis=1)]
    variation, of_shape, of_size = np.full(scheme.size, np.nan), np.nan, np.nan
    if len(whole) > 1 and scheme.size > 2:
        aligned, sizes = (
            analyse_shapes(whole.reshape(-1, scheme.size, 2), scheme).coordinates.reshape(whole.shape),
            centroid_size(whole),
        )
        variation = np.sqrt(aligned.mean(axis=1).var(axis=0, ddof=1).sum(axis=1)) * sizes.mean()
        of_shape, of_size = _intraclass_correlation(aligned), _intraclass_correlation(sizes)
    return Repeatability(
        scheme, list(map(ours.name_of, pairs)), "mm" if in_mm else "px", distances, error, variation, of_shape, of_size
    )


def _intraclass_correlation(values: Floats) -> float:
    """From a one-way analysis of variance of (specimens, 2, ...) values, summed over the other axes."""
    means = values.mean(axis=1)
    within = np.square(values - means[:, None]).sum() / len(values)
    between = (2 * means.var(axis=0, ddof=1).sum() - within) / 2
    return float(max(between, 0) / (max(between, 0) + within)) if between > 0 or within else 1.0


def _pairs(ours: Snapshot, theirs: Snapshot) -> dict[Key, tuple[Shape, Shape]]:
    """By the image's path, or else by its name where no other has that, and by the track's name, or else its key."""
    order = _order(ours.scheme or Scheme(), theirs.scheme or Scheme())

    def spellings(snapshot: Snapshot, key: Key) -> list[tuple[str, str]]:
        stem = snapshot.frames.stem(key.frame).casefold()
        return [
            (name, track)
            for name in (stem, PurePosixPath(stem).name)
            for track in (snapshot.track(key.track).title, key.track)
        ]

    first, second = _labels(ours), _labels(theirs)
    uses = [
        Counter(word for key in labels for word in set(spellings(snapshot, key)))
        for snapshot, labels in ((ours, first), (theirs, second))
    ]
    by_spelling = {
        word: label
        for key, label in second.items()
        for word in spellings(theirs, key)
        if uses[0][word] == uses[1][word] == 1
    }
    found = (
        (key, next((by_spelling[word] for word in spellings(ours, key) if word in by_spelling), None)) for key in first
    )
    return {key: (first[key], other.take(order, first[key].scheme)) for key, other in found if other and order}


def _labels(snapshot: Snapshot) -> dict[Key, Shape]:
    keys = snapshot.keys_where({track: summary.label_status for track, summary in snapshot.track_summaries.items()})
    labels = ((key, snapshot.label(key)) for key in keys if not snapshot.marks(key.frame).held_back)
    return {key: label for key, label in labels if label and snapshot.conforms(label)}


def _order(ours: Scheme, theirs: Scheme) -> list[int]:
    """For each of our points, its place among theirs, or -1. Empty if they are other points."""
    names, places = (
        [each.name.casefold() for each in ours.landmarks],
        {each.name.casefold(): at for at, each in enumerate(theirs.landmarks)},
    )
    if (
        all(names)
        and "" not in places
        and len(set(names)) == ours.size
        and len(places) == theirs.size
        and places.keys() & set(names)
    ):
        return [places.get(name, -1) for name in names]
    return list(range(ours.size)) if ours.size == theirs.size else []
