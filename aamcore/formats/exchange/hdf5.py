"""Reading HDF5 files that are not trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from aamcore.formats.exchange.records import Source
from aamcore.formats.text_file import check_file
from aamcore.support.arrays import Array
from aamcore.support.errors import FileError, FormatError, LimitError

MOST_FILE_MEGABYTES = 65_536
"""A SLEAP package holds its frames too, which are not read."""
_MOST_ARRAY_MEGABYTES = 1024
_MOST_SECONDS = 300
_IDLE_SECONDS = 5

Content = TypeVar("Content")


def extracted(source: Source, kind: str, extract: Callable[[Any], Content]) -> Content:
    """What `extract` makes of the open file, in another process: a damaged file can crash the HDF5 library."""
    import loky

    check_file(source.path, MOST_FILE_MEGABYTES)
    for _ in range(2):  # an earlier file may have harmed the process
        pool = loky.get_reusable_executor(1, timeout=_IDLE_SECONDS)
        with suppress(BrokenExecutor):
            try:
                return cast(Content, pool.submit(_extract, source.path.absolute(), kind, extract).result(_MOST_SECONDS))
            except TimeoutError:
                pool.shutdown(kill_workers=True)
                break
    raise FormatError(source.path, f"cannot be read as {kind}: it is damaged.")


@contextmanager
def faults_of(path: Path, kind: str) -> Iterator[None]:
    """Within the block, anything that is absent or of the wrong type is reported as a fault of the file."""
    try:
        yield
    except FileError:
        raise
    except Exception as error:  # h5py raises errors of many classes on a damaged file
        raise FormatError(path, f"cannot be read as {kind}: {str(error)[:120]}") from error


def _extract(path: Path, kind: str, extract: Callable[[Any], Content]) -> Content:
    import h5py

    with faults_of(path, kind), h5py.File(path, "r", locking=False) as file:
        return extract(file)


def member(group: Any, name: str) -> Any:
    """A link, which could lead to another file, is not followed."""
    import h5py

    for part in name.strip("/").split("/"):
        if not isinstance(group.get(part, getlink=True), h5py.HardLink):
            raise ValueError(f"it has no {name}")
        group = group[part]
    return group


def array(group: Any, name: str) -> Array:
    dataset = member(group, name)
    if dataset.is_virtual or dataset.external:
        raise ValueError(f"its {name} is in another file")
    if dataset.nbytes > _MOST_ARRAY_MEGABYTES * 2**20:
        raise LimitError(group.file.filename, f"holds a table larger than the limit of {_MOST_ARRAY_MEGABYTES:,} MB.")
    values: Array = dataset[()]
    return values


def text(value: Any) -> str:
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
