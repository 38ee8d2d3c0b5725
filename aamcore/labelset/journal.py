"""Makes an edit of many files happen to all of them or to none.

The edit counts from the moment that its entries are committed to the workspace. The files are written afterwards:
at once, or when the set is next opened if the process was killed or the disk was full.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aamcore.labelset.label_file import read_content
from aamcore.support import atomic
from aamcore.support.errors import StorageError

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
                (folder / name).unlink(missing_ok=True)
        for parent in _folders(folder, contents):
            atomic.flush_folder(parent)
    except OSError as error:
        raise StorageError(error.filename or folder, f"could not be changed: {error.strerror}") from error


def remove_scratch_files(folder: Path, names: Iterable[str]) -> None:
    """Those that a killed process left beside these files."""
    for parent in _folders(folder, names):
        for scratch in parent.glob(f"{atomic.SCRATCH_PREFIX}*.asf"):
            with suppress(OSError):
                scratch.unlink()


def is_label_within(folder: Path, name: str) -> bool:
    """A journal that came with somebody else's set may name anything."""
    return name.lower().endswith(".asf") and (folder / name).resolve().is_relative_to(folder.resolve())


def _folders(folder: Path, names: Iterable[str]) -> list[Path]:
    return [folder / parent for parent in {PurePosixPath(name).parent for name in names}]
