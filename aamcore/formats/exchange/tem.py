"""The templates of WebMorph and Psychomorph: for each image, its points, and then the lines that pass through them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from aamcore.formats.exchange.records import Annotation, Export, Format, Keeps, Source
from aamcore.formats.exchange.schemes import check_count, scheme_from
from aamcore.formats.exchange.text import lines_of, parse_count, parse_point
from aamcore.shapes import Shape
from aamcore.support.errors import FormatError


def read(source: Source) -> Iterator[Annotation]:
    path, lines = source.path, list(lines_of(source.text)) or [(1, "")]
    count = check_count(parse_count(lines[0][1], path, lines[0][0]), path)
    points = [parse_point(line, path, number) for number, line in lines[1 : count + 1]]
    if len(points) < count:
        raise FormatError(path, f"says that it has {count} points, but has {len(points)}.")
    words = ((word, path, number) for number, line in lines[count + 1 :] for word in line.split())
    numbers, edges = (parse_count(*word) for word in words), list[tuple[int, int]]()
    try:
        for _ in range(next(numbers, 0)):
            closed, size = next(numbers), next(numbers)
            through = [next(numbers) for _ in range(size)]
            edges += pairwise(through + through[:1] * bool(closed))
    except StopIteration:
        raise FormatError(path, "ends before its last line does.", lines[-1][0]) from None
    if points:
        yield Annotation(Shape(np.array(points), scheme_from(count, path, (), edges)))


def write(export: Export) -> None:
    for entry in export:
        scheme, points = entry.shape.scheme, entry.known_points
        if np.isnan(points).any():
            export.remark("A template cannot say that a point is missing, so such points are at -1 -1.")
        if entry.is_proposal:
            export.remark("A template cannot say that it is a proposal.")
        paths = zip(scheme.paths, scheme.spans, strict=True)
        strokes = [(path.closed, list(span)) for path, span in paths if path.connected and path.size > 1]
        strokes += [(False, edge) for edge in scheme.lines[len(scheme.segments) :].tolist()]
        lines = [str(len(points)), *(f"{x:.4f}\t{y:.4f}" for x, y in np.nan_to_num(points, nan=-1).tolist())]
        lines.append(str(len(strokes)))
        lines += [f"{closed:d}\n{len(through)}\n{' '.join(map(str, through))}" for closed, through in strokes]
        export.write(f"{export.stem(entry)}.tem", lines, entry.index)


FORMAT = Format("tem", "WebMorph templates", write, read, (".tem",), "", Keeps.EDGES | Keeps.TRACKS, most_megabytes=4)
