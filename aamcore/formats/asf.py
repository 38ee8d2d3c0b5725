"""The AAM-API's shape file, as bytes: a count, a line for each point, and the host image's name.

Coordinates are fractions of the image's size. `asf_note` has what a label means.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from aamcore.formats.asf_note import NO_NOTE, AsfHeader, LabelNote, format_note, read_header, read_points_note
from aamcore.formats.text_file import decoded
from aamcore.media import MICROSOFT_ASF_SIGNATURE
from aamcore.shapes import MOST_POINTS, LandmarkPath, Origin, PointState, Scheme, Shape
from aamcore.support.arrays import Array, Floats
from aamcore.support.errors import FormatError, LimitError

MOST_ASF_BYTES = 4 * 2**20

_INSIDE, _ARTIFICIAL, _OPEN, _HOLE = 1, 2, 4, 8
_NOWHERE = -1.0
"""Both coordinates of a missing point, since other readers need numbers."""
_RULE = "#" * 70
_COLUMNS = "<path#> <type> <x rel.> <y rel.> <point#> <connects from> <connects to>"

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class AsfFile:
    relative: Shape
    """With points as fractions of the image's width and height."""
    host: str
    """As the file gives it, which may be empty, stale or a Windows path."""
    note: LabelNote = NO_NOTE

    @property
    def origin(self) -> Origin:
        return self.relative.origin

    def shape(self, size: tuple[int, int]) -> Shape:
        """In the pixels of an image of this (width, height)."""
        return replace(self.relative, points=self.relative.points * size)


def parse_asf(data: bytes, path: FilePath) -> AsfFile:
    """`path` only names the file in messages."""
    if data.startswith(MICROSOFT_ASF_SIGNATURE):
        raise FormatError(path, "is a Microsoft ASF video, not a shape file. Open it as a video.")
    if len(data) > MOST_ASF_BYTES:
        raise LimitError(path, f"is larger than the limit of {MOST_ASF_BYTES // 2**20} MB for a shape file.")
    text = decoded(data)
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = [(number, line) for number, line in stripped if line and line[0] not in "#%"]
    count = _count(lines, path)
    table = _table(lines[1 : count + 1], path)
    if len(table) < count:
        raise FormatError(path, f"ends after {len(table)} of its {count} points.", lines[-1][0])
    rest = lines[count + 1 :]
    if len(rest) > 1 or (rest and _numbers(rest[0][1], at_least=7)):
        raise FormatError(path, f"goes on after its {count} points, where only an image's name belongs.", rest[0][0])
    scheme, odd_bits = _scheme(table[:, [0, 1, 5, 6]].astype(np.int64).tobytes())
    points = table[:, 2:4]
    header = read_header(text, rest[0][1] if rest else "")
    states, scores = read_points_note(text, count, path)
    # Another tool may have given a missing point a place, and kept the header.
    states[(states == PointState.MISSING) & (points != _NOWHERE).any(axis=1)] = PointState.PLACED
    user_columns = table[:, 7:] if table.shape[1] > 7 else None
    shape = Shape(points, scheme, states, header.origin, header.confidence, user_columns, odd_bits, scores)
    return AsfFile(shape, header.host, header.note)


def peek_asf(data: bytes) -> AsfHeader:
    """What the file says of itself, without reading its points. Never raises."""
    text = decoded(data)
    last = next((line for line in map(str.strip, reversed(text.split("\n"))) if line and line[0] not in "#%"), "")
    return read_header(text, "" if _numbers(last, at_least=7) else last)


def format_asf(shape: Shape, size: tuple[int, int], host: str, note: LabelNote = NO_NOTE) -> bytes:
    """In the layout that other readers depend on, down to the space before each tab."""
    scheme = shape.scheme
    relative = np.where(shape.present[:, None], shape.points / size, _NOWHERE)
    rows = zip(scheme.path_of.tolist(), (path_bits(scheme) ^ shape.odd_bits).tolist(), strict=True)
    lines = [
        f"{path} \t{bits} \t{x:.8f} \t{y:.8f} \t{index} \t{before} \t{after}"
        for index, ((path, bits), (x, y), (before, after)) in enumerate(
            zip(rows, relative.tolist(), scheme.neighbours.tolist(), strict=True)
        )
    ]
    if lines and not len(scheme.segments):
        lines[0] += "0"  # menpo fails on a shape with no edges, and takes a link to 00, unlike one to 0, for an edge
    columns = _COLUMNS
    if shape.user_columns is not None:
        columns += " <user1> <user2> <user3>"
        values = ("".join(f"\t{value!r}" for value in row) for row in shape.user_columns.tolist())
        lines = [line + user for line, user in zip(lines, values, strict=True)]
    host = re.sub(r"[\r\n]", " ", f"./{host}" if host.startswith(("#", "%", " ")) else host)
    header = (
        f"{_RULE}\n#\n#    AAM Shape File  -  written: {format_note(shape, note)}\n#\n{_RULE}\n\n"
        f"#\n# number of model points\n#\n{scheme.size}\n\n#\n# model points\n#\n# format: {columns}\n#"
    )
    return "\n".join([header, *lines, f"\n#\n# host image\n#\n{host}\n"]).encode("utf-8", "surrogateescape")


