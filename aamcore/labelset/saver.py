"""Holds what has been edited until it is safely on the disk."""

from __future__ import annotations

import json
import threading
import time
import zlib
from contextlib import suppress
from datetime import datetime
from os import fsdecode, fsencode
from pathlib import Path
from typing import Any

from aamcore.formats import MOST_ASF_BYTES
from aamcore.labelset import journal
from aamcore.labelset.packing import PackedProposal
from aamcore.labelset.records import Version
from aamcore.labelset.workspace import DAMAGE, Workspace
from aamcore.support.errors import StorageError


class Saver:
    """Saving has two steps. `commit` makes the edits durable; `write_files`, on any thread, updates the ASF files.

    Whatever fails stays here, and is tried again with the next call.
    """

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace, self._folder = workspace, folder
        self.settings: dict[str, Any] = {}
        self.work: dict[str, str | None] = {}
        """By frame name, as are the proposals. None removes."""
        self.proposals: dict[str, PackedProposal | None] = {}
        self._history: list[tuple[bytes, bytes | None, float, str, int]] = []
        self._entries: list[journal.Entry] = []
        self._numbered = self._committed = 0
        self._lock, self._writing = threading.RLock(), threading.Lock()

    def recover(self) -> dict[str, bytes | None]:
        """Take up an edit that was interrupted. Returns what the files that it has yet to reach are to hold."""
        rows = self.workspace.rows("SELECT number, file, before, after FROM journal ORDER BY number")
        entries = [
            journal.Entry(number, fsdecode(name), _inflated(before), _inflated(after))
            for number, name, before, after in rows
        ]
        self._numbered = self._committed = entries[-1].number if entries else 0
        entries = [entry for entry in entries if journal.is_label_within(self._folder, entry.name)]
        if self.workspace.path:
            self._entries = entries
            journal.remove_scratch_files(self._folder, (entry.name for entry in entries))
        return journal.outstanding(self._folder, entries)[0]

    @property
    def unwritten(self) -> set[str]:
        """The files that do not yet hold what they should."""
        with self._lock:
            return {entry.name for entry in self._entries}

    def replace_file(self, name: str, before: bytes | None, after: bytes | None) -> None:
        with self._lock:
            self._numbered += 1
            self._entries.append(journal.Entry(self._numbered, name, before, after))

    def keep_version(self, frame: str, content: bytes | None, cause: str, generation: int) -> None:
        with self._lock:
            self._history.append((fsencode(frame), _deflated(content), time.time(), cause, generation))

    def versions(self, frame: str) -> list[Version]:
        """Newest first, and each content once."""
        key = fsencode(frame)
        with self._lock:
            rows = self._read(
                "SELECT content, time, cause, generation FROM history WHERE frame = ? ORDER BY rowid", key
            )
            rows += [row[1:] for row in self._history if row[0] == key]
        versions: dict[bytes, Version] = {}
        for place, (blob, when, cause, generation) in enumerate(rows):
            if blob is not None and blob not in versions:
                with suppress(*DAMAGE):
                    content, replaced = _inflated(blob) or b"", datetime.fromtimestamp(when)
                    versions[blob] = Version(content, replaced, cause, generation, place == 0)
        return list(versions.values())[::-1]

    def proposal(self, frame: str) -> PackedProposal | None:
        with self._lock:
            if frame in self.proposals:
                return self.proposals[frame]
            columns = ", ".join(PackedProposal._fields)
            rows = self._read(f"SELECT {columns} FROM proposals WHERE frame = ?", fsencode(frame))
        return PackedProposal(*rows[0]) if rows else None

    def commit(self, *, durable: bool) -> None:
        with self._lock:
            entries = [entry for entry in self._entries if entry.number > self._committed]
            if not (entries or self.settings or self.work or self.proposals or self._history):
                return
            with self.workspace.transaction(durable=durable or bool(entries)) as database:
                execute = database.executemany
                execute("REPLACE INTO settings VALUES (?, ?)", [(k, json.dumps(v)) for k, v in self.settings.items()])
                execute("DELETE FROM work WHERE frame = ?", [(fsencode(frame),) for frame in self.work])
                work = [(fsencode(frame), text) for frame, text in self.work.items() if text]
                execute("INSERT INTO work VALUES (?, ?)", work)
                proposals = [(fsencode(frame), packed) for frame, packed in self.proposals.items()]
                execute("DELETE FROM proposals WHERE frame = ?", [(key,) for key, packed in proposals if not packed])
                execute("REPLACE INTO proposals VALUES (?, ?, ?, ?, ?, ?)", [(key, *p) for key, p in proposals if p])
                execute("INSERT INTO history VALUES (?, ?, ?, ?, ?)", self._history)
                rows = [(e.number, fsencode(e.name), _deflated(e.before), _deflated(e.after)) for e in entries]
                execute("REPLACE INTO journal VALUES (?, ?, ?, ?)", rows)
            self.settings, self.work, self.proposals, self._history = {}, {}, {}, []
            self._committed = self._numbered

    def write_files(self) -> dict[str, bytes | None]:
        """Returns what was not written because the file had been changed outside."""
        with self._writing:
            with self._lock:
                last = self._committed
                entries = [entry for entry in self._entries if entry.number <= last]
            if not entries:
                return {}
            due, overtaken = journal.outstanding(self._folder, entries)
            journal.write_files(self._folder, due)
            with self._lock:
                self._entries = [entry for entry in self._entries if entry.number > last]
                # Entries that are left behind find their files written already.
                with suppress(StorageError), self.workspace.transaction(durable=False) as database:
                    database.execute("DELETE FROM journal WHERE number <= ?", (last,))
            return overtaken

    def move_to(self, workspace: Workspace) -> None:
        """Go on in a new workspace, which has none of the journal."""
        with self._lock:
            self.workspace, self._committed = workspace, 0

    def _read(self, query: str, key: bytes) -> list[Any]:
        """Rows that cannot be read count as absent. The first commit that meets the damage deals with it."""
        with suppress(StorageError):
            return self.workspace.rows(query, key)
        return []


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
