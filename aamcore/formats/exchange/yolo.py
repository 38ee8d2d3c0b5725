"""Ultralytics YOLO pose: a file for each image, with a line for each object, in fractions of the image's size."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from aamcore.formats.exchange import records
from aamcore.formats.exchange.records import Annotation, Export, ExportEntry, Format, Keeps, Size, Source, scored
from aamcore.formats.exchange.schemes import point_names, skeleton_from
from aamcore.formats.exchange.settings_files import settings_for, words_in, write_settings
from aamcore.formats.exchange.text import lines_of
from aamcore.media import Frames, suffix_of
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.support.arrays import Floats, Points
from aamcore.support.errors import FormatError

_BOX = 5
"""The class and the box come before the points."""


def read(source: Source) -> Iterator[Annotation]:
    settings = settings_for(source, "kpt_shape")
    # The images are in a folder called `images`, where the labels are in one called `labels`.
    before, found, after = f"/{source.stem}".rpartition("/labels/")
    image = f"{before}/images/{after}"[1:] if found else source.stem
    for line, content in lines_of(source.text):
        try:
            values = np.array(content.replace(",", ".").split(), float)
        except ValueError:
            raise FormatError(source.path, f"numbers belong here, not {content[:40]!r}.", line) from None
        count, width = _layout(values, settings, source, line)
        rows, rest = values[_BOX : _BOX + count * width].reshape(count, width), values[_BOX + count * width :]
        if (np.abs(rows[:, :2]) > 2).any():
            raise FormatError(source.path, "has points that are not fractions of the image's size in pixels.", line)
        third = rows[:, 2] if width == 3 else np.full(count, 2)
        is_scored = not np.isin(third, (0, 1, 2)).all()
        states = np.where((third == 1) & (third == 2).any(), PointState.OCCLUDED, PointState.PLACED)
        states[(third == 0) | (rows[:, :2] == 0).all(axis=1) | (rows[:, :2] == -1).all(axis=1)] = PointState.MISSING
        # A prediction may end in its confidence, and then in its track's number.
        track = f"{rest[-1]:.0f}" if len(rest) == 2 or (len(rest) and rest[-1] >= 1 and is_scored) else ""
        confidence = rest[0] if len(rest) > bool(track) else np.nan
        shape = Shape(rows[:, :2], _scheme(source, settings, f"{values[0]:.0f}", count), states)
        if shape.present.any():
            yield Annotation(
                scored(shape, third if is_scored else None, confidence),
                image,
                name=track,
                category=str(_of_class(settings.get("names"), f"{values[0]:.0f}", str) or ""),
                alias=after,
                to_pixels=_to_pixels,
            )


def write(export: Export) -> None:
    frames, scheme = export.frames, export.scheme
    for entries in export.by_frame():
        index = entries[0].index
        lines = [_line(export, entry, frames.size(index)) for entry in entries]
        export.write(f"labels/{frames.stem(index)}.txt", filter(None, lines), index)
    order = scheme.mirror_order
    settings = {"train": "images", "val": "images", "names": {0: "object"}, "kpt_shape": [scheme.size, 3]}
    settings |= {} if order is None else {"flip_idx": order.tolist()}
    settings |= {"kpt_names": {0: list(point_names(scheme))}, "skeleton": (scheme.lines + 1).tolist()}
    write_settings(export, "data.yaml", settings)


def _to_pixels(points: Points, size: Size) -> Points:
    return points * size - 0.5


def _picture_name(frames: Frames, index: int) -> str:
    """A label's name is its image's less the suffix, so `1.png` beside `1.jpg` gets the suffix twice."""
    return posixpath.join("images", frames.stem(index) + suffix_of(records.picture_name(frames, index)))


def _layout(values: Floats, settings: dict[str, Any], source: Source, line: int) -> tuple[int, int]:
    """(points, numbers for each). Without `kpt_shape`, only visibilities tell points from the corners of a polygon."""
    stated = words_in(settings.get("kpt_shape"))
    if re.fullmatch(r"[1-9][0-9]{0,8} [23]", " ".join(stated)):
        count, width = map(int, stated)
        if not 0 <= len(values) - _BOX - count * width <= 2:
            raise FormatError(source.path, f"has {len(values)} numbers, which does not fit its kpt_shape.", line)
        return count, width
    if len(values) > _BOX and (len(values) - _BOX) % 3 == 0 and np.isin(values[_BOX + 2 :: 3], (0, 1, 2)).all():
        return (len(values) - _BOX) // 3, 3
    raise FormatError(source.path, "needs the data.yaml that gives its kpt_shape, in this folder or above it.", line)


def _of_class(setting: Any, number: str, kind: type) -> Any:
    """Settings by class are lists or dicts."""
    by_number = dict(zip(map(str, range(len(setting))), setting, strict=True)) if isinstance(setting, list) else setting
    value = by_number.get(number) if isinstance(by_number, dict) else None
    return value if isinstance(value, kind) else None


def _scheme(source: Source, settings: dict[str, Any], number: str, count: int) -> Scheme:
    known, key = source.findings.companions, (source.path.parent, number, count)
    if key not in known:
        names = words_in(_of_class(settings.get("kpt_names"), number, list))
        lines = settings["skeleton"] if isinstance(settings.get("skeleton"), list) else []
        edges = [[end - 1 for end in ends] for ends in map(_numbers, lines) if len(ends) == 2]
        pairs = enumerate(_numbers(settings.get("flip_idx")))
        known[key] = skeleton_from(names if len(names) == count else [""] * count, source.path, edges, pairs)
    scheme: Scheme = known[key]
    return scheme


def _numbers(setting: Any) -> list[int]:
    return [int(word) for word in words_in(setting) if re.fullmatch(r"[0-9]{1,9}", word)]


def _line(export: Export, entry: ExportEntry, size: Size) -> str:
    points = (entry.known_points + 0.5) / size
    inside = np.asarray(((points >= 0) & (points <= 1)).all(axis=1))
    if (~inside & ~np.isnan(points[:, 0])).any():
        export.remark("Points outside the image are written as missing, since YOLO would refuse the whole image.")
    if entry.is_proposal:
        export.remark("YOLO's labels cannot say which shapes are proposals.")
    if not inside.any():
        return ""
    # A box that only just held the points would cut off the object, or have no width.
    margin = 0.1 * max((np.ptp(points[inside], axis=0) * size).max(), 10) / np.array(size)
    low, high = (points[inside].min(axis=0) - margin).clip(0, 1), (points[inside].max(axis=0) + margin).clip(0, 1)
    rows = zip(np.where(inside[:, None], points, 0).tolist(), (inside * (1 + entry.shape.placed)).tolist(), strict=True)
    box = " ".join(f"{value:.8f}" for value in (*(low + high) / 2, *(high - low)))
    return f"0 {box} " + " ".join(f"{x:.8f} {y:.8f} {visibility}" for (x, y), visibility in rows)


FORMAT = Format(
    "yolo",
    "YOLO pose",
    write,
    read,
    (".txt",),
    r"\A\s{0,99}\d{1,4}(\.0+)?([ \t]+-?[01]([.,]\d+)?(e-\d+)?){6}\s",
    Keeps.NAMES | Keeps.EDGES,
    picture_name=_picture_name,
    one_layout=True,
)
