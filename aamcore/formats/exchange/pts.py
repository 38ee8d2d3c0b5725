"""PTS, of Cootes' tools, iBUG and menpo: one file of `x y` lines for each image."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from aamcore.formats.exchange.records import Annotation, Export, Format, Keeps, Source
from aamcore.formats.exchange.schemes import check_count, scheme_from
from aamcore.formats.exchange.text import lines_of, parse_count, parse_point
from aamcore.shapes import Shape
from aamcore.support.errors import FormatError


def read(source: Source, first_pixel: int = 1) -> Iterator[Annotation]:
    """`first_pixel` is the coordinate of the top-left pixel: 1 for iBUG and menpo, 0 for some others."""
    path, count, points = source.path, None, list[tuple[float, float]]()
    for number, line in lines_of(source.text):
        if ":" in line:
            key, value = (part.strip() for part in line.lower().split(":", 1))
            if key == "n_points":
                count = check_count(parse_count(value, path, number), path, number)
            elif key == "image_size_x":
                first_pixel = 0  # the AAM-API's exporter
        elif count is None and not points and line.isdecimal():
            count = check_count(parse_count(line, path, number), path, number)
        elif content := line.strip("{} \t"):
            points.append(parse_point(content, path, number))
            check_count(len(points), path, number)
    if not points:
        raise FormatError(path, "holds no points.")
    if count not in (None, len(points)):
        raise FormatError(path, f"says that it has {count} points, but has {len(points)}.")
    array = np.array(points)
    array[(array == -1).all(axis=1)] = np.nan
    yield Annotation(Shape(array - first_pixel, scheme_from(len(points), path)))


def write(export: Export, first_pixel: int = 1) -> None:
    for entry in export:
        points = [f"{x:.10g} {y:.10g}" for x, y in (entry.known_points + first_pixel).round(4).tolist()]
        lines = ["version: 1", f"n_points: {len(points)}", "{", *points, "}"]
        export.write(f"{export.stem(entry)}.pts", lines, entry.index)


FORMAT = Format(
    "pts", "PTS (iBUG, menpo)", write, read, (".pts",), r"^[ \t]*n_points[ \t]*:", Keeps.TRACKS, most_megabytes=4
)
FROM_ZERO = replace(
    FORMAT,
    name="pts0",
    title="PTS with pixels counted from 0",
    write=partial(write, first_pixel=0),
    read=partial(read, first_pixel=0),
)
