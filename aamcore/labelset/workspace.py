"""The SQLite file that holds what ASF cannot. Deleting it loses no label."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from aamcore.support.errors import StorageError

VERSION = 1

# Names of frames and files are bytes, since a file's name need not be valid text.
_TABLES = (
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE work (frame BLOB PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE proposals (frame BLOB PRIMARY KEY, generation INTEGER NOT NULL, lost INTEGER NOT NULL,"
    " confidence REAL, provisional INTEGER NOT NULL, points BLOB NOT NULL)",
    "CREATE INDEX proposal_summary ON proposals (frame, generation, lost, confidence, provisional)",
    "CREATE TABLE history (frame BLOB NOT NULL, content BLOB, time REAL NOT NULL, cause TEXT NOT NULL,"
    " generation INTEGER NOT NULL)",
    "CREATE INDEX history_by_frame ON history (frame)",
    "CREATE TABLE journal (number INTEGER PRIMARY KEY, file BLOB NOT NULL, before BLOB, after BLOB)",
)

DAMAGE = (zlib.error, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What reading a damaged workspace can raise, from the database or from the values in it."""


class DamagedWorkspace(StorageError):
    """It has to be set aside and begun again."""


class NewerWorkspace(StorageError):
    """A later release wrote it."""


class Workspace:
    """Safe to share between threads."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.path = path
        """None where this is a private copy, of which nothing is kept."""
        self._connection = connection
        self._lock = threading.RLock()
        try:
            with self._explained():
                self._check_or_create()
        except StorageError:
            connection.close()
            raise

    @classmethod
    def open(cls, path: Path) -> Workspace:
        """For writing. The caller holds the set's lock."""
        if any(part.is_symlink() for part in _parts(path)):
            raise DamagedWorkspace(path, "is a link, which could lead out of the set.")
        try:
            return cls(_connect(path), path)
        except sqlite3.Error as error:
            raise StorageError(path, f"could not be opened: {error}") from error

    @classmethod
    def copy_of(cls, path: Path | None) -> Workspace:
        """A private copy, which leaves the original as it is, even while another process writes to it."""
        copy = _connect("")
        if path and path.is_file():
            try:
                with tempfile.TemporaryDirectory() as scratch, closing(_connect(_snapshot(path, scratch))) as original:
                    original.execute("PRAGMA locking_mode = EXCLUSIVE")
                    original.backup(copy)
            except (OSError, sqlite3.DatabaseError) as error:
                copy.close()
                raise DamagedWorkspace(path, f"could not be read: {error}") from error
        return cls(copy, None)

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(query, values).fetchall()

    def settings(self) -> dict[str, Any]:
        return {key: json.loads(value) for key, value in self.rows("SELECT key, value FROM settings")}

    @contextmanager
    def transaction(self, *, durable: bool) -> Iterator[sqlite3.Connection]:
        """All of the block's writes or none. Unless `durable`, a power cut may take them, though a crash does not."""
        with self._lock, self._explained():
            if self.path and not self.path.exists():
                raise DamagedWorkspace(self.path, "was removed while it was open.")
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._connection.execute("BEGIN")
            with self._connection:
                yield self._connection

    def save_copy(self, path: Path) -> None:
        with self._lock, self._explained(), closing(_connect(path)) as copy:
            self._connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _check_or_create(self) -> None:
        # An exclusive write-ahead log needs no shared memory, so it works on network drives too.
        self.rows("PRAGMA locking_mode = EXCLUSIVE")
        [(version,)] = self.rows("PRAGMA user_version")
        if version > VERSION:
            raise NewerWorkspace(self._name, f"has format version {version}.")
        found = {sql for (sql,) in self.rows("SELECT sql FROM sqlite_master WHERE sql NOT NULL")}
        if found and found != set(_TABLES):  # a trigger or a view would run somebody else's SQL
            raise DamagedWorkspace(self._name, "is not a workspace.")
        self.rows("PRAGMA journal_mode = WAL")
        self.rows("PRAGMA fullfsync = ON")  # without it, macOS leaves a commit in the drive's cache
        if not found:
            with self.transaction(durable=False) as database:
                for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                    database.execute(statement)

    @property
    def _name(self) -> Path | str:
        return self.path or "The workspace"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT):
                raise DamagedWorkspace(self._name, f"is damaged: {error}.") from error
            cause = "the disk is full" if code == sqlite3.SQLITE_FULL else error
            raise StorageError(self._name, f"could not be written: {cause}.") from error


def set_aside(path: Path) -> Path:
    """Rename a damaged workspace, in case something can be rescued from it. Returns its new path."""
    names = (f"damaged-{datetime.now():%Y%m%d}-{number}{path.suffix}" for number in count(1))
    aside = next(free for free in map(path.with_name, names) if not os.path.lexists(free))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for part, renamed in zip(_parts(path), _parts(aside), strict=True):
            with suppress(FileNotFoundError):
                part.rename(renamed)
    except OSError as error:
        raise StorageError(path, f"is damaged, and could not be set aside: {error.strerror}") from error
    return aside


def _parts(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal", "")]


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


def _snapshot(path: Path, folder: str) -> Path:
    """Copy the file and its log, and again if the log was folded into the file meanwhile."""
    copy = Path(folder, path.name)
    while True:
        modified = path.stat().st_mtime_ns
        for part, copied in zip(_parts(path)[::-1], _parts(copy)[::-1], strict=True):
            copied.unlink(missing_ok=True)
            if part.is_file():
                with suppress(FileNotFoundError):
                    shutil.copyfile(part, copied)
        if path.stat().st_mtime_ns == modified:
            return copy
