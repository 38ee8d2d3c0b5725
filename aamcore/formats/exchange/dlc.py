"""DeepLabCut's CSV: a row for each image or frame, under header rows of scorer, individual, body part and axis."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from aamcore.formats.exchange.records import Annotation, Export, Format
from aamcore.formats.exchange.schemes import point_names, scheme_from
from aamcore.formats.table import Numbers, Row, cell, rows_from, text_of
from aamcore.shapes import Origin, Shape
from aamcore.support.errors import FormatError

_LEVELS = ("scorer", "individuals", "bodyparts", "coords")
_SCORER = "AAM"

Columns = dict[str, dict[str, dict[str, int]]]
"""By individual, then body part, then axis."""


def read(text: str, path: Path) -> Iterator[Annotation]:
    rows = rows_from(text, path, lambda fields: len(fields) > 2 and _level(fields) in _LEVELS, "DeepLabCut's bodyparts")
    individuals, width = _columns(rows, path)
    used = [column for parts in individuals.values() for axes in parts.values() for column in axes.values()]
    first, numbers = min(used), Numbers(path)
    schemes = {name: scheme_from(len(parts), path, list(parts)) for name, parts in individuals.items()}
    # Predictions for a video count its frames, and their file is named `<video>DLC_<network>`, or once `DeepCut_`.
    video = match[1] if (match := re.match(r"(.*)(DLC|DeepCut)_", path.stem)) else ""
    for line, fields in rows:
        if "".join(fields[width:]).strip():
            raise FormatError(path, "this row has more values than the header has columns.", line)
        fields += [""] * (width - len(fields))
        key = "/".join(filter(None, map(text_of, fields[:first])))
        image, frame = (video or None, numbers.whole(key, line)) if key.isdecimal() else (key, None)
        for name, parts in individuals.items():
            points = np.array([[numbers.read(fields[axes[axis]], line) for axis in "xy"] for axes in parts.values()])
            if np.isnan(points).any(axis=1).all():
                continue
            scores = [numbers.read(fields[axes["likelihood"]], line) for axes in parts.values() if "likelihood" in axes]
            known = [min(max(score, 0), 1) for score in scores if not math.isnan(score)]
            origin, confidence = Origin.PROPOSAL if known else Origin.LABEL, sum(known) / len(known) if known else None
            yield Annotation(Shape(points, schemes[name], origin=origin, confidence=confidence), image, frame, name)
    numbers.settle()


def write(export: Export) -> None:
    """With proposals it takes the layout of DeepLabCut's predictions, and labels have no likelihood."""
    names = point_names(export.entries[0].shape.scheme)
    scored = any(entry.shape.origin.is_machine_output for entry in export.entries)
    axes = ["x", "y", "likelihood"] if scored else ["x", "y"]
    header = [
        ["scorer", *[_SCORER] * (len(names) * len(axes))],
        ["bodyparts", *(cell(name) for name in names for _ in axes)],
        ["coords", *axes * len(names)],
    ]

    def rows() -> Iterator[list[str]]:
        for entry in export:
            shape = entry.shape
            score = f"{shape.confidence or 0:.4f}" if shape.origin.is_machine_output else ""
            seen, unseen = "{:.4f},{:.4f}" + f",{score}" * scored, "," * (len(axes) - 1)
            # DeepLabCut's way to say that a point is hidden is to leave it out.
            points = zip(shape.points.tolist(), shape.placed.tolist(), strict=True)
            yield [cell(entry.image), *(seen.format(*point) if placed else unseen for point, placed in points)]

    export.write(f"CollectedData_{_SCORER}.csv", map(",".join, chain(header, rows())))


def _level(fields: list[str]) -> str:
    return next((field.strip().lower() for field in fields if field.strip()), "")


def _columns(rows: Iterator[Row], path: Path) -> tuple[Columns, int]:
    """And how wide the header is."""
    levels: dict[str, list[str]] = {}
    for line, fields in rows:
        if _level(fields) not in _LEVELS:
            raise FormatError(path, "DeepLabCut's bodyparts and coords rows belong here.", line)
        levels[_level(fields)] = [text_of(field) for field in fields]
        if "coords" in levels:
            break
    individuals: Columns = {}
    owner = part = ""
    for column, axis in enumerate(axis.lower() for axis in levels.get("coords", ())):
        if axis == "z":
            raise FormatError(path, "holds 3-D points, and only 2-D landmarks can be imported.")
        if axis in ("x", "y", "likelihood"):
            # Merged cells of a spreadsheet leave the name in the first column alone.
            owner = "".join(levels.get("individuals", [])[column : column + 1]) or owner
            part = "".join(levels.get("bodyparts", [])[column : column + 1]) or part
            if individuals.setdefault(owner, {}).setdefault(part, {}).setdefault(axis, column) != column:
                raise FormatError(path, f"has two {axis} columns for the body part {part!r}.")
    if not individuals:
        raise FormatError(path, "needs an x and a y column for each body part.")
    for part, axes in chain.from_iterable(parts.items() for parts in individuals.values()):
        if not {"x", "y"} <= set(axes):
            raise FormatError(path, f"needs an x and a y column for each body part, and {part!r} lacks one.")
    return individuals, max(map(len, levels.values()))


FORMAT = Format(
    "dlc",
    "DeepLabCut CSV",
    write,
    read,
    ".csv",
    r'^[\s,;"|]{0,40}(bodyparts|coords)\b',
    most_megabytes=512,
    one_layout=True,
)
