"""TPS, of Rohlf's tpsDig: specimens of landmarks, curves and outlines, with y running upwards from the bottom row."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from aamcore.formats.exchange.records import (
    Annotation,
    Export,
    ExportEntry,
    Format,
    Keeps,
    Quirk,
    Size,
    Source,
    origin_named,
)
from aamcore.formats.exchange.schemes import check_count
from aamcore.formats.exchange.text import is_serial, lines_of, parse_count, parse_point
from aamcore.shapes import LandmarkPath, Origin, Scheme, Shape
from aamcore.support.arrays import Points
from aamcore.support.errors import FormatError

_PATH_NAMES = {"CURVES": "curve", "OUTLINES": "outline"}
_NOT_POINTS = ("CHAIN", "RADII", "RADIIXY")
_ATTRIBUTES = {"ID": "tps_id", "COMMENT": "tps_comment", "VARIABLES": "tps_variables"}
_TRACK = "track="
_UNSCALED = "in pixels"


@dataclass
class _Specimen:
    line: int
    points: list[tuple[float, float]] = field(default_factory=list)
    paths: list[LandmarkPath] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)


def read(source: Source) -> Iterator[Annotation]:
    specimens = _specimens(source)
    schemes = {paths: Scheme(paths) for paths in {tuple(specimen.paths) for specimen in specimens}}
    # tpsDig numbers its specimens. Such an ID says nothing of which image is meant.
    has_serial_ids = is_serial([specimen.fields.get("ID", "") for specimen in specimens])
    for specimen in specimens:
        if specimen.points:  # tpsUtil lists images that are still to be digitised
            found = _annotation(specimen, schemes[tuple(specimen.paths)], source.path)
            name = specimen.fields.get("ID", "")
            if found.image:
                yield found
            elif len(specimens) == 1:
                yield found if has_serial_ids or not name else replace(found, image=name, alias=source.stem)
            elif name:
                yield replace(found, image=name, quirks=found.quirks | (Quirk.SERIAL if has_serial_ids else Quirk.NONE))
            else:
                cause = "this specimen has no IMAGE= or ID= line to say which image it is on."
                raise FormatError(source.path, cause, specimen.line)


def write(export: Export, missing: str = "NA NA") -> None:
    scales = [_square(entry.scale) for entry in export.entries]
    if stretched := sum(bool(entry.scale) and not scale for entry, scale in zip(export.entries, scales, strict=True)):
        export.remark(f"{stretched:,} with no SCALE, since their pixels are not square. The csv format has them in mm.")
    if any(scales) and not all(scales):
        export.remark(f"Only {sum(map(bool, scales)):,} of {len(scales):,} have a scale. The rest are in pixels.")
    if any(np.isnan(entry.known_points).any() for entry in export.entries):
        other = "For tpsDig, export as tpsdig" if missing == "NA NA" else "geomorph needs negNA=TRUE"
        export.remark(f"Missing points are written as {missing}. {other}.")
    lines = (line for entry in export for line in (*_points(export, entry, missing), *_fields(export, entry)))
    export.write("landmarks.tps", lines)
    if export.entries and len(sliders := export.entries[0].shape.scheme.sliders):  # for gpagen's `curves`
        export.write("sliders.csv", ["before,slide,after", *(",".join(map(str, row)) for row in sliders + 1)])


def _specimens(source: Source) -> list[_Specimen]:
    path, lines = source.path, lines_of(source.text)
    specimens, section = list[_Specimen](), ""
    for number, line in lines:
        key, equals, value = (part.strip() for part in line.partition("="))
        key = key.upper()
        if key == "LM3":
            raise FormatError(path, "holds 3-D landmarks, and only 2-D landmarks can be imported.", number)
        if key == "LM":
            specimens.append(_Specimen(number))
        if key in ("LM", *_PATH_NAMES, *_NOT_POINTS):
            section = key
        if not specimens:
            continue  # a title
        specimen = specimens[-1]
        if section in _NOT_POINTS and (not equals or key in _NOT_POINTS):
            source.remark("Chain codes and radii are left out.")
        elif not equals:
            raise FormatError(path, f"{line[:40]!r} is more than the count above it allows for.", number)
        elif key in ("LM", "POINTS"):
            count = parse_count(value, path, number)
            check_count(len(specimen.points) + count, path, number)
            specimen.points += _read_points(lines, count, path, number)
            if key == "LM":
                specimen.paths += [LandmarkPath(1)] * count
            elif count:
                kind = _PATH_NAMES.get(section, "curve")
                name = f"{kind} {1 + sum(each.name.startswith(kind) for each in specimen.paths[-1000:])}"
                specimen.paths.append(LandmarkPath(count, closed=kind == "outline" and count > 2, name=name))
        else:
            specimen.fields[key] = value
    return specimens


def _flip(points: Points, size: Size) -> Points:
    return np.column_stack([points[:, 0], size[1] - 1 - points[:, 1]])


def _read_points(lines: Iterator[tuple[int, str]], count: int, path: Path, start: int) -> list[tuple[float, float]]:
    block = takewhile(lambda numbered: "=" not in numbered[1], islice(lines, count))
    points = [parse_point(line, path, number) for number, line in block]
    if len(points) < count:
        raise FormatError(path, f"{count} points should follow, but only {len(points)} do.", start)
    return points


def _annotation(specimen: _Specimen, scheme: Scheme, path: Path) -> Annotation:
    fields, points = dict(specimen.fields), np.array(specimen.points)
    points[(points == -1).all(axis=1)] = np.nan
    try:
        scale = float(fields.get("SCALE", "").replace(",", ".").replace("NA", "") or 0)
    except ValueError:
        raise FormatError(path, f"the scale must be a number, not {fields['SCALE'][:40]!r}.", specimen.line) from None
    comment, _, standing = fields.get("COMMENT", "").rpartition("; ")
    origin, is_unscaled = origin_named(standing), _UNSCALED in (comment, standing)
    if origin is not Origin.LABEL or is_unscaled:
        del fields["COMMENT"]
    track = fields.pop("VARIABLES")[len(_TRACK) :] if fields.get("VARIABLES", "").startswith(_TRACK) else ""
    return Annotation(
        Shape(points, scheme, origin=origin),
        fields.get("IMAGE") or None,
        name=track,
        category=fields.get("ID", ""),
        to_pixels=_flip,
        scale=scale if 0 < scale < math.inf and not is_unscaled else None,
        attributes={column: fields[key] for key, column in _ATTRIBUTES.items() if fields.get(key) and not track},
        quirks=Quirk.ZERO_IS_MISSING,
    )


def _square(scale: tuple[float, float] | None) -> float | None:
    return scale[0] if scale and math.isclose(*scale, rel_tol=1e-3) else None


def _points(export: Export, entry: ExportEntry, missing: str) -> Iterator[str]:
    scheme, flipped = entry.shape.scheme, _flip(entry.known_points, export.frames.size(entry.index))
    points = [missing if math.isnan(x) else f"{x:.5f} {y:.5f}" for x, y in flipped.tolist()]
    # Many programs skip curves, so paths are landmarks too, unless they are laid out or named as tpsDig's are.
    loose = len(list(takewhile(lambda path: path.size == 1 and not path.name.startswith("curve "), scheme.paths)))
    paths = scheme.paths[loose:]
    closed = [path.closed for path in paths]
    are_named = all(path.name.partition(" ")[0] in _PATH_NAMES.values() for path in paths) and closed == sorted(closed)
    if not (
        are_named
        or ((loose or "tps_curves" in entry.attributes) and all(path.size > 1 and not path.closed for path in paths))
    ):
        loose, paths = scheme.size, ()
    yield from (f"LM={loose}", *points[:loose])
    for key in _PATH_NAMES:
        spans = [
            span for path, span in zip(paths, scheme.spans[loose:], strict=False) if path.closed == (key != "CURVES")
        ]
        yield from [f"{key}={len(spans)}"] * bool(spans)
        for span in spans:
            yield from (f"POINTS={len(span)}", *points[span.start : span.stop])


def _fields(export: Export, entry: ExportEntry) -> Iterator[str]:
    """geomorph takes the first line in which a keyword's letters occur, even within a name such as `CICHLID_01`."""
    given = {key: entry.attributes.get(column, "") for key, column in _ATTRIBUTES.items()}
    name = ".".join(filter(None, (given.get("ID") or export.frames.stem(entry.index), entry.track_key)))
    fields = {"IMAGE": entry.image, "ID": name, "SCALE": repr(scale) if (scale := _square(entry.scale)) else ""}
    fields["VARIABLES"] = f"{_TRACK}{entry.track}" if entry.track else given.get("VARIABLES", "")
    comments = [] if entry.shape.origin is Origin.LABEL else [entry.shape.origin.value]
    if any("SCALE" in text for text in fields.values()):
        if not scale:
            fields["SCALE"], comments = "1", [_UNSCALED, *comments]
        fields = {"SCALE": fields["SCALE"]} | fields
    if "ID" in fields["IMAGE"]:
        fields = {"SCALE": "", "ID": ""} | fields | {"ID": fields["ID"].replace("IMAGE", "Image")}
    fields["COMMENT"] = "; ".join(comments) or given.get("COMMENT", "")
    yield from (f"{key}={' '.join(text.splitlines())}" for key, text in fields.items() if text)


FORMAT = Format(
    "tps",
    "TPS (geomorph, MorphoJ)",
    write,
    read,
    (".tps",),
    r"^[ \t]*LM3?[ \t]*=",
    Keeps.TRACKS,
    most_megabytes=64,
    unitless_scale=True,
)
FOR_TPSDIG = replace(FORMAT, name="tpsdig", title="TPS for tpsDig", write=partial(write, missing="-1.00000 -1.00000"))
