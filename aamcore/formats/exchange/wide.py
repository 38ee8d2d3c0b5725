"""Tables with a row for each shape, and columns such as `x1`, `nose_x` or `nose.x`. SLEAP's analysis CSV is one."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from aamcore.formats.exchange.records import (
    Annotation,
    Export,
    ExportEntry,
    Format,
    Keeps,
    Quirk,
    Source,
    origin_named,
    scored,
)
from aamcore.formats.exchange.schemes import point_names, scheme_from
from aamcore.formats.exchange.text import NOT_2D, check_pixels, column_role, is_serial
from aamcore.formats.table import Numbers, cell, data_rows, encoding_for, rows_from, text_of
from aamcore.media import IMAGE_SUFFIXES, stem_of, suffix_of
from aamcore.shapes import Shape
from aamcore.support.arrays import Indices
from aamcore.support.errors import FormatError

_AXIS = r"(?P<axis>[xyz]|score|likelihood|confidence|conf)"
_UNIT = r"(?:\s*[(\[](?P<unit>\w+)[)\]])?"
_COLUMN_PATTERNS = [
    re.compile(pattern + _UNIT, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(?P<point>.+)[._ :-]{_AXIS}",
        rf"{_AXIS}(?:[._ :-]|(?=\d))(?P<point>.+?)",
        rf"(?P<point>.*\d){_AXIS}",
        r"(?P<point>.*(?-i:[a-z]))(?P<axis>(?-i:[XYZ]))",
    )
]
_SLEAP_VIDEO = re.compile(r".*?\.\d{3}_(.+)\.analysis")
_SLEAP_SCORE = "instance.score"


def read(source: Source) -> Iterator[Annotation]:
    path = source.path
    rows = rows_from(source.text, path, _is_header, "columns such as x1 and y1, or nose.x and nose.y")
    line, header = next(rows)
    header = [text_of(name) for name in header]
    names, places = _point_columns(header, path, line)
    scheme, numbers, used = scheme_from(len(names), path, names), Numbers(path), set(places.ravel().tolist())
    roles = {column_role(name): column for column, name in reversed(list(enumerate(header))) if column not in used}
    is_sleap = _SLEAP_SCORE in header or "frame_idx" in header
    # The empty cell at the end stands for the columns that the table lacks.
    records = [(line, [*fields, ""]) for line, fields in data_rows(rows, len(header), path)]
    images, quirks = _images(source, roles, [fields for _, fields in records], used)
    if not is_sleap:
        quirks |= Quirk.ZERO_IS_MISSING | (Quirk.NONE if "origin" in roles else Quirk.FIRST_FRAME_UNKNOWN)
    for (line, fields), image in zip(records, images, strict=True):
        frame, track, origin, score, unit = (
            fields[roles.get(role, -1)] for role in ("frame", "object", "origin", "confidence", "unit")
        )
        check_pixels(unit, path, line)
        values = np.array([[numbers.read(fields[column], line) for column in point] for point in places.tolist()])
        shape = scored(Shape(values[:, :2], scheme), values[:, 2], numbers.read(score, line))
        if shape.present.any():
            shape = replace(shape, origin=origin_named(origin)) if origin.strip() else shape
            yield Annotation(shape, image, numbers.whole(frame, line), text_of(track), quirks=quirks)
    numbers.settle()


def write(export: Export) -> None:
    axes = ["x", "y", *["score"] * any(entry.is_proposal for entry in export.entries)]
    start = ["image", "frame", *["object"] * bool(export.tracks), "origin", "confidence"]
    header = [*start, *(cell(f"{name}_{axis}") for name in point_names(export.scheme) for axis in axes)]

    def row(entry: ExportEntry) -> list[str]:
        host, number = export.frames.host_name(entry.index), export.frames.frame_number(entry.index)
        place = [cell(host), "" if number is None else str(number), *[cell(entry.track)] * bool(export.tracks)]
        values = np.column_stack([entry.known_points, entry.scores])[:, : len(axes)].ravel().tolist()
        return [*place, entry.shape.origin.value, *map(_number, [entry.shape.confidence, *values])]

    encoding = encoding_for(chain(header, export.tracks, (entry.image for entry in export.entries)))
    export.write("landmarks.csv", map(",".join, chain([header], map(row, export))), encoding=encoding)


def write_for_sleap(export: Export) -> None:
    """SLEAP's has one video, which its file's name gives. A set of several files gets sleap-io's `video_path`."""
    frames = export.frames
    points = (cell(f"{name}.{axis}") for name in point_names(export.scheme) for axis in ("x", "y", "score"))
    header = ["track", "frame_idx", _SLEAP_SCORE, *points, *["video_path"] * (not frames.is_sequence)]

    def row(entry: ExportEntry) -> list[str]:
        values = np.column_stack([entry.shape.points, entry.scores])
        values[~entry.shape.placed] = np.nan
        score = (entry.shape.confidence or 0) if entry.is_proposal else None
        start = [cell(entry.track), str(frames.frame_number(entry.index) or 0)]
        end = [cell(frames.host_name(entry.index))] * (not frames.is_sequence)
        return [*start, *map(_number, [score, *values.ravel().tolist()]), *end]

    video = f".000_{stem_of(frames.path.name)}" * frames.is_sequence
    export.write(f"labels{video}.analysis.csv", map(",".join, chain([header], map(row, export))))


