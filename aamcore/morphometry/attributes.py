"""Attributes from where people already have them: a spreadsheet, subfolders, or part of the file name."""

from __future__ import annotations

import os
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aamcore.formats import plain
from aamcore.formats.table import Row, rows_with, text_of, without_totals
from aamcore.formats.text_file import read_text
from aamcore.labelset import PERSON, Edit, HasSnapshot, Snapshot, set_attributes, set_scale
from aamcore.labelset.image_rows import RESERVED_COLUMNS, SCALE, parse_scale
from aamcore.media import stem_of
from aamcore.support.errors import FormatError, LimitError, ShapeError
from aamcore.support.wording import and_more, counted, listed

_MOST_MEGABYTES = 256


class Described(NamedTuple):
    """Nothing has changed until `edit` is applied."""

    edit: Edit
    remarks: list[str]


def name_parts(host: str) -> list[str]:
    """The words of a file's name, as underscores, hyphens, dots and spaces divide it."""
    return [part for part in re.split(r"[\s_.-]+", stem_of(PurePosixPath(host).name)) if part]


def attributes_from_names(labels: HasSnapshot, name: str, part: int) -> Described:
    """From this one of `name_parts`, counted from 1, or from the end if it is negative."""
    return _from_hosts(labels.snapshot, name, lambda host: _nth(name_parts(host), part))


def attributes_from_subfolders(labels: HasSnapshot, name: str, level: int = 1) -> Described:
    """From the subfolder at this depth, counted from 1, or from the file upwards if it is negative."""
    return _from_hosts(labels.snapshot, name, lambda host: _nth(host.split("/")[:-1], level))


def attributes_from_table(labels: HasSnapshot, path: str | os.PathLike[str]) -> Described:
    """From a CSV or Excel file. A column named `scale` gives mm per pixel, and an empty cell changes nothing.

    The rows are matched by whichever column names the most images: by file name, with or without folders and suffix,
    or by an attribute that they have already, such as a person.
    """
    snapshot, path = labels.snapshot, Path(path)
    lookups = _lookups(snapshot)
    (_, header), *rows = _table(
        path, lambda fields: any(_plain(text) in lookup for text in fields for lookup in lookups)
    )
    # A column headed Person must group the folds, and Species must not stand beside the set's own species.
    spellings = {name.casefold(): name for name in (PERSON, *snapshot.attribute_names)}
    header = [spellings.get(name.casefold(), name) for name in header]
    options = [(column, lookup) for lookup in lookups for column in range(len(header))]
    column, lookup = max(
        options, key=lambda option: len({_plain(_cell(row, option[0])) for _, row in rows} & option[1].keys())
    )
    given: dict[str, tuple[int, dict[str, str]]] = {}
    unmatched = []
    for line, row in rows:
        values = {
            name: text for place, name in enumerate(header) if name and place != column and (text := _cell(row, place))
        }
        hosts = lookup.get(_plain(_cell(row, column)), ())
        if lookup is lookups[0] and len(hosts) > 1:
            raise FormatError(
                path, f"{_cell(row, column)} could be {' or '.join(sorted(hosts)[:2])}. Give its folder too.", line
            )
        unmatched += [] if hosts else [_cell(row, column) or f"line {line}"]
        for host in hosts:
            if given.setdefault(host, (line, values))[1] != values:
                raise FormatError(
                    path, f"{_cell(row, column)} has other values on line {given[host][0]}. Keep one of the two.", line
                )
    edits = [edit for host, (line, values) in given.items() for edit in _row_edits(snapshot, host, values, path, line)]
    remarks = [f"Matched by the column {header[column] or column + 1}.", _coverage(snapshot, len(given))]
    remarks += [f"Not in this set: {and_more(unmatched[0], len(unmatched))}."] if unmatched else []
    return Described(Edit.joined(edits), remarks)


