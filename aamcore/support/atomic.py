"""File writes that leave the old content or the new, never half."""

from __future__ import annotations

import os
import shutil
import stat
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aamcore.support.errors import StorageError

SCRATCH_PREFIX = ".aam-partial-"

observers: list[Callable[[Path, Path], None]] = []
"""Each is called with (the finished scratch file, its target) just before the one becomes the other."""


@contextmanager
def replacing(path: str | os.PathLike[str], *, durable: bool = True) -> Iterator[Path]:
    """Yield a hidden scratch path with the same suffix, which becomes `path` if the block succeeds.

    `durable` waits for the disk. Output that can be made again does without.
    """
    target = Path(path).resolve()  # a link keeps pointing at the new content
    scratch = target.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield scratch
        if durable:
            flush_file(scratch)
        with suppress(OSError):  # there may be no such file yet, and FAT drives and many shares refuse modes
            shutil.copymode(target, scratch)
        for observer in list(observers):
            observer(scratch, target)
        replace(scratch, target)
        if durable:
            flush_folder(target.parent)
    except OSError as error:
        raise StorageError(path, f"could not be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            remove(scratch)


def write_bytes(path: str | os.PathLike[str], content: bytes, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as scratch:
        scratch.write_bytes(content)


def replace(source: Path, target: Path) -> None:
    """Rename over `target`, even if that is read-only."""
    _despite_read_only(target, lambda: source.replace(target))


def remove(path: Path) -> None:
    """Delete the file if it is there, even if it is read-only."""
    _despite_read_only(path, lambda: path.unlink(missing_ok=True))


def _despite_read_only(path: Path, change: Callable[[], object]) -> None:
    """Windows neither replaces nor deletes a read-only file, where other systems ask only the folder."""
    try:
        change()
    except PermissionError:
        if not path.is_file() or (mode := path.stat().st_mode) & stat.S_IWUSR:
            raise
        path.chmod(mode | stat.S_IWUSR)
        try:
            change()
        except OSError:
            path.chmod(mode)
            raise


def flush_file(path: Path) -> None:
    _flush(path, os.O_RDWR)


def flush_folder(folder: Path) -> None:
    """Make renames in the folder survive a power cut, where that can be asked: Windows and some shares refuse."""
    with suppress(OSError):
        _flush(folder, os.O_RDONLY)


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync leaves the data in the drive's cache
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
