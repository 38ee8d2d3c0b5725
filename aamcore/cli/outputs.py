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
_VERSION = 1


class Outputs:
    """Claim each path before writing it, and before any long work whose result it is to hold."""

    def __init__(self) -> None:
        self._claimed: set[Path] = set()
        self._records: dict[Path, dict[str, str]] = {}

    def claim(self, path: Path) -> Path:
        """The path, once it is known to be free and its folder exists."""
        if path.parent not in self._records:
            self._records[path.parent] = _read_record(made(path.parent))
        if path not in self._claimed and os.path.lexists(path):
            recorded = self._records[path.parent].get(path.name)
            if recorded is None or recorded != _checksum(path):
                raise OccupiedError(path, "is not as aamc wrote it, so it is left alone. Move it, or write elsewhere.")
        self._claimed.add(path)
        return path

    def record(self) -> None:
        """Note what was written. If this fails, the next run only refuses more than it need."""
        written: dict[Path, dict[str, str]] = {}
        for path in list(self._claimed):
            if checksum := _checksum(path):
                written.setdefault(path.parent, {})[path.name] = checksum
        for folder, files in written.items():
            from aamcore.support.atomic import write_bytes  # not at the top, where --help would wait for it

            # It is read again, since a command beside this one may have added to it.
            content = json.dumps({"version": _VERSION, "files": _read_record(folder) | files})
            with suppress(StorageError):
                write_bytes(folder / RECORD, content.encode(), durable=False)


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
