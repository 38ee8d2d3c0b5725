"""Frozen dataclasses of numbers and arrays, as an archive's index entry and arrays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from aamcore.support.archive import ReadArray, require
from aamcore.support.arrays import Array


def packed(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    """The value as JSON data. Its arrays go into `arrays`, under names that start with `name`."""
    if isinstance(value, np.ndarray):
        symmetric = value.ndim > 1 and value.shape[-1] > 100 and np.array_equal(value, value.swapaxes(-1, -2))
        arrays[name] = value[(..., *np.triu_indices(value.shape[-1]))] if symmetric else value
        return {"triangle" if symmetric else "array": name}
    if is_dataclass(value):
        own = {each.name: packed(getattr(value, each.name), f"{name}/{each.name}", arrays) for each in fields(value)}
        return {"kind": type(value).__name__, "fields": own}
    if isinstance(value, tuple | list):
        return [packed(each, f"{name}/{number}", arrays) for number, each in enumerate(value)]
    return value.item() if isinstance(value, np.generic) else value


def unpacked(entry: Any, array: ReadArray, kinds: Iterable[type]) -> Any:
    """The inverse of `packed`, with tuples for lists, while an archive is being read. It makes only these `kinds`."""
    if isinstance(entry, list):
        return tuple(unpacked(each, array, kinds) for each in entry)
    if not isinstance(entry, dict):
        require(not isinstance(entry, float) or np.isfinite(entry), "a number is not finite")
        return entry
    if "kind" in entry:
        kind = {each.__name__: each for each in kinds}[entry["kind"]]
        return kind(**{name: unpacked(each, array, kinds) for name, each in entry["fields"].items()})
    values = array(entry.get("array") or entry["triangle"])
    require(not np.isinf(values).any(), "a number is not finite")
    if "array" in entry:
        return values
    side = int((2 * values.shape[-1]) ** 0.5)
    rows, columns = np.triu_indices(side)
    square = np.empty((*values.shape[:-1], side, side), values.dtype)
    square[..., rows, columns] = square[..., columns, rows] = values
    return square
