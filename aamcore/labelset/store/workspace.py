"""The SQLite file of drafts, proposals, history and the journal. Deleting it loses nothing that a person decided."""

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

from aamcore.labelset.store.workspace_versions import MIGRATIONS, TABLES, VERSION
from aamcore.support import atomic
from aamcore.support.errors import NewerFormatError, StorageError
from aamcore.support.migrations import migrated

DAMAGE = (zlib.error, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What reading a damaged workspace can raise, from the database or from the values in it."""


class DamagedWorkspace(StorageError):
    """It has to be set aside and begun again."""


class DisplacedWorkspace(StorageError):
    """Another program has removed or replaced the file. The connection still has all that it held."""


class Workspace:
    """Safe to share between threads."""

    def __init__(self, connection: sqlite3.Connection, path: Path | None) -> None:
        self.path = path
        """None where this is a private copy, of which nothing is kept until it is installed."""
        self._connection = connection
        self._lock = threading.RLock()
        self._files: list[int | None] = []
        try:
            with self._explained():
                self._check_and_migrate()
        except BaseException:
            connection.close()
            raise

    @classmethod
    def open(cls, path: Path) -> Workspace:
        """A file of today's version, for writing. The caller holds the set's lock."""
        if any(part.is_symlink() for part in _parts(path)):
            raise DamagedWorkspace(path, "is a link, which could lead out of the set.")
        try:
            return cls(_connect(path), path)
        except sqlite3.Error as error:
            raise StorageError(path, f"could not be opened: {error}") from error

    @classmethod
    def copy_of(cls, path: Path | None) -> Workspace:
        """A private copy in today's version. The original stays as it is, even while another process writes to it."""
        copy = _connect(None)
        if path and path.is_file():
            try:
                with tempfile.TemporaryDirectory() as folder, _reading(path, folder) as original:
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

    def check_in_place(self) -> None:
        """A sync client replaces files by renaming, and what was written after that would go nowhere."""
        if self.path and self._files and _identities(self.path) != self._files:
            raise DisplacedWorkspace(self.path, "was removed or replaced while it was open.")

    @contextmanager
    def transaction(self, *, durable: bool) -> Iterator[sqlite3.Connection]:
        """All of the block's writes or none. Unless `durable`, a power cut may take them, though a crash does not."""
        with self._lock, self._explained():
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._connection.execute("BEGIN")
            with self._connection:
                yield self._connection

    def private_copy(self) -> Workspace:
        copy = _connect(None)
        with self._lock, self._explained():
            self._connection.backup(copy)
        return Workspace(copy, None)

    def install(self, path: Path) -> None:
        """Put a copy at `path`, whole or not at all. An older version that is there is kept beside it."""
        with self._lock, self._explained():
            if path.is_file():
                _keep_old_version(path)
            with atomic.replacing(path) as scratch, closing(_connect(scratch)) as copy:
                copy.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._files = []
            self._connection.close()

    def _check_and_migrate(self) -> None:
        # An exclusive write-ahead log needs no shared memory, so it works on network drives too.
        self.rows("PRAGMA locking_mode = EXCLUSIVE")
        [(version,)] = self.rows("PRAGMA user_version")
        if version > VERSION:
            raise NewerFormatError(self._name, f"has format version {version}.")
        found = {sql for (sql,) in self.rows("SELECT sql FROM sqlite_master WHERE sql NOT NULL")}
        if found and found != set(TABLES.get(version, ())):  # a trigger or a view would run somebody else's SQL
            raise DamagedWorkspace(self._name, "is not a workspace.")
        if version != VERSION or not found:
            with self.transaction(durable=False) as database:
                if found:
                    migrated(database, version, MIGRATIONS, self._name)
                for statement in (*(() if found else TABLES[VERSION]), f"PRAGMA user_version = {VERSION}"):
                    database.execute(statement)
        if self.path:
            self.rows("PRAGMA journal_mode = WAL")
            self.rows("PRAGMA fullfsync = ON")  # without it, macOS leaves a commit in the drive's cache
            self.rows("SELECT count(*) FROM settings")  # which opens the log
            self._files = _identities(self.path)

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


def stated_version(path: Path) -> int | None:
    """From the file's header, since opening it could change it. None if there is no file."""
    try:
        with path.open("rb") as file:
            return int.from_bytes(file.read(64)[60:], "big")
    except OSError:
        return 0 if os.path.lexists(path) else None


def set_aside(path: Path, why: str) -> Path | None:
    """Rename a workspace that cannot be used, in case something can be rescued. Returns its new path, if any."""
    names = (f"{why}-{datetime.now():%Y%m%d}-{number}{path.suffix}" for number in count(1))
    aside = next(free for free in map(path.with_name, names) if not os.path.lexists(free))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for part, renamed in zip(_parts(path), _parts(aside), strict=True):
            with suppress(FileNotFoundError):
                part.rename(renamed)
    except OSError as error:
        raise StorageError(path, f"is {why}, and could not be set aside: {error.strerror}") from error
    return aside if os.path.lexists(aside) else None


def _keep_old_version(path: Path) -> None:
    """Fold its log into it too, since a log that was left would be taken for the next file's."""
    with tempfile.TemporaryDirectory() as folder:
        with _reading(path, folder) as original:
            [(version,)] = original.execute("PRAGMA user_version")
        kept = [path.with_stem(f"{path.stem}-v{version}")] if version != VERSION else []
        for target in (*kept, path):
            with atomic.replacing(target) as scratch:
                shutil.copyfile(Path(folder, path.name), scratch)  # closing the copy has folded its log in
    # The file now has every page that the log has, so it is whole with the log or without it.
    for log in _parts(path)[:-1]:
        try:
            log.unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(log, f"could not be removed: {error.strerror}") from error


def _parts(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal", "")]


def _identities(path: Path) -> list[int | None]:
    def identity(file: str) -> int | None:
        with suppress(OSError):
            return os.stat(file).st_ino  # noqa: PTH116
        return None

    return [identity(f"{path}{suffix}") for suffix in ("", "-wal")]


def _connect(path: Path | None) -> sqlite3.Connection:
    """Without SQLite's own locks, which some shares refuse: the set's lock keeps other writers out."""
    name = f"{path.absolute().as_uri()}{'?vfs=unix-none' * (os.name == 'posix')}" if path else ""
    return sqlite3.connect(name, isolation_level=None, check_same_thread=False, uri=True)


@contextmanager
def _reading(path: Path, folder: str) -> Iterator[sqlite3.Connection]:
    """A connection to a copy, in `folder`, of the file and its log. It is made again if the file changes meanwhile."""
    copy, modified = Path(folder, path.name), None
    while modified != (modified := path.stat().st_mtime_ns):
        for part, copied in zip(_parts(path)[::-1], _parts(copy)[::-1], strict=True):
            copied.unlink(missing_ok=True)
            if part.is_file():
                with suppress(FileNotFoundError):
                    shutil.copyfile(part, copied)
    with closing(_connect(copy)) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        yield connection
