"""ImageJ's Results table of point selections: a row for each click, with slices and frames counted from 1."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from aamcore.formats.exchange.records import Annotation, Format, Quirk, Source
from aamcore.formats.exchange.schemes import scheme_from
from aamcore.formats.table import Numbers, rows_from, text_of, without_totals
from aamcore.shapes import Shape
from aamcore.support.errors import FormatError

_SUMMARY_ROWS = ("Mean", "SD", "Min", "Max")
_HAS = r'(.{0,999}[,;\t])?[ "]{0,3}%s[ "]{0,3}([,;\t]|$)'
"""A header line with this column."""
_POSITION = re.compile(r"[:\s][tz]:(\d{1,9})/|:(\d{1,9})$")


def read(source: Source) -> Iterator[Annotation]:
    path = source.path
    rows = rows_from(source.text, path, lambda fields: {"x", "y"} <= set(fields), "columns named X and Y")
    header, numbers = [text_of(name).lower() for name in next(rows)[1]], Numbers(path)
    if {"slice", "frame"} <= set(header):
        raise FormatError(path, "counts both slices and frames. Measure on a stack that has only one of them.")
    clicks = defaultdict[tuple[str, int | None, str], list[tuple[float, float]]](list)
    for line, fields in without_totals(rows):
        row = dict(zip(header, map(text_of, fields), strict=False))
        x, y = (numbers.read(row.get(axis, ""), line) for axis in "xy")
        label = row.get("label", "")
        if (
            label in _SUMMARY_ROWS
            or fields[0].strip() in _SUMMARY_ROWS
            or (math.isnan(x) and not fields[0].strip().isdecimal())
        ):
            continue
        in_label = "".join(match.groups("")) if (match := _POSITION.search(label)) else ""
        if (position := numbers.whole(row.get("frame") or row.get("slice") or in_label, line)) == 0:
            raise FormatError(path, "has a slice or frame 0, and ImageJ counts them from 1.", line)
        # A label is the window's title, then perhaps a selection's name, and then perhaps a slice's.
        title, *rest = label.split(":")
        clicks[":".join([title, *rest[-1:] * bool(position)]), position, row.get("counter", "")].append((x, y))
    numbers.settle()
    for (label, position, counter), points in _with_counters_as_points(clicks).items():
        title, _, slice_name = label.partition(":")
        yield Annotation(
            Shape(np.array(points), scheme_from(len(points), path)),
            title or None,
            None if position is None else position - 1,
            counter,
            alias="" if slice_name.isdecimal() else slice_name,  # in a stack that was made of a folder, an image's name
            quirks=Quirk.IMAGEJ_UNITS,
        )


def _with_counters_as_points(
    clicks: dict[tuple[str, int | None, str], list[tuple[float, float]]],
) -> dict[tuple[str, int | None, str], list[tuple[float, float]]]:
    """Counters tell objects apart, unless each has one click on an image: then they are the points of one."""
    counters = sorted({counter for _, _, counter in clicks}, key=lambda counter: counter.zfill(9))
    if not 1 < len(counters) <= 100 or any(len(points) > 1 for points in clicks.values()):
        return clicks
    return {
        (label, position, ""): [clicks.get((label, position, each), [(math.nan, math.nan)])[0] for each in counters]
        for label, position in dict.fromkeys(key[:2] for key in clicks)
    }


FORMAT = Format(
    "imagej",
    "ImageJ's Results table",
    None,
    read,
    (".csv", ".xls"),
    # What it measures gives it away, or else its first column, whose name is a space.
    rf"^(?={_HAS % 'x'})(?={_HAS % 'y'})(?!{_HAS % '(image|file|point|landmark)'})"
    rf'(?=(?={_HAS % "area"}){_HAS % "mean"}|{_HAS % "slice"}|"? "?[,;\t]|[,;\t]Label\b)',
    most_megabytes=512,
)
