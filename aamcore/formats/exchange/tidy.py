"""One tidy table, with a row for each point of each shape: the format for R, pandas and spreadsheets."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from aamcore.formats.exchange.records import Annotation, Export, ExportEntry, Format, Keeps, Quirk, Source, scored
from aamcore.formats.exchange.schemes import check_count
from aamcore.formats.exchange.text import NOT_2D, check_pixels, column_role, is_serial, plain
from aamcore.formats.exchange.tidy_layout import PointRow, layout_of
from aamcore.formats.table import Numbers, cell, data_rows, encoding_for, rows_from, text_of
from aamcore.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES, suffix_of
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.arrays import Points
from aamcore.support.errors import FormatError

_COLUMNS = ("image", "frame", "time", "point", "name", "path", "next", "x", "y", "state", "origin", "confidence")
_STATE_WORDS = [state.name.lower() for state in PointState]
_ORIGINS = {origin.value: origin for origin in Origin}


@dataclass
class _Rows:
    """The rows of one shape, kept small: a long video has millions."""

    line: int = 0
    standing: tuple[str, str, str] = ("", "", "")
    """(origin, confidence, unit)"""
    values: array[float] = field(default_factory=lambda: array("d"))
    """Each point's x, y and score."""
    points: list[PointRow] = field(default_factory=list)


def read(source: Source) -> Iterator[Annotation]:
    path = source.path
    rows = rows_from(
        source.text, path, lambda fields: {"x", "y"} <= set(map(column_role, fields)), "columns named x and y"
    )
    line, header = next(rows)
    rows = data_rows(rows, len(header), path)
    if (first := next(rows, None)) is None:
        return
    names, by_specimen = _roles(header, first[1], path, line)

    def getter(*wanted: str) -> Callable[[list[str]], Any]:
        return itemgetter(*(names.index(name) if name in names else len(names) for name in wanted))

    place, position = getter("image", "frame", "object"), getter("x", "y", "score")
    description, standing = getter(*PointRow._fields), getter("origin", "confidence", "unit")
    numbers, groups = Numbers(path), defaultdict[tuple[str, int | None, str], _Rows](_Rows)
    shared: dict[Any, PointRow] = {}
    previous = None
    for line, fields in chain([first], rows):
        fields.append("")  # stands for the columns that the table lacks
        if (key := place(fields)) != previous:
            previous, (image, frame, name) = key, key
            group = groups[plain(text_of(image)), numbers.whole(frame, line), plain(text_of(name))]
            if not group.line:
                group.line, group.standing = line, standing(fields)
        x, y, score = position(fields)
        group.values.extend(
            (numbers.read(x, line), numbers.read(y, line), numbers.read(score, line) if score else math.nan)
        )
        point = description(fields)
        group.points.append(shared.get(point) or shared.setdefault(point, PointRow(*map(text_of, point))))
    quirks = Quirk.NONE if "origin" in names else Quirk.ZERO_IS_MISSING | Quirk.FIRST_FRAME_UNKNOWN
    if by_specimen and is_serial([image for image, _, _ in groups]):
        quirks |= Quirk.SERIAL
    for (image, frame, name), group in groups.items():
        if not all(map(math.isnan, group.values)):  # else a row of units or remarks
            yield Annotation(_shape(group, numbers, path), image or None, frame, name, quirks=quirks)
    numbers.settle()


def write(export: Export) -> None:
    entries = export.entries
    schemes = {id(entry.shape.scheme): entry.shape.scheme for entry in entries}.values()
    scaled = sum(entry.scale is not None for entry in entries)
    if 0 < scaled < len(entries):
        export.remark(f"Only {scaled:,} of {len(entries):,} have a scale, so the rest have no x_mm and y_mm.")
    wanted = {
        "x_mm,y_mm": scaled,
        "object": export.tracks,
        "edges": any(scheme.edges for scheme in schemes),
        "score": any(entry.shape.scores is not None for entry in entries),
    }
    more = [name for name, is_wanted in wanted.items() if is_wanted]
    encoding = encoding_for(chain(export.tracks, (entry.image for entry in entries), *map(_descriptions, schemes)))
    blocks = (_block(export, entry, more) for entry in export)
    export.write("landmarks.csv", chain([",".join([*_COLUMNS, *more])], blocks), encoding=encoding)


