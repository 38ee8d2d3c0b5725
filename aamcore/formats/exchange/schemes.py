"""Schemes from what other formats say of their points: a count, and perhaps names and edges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from aamcore.shapes import MOST_POINTS, Landmark, LandmarkPath, Scheme
from aamcore.support.errors import LimitError

OWN_SCHEME = "aam_scheme"
"""The key under which our JSON exports say which lines are paths. Other readers pass over it."""

Pairs = tuple[tuple[int, int], ...]


def check_count(count: int, path: Path, line: int | None = None) -> int:
    if count > MOST_POINTS:
        raise LimitError(path, f"has a shape of {count:,} points, and the limit is {MOST_POINTS:,}.", line)
    return count


def scheme_from(count: int, path: Path, names: Sequence[str] = (), edges: Iterable[Sequence[int]] = ()) -> Scheme:
    """Edges that only join consecutive points make paths. Any others make a skeleton, with all the edges in it."""
    return _scheme(check_count(count, path), tuple(names), _valid(edges, count))


def skeleton_from(
    names: Sequence[str], path: Path, edges: Iterable[Sequence[int]], mirror_pairs: Iterable[Sequence[int]] = ()
) -> Scheme:
    """Loose points and edges, for tools that have no paths."""
    pairs, paired = [], set[int]()
    for pair in _valid(mirror_pairs, len(names)):
        if paired.isdisjoint(pair):
            pairs.append(pair)
            paired.update(pair)
    return replace(scheme_from(len(names), path, names), mirror_pairs=tuple(pairs), edges=_valid(edges, len(names)))


def own_fields(scheme: Scheme) -> dict[str, Any]:
    return {key: value for key, value in scheme.to_json().items() if key != "landmarks"}


def with_own_fields(scheme: Scheme, fields: Any) -> Scheme:
    """The paths and pairs that we wrote, unless somebody has since changed the points or lines that others read."""
    own = Scheme.from_json(fields) if fields else None
    agrees = own and own.size == scheme.size and _lines(own) == _lines(scheme)
    return replace(own, landmarks=scheme.landmarks) if own and agrees else scheme


@lru_cache(maxsize=32)
def point_names(scheme: Scheme) -> list[str]:
    """Distinct, since other tools use them as keys. A point with no name of its own goes by its index."""
    names: dict[str, None] = {}
    for index in range(scheme.size):
        name = scheme.point_name(index)
        while name in names:
            name = f"{name} ({index})"
        names[name] = None
    return list(names)


def _lines(scheme: Scheme) -> set[frozenset[int]]:
    return set(map(frozenset, scheme.lines.tolist()))


def _valid(pairs: Iterable[Sequence[int]], count: int) -> Pairs:
    return tuple((one, other) for one, other in pairs if one != other and 0 <= one < count and 0 <= other < count)


@lru_cache(maxsize=32)
def _scheme(count: int, names: tuple[str, ...], edges: Pairs) -> Scheme:
    paths, start, joined = [], 0, set(map(frozenset, edges))
    for index in range(count):
        closed = index - start > 1 and {start, index} in joined
        if closed or {index, index + 1} not in joined or index == count - 1:
            paths.append(LandmarkPath(index - start + 1, closed))
            start = index + 1
    scheme = Scheme(tuple(paths), tuple(map(Landmark, names)))
    return scheme if _lines(scheme) == joined else Scheme((LandmarkPath(1),) * count, scheme.landmarks, edges=edges)
