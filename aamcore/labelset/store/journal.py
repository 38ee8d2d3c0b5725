"""Makes an edit of many files happen to all of them or to none.

The edit counts from the moment that its entries are committed to the workspace. The files are written afterwards:
at once, or when the set is next opened if the process was killed or the disk was full.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aamcore.formats import MOST_ASF_BYTES
from aamcore.support import atomic
from aamcore.support.errors import StorageError

Stamp = tuple[int, int, int, int] | None

PROJECT_FILE = "aam-project.json"
_FLUSHED_TOGETHER = 16
"""A disk serves flushes that arrive together in about the time of one."""


class Entry(NamedTuple):
    number: int
    name: str
    before: bytes | None
    after: bytes | None


def outstanding(folder: Path, entries: Iterable[Entry]) -> tuple[dict[str, bytes | None], dict[str, bytes | None]]:
    """What each file has yet to become, and what it would have become if it had not been changed outside."""
    chains: dict[str, list[bytes | None]] = {}
    for entry in entries:
        chains.setdefault(entry.name, []).extend([entry.before, entry.after])
    due, overtaken = {}, {}
    for name, chain in chains.items():
        try:
            found = read_content(folder / name)
        except StorageError:
            overtaken[name] = chain[-1]
            continue
        if found not in chain:
            overtaken[name] = chain[-1]
        elif found != chain[-1]:
            due[name] = chain[-1]
    return due, overtaken


def write_files(folder: Path, contents: Mapping[str, bytes | None]) -> None:
    """No file is replaced until all are on the disk, so a full disk changes none."""
    with ExitStack() as replacements:
        scratches = []
        for name, content in contents.items():
            if content is not None:
                scratches.append(replacements.enter_context(atomic.replacing(folder / name, durable=False)))
                scratches[-1].parent.mkdir(parents=True, exist_ok=True)
                scratches[-1].write_bytes(content)
        if len(scratches) > _FLUSHED_TOGETHER:
            with ThreadPoolExecutor(_FLUSHED_TOGETHER) as pool:
                list(pool.map(atomic.flush_file, scratches))
        else:
            list(map(atomic.flush_file, scratches))
    try:
        for name, content in contents.items():
            if content is None:
                atomic.remove(folder / name)
        for parent in _folders(folder, contents):
            atomic.flush_folder(parent)
    except OSError as error:
        raise StorageError(error.filename or folder, f"could not be changed: {error.strerror}") from error


def remove_scratch_files(folder: Path, names: Iterable[str]) -> None:
    """Those that a killed process left beside these files."""
    for parent in _folders(folder, names):
        for scratch in (path for end in (".asf", ".json") for path in parent.glob(f"{atomic.SCRATCH_PREFIX}*{end}")):
            with suppress(OSError):
                atomic.remove(scratch)


def may_write(folder: Path, entry: Entry) -> bool:
    """A journal that came with somebody else's set may name anything. Outside the set, it can only update a project."""
    path, is_project = (folder / entry.name).resolve(), entry.name.endswith(PROJECT_FILE)
    if path.is_relative_to(folder.resolve()):
        return is_project or entry.name.lower().endswith(".asf")
    return is_project and entry.before is not None and folder.resolve().is_relative_to(path.parent)


def read_content(path: Path | str) -> bytes | None:
    """A file's bytes, or None if there is none. What is too large to be a label is never read, or replaced."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path for each of 50,000 files is slow)
            size = file.seek(0, 2)
            if size > MOST_ASF_BYTES:
                raise StorageError(path, f"is larger than the limit of {MOST_ASF_BYTES >> 20} MB for such a file.")
            file.seek(0)
            return file.readall()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StorageError(path, f"cannot be read: {error.strerror}.") from error


def stamp_of(path: Path | str) -> Stamp:
    """Changes when the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _folders(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / parent for parent in {PurePosixPath(name).parent for name in names}]
