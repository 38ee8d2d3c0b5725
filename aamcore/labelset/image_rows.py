"""The cells of `aam-images.csv`: each image's scale and attributes, and marks that have no label to travel in."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

from aamcore.labelset.instance import SWITCHES, Marks

Cells = Mapping[str, Mapping[str, str]]
"""Text by row and column. A row is named as a frame is, or as the file for all of a video's frames."""

SCALE = "scale"
"""The column of mm per pixel."""
RESERVED_COLUMNS = ("image", "frame", SCALE, *SWITCHES, "note")
"""Every other column is an attribute."""
MARK_COLUMNS = frozenset({*SWITCHES, "note"})

_NO = frozenset({"", "0", "no", "n", "false", "f", "-", "nein", "falsch", "non", "faux", "falso", "nee", "onwaar"})
"""As people and spreadsheets write it. Anything else holds the frame back, which is the safe way to be wrong."""
_FRAME_NAME = re.compile(r"(.+):(\d{4,9})", re.DOTALL)


def merged(rows: Cells, changes: Cells) -> dict[str, Mapping[str, str]]:
    """The rows with these cells in them. An empty cell is no cell."""
    result = dict(rows)
    for name, cells in changes.items():
        result[name] = {column: text for column, text in {**rows.get(name, {}), **cells}.items() if text}
        if not result[name]:
            del result[name]
    return result


def joined(*changes: Cells) -> dict[str, Mapping[str, str]]:
    """One change that has the effect of these, in order."""
    result: dict[str, Mapping[str, str]] = {}
    for change in changes:
        result.update({name: {**result.get(name, {}), **cells} for name, cells in change.items()})
    return result


def marks_in(own: Mapping[str, str], of_video: Mapping[str, str]) -> Marks:
    """A frame's own row overrules its video's, whose note is not the frame's."""
    cells = {**of_video, **own}
    return Marks(own.get("note", ""), *(cells.get(name, "").strip().lower() not in _NO for name in SWITCHES))


def cells_for(marks: Marks, of_video: Mapping[str, str], *, in_label: bool) -> dict[str, str]:
    """What a frame's row is to hold. Where its labels carry the marks, it only overrules its video's row."""
    inherited, cells = marks_in({}, of_video), {"note": "" if in_label else marks.note}
    for name in SWITCHES:
        wanted, given = getattr(marks, name), getattr(inherited, name)
        cells[name] = "no" if given and not wanted else "yes" if wanted and not (given or in_label) else ""
    return cells


def parse_scale(text: str) -> float | None:
    """None unless it is a positive number, with a decimal point or comma."""
    try:
        scale = float(text.lower().removesuffix("mm").replace(",", "."))
    except ValueError:
        return None
    return scale if 0 < scale < math.inf else None


def split_row_name(name: str) -> tuple[str, int | None]:
    """The image or video, and the frame's number in it."""
    return (match[1], int(match[2])) if (match := _FRAME_NAME.fullmatch(name)) else (name, None)


def row_name(host: str, number: int | None) -> str:
    return host if number is None else f"{host}:{number:04d}"
