"""The note on line 3 of an ASF file's header, which says what the label means.

It is free text on that one line, because other readers count the lines: `AAM Workbench 2; origin=label; occluded=3-5`.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np

from aamcore.shapes import MOST_POINTS, Origin, PointState, Shape
from aamcore.support.arrays import Array, Floats
from aamcore.support.errors import FormatError, NewerFormatError
from aamcore.support.migrations import Migrations, current_version, migrated

_MIGRATIONS: Migrations[dict[str, str]] = (dict,)  # version 2 only adds fields
NOTE_VERSION = current_version(_MIGRATIONS)

_NOTE = re.compile(r"written:\s+AAM\sWorkbench\s(\d{1,9})\b([^\n]*)", re.IGNORECASE)
_FIELD = re.compile(r"\b(\w+)=([^;\s]+)")
_SWITCHES = "first_track", "excluded", "half_done", "no_training", "unusual"


@dataclass(frozen=True)
class LabelNote:
    """What a set records with a label, so that it survives a copy or a rename."""

    point_ids: tuple[int, ...] = ()
    """The scheme's id of each point in the file. Empty where they are taken to be in the set's order."""
    excluded: bool = False
    half_done: bool = False
    unusual: bool = False
    text: str = ""
    first_track: bool = False
    """The file's name, such as `a.old.asf`, only looks like another track's."""
    no_training: bool = False


NO_NOTE = LabelNote()


class AsfHeader(NamedTuple):
    """All that a file says besides its points."""

    host: str = ""
    version: int = 0
    """Of the note; 0 for another tool's file, which is a label."""
    origin: Origin = Origin.LABEL
    confidence: float | None = None
    has_estimates: bool = False
    note: LabelNote = NO_NOTE


def format_note(shape: Shape, note: LabelNote) -> str:
    fields = [f"AAM Workbench {NOTE_VERSION}", f"origin={shape.origin.value}"]
    if shape.confidence is not None and np.isfinite(shape.confidence):
        fields.append(f"confidence={min(max(float(shape.confidence), 0.0), 1.0)!r}")
    for state in map(PointState, np.unique(shape.states[~shape.placed]).tolist()):
        fields.append(f"{state.name.lower()}={format_runs(tuple(np.flatnonzero(shape.states == state).tolist()))}")
    fields += [f"{name}=1" for name in _SWITCHES if getattr(note, name)]
    if note.point_ids:
        fields.append(f"ids={format_runs(note.point_ids)}")
    if shape.scores is not None and len(shape.scores):
        fields.append(f"scores={','.join(map(str, np.rint(100 * shape.scores).astype(int).tolist()))}")
    if note.text:
        fields.append(f"note={quote(note.text, errors='surrogatepass')}")
    return "; ".join(fields)


def read_header(text: str, host: str) -> AsfHeader:
    """As much as can be read of a file's note. `read_points_note` says what is wrong with the rest."""
    if not (match := _NOTE.search(text)):
        return AsfHeader(host)
    fields = _fields(match[2])
    origin, confidence, ids, remark = Origin.LABEL, None, tuple[int, ...](), fields.get("note", "")
    with suppress(ValueError):
        remark = unquote(remark, errors="surrogatepass")
    with suppress(ValueError):
        origin, confidence = _origin_and_confidence(fields)
        ids = parse_runs(fields.get("ids", ""))
    note = LabelNote(ids, text=remark, **{name: fields.get(name, "0") != "0" for name in _SWITCHES})
    return AsfHeader(host, int(match[1]), origin, confidence, "estimated" in fields, note)


def read_points_note(text: str, count: int, path: str | os.PathLike[str]) -> tuple[Array, Floats | None]:
    """The state and the score of each of a file's `count` points. Raises if the note is damaged or too new."""
    states = np.zeros(count, np.uint8)
    if not (match := _NOTE.search(text)):
        return states, None
    line = text.count("\n", 0, match.start()) + 1
    try:
        fields = migrated(_fields(match[2]), int(match[1]), _MIGRATIONS, path)
        _origin_and_confidence(fields)
        parse_runs(fields.get("ids", ""))
        for state in PointState:
            states[[index for index in parse_runs(fields.get(state.name.lower(), "")) if index < count]] = state
        scores = np.array(fields.get("scores", "").replace(",", " ").split(), np.float64) / 100
    except NewerFormatError:
        raise NewerFormatError(path, "was written by a newer AAM Workbench. Upgrade to read it.", line) from None
    except ValueError as error:
        raise FormatError(path, f"the note on what the label means is damaged: {error}.", line) from error
    return states, scores if 0 < count == len(scores) else None


@lru_cache(maxsize=64)
def format_runs(numbers: tuple[int, ...]) -> str:
    """Such as `3-5,9`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)


@lru_cache(maxsize=64)
def parse_runs(text: str) -> tuple[int, ...]:
    """The inverse of `format_runs`. Raises ValueError."""
    numbers: list[int] = []
    for first, _, last in (run.partition("-") for run in text.split(",") if run):
        numbers += range(int(first), int(last or first) + 1)[: MOST_POINTS + 1]
        if len(numbers) > MOST_POINTS:
            raise ValueError(f"it names more than {MOST_POINTS:,} points")
    return tuple(numbers)


def _fields(note: str) -> dict[str, str]:
    return {name.lower(): value for name, value in _FIELD.findall(note)}


def _origin_and_confidence(fields: dict[str, str]) -> tuple[Origin, float | None]:
    origin = Origin(fields.get("origin", "label").lower())
    confidence = float(fields["confidence"].replace(",", ".")) if "confidence" in fields else None
    if confidence is not None and not 0 <= confidence <= 1:
        raise ValueError(f"a confidence of {confidence} is not between 0 and 1")
    return origin, confidence
