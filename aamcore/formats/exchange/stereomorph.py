"""StereoMorph's shape files: one for each image, with matrices between tags that only look like XML."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from aamcore.formats.exchange.records import Annotation, Format, Source
from aamcore.formats.exchange.schemes import check_count, scheme_from
from aamcore.formats.exchange.text import MILLIMETRES, parse_point
from aamcore.shapes import Shape
from aamcore.support.errors import FormatError

_LANDMARKS = re.compile(r"<landmarks\.pixel ([^<>]*)>([^<]*)</landmarks\.pixel>")
_SCALE = re.compile(r"<scaling [^<>]*>\s*(\d+\.?\d*(?:e-?\d{1,2})?)\s*<")
_UNIT = re.compile(r"<scaling\.units [^<>]*>\s*(\w+)\s*<")


def read(source: Source) -> Iterator[Annotation]:
    text, path = source.text, source.path
    if "<curves.pixel" in text or "<curves.control" in text:
        source.remark("StereoMorph's curves are left out: they have no fixed number of points.")
    if not (match := _LANDMARKS.search(text)):
        cause = (
            "has 3-D landmarks, or scaled ones, but none in pixels." if "<landmarks" in text else "has no landmarks."
        )
        raise FormatError(path, cause)
    if "type=matrix" not in match[1] or "ncol=2" not in match[1]:
        raise FormatError(path, "has landmarks on several views. Import the file of each view.")
    lines = enumerate(match[2].split("\n"), text.count("\n", 0, match.start()) + 1)
    rows = [(number, line.strip()) for number, line in lines if line.strip()]["colnames=TRUE" in match[1] :]
    check_count(len(rows), path)
    names, points = [], []
    for number, line in rows:
        words = line.rsplit(maxsplit=2)
        names.append("".join(words[:-2]))
        points.append(parse_point(" ".join(words[-2:]), path, number))
    scale, unit = _SCALE.search(text), _UNIT.search(text)
    millimetres = float(scale[1]) * MILLIMETRES.get(unit[1], 0) if scale and unit else None
    if points:
        yield Annotation(Shape(np.array(points), scheme_from(len(names), path, names)), scale=millimetres or None)


FORMAT = Format("stereomorph", "StereoMorph shapes", None, read, (".txt",), r"<shapes type=list|<landmarks\.pixel type")
