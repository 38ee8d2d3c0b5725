"""Plain files of points: one for each image, with `x y` or `name x y` on each line."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from aamcore.formats.exchange.records import Annotation, Format, Quirk, Source
from aamcore.formats.exchange.schemes import check_count, scheme_from
from aamcore.formats.exchange.text import NUMBER, lines_of, parse_point
from aamcore.shapes import Shape
from aamcore.support.errors import FormatError

_NAME = r"(?!nan?\b)[^\W\d][^,;\t\n]{0,99}?"
_NAMED = re.compile(rf"([^\W\d][^;\t]*)[;\t](?=[^;\t]+[;\t])|({_NAME})[ ,;\t]+(?=[-\d.]|nan?\b)", re.IGNORECASE)
"""A name in a field of its own may end in a number."""
_GAP = r'[ ,;\t"]{1,20}'
_POINT = rf'[ \t"]{{0,20}}({_NAME}{_GAP})?{NUMBER}{_GAP}{NUMBER}({_GAP}{NUMBER})?[ \t"]*$'


def read(source: Source) -> Iterator[Annotation]:
    path, lines = source.path, list(lines_of(source.text.replace('"', "")))
    count = int(lines.pop(0)[1]) if lines and re.fullmatch(r"[0-9]{1,9}", lines[0][1]) else None
    if lines and re.fullmatch(r"x\W+y", lines[0][1], re.IGNORECASE):
        del lines[0]
    if count not in (None, check_count(len(lines), path)):
        raise FormatError(path, f"says that it has {count} points, but has {len(lines)}.")
    names, points = [], []
    for number, line in lines:
        named = _NAMED.match(line)
        names.append((named[1] or named[2]).strip() if named else "")
        points.append(parse_point(line[named.end() :] if named else line, path, number))
    if points:
        shape = Shape(np.array(points), scheme_from(len(points), path, names))
        yield Annotation(shape, quirks=Quirk.ZERO_IS_MISSING | Quirk.IMAGEJ_UNITS)


FORMAT = Format(
    "xy",
    "Plain x and y, a file for each image",
    None,
    read,
    (".txt", ".xy"),
    rf"\A\s{{0,99}}([#%].*\n\s{{0,99}}){{0,30}}(\d+\s*\n|x[ \t]+y\s*\n)?{_POINT}\s{{0,99}}({_POINT}|\Z)",
    most_megabytes=4,
)