def _count(lines: list[tuple[int, str]], path: FilePath) -> int:
    if not lines:
        raise FormatError(path, "is empty, or holds nothing but comments.")
    number, line = lines[0]
    if not re.fullmatch(r"[0-9]{1,18}", line):
        raise FormatError(
            path, f"is not an ASF shape file: the number of points belongs here, not {line[:40]!r}.", number
        )
    if int(line) > MOST_POINTS:
        raise LimitError(path, f"has {int(line):,} points, and the limit is {MOST_POINTS:,}.", number)
    return int(line)


def _numbers(line: str, at_least: int = 0) -> list[float]:
    """Empty unless the line is all numbers."""
    try:
        values = [float(field) for field in line.replace(",", ".").split()]
    except ValueError:
        return []
    return values if len(values) >= at_least else []


def _table(lines: list[tuple[int, str]], path: FilePath) -> Floats:
    """(n, 7), or (n, 10) if any line has user columns."""
    try:
        table = np.loadtxt([line for _, line in lines], comments=None, ndmin=2) if lines else np.empty((0, 7))
    except ValueError:
        table = np.empty((0, 0))
    if table.shape[1] not in (7, 10):
        table = _uneven_table(lines, path)
    whole = table[:, [0, 1, 5, 6]]
    wrong = ~((np.abs(whole) < 2**31) & (whole == np.rint(whole))).all(axis=1)
    if wrong.any():
        raise FormatError(path, "a point's path, type and links must be whole numbers.", lines[wrong.argmax()][0])
    return table


def _uneven_table(lines: list[tuple[int, str]], path: FilePath) -> Floats:
    """Line by line, for decimal commas and lines of different lengths, and to name a bad one."""
    rows = [_numbers(line) for _, line in lines]
    for (number, line), row in zip(lines, rows, strict=True):
        if not 7 <= len(row) <= 10:
            found = f"{len(row)}" if row else repr(line[:40])
            raise FormatError(path, f"an ASF point is 7 or 10 numbers, but this line has {found}.", number)
    width = 10 if any(len(row) > 7 for row in rows) else 7
    return np.array([row + [0.0] * (width - len(row)) for row in rows])


@lru_cache(maxsize=32)
def _scheme(structure: bytes) -> tuple[Scheme, Array]:
    """From rows of (path, type, from, to). The labels of a set have the same rows, and so share one scheme."""
    numbers, types, _, links = np.frombuffer(structure, np.int64).reshape(-1, 4).T
    ends = [0, *np.flatnonzero(np.diff(numbers)) + 1, len(numbers)] if len(numbers) else []
    scheme = Scheme(tuple(_path(int(types[start]), links[start:stop] - start) for start, stop in pairwise(ends)))
    return scheme, types ^ path_bits(scheme)


def _path(bits: int, links: Array) -> LandmarkPath:
    """`links` gives each point's next. They decide what is drawn, where they and the type disagree."""
    size = len(links)
    in_order = bool((links[:-1] == np.arange(1, size)).all())
    loose = not in_order and bool((links == np.arange(size)).all() or (links == links[0]).all())
    closed = size > 1 and not loose and bool(links[-1] == 0 if in_order else not bits & _OPEN)
    return LandmarkPath(size, closed, bool(bits & _INSIDE), bool(bits & _HOLE), bool(bits & _ARTIFICIAL), not loose)


def path_bits(scheme: Scheme) -> Array:
    """(n,): the type bits that each point's path gives it."""
    bits = [
        _INSIDE * path.inside + _ARTIFICIAL * path.artificial + _OPEN * (not path.closed) + _HOLE * path.hole
        for path in scheme.paths
    ]
    return np.array(bits, np.int64)[scheme.path_of]
