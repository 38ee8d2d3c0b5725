"""Renders the sets in data/ again: `python -m sample_sets.build [NAME ...]`."""

from __future__ import annotations

import csv
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from aamcore.formats import label_name, write_shape
from aamcore.media import open_frames, write_video
from aamcore.shapes import save_layout
from sample_sets.catalogue import folder
from sample_sets.render import FPS, Picture, beetle_clip, heart_slice, lizard, portrait, talking_clip, turn_clip

# Seeds of people, chosen to look unlike each other. No set uses a seed of 100 or more.
_LABELLED_PEOPLE = 40, 2, 6, 33, 10, 4, 21, 13, 26, 9, 24, 16, 14, 37, 5, 29
_UNLABELLED_PEOPLE = 35, 38
_FACES = range(41, 81)
_TALKER, _TURNER = 12, 30

_ANGLES = 0, 10, -10, 22, -22, 42, -42, 63, -63, 84, -84
_ANGLE_SPREAD = 10
_JPEG_QUALITY = 80


def _heads(target: Path) -> None:
    random = np.random.default_rng(0)
    pictures, labelled, rows = list[Picture](), list[int](), [("file", "person", "angle")]
    for number, person in enumerate(_LABELLED_PEOPLE + _UNLABELLED_PEOPLE, 1):
        known = person in _LABELLED_PEOPLE
        for shot, nominal in enumerate(_ANGLES if known else _ANGLES[:4], 1):
            spread = _ANGLE_SPREAD * (1 if abs(nominal) > 15 else 0.5)
            angle = round(float(np.clip(nominal + random.uniform(-spread, spread), -90, 90)), 1)
            name, picture = f"person{number:02}-{shot:02}.jpg", portrait(person, angle, seed=shot)
            _save(picture, target / name)
            # Some gaps come early, so that the first step through the set meets a proposal.
            if known and not (shot == 2 and number <= 4):
                labelled.append(len(pictures))
                rows.append((name, f"person{number:02}", str(angle)))
            pictures.append(picture)
    with (target / "angles.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    _annotate(target, pictures, labelled)


def _faces(target: Path) -> None:
    """One linear model cannot hold a half turn, so these near-frontal people are the ones whose modes to look at."""
    angles = np.random.default_rng(1).uniform(-16, 16, len(_FACES)).round(1).tolist()
    pictures = [portrait(person, angle) for person, angle in zip(_FACES, angles, strict=True)]
    for number, picture in enumerate(pictures, 1):
        _save(picture, target / f"face{number:02}.jpg")
    _annotate(target, pictures, [index for index in range(len(pictures)) if index % 5 != 1])


def _talking(target: Path) -> None:
    _clip(target, list(talking_clip(_TALKER, 250, hand_at=165)), keyframes=(0, 50, 96, 130, 222))


def _turn(target: Path) -> None:
    _clip(target, list(turn_clip(_TURNER, 91)), keyframes=(0, 45))


def _beetles(target: Path) -> None:
    clip = list(beetle_clip())
    write_video(target / "beetles.mp4", (picture.image for picture in clip), FPS)
    second = [picture.shapes[1] for picture in clip]
    with open_frames(target) as frames:
        write_shape(target / label_name(frames, 0, "second"), second[0], "beetles.mp4", frames.size(0), durable=False)
    pictures = [Picture(picture.image, picture.shapes[0]) for picture in clip]
    points, states = np.array([shape.points for shape in second], np.float32), [shape.states for shape in second]
    _annotate(target, pictures, [0], secondpoints=points, secondstates=states)


def _heart(target: Path) -> None:
    pictures = [heart_slice(patient) for patient in range(1, 21)]
    for number, picture in enumerate(pictures, 1):
        _save(picture, target / f"patient{number:02}.png")
    _annotate(target, pictures, [index for index in range(len(pictures)) if index % 4 != 1])


def _lizards(target: Path) -> None:
    pictures = [lizard(number) for number in range(24)]
    for number, picture in enumerate(pictures, 1):
        _save(picture, target / f"lizard{number:02}.jpg")
    _annotate(target, pictures, [index for index in range(len(pictures)) if index % 2 == 0])


def _save(picture: Picture, path: Path) -> None:
    PIL.Image.fromarray(picture.image).save(path, quality=_JPEG_QUALITY, optimize=True)


def _clip(target: Path, pictures: Sequence[Picture], keyframes: Iterable[int]) -> None:
    write_video(target / f"{target.name}.mp4", (picture.image for picture in pictures), FPS)
    _annotate(target, pictures, keyframes)


def _annotate(target: Path, pictures: Sequence[Picture], labelled: Iterable[int], **more: Any) -> None:
    """Labels go beside the pictures. The truth goes outside the set, where nothing that opens it can find it."""
    with open_frames(target) as frames:
        for index in labelled:
            path = target / label_name(frames, index)
            write_shape(path, pictures[index].shape, frames.host(index).name, frames.size(index), durable=False)
    np.savez_compressed(
        target.with_suffix(".truth.npz"),
        version=1,
        points=np.array([picture.shape.points for picture in pictures], np.float32),
        states=[picture.shape.states for picture in pictures],
        angles=[float(picture.angle) for picture in pictures],
        covered=[picture.covered for picture in pictures],
        **more,
    )
    save_layout(pictures[0].shape, target.with_suffix(".scheme.json"))


_RECIPES: dict[str, Callable[[Path], None]] = {
    "beetles": _beetles,
    "faces": _faces,
    "heads": _heads,
    "talking": _talking,
    "heart": _heart,
    "turn": _turn,
    "lizards": _lizards,
}


def main(names: Sequence[str]) -> None:
    for target in map(folder, names or _RECIPES):
        if target.exists():
            shutil.rmtree(target)
        target.mkdir(parents=True)
        with np.errstate(invalid="raise"):
            _RECIPES[target.name](target)


if __name__ == "__main__":
    main(sys.argv[1:])
