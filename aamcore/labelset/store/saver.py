"""Holds what has been edited until it is safely on the disk."""

from __future__ import annotations

import json
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from os import fsdecode, fsencode
from pathlib import Path
from typing import Any

from aamcore.formats import MOST_ASF_BYTES, format_runs, parse_runs
from aamcore.labelset import image_rows
from aamcore.labelset.history import Version
from aamcore.labelset.image_rows import Cells
from aamcore.labelset.store import journal
from aamcore.labelset.store.workspace import DAMAGE, Workspace
from aamcore.labelset.stored_proposals import PackedProposal
from aamcore.support.errors import StorageError

RowKey = tuple[str, str]
"""A frame's name and a track's key."""

_CELLS = "unwritten cells"
_WHERE = "WHERE frame = ? AND track = ?"


class Saver:
    """Saving has two steps. `commit` makes the edits durable; `write_files`, on any thread, updates the visible files.

    Whatever fails stays here, and is tried again with the next call.
    """

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace, self._folder = workspace, folder
        self.lock = threading.RLock()
        self.settings: dict[str, Any] = {}
        self.work: dict[RowKey, str | None] = {}
        """None removes, here and among the proposals."""
        self.proposals: dict[RowKey, PackedProposal | None] = {}
        self.cells: Cells = {}
        """What the table of images has yet to be given."""
        self._committed_cells: Cells = {}
        self._history: list[tuple[bytes, str, bytes | None, float, str, str]] = []
        self._swaps: list[tuple[str, str]] = []
        self._entries: list[journal.Entry] = []
        self._numbered = self._committed = 0
        self._writing = threading.Lock()

    def recover(self, *, will_finish: bool) -> dict[str, bytes | None]:
        """Take up an edit that was interrupted. Returns what the files that it has yet to reach are to hold."""
        rows = self.workspace.rows("SELECT number, file, before, after FROM journal ORDER BY number")
        entries = [
            journal.Entry(number, fsdecode(name), _inflated(before), _inflated(after))
            for number, name, before, after in rows
        ]
        self._numbered = self._committed = entries[-1].number if entries else 0
        entries = [entry for entry in entries if journal.may_write(self._folder, entry)]
        cells = self.workspace.settings().get(_CELLS, {})
        self.cells = self._committed_cells = {name: {c: str(t) for c, t in row.items()} for name, row in cells.items()}
        if will_finish:
            self._entries = entries
        return journal.outstanding(self._folder, entries)[0]

    def remove_scratch_files(self) -> None:
        journal.remove_scratch_files(self._folder, self.unwritten)

    @property
    def unwritten(self) -> set[str]:
        """The files, besides the table, that do not yet hold what they should."""
        with self.lock:
            return {entry.name for entry in self._entries}

    def replace_file(self, name: str, before: bytes | None, after: bytes | None) -> None:
        with self.lock:
            self._numbered += 1
            self._entries.append(journal.Entry(self._numbered, name, before, after))

    def set_cells(self, cells: Cells) -> None:
        with self.lock:
            self.cells = self.settings[_CELLS] = image_rows.joined(self.cells, cells)

    def keep_version(self, key: RowKey, content: bytes | None, cause: str, point_ids: tuple[int, ...]) -> None:
        with self.lock:
            self._history.append((*_encoded(key), _deflated(content), time.time(), cause, format_runs(point_ids)))

    def swap_histories(self, one: str, other: str) -> None:
        with self.lock:
            self._swaps.append((one, other))
            self._history = [(row[0], {one: other, other: one}.get(row[1], row[1]), *row[2:]) for row in self._history]

    def versions(self, key: RowKey) -> list[Version]:
        """Newest first, and each content once."""
        with self.lock:
            rows = self._read(f"SELECT content, time, cause, point_ids FROM history {_WHERE} ORDER BY rowid", key)
            rows += [row[2:] for row in self._history if row[:2] == _encoded(key)]
        versions: dict[bytes, Version] = {}
        for place, (blob, when, cause, point_ids) in enumerate(rows):
            if blob is not None and blob not in versions:
                with suppress(*DAMAGE):
                    content, replaced = _inflated(blob) or b"", datetime.fromtimestamp(when)
                    versions[blob] = Version(content, replaced, cause, parse_runs(point_ids), place == 0)
        return list(versions.values())[::-1]

    def proposal(self, key: RowKey) -> PackedProposal | None:
        with self.lock:
            if key in self.proposals:
                return self.proposals[key]
            rows = self._read(f"SELECT {', '.join(PackedProposal._fields)} FROM proposals {_WHERE}", key)
        return PackedProposal(*rows[0]) if rows else None

    def commit(self, *, durable: bool) -> None:
        with self.lock:
            entries = [entry for entry in self._entries if entry.number > self._committed]
            if not (entries or self.settings or self.work or self.proposals or self._history or self._swaps):
                return
            with self.workspace.transaction(durable=durable or bool(entries) or _CELLS in self.settings) as database:
                execute = database.executemany
                execute("REPLACE INTO settings VALUES (?, ?)", [(k, json.dumps(v)) for k, v in self.settings.items()])
                work = [(_encoded(key), text) for key, text in self.work.items()]
                execute(f"DELETE FROM work {_WHERE}", [key for key, text in work if not text])
                execute("REPLACE INTO work VALUES (?, ?, ?)", [(*key, text) for key, text in work if text])
                proposals = [(_encoded(key), packed) for key, packed in self.proposals.items()]
                execute(f"DELETE FROM proposals {_WHERE}", [key for key, packed in proposals if not packed])
                values = ", ".join("?" * (2 + len(PackedProposal._fields)))
                execute(f"REPLACE INTO proposals VALUES ({values})", [(*key, *p) for key, p in proposals if p])
                swap = "UPDATE history SET track = CASE track WHEN :a THEN :b ELSE :a END WHERE track IN (:a, :b)"
                execute(swap, [{"a": one, "b": other} for one, other in self._swaps])
                execute("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?)", self._history)
                rows = [(e.number, fsencode(e.name), _deflated(e.before), _deflated(e.after)) for e in entries]
                execute("REPLACE INTO journal VALUES (?, ?, ?, ?)", rows)
            self.settings, self.work, self.proposals, self._history, self._swaps = {}, {}, {}, [], []
            self._committed, self._committed_cells = self._numbered, self.cells

    def write_files(self, write_cells: Callable[[Cells], None]) -> dict[str, bytes | None]:
        """Returns what was not written because the file had been changed outside."""
        with self._writing:
            with self.lock:
                last, cells = self._committed, self._committed_cells
                entries = [entry for entry in self._entries if entry.number <= last]
            if not (entries or cells):
                return {}
            due, overtaken = journal.outstanding(self._folder, entries)
            journal.write_files(self._folder, due)
            self._forget("DELETE FROM journal WHERE number <= ?", last)
            with self.lock:
                self._entries = [entry for entry in self._entries if entry.number > last]
            if cells:
                write_cells(cells)
                with self.lock:
                    if self.cells is cells:
                        self.cells = self._committed_cells = {}
                        self._forget("DELETE FROM settings WHERE key = ?", _CELLS)
            return overtaken

    def move_to(self, workspace: Workspace, *, is_empty: bool) -> None:
        """Go on in another workspace. An empty one has none of the journal."""
        with self.lock:
            old, self.workspace = self.workspace, workspace
            old.close()
            if is_empty:
                self._committed, self.settings[_CELLS] = 0, self.cells

    def _forget(self, statement: str, value: object) -> None:
        """What is left behind finds its files written already."""
        with self.lock, suppress(StorageError), self.workspace.transaction(durable=False) as database:
            database.execute(statement, (value,))

    def _read(self, query: str, key: RowKey) -> list[Any]:
        """Rows that cannot be read count as absent. The first commit that meets the damage deals with it."""
        with suppress(StorageError):
            return self.workspace.rows(query, *_encoded(key))
        return []


def _encoded(key: RowKey) -> tuple[bytes, str]:
    return fsencode(key[0]), key[1]


def _deflated(content: bytes | None) -> bytes | None:
    return None if content is None else zlib.compress(content, 1)


def _inflated(blob: bytes | None) -> bytes | None:
    if blob is None:
        return None
    stream = zlib.decompressobj()
    content = stream.decompress(blob, MOST_ASF_BYTES + 1)
    if not stream.eof:
        raise ValueError("it is cut off, or larger than any label")
    return content
