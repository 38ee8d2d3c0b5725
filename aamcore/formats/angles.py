"""The table that gives each label a person and an angle: CSV with the columns `file,person,angle`."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from aamcore.formats.table import NO_VALUE, Numbers, data_rows, rows_from, text_of, write_table
from aamcore.formats.text_file import read_text
from aamcore.support.errors import AamError, FormatError

_WIDEST = 120.0
_COLUMNS = "file", "person", "angle"
_SYNONYMS = {"filename": "file", "file name": "file", "image": "file", "subject": "person", "yaw": "angle"}
_DEGREES = re.compile(r"[\s_]*[(\[]?(°|º|deg\.?|degrees?)[)\]]?$", re.IGNORECASE)


class AngleRow(NamedTuple):
    file: Path
    """An image or its ASF file."""
    person: str
    angle: float | None
    """Degrees from the front. None where the cell is empty."""
    line: int = 0


def read_angles(path: str | os.PathLike[str]) -> list[AngleRow]:
    """Each `file` is joined to the table's folder. The `person` column may be left out, and others are ignored."""
    path = Path(path)
    text = read_text(path, most_megabytes=64)
    rows = rows_from(text, path, lambda row: {"file", "angle"} <= {*_names(row)}, "file, person and angle")
    line, header = next(rows)
    names = _names(header)
    if twice := [name for name in _COLUMNS if names.count(name) > 1]:
        raise FormatError(path, f"has two columns for {twice[0]}.", line)
    numbers, found = Numbers(path), []
    for line, fields in data_rows(rows, len(names), path):
        if _names(fields) == names:  # tables that were pasted together
            continue
        cells = dict(zip(names, fields, strict=True))
        file, person, angle = (text_of(cells.get(name, "")) for name in _COLUMNS)
        if not file or "\0" in file:
            raise FormatError(path, "this row names no file.", line)
        person, degrees = "" if person.lower() in NO_VALUE else person, _angle(angle, numbers, path, line)
        found.append(AngleRow(path.parent / file.replace("\\", "/"), person, degrees, line))
    numbers.settle()
    return found


def write_angles(path: str | os.PathLike[str], rows: Iterable[AngleRow]) -> None:
    folder = Path(path).absolute().parent

    def name(file: Path) -> str:
        return Path(os.path.relpath(file, folder) if file.anchor == folder.anchor else file).as_posix()

    write_table(path, [_COLUMNS, *((name(row.file.absolute()), row.person, row.angle) for row in rows)])


def parse_angle(text: str) -> float | None:
    """What a person typed, read as a cell of the table is."""
    try:
        return _angle(text, Numbers(Path()), Path(), 0)
    except FormatError as error:
        raise AamError(f"The angle was not changed: {error.cause}") from error


def _names(header: list[str]) -> list[str]:
    names = (_DEGREES.sub("", text_of(field).lower()) for field in header)
    return [_SYNONYMS.get(name, name) for name in names]


def _angle(field: str, numbers: Numbers, path: Path, line: int) -> float | None:
    angle = numbers.read(_DEGREES.sub("", field), line)
    if math.isnan(angle):
        return None
    if 360 - _WIDEST <= angle <= 360:
        return angle - 360
    if abs(angle) > _WIDEST:
        cause = f"the angle {angle:g} is not from -{_WIDEST:g} to {_WIDEST:g}. Count degrees from the front."
        raise FormatError(path, cause, line)
    return angle
