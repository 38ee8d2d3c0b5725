"""Which files a command may replace: only what an earlier command wrote, and nobody has changed since."""

from __future__ import annotations

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path

from aamcore.cli.options import made
from aamcore.support.errors import OccupiedError, StorageError

RECORD = ".aam-output"
"""In each folder that commands write in: the names of their files, each with a checksum."""
_PENDING = ".aam-output-pending"
"""A line is added for each file just before it appears, so that a command which is killed can be run again."""
_VERSION = 1


class Outputs:
    """Claim each path before writing it, and before any long work whose result it is to hold."""

    def __init__(self) -> None:
        self._claimed: set[Path] = set()
        self._by_target: dict[Path, Path] = {}
        self._records: dict[Path, set[tuple[str, ...]]] = {}

    def claim(self, path: Path) -> Path:
        """The path, once it is known to be free and its folder exists."""
        from aamcore.support import atomic  # not at the top, where --help would wait for it

        if self._note not in atomic.observers:
            atomic.observers.append(self._note)
        if path.parent not in self._records:
            self._records[path.parent] = {
                *((name, str(crc)) for name, crc in _read_record(made(path.parent)).items()),
                *_read_pending(path.parent),
            }
        is_there = path not in self._claimed and os.path.lexists(path)
        if is_there and (path.name, _checksum(path)) not in self._records[path.parent]:
            raise OccupiedError(path, "is not as aamc wrote it, so it is left alone. Move it, or write elsewhere.")
        self._claimed.add(path)
        self._by_target[path.resolve()] = path
        return path

    def record(self) -> None:
        """Note what was written. If this fails, the next run only refuses more than it need."""
        if not self._records:
            return
        from aamcore.support import atomic

        atomic.observers[:] = [observer for observer in atomic.observers if observer != self._note]
        written: dict[Path, dict[str, str]] = {}
        for path in list(self._claimed):
            if checksum := _checksum(path):
                written.setdefault(path.parent, {})[path.name] = checksum
        for folder, files in written.items():
            # They are read again, since a command beside this one may have added to them.
            pending = dict(_read_pending(folder))
            content = json.dumps({"version": _VERSION, "files": _read_record(folder) | pending | files})
            with suppress(StorageError, OSError):
                atomic.write_bytes(folder / RECORD, content.encode(), durable=False)
                (folder / _PENDING).unlink()

    def _note(self, scratch: Path, target: Path) -> None:
        if path := self._by_target.get(target):
            with suppress(OSError), (path.parent / _PENDING).open("a") as file:
                file.write(f"{json.dumps([path.name, _checksum(scratch)])}\n")


def _read_pending(folder: Path) -> list[tuple[str, str]]:
    """As far as it is whole."""
    entries = []
    with suppress(OSError, ValueError, TypeError, RecursionError):
        for line in (folder / _PENDING).read_bytes().splitlines():
            name, checksum = json.loads(line)
            entries.append((str(name), str(checksum)))
    return entries


def _read_record(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return dict(json.loads((folder / RECORD).read_bytes())["files"])
    return {}


def _checksum(path: Path) -> str | None:
    """Of the content, so that it holds in a copy of the folder."""
    with suppress(OSError), path.open("rb") as file:
        crc = 0
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
        return f"{file.tell()}-{crc:08x}"
    return None
