"""Moving an export into its folder, without harm to what else is there, and so that it can always be run again."""

from __future__ import annotations

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from aamcore.formats.asf_files import make_folder
from aamcore.media import list_files
from aamcore.support.atomic import SCRATCH_PREFIX, remove, replace, write_bytes
from aamcore.support.errors import StorageError
from aamcore.support.migrations import Migrations, current_version, migrated

_RECORD = ".aam-export"
"""Lists what exports have put in the folder. Only those files are ever replaced or removed."""
_ABANDONED_SECONDS = 3600


class ExportedFile(NamedTuple):
    format: str
    is_picture: bool
    """A copy of a frame, which exports in several formats can share."""
    set: str
    frame: str
    """Its name, if the file is about one frame."""


def _with_frames(files: Any) -> Any:
    """Version 1 did not say which format a picture was for. It is taken to be the first that the record names."""
    owner = next((kind for kind, _ in files.values() if kind != "images"), "")
    return {
        name: [[owner if kind == "images" else kind, kind == "images", "", ""], [stamp]]
        for name, (kind, stamp) in files.items()
    }


_MIGRATIONS: Migrations[Any] = (_with_frames,)


@contextmanager
def scratch_folder(out: Path, format: str) -> Iterator[Path]:
    """Not a temporary folder: on Windows, files made in one stay closed to colleagues after they are moved out."""
    scratch = out / f"{SCRATCH_PREFIX}{format}"
    for left in out.glob(f"{SCRATCH_PREFIX}*"):  # by an export that was killed, and perhaps with pictures in it
        with suppress(OSError):
            if left == scratch or time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(left)
    scratch.mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def publish(scratch: Path, out: Path, files: dict[str, ExportedFile], is_stale: Callable[[ExportedFile], bool]) -> None:
    """Move the `files` from `scratch` to `out`, and remove the stale ones of earlier exports."""
    earlier = _unchanged_exports(out)
    for name, file in files.items():
        old = earlier.get(name)
        is_ours = old and old.is_picture == file.is_picture and (old.is_picture or old.format == file.format)
        if os.path.lexists(out / name) and not is_ours:
            raise StorageError(
                out / name, "is in the way, and an export replaces only its own files. Choose another folder."
            )
    # The record comes first, and allows for each file as it was and as it will be, so a stop at any point is harmless.
    stamps = {name: [_stamp(out / name)] for name in earlier}
    stamps |= {name: [*stamps.get(name, ()), _stamp(scratch / name)] for name in files}
    record = {name: [file, stamps[name]] for name, file in (earlier | files).items()}
    _write_record(out, record)
    stale = [name for name, file in earlier.items() if name not in files and is_stale(file)]
    for name in stale:
        remove(out / name)
        del record[name]
    for folder in sorted({parent for name in stale for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # a folder may be named after a patient, too
            (out / folder).rmdir()
    for folder_name in {name.rpartition("/")[0] for name in files}:
        make_folder(out / folder_name)
    for name in files:
        replace(scratch / name, out / name)
    if stale:
        _write_record(out, record)


def _write_record(out: Path, record: dict[str, Any]) -> None:
    content = json.dumps({"version": current_version(_MIGRATIONS), "files": record})
    write_bytes(out / _RECORD, content.encode(), durable=False)


def _unchanged_exports(out: Path) -> dict[str, ExportedFile]:
    """The files in `out` that are as an export left them."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        record, inside = json.loads((out / _RECORD).read_bytes()), out.resolve()
        files = migrated(record["files"], record["version"], _MIGRATIONS, out / _RECORD)
        present = (name for name in list_files(out) if name in files and _stamp(out / name) in files[name][1])
        return {
            name: ExportedFile(*files[name][0]) for name in present if (out / name).resolve().is_relative_to(inside)
        }
    return {}


def _stamp(path: Path) -> str:
    status = path.lstat()
    return f"{status.st_size}-{status.st_mtime_ns}"