def _roles(header: list[str], first: list[str], path: Path, line: int) -> tuple[list[str], bool]:
    """What each column is for, and whether the images are only named as specimens."""
    header = [text_of(name) for name in header]
    spelled = {name.lower() for name in header}
    roles = [name.lower() if column_role(name) in spelled else column_role(name) for name in header]
    # Of two columns that could play one part, such as `video` and `file`, the first does.
    roles = ["" if role in roles[:at] and role != header[at].lower() else role for at, role in enumerate(roles)]
    if "z" in roles:
        raise FormatError(path, NOT_2D, line)
    for name, role in zip(header, roles, strict=True):
        check_pixels(name[1:].strip(" _.()[]") if role in ("x", "y") else "", path, line)
    for column, value in enumerate(first):
        if suffix_of(value.strip()) in IMAGE_SUFFIXES | VIDEO_SUFFIXES and roles[column] != "image":
            roles[column] = "" if "image" in roles else "image"  # such as a `path` that is a file's
    by_specimen = "image" not in roles and "specimen" in roles and "frame" not in roles
    if by_specimen:
        roles[roles.index("specimen")] = "image"
    if twice := [name for name in _COLUMNS if roles.count(name) > 1]:
        raise FormatError(path, f"has two columns for {twice[0]}.", line)
    return roles, by_specimen


def _shape(rows: _Rows, numbers: Numbers, path: Path) -> Shape:
    check_count(len(rows.points), path, rows.line)
    origin, confidence, unit = rows.standing
    check_pixels(unit, path, rows.line)
    try:
        order, scheme, states = layout_of(tuple(rows.points), path)
        stated = _ORIGINS[origin.strip().lower()] if origin.strip() else None
    except KeyError as error:
        words = f"{', '.join(_STATE_WORDS)}; {', '.join(_ORIGINS)}"
        raise FormatError(path, f"{str(error)[:40]} is not a state or an origin ({words}).", rows.line) from error
    except ValueError as error:
        raise FormatError(path, f"in the shape that starts here, {error}.", rows.line) from error
    values = np.full((scheme.size, 3), np.nan)
    values[order] = np.reshape(rows.values, (-1, 3))
    shape = scored(Shape(values[:, :2], scheme, np.array(states)), values[:, 2], numbers.read(confidence, rows.line))
    return replace(shape, origin=stated) if stated else shape


@lru_cache(maxsize=8)
def _descriptions(scheme: Scheme) -> list[str]:
    """The point, name, path and next columns."""
    paths = [cell(path.name or str(number)) for number, path in enumerate(scheme.paths)]
    return [
        f"{index},{cell(scheme.point_name(index))},{paths[scheme.path_of[index]]},{'' if after == index else after}"
        for index, after in enumerate(scheme.neighbours[:, 1].tolist())
    ]


@lru_cache(maxsize=8)
def _edges(scheme: Scheme) -> list[str]:
    """For each point, those to which an edge leads from it."""
    ends = defaultdict[int, list[str]](list)
    for start, end in scheme.edges:
        ends[start].append(str(end))
    return [" ".join(ends[index]) for index in range(scheme.size)]


def _block(export: Export, entry: ExportEntry, more: list[str]) -> str:
    frames, index, shape, count = export.frames, entry.index, entry.shape, entry.shape.scheme.size
    number, time = frames.frame_number(index), f"{frames.time(index):.6f}" if frames.is_timed(index) else ""
    start = f"{cell(frames.host_name(index))},{'' if number is None else number},{time}"
    end = f"{shape.origin.value},{'' if shape.confidence is None else f'{shape.confidence:.4f}'}"
    optional: dict[str, Callable[[], list[str]]] = {
        "x_mm,y_mm": lambda: _pairs(shape.points * (entry.scale or math.nan), 4 + 4 * (min(entry.scale or [1]) < 0.01)),
        "object": lambda: [cell(entry.track)] * count,
        "edges": lambda: _edges(shape.scheme),
        "score": lambda: [""] * count if shape.scores is None else [f"{score:.4f}" for score in shape.scores.tolist()],
    }
    states = [_STATE_WORDS[state] for state in shape.states.tolist()]
    columns = [start] * count, _descriptions(shape.scheme), _pairs(shape.points, 4), states, [end] * count
    return "\n".join(map(",".join, zip(*columns, *(optional[name]() for name in more), strict=True)))


def _pairs(points: Points, decimals: int) -> list[str]:
    pair = f"%.{decimals}f,%.{decimals}f"
    return ["," if math.isnan(x) else pair % (x, y) for x, y in points.tolist()]


FORMAT = Format(
    "csv",
    "Table of points (CSV)",
    write,
    read,
    (".csv",),
    r'(^|[,;\t|])[ "]{0,9}x([ _.]?[(\[]?(px|pixels?|[cmuµ]m)[)\]]?)?[ "]{0,9}([,;\t|]|$)',
    Keeps.ALL,
    most_megabytes=512,
    with_images=False,
    tells_lost=True,
)
