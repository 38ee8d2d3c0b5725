"""A pandas table of numbers in HDF5, without pandas, which would run any pickle that the file holds."""

from __future__ import annotations

import pickle
import pickletools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aamcore.formats.exchange import hdf5
from aamcore.formats.exchange.records import Source
from aamcore.support.arrays import Floats

Label = tuple[str, ...]

_PLAIN_DATA = {"MARK", "STOP", "LIST", "TUPLE", "APPEND", "PUT", "GET", "UNICODE", "STRING", "INT", "LONG", "NONE"}
"""The pickle instructions that build lists of tuples of text. None of them can name or call anything."""
_NONE = np.bytes_(b"N.")


class Table(NamedTuple):
    rows: list[Label]
    columns: list[Label]
    values: Floats


def read_table(source: Source, kind: str) -> Table:
    """The file's first table, in pandas' `fixed` or `table` layout."""
    return hdf5.extracted(source, kind, _first_table)


def write_table(path: Path, key: str, table: Table, level_names: Sequence[str]) -> None:
    """In the `fixed` layout. `level_names` are those of the columns."""
    import h5py

    with h5py.File(path, "w") as file:
        group = file.create_group(key)
        _set(group, CLASS="GROUP", VERSION="1.0", pandas_type="frame", pandas_version="0.15.2", encoding="UTF-8")
        group.attrs.update(ndim=2, nblocks=1)
        for axis in "axis0", "block0_items":
            _write_axis(group, axis, table.columns, level_names)
        _write_axis(group, "axis1", table.rows, ())
        _array(group, "block0_values", table.values)


def _first_table(file: Any) -> Table:
    groups = (hdf5.member(file, name) for name in file)
    if (group := next((group for group in groups if "pandas_type" in group.attrs), None)) is None:
        raise ValueError("it holds no pandas table. Of SLEAP's files, import the .slp or the analysis CSV.")
    if "table" in group:
        records, attributes = hdf5.array(group, "table"), group["table"].attrs
        rows: list[Label] = [(hdf5.text(name),) for name in records["index"].tolist()]
        blocks = [name for name in records.dtype.names or () if name.startswith("values_block")]
        columns = [label for name in blocks for label in _unpickled_labels(bytes(attributes[f"{name}_kind"]))]
        values = [records[name] for name in blocks]
    else:
        rows, count = _axis(group, "axis1"), int(group.attrs["nblocks"])
        columns = [label for block in range(count) for label in _axis(group, f"block{block}_items")]
        values = [hdf5.array(group, f"block{block}_values") for block in range(count)]
    if any(block.dtype.kind not in "fiu" for block in values):
        raise ValueError("its values are pickled, and pickles are never run. Import the CSV file instead.")
    return Table(rows, columns, np.hstack(values).astype(np.float64).reshape(len(rows), len(columns)))


def _unpickled_labels(content: bytes) -> list[Label]:
    for instruction, argument, _ in pickletools.genops(content):
        if instruction.name not in _PLAIN_DATA or (instruction.name == "PUT" and int(argument or 0) > len(content)):
            raise ValueError("its column names are a pickle that could run code. Import the CSV file instead.")
    labels = pickle.loads(content, encoding="utf-8")
    if not all(isinstance(label, tuple) and len(label) < 9 and set(map(type, label)) <= {str, int} for label in labels):
        raise ValueError("its columns are not named by scorer, body part and axis.")
    return [tuple(map(str, label)) for label in labels]


def _axis(group: Any, name: str) -> list[Label]:
    def words(dataset: str) -> list[str]:
        if (values := hdf5.array(group, dataset)).dtype.kind not in "Siu":
            raise ValueError("its names are pickled, and pickles are never run. Import the CSV file instead.")
        return list(map(hdf5.text, values.tolist()))

    if hdf5.text(group.attrs[f"{name}_variety"]) != "multi":
        return [(word,) for word in words(name)]
    levels = range(int(group.attrs[f"{name}_nlevels"]))
    spelled = [(words(f"{name}_level{level}"), hdf5.array(group, f"{name}_label{level}").tolist()) for level in levels]
    return list(zip(*([names[code] for code in codes] for names, codes in spelled), strict=True))


def _write_axis(group: Any, name: str, labels: list[Label], level_names: Sequence[str]) -> None:
    _set(group, **{f"{name}_variety": "multi"})
    group.attrs[f"{name}_nlevels"] = len(labels[0])
    for level, words in enumerate(zip(*labels, strict=True)):
        names, codes = np.unique([word.encode(errors="replace") for word in words], return_inverse=True)
        dataset = _array(group, f"{name}_level{level}", names)
        _set(dataset, kind="string", name=level_names[level] if level_names else _NONE.decode())
        _array(group, f"{name}_label{level}", codes)


def _array(group: Any, name: str, values: Any) -> Any:
    dataset = group.create_dataset(name, data=values)
    _set(dataset, CLASS="ARRAY", FLAVOR="numpy", VERSION="2.4")
    dataset.attrs["transposed"] = 1
    return dataset


def _set(node: Any, **texts: str) -> None:
    """PyTables gives these back as `str` only if they are of fixed length and marked as UTF-8. `N.` is None."""
    import h5py

    for name, text in texts.items():
        is_none = text.encode() == _NONE
        node.attrs.create(name, text.encode(), dtype=h5py.string_dtype("ascii" if is_none else "utf-8", len(text)))
