"""TPS, of Rohlf's tpsDig: specimens of landmarks and curves, with y running upwards from the bottom row."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from aamcore.formats.exchange.records import Annotation, Entry, Export, Format, Size, origin_named
from aamcore.formats.exchange.schemes import check_count
from aamcore.formats.exchange.text import lines_of, parse_count, parse_point
from aamcore.shapes import LandmarkPath, Origin, Scheme, Shape
from aamcore.support.arrays import Points
from aamcore.support.errors import FormatError

_MISSING = -1.0


@dataclass
class _Specimen:
    line: int
    points: list[tuple[float, float]] = field(default_factory=list)
    paths: list[LandmarkPath] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)


def read(text: str, path: Path) -> Iterator[Annotation]:
    specimens: list[_Specimen] = []
    lines = lines_of(text)
    for number, line in lines:
        key, equals, value = (part.strip() for part in line.partition("="))
        key = key.upper()
        if key == "LM3":
            raise FormatError(path, "holds 3-D landmarks, and only 2-D landmarks can be imported.", number)
        if key == "LM":
            specimens.append(_Specimen(number))
        if not specimens:
            continue  # a title
        specimen = specimens[-1]
        if not equals:
            raise FormatError(path, f"{line[:40]!r} is more than the count above it allows for.", number)
        if key in ("LM", "POINTS"):
            count = parse_count(value, path, number)
            check_count(len(specimen.points) + count, path, number)
            specimen.points += _points(lines, count, path, number)
            curve = [LandmarkPath(count, closed="OUTLINES" in specimen.fields and count > 2)] if count else []
            specimen.paths += [LandmarkPath(1)] * count if key == "LM" else curve
        else:
            specimen.fields[key] = _scale(value, path, number) if key == "SCALE" else value
    schemes = {paths: Scheme(paths) for paths in {tuple(specimen.paths) for specimen in specimens}}
    for specimen in specimens:
        if specimen.points:  # tpsUtil lists images that are still to be digitised
            yield _annotation(specimen, schemes[tuple(specimen.paths)], path, alone=len(specimens) == 1)


def write(export: Export) -> None:
    export.write("landmarks.tps", (line for entry in export for line in _lines(export, entry)))


def _flip(points: Points, size: Size) -> Points:
    return np.column_stack([points[:, 0], size[1] - 1 - points[:, 1]])


def _points(lines: Iterator[tuple[int, str]], count: int, path: Path, start: int) -> list[tuple[float, float]]:
    block = takewhile(lambda numbered: "=" not in numbered[1], islice(lines, count))
    points = [parse_point(line, path, number) for number, line in block]
    if len(points) < count:
        raise FormatError(path, f"{count} points should follow, but only {len(points)} do.", start)
    return points


def _scale(word: str, path: Path, number: int) -> str:
    try:
        return repr(float(word.replace(",", "."))) if word else ""
    except ValueError:
        raise FormatError(path, f"the scale must be a number, not {word[:40]!r}.", number) from None


def _annotation(specimen: _Specimen, scheme: Scheme, path: Path, alone: bool) -> Annotation:
    fields, points = specimen.fields, np.array(specimen.points)
    points[(points == _MISSING).all(axis=1)] = np.nan
    image = fields.get("IMAGE") or (None if alone else fields.get("ID"))
    if not image and not alone:
        raise FormatError(path, "this specimen has no IMAGE= or ID= line to say which image it is on.", specimen.line)
    origin = origin_named(fields.get("COMMENT"))
    kept = ("ID", "SCALE", "CURVES") if origin is not Origin.LABEL else ("ID", "SCALE", "CURVES", "COMMENT")
    extras = {key: fields[key] for key in kept if fields.get(key)}
    return Annotation(
        Shape(points, scheme, origin=origin), image, name=fields.get("ID", ""), to_pixels=_flip, extras=extras
    )


def _lines(export: Export, entry: Entry) -> Iterator[str]:
    frames, scheme = export.frames, entry.shape.scheme
    flipped = np.nan_to_num(_flip(entry.known_points, frames.size(entry.index)), nan=_MISSING)
    points = [f"{x:.5f} {y:.5f}" for x, y in flipped.tolist()]
    # Many programs skip curves, so paths are landmarks too, unless they are laid out as tpsDig does it.
    landmarks = len(list(takewhile(lambda path: path.size == 1, scheme.paths)))
    curves = scheme.spans[landmarks:]
    is_curve = [path.size > 1 and not path.closed for path in scheme.paths[landmarks:]]
    if not (all(is_curve) and (landmarks or "CURVES" in entry.extras)):
        landmarks, curves = scheme.size, ()
    yield from (f"LM={landmarks}", *points[:landmarks])
    if curves:
        yield f"CURVES={len(curves)}"
    for span in curves:
        yield from (f"POINTS={len(span)}", *points[span.start : span.stop])

    fields = {"IMAGE": entry.image, "ID": frames.stem(entry.index), **entry.extras}
    spacing = frames.spacing(entry.index)
    if spacing and math.isclose(*spacing, rel_tol=1e-3):
        fields.setdefault("SCALE", repr(spacing[0]))
    if entry.shape.origin is not Origin.LABEL:
        fields["COMMENT"] = entry.shape.origin.value
    for key in ("IMAGE", "ID", "SCALE", "COMMENT"):
        if key in fields:
            yield f"{key}={' '.join(fields[key].splitlines())}"


FORMAT = Format("tps", "TPS (tpsDig, geomorph, MorphoJ)", write, read, ".tps", r"^[ \t]*LM3?[ \t]*=", most_megabytes=64)