def _number(value: float | None) -> str:
    return "" if value is None or math.isnan(value) else f"{value:.4f}"


def _parts(name: str) -> re.Match[str] | None:
    return next((match for pattern in _COLUMN_PATTERNS if (match := pattern.fullmatch(name[:300]))), None)


def _is_header(fields: list[str]) -> bool:
    """The fields are in lower case, so a name such as `noseX` is only guessed at."""
    starts = {field[:-1] for field in fields if field.endswith("x")} & {f[:-1] for f in fields if f.endswith("y")}
    return bool(starts) or {"x", "y"} <= {match["axis"] for match in map(_parts, fields) if match}


def _point_columns(header: list[str], path: Path, line: int) -> tuple[list[str], Indices]:
    """The points' names, and (n, 3): the columns of each one's x, y and score, or -1."""
    points = defaultdict[str, dict[str, int]](dict)
    for column, name in enumerate(header):
        if match := _parts(name):
            axis = match["axis"].lower() if len(match["axis"]) == 1 else "score"
            check_pixels(match["unit"] or "", path, line)
            if points[match["point"]].setdefault(axis, column) != column:
                raise FormatError(path, f"has two {axis} columns for the point {match['point']!r}.", line)
    whole = {name: axes for name, axes in points.items() if {"x", "y"} <= set(axes)}
    if any("z" in axes for axes in whole.values()):
        raise FormatError(path, NOT_2D, line)
    if not whole:
        raise FormatError(path, "needs an x and a y column for each point.", line)
    if lone := [name for name, axes in points.items() if name.isdecimal() and name not in whole]:
        raise FormatError(path, f"needs an x and a y column for each point, and point {lone[0]} lacks one.", line)
    for name in whole:
        check_pixels(name if name.lower() in ("mm", "cm", "um", "µm") else "", path, line)
    is_numbered = all(name.isdecimal() and len(name) < 10 for name in whole)
    names = sorted(whole, key=int) if is_numbered else list(whole)
    return names, np.array([[whole[name].get(axis, -1) for axis in ("x", "y", "score")] for name in names])


def _images(
    source: Source, roles: dict[str, int], rows: list[list[str]], used: set[int]
) -> tuple[list[str | None], Quirk]:
    """Each row's image: from the column that is called so, or that holds images' names, or that names specimens."""
    sample = enumerate(rows[0] if rows else ())
    with_images = (at for at, field in sample if at not in used and suffix_of(field.strip()) in IMAGE_SUFFIXES)
    column, is_certain = roles.get("image", next(with_images, None)), True
    if column is None and "frame" not in roles:
        column, is_certain = (
            next((roles[role] for role in ("specimen", "name", "path", "") if role in roles), None),
            False,
        )
    if column is None:
        match = _SLEAP_VIDEO.fullmatch(source.path.stem)
        if "frame" in roles or len(rows) == 1 or "object" in roles:
            return [match[1] if match else None] * len(rows), Quirk.NONE
        return [f"row {number}" for number in range(1, len(rows) + 1)], Quirk.SERIAL
    names = [text_of(fields[column]) for fields in rows]
    return [name or None for name in names], Quirk.SERIAL if not is_certain and is_serial(names) else Quirk.NONE


FORMAT = Format(
    "wide",
    "Table with a row for each shape (CSV)",
    write,
    read,
    (".csv",),
    r'(^|[,;\t|])[ "]{0,9}x([._ :-]\w|\d)|([._ :\d-]x|(?-i:[a-z]X))( ?[(\[]\w{1,9}.)?[ "]{0,9}[,;\t|]',
    Keeps.NAMES | Keeps.TRACKS | Keeps.SCORES,
    most_megabytes=512,
    with_images=False,
    one_layout=True,
)
SLEAP_ANALYSIS = replace(
    FORMAT, name="sleap-csv", title="SLEAP analysis CSV", write=write_for_sleap, signature=r"\binstance\.score\b"
)
