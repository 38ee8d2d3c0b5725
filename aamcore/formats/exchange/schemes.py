"""Schemes from what other formats say of their points: a count, and perhaps names and edges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from aamcore.shapes import MOST_POINTS, Landmark, LandmarkPath, Scheme
from aamcore.support.errors import LimitError


def check_count(count: int, path: Path, line: int | None = None) -> int:
    if count > MOST_POINTS:
        raise LimitError(path, f"has a shape of {count:,} points, and the limit is {MOST_POINTS:,}.", line)
    return count


def scheme_from(count: int, path: Path, names: Sequence[str] = (), edges: Iterable[Sequence[int]] = ()) -> Scheme:
    """Edges between consecutive points make paths. Those of a branching skeleton have no place in a scheme."""
    return _scheme(check_count(count, path), tuple(names), frozenset((min(edge), max(edge)) for edge in edges))


def point_names(scheme: Scheme) -> list[str]:
    """Distinct, since other tools use them as keys. A point with no name of its own goes by its index."""
    names: dict[str, None] = {}
    for index in range(scheme.size):
        name = scheme.point_name(index)
        while name in names:
            name = f"{name} ({index})"
        names[name] = None
    return list(names)


@lru_cache(maxsize=32)
def _scheme(count: int, names: tuple[str, ...], edges: frozenset[tuple[int, int]]) -> Scheme:
    paths, start = [], 0
    for index in range(count):
        closed = index - start > 1 and (start, index) in edges
        if closed or (index, index + 1) not in edges or index == count - 1:
            paths.append(LandmarkPath(index - start + 1, closed))
            start = index + 1
    return Scheme(tuple(paths), tuple(Landmark("" if name == str(index) else name) for index, name in enumerate(names)))
