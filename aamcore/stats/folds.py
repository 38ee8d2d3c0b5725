"""Choosing examples: folds that keep related ones together, and even samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from aamcore.support.arrays import Indices


class Grouped(Protocol):
    """An example or exemplar. An empty `group` or `source` ties it to no other."""

    @property
    def group(self) -> str: ...

    @property
    def source(self) -> str: ...


def group_numbers(examples: Sequence[Grouped], *, split_lone_group: bool = False) -> Indices:
    """(m,): a number for each example, from 0 in order of first appearance, which related examples share.

    Examples are related if they have the same `group` or the same `source`, or are linked by a chain of such pairs.
    With `split_lone_group`, groups that would leave nothing to compare with are ignored, and only sources count.
    """
    numbers = _components([[("group", e.group), ("source", e.source)] for e in examples])
    if split_lone_group and not numbers.any():
        return _components([[("source", e.source)] for e in examples])
    return numbers


def grouped_folds(examples: Sequence[Grouped], count: int, *, split_lone_group: bool = False) -> Indices:
    """(m,): each example's fold, below `count`. The groups of `group_numbers` are dealt out in turn."""
    return group_numbers(examples, split_lone_group=split_lone_group) % count


def evenly_spread(count: int, most: int) -> Indices:
    """At most `most` of the indices below `count`, evenly spaced from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _components(keys: Sequence[Sequence[tuple[str, str]]]) -> Indices:
    """Union-find over the rows that share a (kind, name) key."""
    parents = list(range(len(keys)))

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    first_with: dict[tuple[str, str], int] = {}
    for row, own in enumerate(keys):
        for key in own:
            if key[1]:
                low, high = sorted((root(first_with.setdefault(key, row)), root(row)))
                parents[high] = low
    return np.unique([root(row) for row in range(len(keys))], return_inverse=True)[1].astype(np.intp)
