"""DeepLabCut's tables, as CSV or HDF5: a row for each image or frame, and columns by individual, body part and axis."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import numpy as np

from aamcore.formats.exchange import dlc_project, pandas_hdf
from aamcore.formats.exchange.pandas_hdf import Label
from aamcore.formats.exchange.records import Annotation, Format, Keeps, Size, Source, scored
from aamcore.formats.exchange.schemes import skeleton_from
from aamcore.formats.exchange.settings_files import settings_for, words_in
from aamcore.formats.exchange.text import NOT_2D
from aamcore.formats.table import Numbers, Row, data_rows, rows_from, text_of
from aamcore.media import image_size, is_image
from aamcore.shapes import Scheme, Shape
from aamcore.support.arrays import Floats
from aamcore.support.errors import FileError, FormatError

_LEVELS = ("scorer", "individuals", "bodyparts", "coords")
_AXES = ("x", "y", "likelihood")
_UNIQUE = "single"
"""The individual under which DeepLabCut keeps `uniquebodyparts`, such as the corners of an arena."""
_DERIVED = re.compile(r"(^|/)(training-datasets|evaluation-results[^/]*|dlc-models[^/]*)/")
_OWN_HDF5 = re.compile(r"CollectedData|machinelabels|DLC|DeepCut")

Columns = dict[str, dict[str, dict[str, int]]]
"""By individual, then body part, then axis."""


def is_superseded(name: str, present: Collection[str]) -> bool:
    """True for the files of a folder that only repeat others, and for HDF5 files that are not DeepLabCut's."""
    if name.endswith(".h5") and (f"{name[:-3]}.csv" in present or not _OWN_HDF5.search(name)):
        return True
    return bool(_DERIVED.search(name))


def read(source: Source) -> Iterator[Annotation]:
    if source.path.suffix.lower() == ".h5":
        table = pandas_hdf.read_table(source, "DeepLabCut's HDF5")
        return _annotations(source, table.columns, zip(map("/".join, table.rows), table.values, strict=True))
    rows = rows_from(
        source.text, source.path, lambda fields: len(fields) > 2 and _level(fields) in _LEVELS, "DeepLabCut's bodyparts"
    )
    first, columns = _header(rows, source.path)
    return _annotations(source, columns, _values(rows, first, columns, source.path))


def _annotations(source: Source, labels: list[Label], rows: Iterable[tuple[str, Floats]]) -> Iterator[Annotation]:
    individuals = _columns(labels, source.path)
    if _UNIQUE in individuals and len(individuals) > 1:
        names = ", ".join(list(individuals.pop(_UNIQUE))[:5])
        source.remark(f"The unique body parts ({names}) are left out: they belong to no individual.")
    source.findings.tracks.update(dict.fromkeys(filter(None, individuals)))
    layouts = [
        (
            name,
            _scheme(source, list(parts)),
            np.array([[axes.get(axis, -1) for axis in _AXES] for axes in parts.values()]),
        )
        for name, parts in individuals.items()
    ]
    # Predictions for a video count its frames, and their file is named `<video>DLC_<network>`, or once `DeepCut_`.
    video = match[1] if (match := re.match(r"(.*)(DLC|DeepCut)_", source.path.stem)) else ""
    for key, values in rows:
        is_number = key.isdecimal() and len(key) < 10
        image, frame, size = (video or None, int(key), None) if is_number else (key, None, _size_beside(source, key))
        values = np.append(values, np.nan)
        for name, scheme, places in layouts:
            shape = Shape(values[places[:, :2]], scheme)
            if shape.present.any():
                yield Annotation(scored(shape, values[places[:, 2]]), image, frame, name, size=size)


def _scheme(source: Source, parts: list[str]) -> Scheme:
    skeleton = settings_for(source, "video_sets").get("skeleton")
    places = {part: place for place, part in enumerate(parts)}
    pairs = map(words_in, skeleton) if isinstance(skeleton, list) else ()
    return skeleton_from(
        parts, source.path, ([places.get(end, -1) for end in pair] for pair in pairs if len(pair) == 2)
    )


def _size_beside(source: Source, image: str) -> Size | None:
    """DeepLabCut may crop the frames that it extracts, and the points are then not those of the video."""
    with suppress(FileError, OSError, ValueError):
        if is_image(path := source.path.parent / PureWindowsPath(image).name) and path.is_file():
            return image_size(path) if PureWindowsPath(image).parent.name == source.path.parent.name else None
    return None


def _level(fields: list[str]) -> str:
    return next((field.strip().lower() for field in fields if field.strip()), "")


def _header(rows: Iterator[Row], path: Path) -> tuple[int, list[Label]]:
    """How many columns name the image, and the labels of the rest."""
    levels: dict[str, list[str]] = {}
    for line, fields in rows:
        if _level(fields) not in _LEVELS:
            raise FormatError(path, "DeepLabCut's bodyparts and coords rows belong here.", line)
        levels[_level(fields)] = [text_of(field) for field in fields]
        if "coords" in levels:
            break
    axes = [axis.lower() for axis in levels.get("coords", ())]
    first = next((column for column, axis in enumerate(axes) if axis in _AXES), len(axes))
    columns, owner, part = list[Label](), "", ""
    for column in range(first, max(map(len, levels.values()))):
        # Merged cells of a spreadsheet leave the name in the first column alone.
        owner = "".join(levels.get("individuals", [])[column : column + 1]) or owner
        part = "".join(levels.get("bodyparts", [])[column : column + 1]) or part
        columns.append(("", owner, part, "".join(axes[column : column + 1])))
    return first, columns


def _values(rows: Iterator[Row], first: int, columns: list[Label], path: Path) -> Iterator[tuple[str, Floats]]:
    numbers, used = Numbers(path), [label[-1] in _AXES for label in columns]
    for line, fields in data_rows(rows, first + len(columns), path):
        values = [
            numbers.read(field, line) if use else np.nan for field, use in zip(fields[first:], used, strict=False)
        ]
        yield "/".join(filter(None, map(text_of, fields[:first]))), np.array(values)
    numbers.settle()


def _columns(labels: list[Label], path: Path) -> Columns:
    individuals: Columns = {}
    for column, label in enumerate(labels):
        if len(label) not in (3, 4):
            raise FormatError(path, "does not name its columns by scorer, body part and axis.")
        owner, part, axis = label[1:] if len(label) == 4 else ("", *label[1:])
        if axis == "z":
            raise FormatError(path, NOT_2D)
        if axis in _AXES and individuals.setdefault(owner, {}).setdefault(part, {}).setdefault(axis, column) != column:
            raise FormatError(path, f"has two {axis} columns for the body part {part!r}.")
    if not individuals:
        raise FormatError(path, "needs an x and a y column for each body part.")
    for part, axes in (item for parts in individuals.values() for item in parts.items()):
        if not {"x", "y"} <= set(axes):
            raise FormatError(path, f"needs an x and a y column for each body part, and {part!r} lacks one.")
    return individuals


FORMAT = Format(
    "dlc",
    "DeepLabCut",
    dlc_project.write,
    read,
    (".csv", ".h5"),
    r'^[\s,;"|]{0,40}(bodyparts|coords)\b',
    Keeps.ALL,
    most_megabytes=512,
    picture_name=dlc_project.picture_name,
    one_layout=True,
)
