"""The scheme that the rows of one shape in a tidy table describe."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from aamcore.formats.exchange.schemes import check_count, scheme_from, skeleton_from
from aamcore.shapes import LandmarkPath, PointState, Scheme

_STATES = {"": PointState.PLACED} | {state.name.lower(): state for state in PointState}


class PointRow(NamedTuple):
    """What a row says of its point, by column."""

    point: str = ""
    name: str = ""
    path: str = ""
    next: str = ""
    edges: str = ""
    state: str = ""


@lru_cache(maxsize=64)
def layout_of(rows: tuple[PointRow, ...], path: Path) -> tuple[list[int], Scheme, list[PointState]]:
    """Each row's point index, the scheme, and each point's state. Rows may have been sorted in a spreadsheet."""
    order, names = _order(rows)
    count = check_count(max(order) + 1, path)
    row_of, name_of = dict(zip(order, rows, strict=True)), dict(zip(order, names, strict=True))
    ordered = [row_of.get(index, PointRow()) for index in range(count)]
    names = [name_of.get(index, "") for index in range(count)]
    links = [(point, link) for point, row in enumerate(ordered) if (link := _index(row.next)) is not None]
    ends = [(point, _index(word)) for point, row in enumerate(ordered) for word in row.edges.split()]
    scheme = scheme_from(count, path, names, links)
    if any(row.path for row in rows) and not scheme.edges:
        scheme = replace(scheme, paths=_paths(ordered, scheme, is_linked=bool(links or ends)))
    edges = skeleton_from(names, path, [(start, end) for start, end in ends if end is not None]).edges
    return order, replace(scheme, edges=scheme.edges + edges), [_STATES[row.state.lower()] for row in ordered]


def _order(rows: tuple[PointRow, ...]) -> tuple[list[int], list[str]]:
    """Each row's point index and name."""
    keys = [row.point or row.name for row in rows]
    numbers = [number for row in rows if (number := _index(row.point)) is not None]
    is_numbered = len(numbers) == len(rows)
    names = [("" if row.name == row.point else row.name) if is_numbered else row.name or row.point for row in rows]
    if is_numbered and len(set(numbers)) == len(rows):
        # Our own tables count from 0 and have a `next` column. R users count from 1.
        first = 0 if any(row.next for row in rows) else min(1, *numbers)
        return [number - first for number in numbers], names
    if any(keys) and len({(row.path, key) for row, key in zip(rows, keys, strict=True)}) < len(rows):
        raise ValueError("a point comes twice. Tell several objects on an image apart with an `object` column")
    # Each path's points stand together, and may be numbered afresh.
    paths = {name: place for place, name in enumerate(dict.fromkeys(row.path for row in rows))}
    ranked = sorted(range(len(rows)), key=lambda at: (paths[rows[at].path], numbers[at] if is_numbered else at))
    return sorted(range(len(rows)), key=ranked.__getitem__), names


def _paths(rows: list[PointRow], linked: Scheme, is_linked: bool) -> tuple[LandmarkPath, ...]:
    """A run of rows with one `path` is a path. Where the table has links, they say how its points are joined."""
    paths, start, spans = list[LandmarkPath](), 0, dict(zip(linked.spans, linked.paths, strict=True))
    for name, run in groupby(row.path for row in rows):
        span = range(start, start := start + len(list(run)))
        joined = [linked.paths[number] for number in dict.fromkeys(linked.path_of[span].tolist())]
        name = "" if name.isdecimal() else name
        if sum(path.size for path in joined) != len(span):  # links that cross from one path to the next
            return linked.paths
        if span in spans:
            paths.append(replace(spans[span], name=name))
        elif len(joined) == len(span) and rows[span.start].path:
            paths.append(LandmarkPath(len(span), connected=not (is_linked or rows[span.start].state), name=name))
        else:
            paths += joined
    return tuple(paths)


def _index(word: str) -> int | None:
    whole, _, fraction = word.replace(",", ".").partition(".")
    return int(whole) if whole.isdecimal() and len(whole) < 10 and not fraction.strip("0") else None
