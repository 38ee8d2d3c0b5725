"""Reading HDF5 files that are not trusted."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aamcore.formats.exchange.records import Source
from aamcore.formats.text_file import check_file
from aamcore.support.arrays import Array
from aamcore.support.errors import AamError, FormatError, LimitError

MOST_FILE_MEGABYTES = 65_536
"""A SLEAP package holds its frames too, which are not read."""
_MOST_ARRAY_MEGABYTES = 1024


@contextmanager
def hdf5_file(source: Source, kind: str) -> Iterator[Any]:
    """Within the block, anything that is absent or of the wrong type is reported as a fault of the file."""
    import h5py

    check_file(source.path, MOST_FILE_MEGABYTES)
    try:
        with h5py.File(source.path, "r", locking=False) as file:
            yield file
    except AamError:
        raise
    except Exception as error:  # h5py raises errors of many classes on a damaged file
        raise FormatError(source.path, f"cannot be read as {kind}: {str(error)[:120]}") from error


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
