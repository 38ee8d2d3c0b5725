"""Finds the installed sets and their truth, and copies a set to where it may be edited."""

from __future__ import annotations

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

from aamcore.shapes import Scheme, Shape, load_layout
from aamcore.support.arrays import Array, Floats
from aamcore.support.atomic import SCRATCH_PREFIX
from aamcore.support.errors import AamError, StorageError

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class SampleSet:
    name: str
    title: str
    description: str


SETS = (
    SampleSet("talking", "Talking head", "A synthetic clip with a few keyframes: speech, turns and a passing hand."),
    SampleSet("faces", "Faces", "Forty synthetic people from the front, most of them labelled."),
    SampleSet("heads", "Heads", "Synthetic people from profile to profile, with their angles."),
    SampleSet("heart", "Heart", "Synthetic 16-bit MR slices, with the left ventricle as a ring round a hole."),
    SampleSet("beetles", "Two beetles", "A synthetic clip of look-alikes that cross, hide each other and leave."),
    SampleSet("turn", "Turning head", "A synthetic clip of a full turn, from profile to profile."),
    SampleSet(
        "lizards", "Lizards", "Synthetic animals at any heading, with a skeleton and a tongue that is seldom out."
    ),
)


def folder(name: str) -> Path:
    """The installed set, which is for reading only."""
    names = [sample.name for sample in SETS]
    if name not in names:
        raise AamError(f"There is no sample set called {name!r}. The sets are {', '.join(names)}.")
    return DATA / name


def copy(name: str, to: str | os.PathLike[str] | None = None) -> Path:
    """Copy a set to a new or empty folder, by default in the user's data folder. Gives the folder or video to open.

    A copy that is already there is left exactly as it is.
    """
    source = folder(name)
    target = (
        platformdirs.user_data_path("aam-workbench", appauthor=False) / "samples" / name if to is None else Path(to)
    )
    pictures = [file.name for file in source.iterdir() if file.suffix not in (".asf", ".csv")]
    try:
        if not any((target / picture).exists() for picture in pictures):
            _install(name, target.resolve())
    except OSError as error:
        raise StorageError(target, f"could not take the sample set: {error.strerror or error}") from error
    return target / pictures[0] if len(pictures) == 1 else target


def _install(name: str, target: Path) -> None:
    """The set is made aside and then moved in, so that a failed copy is never taken for an edited one."""
    from aamcore.labelset import Edit, LabelSet  # listing the sets should not wait for this

    if target.exists() and any(target.iterdir()):
        raise StorageError(target, "holds other files. A sample set needs a new or empty folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=target.parent) as scratch:
        fresh = Path(scratch) / name
        fresh.mkdir()
        for file in folder(name).iterdir():
            shutil.copyfile(file, fresh / file.name)  # without the permissions, which may forbid writing
        with LabelSet.open(fresh) as labels:
            labels.apply(Edit(scheme=scheme(name)))
        if target.exists():  # it may be the working directory, so it is filled and not replaced
            for entry in list(fresh.iterdir()):
                entry.rename(target / entry.name)
        else:
            fresh.rename(target)


def scheme(name: str) -> Scheme:
    """The set's scheme, with the names and mirror pairs that its ASF files cannot hold."""
    return load_layout(folder(name).with_suffix(".scheme.json")).scheme


def truth(name: str, track: str = "") -> dict[int, Shape]:
    """The track's exact shape on every frame, labelled or not, by its index in `open_frames`."""
    named, frames = scheme(name), zip(_known(name, f"{track}points"), _known(name, f"{track}states"), strict=True)
    return {index: Shape(points, named, states) for index, (points, states) in enumerate(frames)}


def angles(name: str) -> Floats:
    """(frames,): degrees by which the head is turned to the picture's right."""
    return _known(name, "angles")


def covered(name: str) -> list[int]:
    """The frames in which a hand hides some of the points."""
    return [int(index) for index in np.flatnonzero(_known(name, "covered"))]


def _known(name: str, what: str) -> Array:
    with np.load(folder(name).with_suffix(".truth.npz")) as arrays:
        return np.asarray(arrays[what])
