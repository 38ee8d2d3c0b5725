"""Who may write to a set. Its lock also keeps out the sets that contain it, and those that it contains."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from enum import Enum
from pathlib import Path

import filelock

from aamcore.labelset.store.location import HIDDEN_FOLDER, Location

_LOCK, _MARKER = "lock", "lock.pid"
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP}
_PATIENCE = 0.05
"""Seconds. A set that is being opened holds its neighbours' locks for a moment, to try them."""


class Access(Enum):
    """Whether a set can be edited. The value says why not."""

    WRITABLE = ""
    READ_ONLY = "It is open for reading only."
    LOCKED = "It is open in another window, so here it can only be viewed."
    NESTED = "A folder that holds it, or a part of it, is open in another window, so here it can only be viewed."
    UNWRITABLE = "Its folder cannot be written to, so it can only be viewed until its labels have another place."
    NOT_SHARED = (
        f"Its hidden folder {HIDDEN_FOLDER} belongs to another user, so it can only be viewed. "
        "That is put right when they next open the set."
    )
    NEWER = "A newer AAM Workbench has worked on it, so this one can only view it. Upgrade to edit it."
    DAMAGED_PROJECT = "Its project file cannot be read, so it can only be viewed until that is mended or deleted."


def claim(location: Location, subfolders: Iterable[str], resources: ExitStack) -> Access:
    """Take the set's lock until `resources` close. The system lets go of it however the process ends."""
    hidden = location.folder / HIDDEN_FOLDER
    if any(link.is_symlink() for link in (hidden, location.home, location.home / _LOCK)):
        return Access.UNWRITABLE
    if not os.access(location.folder, os.W_OK):
        return Access.UNWRITABLE
    with ExitStack() as held:
        try:
            location.home.mkdir(parents=True, exist_ok=True)
            _lock(location.home, held)
        except filelock.Timeout:
            return Access.LOCKED
        except PermissionError:
            return Access.NOT_SHARED
        except OSError:
            return Access.UNWRITABLE
        if any(map(_is_held, related_homes(location, subfolders))):
            return Access.NESTED
        for path in {hidden, location.home, *location.home.glob(f"{_LOCK}*"), *location.home.glob("workspace.*")}:
            share_like(location.folder, path)
        if not os.access(location.home, os.W_OK):
            return Access.NOT_SHARED
        resources.push(held.pop_all())
    return Access.WRITABLE


def related_homes(location: Location, subfolders: Iterable[str]) -> Iterator[Path]:
    """The hidden folders that there are of the sets that share labels with this one."""
    homes = [folder / HIDDEN_FOLDER for folder, _ in location.folders_above()]
    for hidden in (location.folder / name / HIDDEN_FOLDER for name in subfolders if location.is_folder):
        with suppress(OSError):
            homes += [hidden, *hidden.iterdir()]
    return (home for home in homes if home != location.home and os.path.isdir(home))  # noqa: PTH112 (never raises)


def share_like(folder: Path, path: Path) -> None:
    """Let all who may write to the folder write to this file or folder in it, whatever the umask and SQLite say."""
    with suppress(OSError):
        outer, own = folder.stat(), path.lstat()
        if outer.st_mode & stat.S_ISVTX or path.is_symlink():  # a sticky folder is not for sharing files
            return
        bits = stat.S_IRWXG * bool(outer.st_mode & stat.S_IWGRP) | stat.S_IRWXO * bool(outer.st_mode & stat.S_IWOTH)
        bits &= outer.st_mode & (0o077 if path.is_dir() else 0o066)
        if bits & ~own.st_mode:
            path.chmod(stat.S_IMODE(own.st_mode) | bits)
        if bits & stat.S_IWGRP and own.st_gid != outer.st_gid:
            os.chown(path, -1, outer.st_gid)


def _lock(home: Path, held: ExitStack) -> None:
    """On a share that has no locks, a file that names the process stands in."""
    try:
        held.enter_context(filelock.FileLock(home / _LOCK, _PATIENCE, thread_local=False))
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        held.enter_context(filelock.SoftFileLock(home / _MARKER, _PATIENCE, thread_local=False))


def _is_held(home: Path) -> bool:
    try:
        with ExitStack() as held:
            if any(os.path.lexists(home / name) for name in (_LOCK, _MARKER)):
                _lock(home, held)
    except OSError as error:
        return isinstance(error, filelock.Timeout)
    return False
