"""The container of our own files: a versioned zip of `index.json` and NumPy arrays. Opening one never runs code."""

from __future__ import annotations

import json
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from aamcore.support import atomic
from aamcore.support.arrays import Array
from aamcore.support.errors import FormatError, LimitError, StorageError
from aamcore.support.migrations import Migrations, current_version, migrated

MOST_UNPACKED_BYTES = 4 << 30
MOST_INDEX_BYTES = 16 << 20
_INDEX = "index.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError),  # of the zip
    *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError, SyntaxError, TokenError),  # of what it holds
)

ReadArray = Callable[[str], Array]


@dataclass(frozen=True)
class ArchiveKind:
    name: str
    """As the index has it after "aam-workbench", and as a sentence can: "model", "views file"."""
    migrations: Migrations[dict[str, Any]]
    """The steps that bring the index of an older file up to date."""
    advice: str
    """For someone who brings a file of another kind."""

    def write(self, path: str | os.PathLike[str], index: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        with atomic.replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            archive.writestr(
                _INDEX, json.dumps({"format": self._format, "version": current_version(self.migrations), **index})
            )
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.ascontiguousarray(array), allow_pickle=False)

    @contextmanager
    def reading(self, path: str | os.PathLike[str]) -> Iterator[tuple[dict[str, Any], ReadArray]]:
        """Yield the index and a reader of arrays. A built-in error in the block means that the file is damaged."""
        try:
            file = Path(path).open("rb")  # noqa: SIM115 - a file that will not open is not a damaged one
        except OSError as error:
            raise FormatError(path, f"could not be opened: {error.strerror}") from error
        other_kind = FormatError(path, f"is not an AAM Workbench {self.name}. {self.advice}")
        with file:
            try:
                if file.read(2) != b"PK":
                    raise other_kind
                with zipfile.ZipFile(file) as archive:
                    _check_limits(archive, path)
                    index = json.loads(archive.read(_INDEX)) if _INDEX in archive.namelist() else {}
                    if index.get("format") != self._format:
                        raise other_kind
                    index = migrated(index, index["version"], self.migrations, path)
                    yield index, lambda name: _read_array(archive, name)
            except _DAMAGE as error:
                raise FormatError(path, f"is damaged: {error}") from error

    def check_replaceable(self, path: str | os.PathLike[str]) -> None:
        """Refuse a path that holds anything else, so that a slip on the command line cannot cost a file."""
        if Path(path).is_dir() or (Path(path).exists() and Path(path).stat().st_size):
            try:
                with self.reading(path):
                    pass
            except FormatError:
                kind = "a folder" if Path(path).is_dir() else "a file of another kind"
                raise StorageError(path, f"is {kind}, and is not replaced. Choose another name.") from None

    @property
    def _format(self) -> str:
        return f"aam-workbench {self.name}"


def require(holds: object, otherwise: str) -> None:
    """For checks on what an archive holds, inside `reading`."""
    if not holds:
        raise ValueError(otherwise)


def _check_limits(archive: zipfile.ZipFile, path: str | os.PathLike[str]) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise LimitError(path, f"unpacks to more than the limit of {MOST_UNPACKED_BYTES >> 30} GiB.")
    if any(member.filename == _INDEX and member.file_size > MOST_INDEX_BYTES for member in archive.infolist()):
        raise LimitError(path, f"has an index of more than the limit of {MOST_INDEX_BYTES >> 20} MiB.")


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """Unlike `np.load`, this allocates no more than the member really holds."""
    with archive.open(f"{name}.npy") as member:
        np.lib.format.read_magic(member)
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
        require(dtype.kind in "buifc" and not fortran_order, f"{name} is not an array of numbers")
        size = math.prod(shape) * dtype.itemsize
        require(0 <= size <= archive.getinfo(f"{name}.npy").file_size, f"{name} is cut short")
        return np.frombuffer(member.read(size + 1), dtype).reshape(shape)  # reaching the end checks the checksum