def _from_hosts(snapshot: Snapshot, name: str, value_of: Callable[[str], str]) -> Described:
    frames: defaultdict[str, list[int]] = defaultdict(list)
    values = {host: value for host in snapshot.files.matcher.hosts if (value := value_of(host))}
    for host, value in values.items():
        frames[value] += snapshot.names.frames_of(host)
    if not frames:
        raise ShapeError("No file's name has such a part.")
    edit = Edit.joined(set_attributes(snapshot, indices, {name: value}) for value, indices in frames.items())
    return Described(edit, [f"{counted(len(frames), 'value')}: {listed(frames, 8)}.", _coverage(snapshot, len(values))])


def _coverage(snapshot: Snapshot, count: int) -> str:
    return f"{count:,} of {counted(len(snapshot.files.matcher.hosts), 'file')} described."


def _nth(words: list[str], place: int) -> str:
    return words[place - (place > 0)] if 0 < abs(place) <= len(words) else ""


def _row_edits(snapshot: Snapshot, host: str, values: Mapping[str, str], path: Path, line: int) -> Iterator[Edit]:
    """A column that has the name of one of the table of images' own is kept under another, but for the scale."""
    frames, attributes = snapshot.names.frames_of(host), {}
    for name, text in values.items():
        if name.lower() == SCALE and parse_scale(text) is None:
            raise FormatError(path, f"{text!r} is not a scale in mm per pixel.", line)
        if name.lower() == SCALE:
            yield set_scale(snapshot, frames, parse_scale(text))
        else:
            attributes[f"{name} (table)" if name.lower().replace(" ", "_") in RESERVED_COLUMNS else name] = text
    yield set_attributes(snapshot, frames, attributes)


def _lookups(snapshot: Snapshot) -> list[dict[str, set[str]]]:
    """From what a cell may hold to the files that it means: first by their names, then by each of their attributes."""
    lookups: defaultdict[str | None, dict[str, set[str]]] = defaultdict(dict, {None: {}})
    for host in snapshot.files.matcher.hosts:
        for spelling in {_plain(word) for name in (host, PurePosixPath(host).name) for word in (name, stem_of(name))}:
            lookups[None].setdefault(spelling, set()).add(host)
        for name, text in snapshot.rows.get(host, {}).items():
            if name not in RESERVED_COLUMNS:
                lookups[name].setdefault(_plain(text), set()).add(host)
    return list(lookups.values())


def _typed(field: str) -> str:
    """Values that look the same must fall into one group."""
    return unicodedata.normalize("NFC", text_of(field)).replace("\u00a0", " ")


def _plain(text: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    text = plain(text).replace("\\", "/").removeprefix("./").casefold()
    return text.lstrip("0") or text[:1] if text.isdecimal() else text


def _cell(row: list[str], place: int) -> str:
    return row[place] if place < len(row) else ""


def _table(path: Path, names_an_image: Callable[[list[str]], bool]) -> list[Row]:
    """The header and the rows under it. It is the first row that is as full as the first to name an image."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        found: Iterable[Row] = _sheet(path)
    else:
        found = rows_with(read_text(path, _MOST_MEGABYTES), path, names_an_image)
    rows = [(line, list(map(_typed, fields))) for line, fields in without_totals(found)]
    first = next((place for place, (_, fields) in enumerate(rows) if names_an_image(fields)), 0)
    filled = [1 + sum(map(bool, fields[1:])) for _, fields in rows[: first + 1]]  # R gives its row names no header
    header = next((place for place in range(first) if filled[place] >= max(2, filled[first] - 1)), None)
    if header is None:
        raise FormatError(path, "needs a header row, a column that names this set's images, and a column of values.")
    return rows[header:]


def _sheet(path: Path) -> list[Row]:
    """The first sheet, with the values that its formulas last had."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_MEGABYTES << 20:
                raise LimitError(path, f"unpacks to more than the limit of {_MOST_MEGABYTES} MB.")
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            rows = enumerate(book.worksheets[0].iter_rows(values_only=True), 1)
            texts = (
                (line, ["" if cell is None else str(cell).removesuffix(" 00:00:00") for cell in row])
                for line, row in rows
            )
            return [(line, fields) for line, fields in texts if any(fields)]
    except (OSError, zipfile.BadZipFile, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise FormatError(path, f"cannot be read as an Excel workbook: {error}") from error
