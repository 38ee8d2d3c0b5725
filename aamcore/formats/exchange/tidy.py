"""One tidy table, with a row for each point of each shape: the format for R, pandas and spreadsheets."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.formats.exchange.records import Annotation, Entry, Export, Format
from aamcore.formats.exchange.schemes import check_count, scheme_from
from aamcore.formats.exchange.text import plain
from aamcore.formats.table import Numbers, cell, rows_from, text_of
from aamcore.media import Frames
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.errors import FormatError

_COLUMNS = ("image", "frame", "time", "point", "name", "path", "next", "x", "y", "state", "origin", "confidence")
_SYNONYMS = {"file": "image", "filename": "image", "landmark": "point", "individual": "object"}
_STATE_WORDS = [state.name.lower() for state in PointState]
_STATES = {"": PointState.PLACED} | dict(zip(_STATE_WORDS, PointState, strict=True))
_ORIGINS = {"": Origin.LABEL} | {origin.value: origin for origin in Origin}


@dataclass
class _Rows:
    """The rows of one shape, kept small: a long video has millions."""

    line: int = 0
    standing: tuple[str, str] = ("", "")
    coordinates: array[float] = field(default_factory=lambda: array("d"))
    points: list[tuple[str, str, str, str]] = field(default_factory=list)
    """(point, name, next, state)"""


def read(text: str, path: Path) -> Iterator[Annotation]:
    rows = rows_from(text, path, lambda fields: {"x", "y"} <= set(fields), "columns named x and y")
    line, header = next(rows)
    names = [_SYNONYMS.get(name, name) for name in (text_of(name).lower() for name in header)]
    if "z" in names:
        raise FormatError(path, "holds 3-D points, and only 2-D landmarks can be imported.", line)
    if twice := [name for name in _COLUMNS if names.count(name) > 1]:
        raise FormatError(path, f"has two columns for {twice[0]}.", line)

    def getter(*wanted: str) -> Callable[[list[str]], Any]:
        return itemgetter(*(names.index(name) if name in names else len(names) for name in wanted))

    place, position = getter("image", "frame", "object"), getter("x", "y")
    description, standing = getter("point", "name", "next", "state"), getter("origin", "confidence")
    numbers, groups = Numbers(path), defaultdict[tuple[str, int | None, str], _Rows](_Rows)
    shared: dict[Any, Any] = {}
    previous = None
    for line, fields in rows:
        if len(fields) > len(names) and "".join(fields[len(names) :]).strip():
            raise FormatError(path, "this row has more values than the header has columns.", line)
        fields += [""] * (len(names) + 1 - len(fields))
        if (key := place(fields)) != previous:
            previous, (image, frame, name) = key, key
            group = groups[plain(text_of(image)), numbers.whole(frame, line), plain(text_of(name))]
            if not group.line:
                group.line, group.standing = line, standing(fields)
        x, y = position(fields)
        group.coordinates.extend((numbers.read(x, line), numbers.read(y, line)))
        point = description(fields)
        group.points.append(shared.setdefault(point, point))
    for (image, frame, name), group in groups.items():
        if not all(map(math.isnan, group.coordinates)):  # else a row of units or remarks
            yield Annotation(_shape(group, numbers, path), image or None, frame, name)
    numbers.settle()


def write(export: Export) -> None:
    frames = export.frames
    in_mm = any(frames.spacing(entry.index) for entry in export.entries)
    header = ",".join(_COLUMNS + ("x_mm", "y_mm") * in_mm)
    # Excel takes a file for UTF-8 only if it has a byte-order mark, which some other readers trip over.
    is_ascii = all(frames.host_name(entry.index).isascii() for entry in export.entries) and all(
        "".join(_descriptions(scheme)).isascii()
        for scheme in {id(e.shape.scheme): e.shape.scheme for e in export.entries}.values()
    )
    blocks = (_block(frames, entry, in_mm) for entry in export)
    export.write("landmarks.csv", chain([header], blocks), "utf-8" if is_ascii else "utf-8-sig")


def _shape(rows: _Rows, numbers: Numbers, path: Path) -> Shape:
    check_count(len(rows.points), path, rows.line)
    try:
        order, scheme, states = _layout(tuple(rows.points), path)
        origin = _ORIGINS[rows.standing[0].strip().lower()]
    except KeyError as error:
        words = f"{', '.join(_STATE_WORDS)}; {', '.join(origin.value for origin in Origin)}"
        raise FormatError(path, f"{str(error)[:40]} is not a state or an origin ({words}).", rows.line) from error
    except ValueError as error:
        raise FormatError(path, f"in the shape that starts here, {error}.", rows.line) from error
    points = np.full((scheme.size, 2), np.nan)
    points[order] = np.reshape(rows.coordinates, (-1, 2))
    confidence = numbers.read(rows.standing[1], rows.line)
    return Shape(
        points, scheme, np.array(states), origin, None if math.isnan(confidence) else min(max(confidence, 0), 1)
    )


@lru_cache(maxsize=64)
def _layout(rows: tuple[tuple[str, str, str, str], ...], path: Path) -> tuple[list[int], Scheme, list[PointState]]:
    """Each row's point index, the scheme, and each point's state. Rows may have been sorted in a spreadsheet."""
    keys, names, links, words = ([text_of(field) for field in column] for column in zip(*rows, strict=True))
    indices = [_index(key) for key in keys]
    numbered = [index for index in indices if index is not None]
    if len(numbered) == len(keys):
        # Our own tables count from 0 and have a `next` column. R users count from 1.
        first = 0 if any(links) else min(1, *numbered)
        order = [index - first for index in numbered]
        names = ["" if name == key else name for name, key in zip(names, keys, strict=True)]
    else:
        first, order, names = 0, list(range(len(keys))), [name or key for name, key in zip(names, keys, strict=True)]
    if len(set(order)) < len(order) or (any(keys) and len(set(keys)) < len(keys)):
        raise ValueError("a point comes twice. Tell several objects on an image apart with an `object` column")
    count = check_count(max(order) + 1, path)
    name_of, word_of = dict(zip(order, names, strict=True)), dict(zip(order, words, strict=True))
    edges = [(point, link) for point, link in zip(order, map(_index, links), strict=True) if link is not None]
    scheme = scheme_from(count, path, [name_of.get(index, "") for index in range(count)], edges)
    return order, scheme, [_STATES[word_of.get(index, "").lower()] for index in range(count)]


def _index(word: str) -> int | None:
    whole, _, fraction = word.replace(",", ".").partition(".")
    return int(whole) if whole.isdecimal() and len(whole) < 10 and not fraction.strip("0") else None


@lru_cache(maxsize=8)
def _descriptions(scheme: Scheme) -> list[str]:
    """The point, name, path and next columns."""
    paths = [cell(path.name or str(number)) for number, path in enumerate(scheme.paths)]
    return [
        f"{index},{cell(scheme.point_name(index))},{paths[scheme.path_of[index]]},{'' if after == index else after}"
        for index, after in enumerate(scheme.neighbours[:, 1].tolist())
    ]


def _block(frames: Frames, entry: Entry, in_mm: bool) -> str:
    index, shape = entry.index, entry.shape
    number = frames.frame_number(index)
    start = f"{cell(frames.host_name(index))},{',' if number is None else f'{number},{frames.time(index):.6f}'}"
    end = f"{shape.origin.value},{'' if shape.confidence is None else f'{shape.confidence:.4f}'}"
    columns = zip(_descriptions(shape.scheme), _pairs(shape.points.tolist()), shape.states.tolist(), strict=True)
    lines = [f"{start},{point},{position},{_STATE_WORDS[state]},{end}" for point, position, state in columns]
    if in_mm:
        millimetres = _pairs((shape.points * (frames.spacing(index) or math.nan)).tolist())
        lines = [f"{line},{position}" for line, position in zip(lines, millimetres, strict=True)]
    return "\n".join(lines)


def _pairs(points: list[list[float]]) -> list[str]:
    return ["," if math.isnan(x) else f"{x:.4f},{y:.4f}" for x, y in points]


FORMAT = Format(
    "csv",
    "Table of points (CSV)",
    write,
    read,
    ".csv",
    r'(^|[,;\t|])[ "]{0,9}x[ "]{0,9}([,;\t|]|$)',
    most_megabytes=512,
    with_images=False,
    tells_lost=True,
)
