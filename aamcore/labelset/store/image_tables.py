"""`aam-images.csv`: the set's own, those of the study above it, and those of its subfolders.

People edit these in spreadsheets, and two parts of a study share one. So only the cells that changed are written, into
the file as it is at that moment.
"""

from __future__ import annotations

import os
import threading
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aamcore.formats.table import Numbers, rows_from, text_of, write_table
from aamcore.formats.text_file import read_text
from aamcore.labelset import image_rows
from aamcore.labelset.image_rows import RESERVED_COLUMNS, SCALE, Cells
from aamcore.labelset.project import folded
from aamcore.labelset.store.journal import Stamp, stamp_of
from aamcore.labelset.store.label_folder import LabelFolder
from aamcore.labelset.store.location import Location
from aamcore.media import stem_of
from aamcore.support.errors import FileError, FormatError, StorageError
from aamcore.support.wording import and_more

TABLE_FILE = "aam-images.csv"
_MOST_MEGABYTES = 512


@dataclass
class _Table:
    path: Path
    inside: str
    """The way down to it from the set's folder, such as `p1/`."""
    above: str
    """The way down from it to the set's folder."""
    stamp: Stamp = None
    columns: list[str] = field(default_factory=lambda: ["image"])
    rows: list[tuple[str | None, dict[str, str]]] = field(default_factory=list)
    """Each with its name in this set, if it is about this set."""


class ImageTables:
    def __init__(self, location: Location, labels: LabelFolder) -> None:
        self._location, self._hosts = location, labels.matcher.hosts
        nested = sorted(name for name in labels.listed if name.endswith(f"/{TABLE_FILE}"))
        self._tables = [
            *(_Table(folder / TABLE_FILE, "", way) for folder, way in reversed(list(location.folders_above())) if way),
            _Table(location.folder / TABLE_FILE, "", ""),
            *(_Table(location.folder / name, name.removesuffix(TABLE_FILE), "") for name in nested),
        ]
        """Outermost first: the nearer to an image, the more a table counts."""
        self._lock = threading.Lock()
        self._has_news = False

    @property
    def changed_outside(self) -> bool:
        if self._lock.locked():  # it is being written
            return False
        return self._has_news or any(stamp_of(table.path) != table.stamp for table in self._tables)

    def read(self, notices: list[str]) -> Cells:
        """All the rows about this set. A table that cannot be read stays as it last was, with a notice."""
        with self._lock:
            rows: Cells = {}
            for table in self._tables:
                try:
                    notices += self._reread(table)
                except FileError as error:
                    notices.append(f"{error} Its scales, attributes and marks are not used until it is mended.")
                    table.stamp, table.columns = stamp_of(table.path), []
                rows = image_rows.merged(rows, {name: _values(cells) for name, cells in table.rows if name})
            self._has_news = False
            return rows

    def write(self, changes: Cells, project_folder: Path) -> None:
        """A cell goes to each table that has its row, or else to the nearest that there is, or to a new one."""
        with self._lock:
            try:
                for table in self._tables:
                    self._has_news |= stamp_of(table.path) != table.stamp
                    self._reread(table)
            except FileError as error:
                raise StorageError(error.path, f"{error.cause} Mend it, and saving goes on.", error.line) from error
            known = [{name: cells for name, cells in table.rows if name} for table in self._tables]
            changed = set()
            for name, cells in changes.items():
                places = [place for place, rows in enumerate(known) if name in rows]
                if not places and any(cells.values()):
                    places = [self._new_row(name, project_folder)]
                    known[places[0]][name] = self._tables[places[0]].rows[-1][1]
                for place in places:
                    known[place][name].update(cells)
                changed.update(places)
            for place in sorted(changed):
                _write(self._tables[place], changes)

    def _new_row(self, name: str, project_folder: Path) -> int:
        def rank(place: int) -> tuple[bool, bool, int]:
            table = self._tables[place]
            is_usable = name.startswith(table.inside) and os.access(table.path.parent, os.W_OK)
            return is_usable and bool(table.stamp), is_usable and table.path.parent.resolve() == project_folder, place

        place = max((place for place, table in enumerate(self._tables) if name.startswith(table.inside)), key=rank)
        table, (host, number) = self._tables[place], image_rows.split_row_name(name)
        cells = {"image": table.above + host.removeprefix(table.inside), "frame": "" if number is None else str(number)}
        table.rows.append((name, cells))
        return place

    def _reread(self, table: _Table) -> list[str]:
        """Returns what the person should know of it."""
        if (stamp := stamp_of(table.path)) == table.stamp and table.columns:
            return []
        text = read_text(table.path, _MOST_MEGABYTES) if stamp else ""
        columns, rows, notices, strangers = ["image"], [], [], []
        if text.strip():
            lines = rows_from(text, table.path, lambda header: "image" in header, "a column named image")
            columns, numbers, seen = _columns(next(lines), table.path), Numbers(table.path), set()
            for line, fields in lines:
                if any(fields[len(columns) :]):
                    raise FormatError(table.path, "this row has more cells than the header.", line)
                cells = dict(zip(columns, map(text_of, fields), strict=False))
                host = self._host(table, cells.get("image", ""))
                name = host and image_rows.row_name(host, numbers.whole(cells.get("frame", ""), line))
                if name in seen:
                    raise FormatError(table.path, f"{name} has a row already. Keep one of the two.", line)
                if name and cells.get(SCALE) and image_rows.parse_scale(cells[SCALE]) is None:
                    notices.append(
                        str(FormatError(table.path, f"{cells[SCALE]!r} is not a scale in mm per pixel.", line))
                    )
                if host and host not in self._hosts and self._location.is_folder:
                    strangers.append(host)
                seen.update([name] if name else [])
                rows.append((name, cells))
        table.stamp, table.columns, table.rows = stamp, columns, rows
        if strangers:
            notices.append(f"{table.path} names what is not in this set: {and_more(strangers[0], len(strangers))}.")
        return notices[-3:]

    def _host(self, table: _Table, typed: str) -> str | None:
        """The set's name for an image, which may be typed as on Windows, in another case or with no suffix."""
        for path in typed, typed.replace("\\", "/").removeprefix("./"):
            name = table.inside + path[len(table.above) :]
            if not typed or (path is not typed and folded(path[: len(table.above)]) != folded(table.above)):
                return None
            if name in self._hosts and path.startswith(table.above):
                return name
        return self._spellings.get(_spelling(name), name)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        pairs = {(_spelling(word), host) for host in self._hosts for word in (host, stem_of(host))}
        counts = Counter(word for word, _ in pairs)
        return {word: host for word, host in pairs if counts[word] == 1}


def _spelling(name: str) -> str:
    return folded(name.encode("utf-8", "replace").decode())


def _columns(header: tuple[int, list[str]], path: Path) -> list[str]:
    line, fields = header
    names = [text_of(name) or f"column {place}" for place, name in enumerate(fields, 1)]
    names = [plain if (plain := name.lower().replace(" ", "_")) in RESERVED_COLUMNS else name for name in names]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FormatError(path, f"has two columns named {repeated[0]}.", line)
    return names


def _values(cells: dict[str, str]) -> dict[str, str]:
    return {column: text for column, text in cells.items() if text and column not in ("image", "frame")}


def _write(table: _Table, changes: Cells) -> None:
    """A row that an edit has emptied goes. Other rows and columns stay as the person had them."""
    rows = [(name, cells) for name, cells in table.rows if name not in changes or _values(cells)]
    used = dict.fromkeys(column for _, cells in rows for column, text in cells.items() if text)
    columns = [*table.columns, *(column for column in used if column not in table.columns)]
    if "frame" in used and "frame" not in table.columns:
        columns.insert(1, columns.pop(columns.index("frame")))
    try:
        write_table(table.path, [columns, *([cells.get(column, "") for column in columns] for _, cells in rows)])
    except StorageError:
        table.columns = []  # so that it is read again
        raise
    table.stamp, table.columns, table.rows = stamp_of(table.path), columns, rows
