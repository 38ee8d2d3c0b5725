"""Structural operations on a shape. Each returns the `SchemeChange` that does the same to every other label."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from aamcore.shapes.change import NEW, SchemeChange, Spacing
from aamcore.shapes.scheme import Landmark, LandmarkPath, Scheme
from aamcore.shapes.shape import Shape
from aamcore.support.arrays import Points
from aamcore.support.errors import ShapeError

_Run = tuple[LandmarkPath, list[int]]
"""A path of the new scheme, and the sources of its points."""

_LINE = LandmarkPath(1)


def add_path(shape: Shape, points: ArrayLike, like: LandmarkPath = _LINE) -> SchemeChange:
    """A new last path with the flags of `like`. One point makes an isolated point."""
    drawn = _pairs(points)
    title = "Add point" if len(drawn) == 1 else "Draw path"
    return _change(title, shape, [*_runs(shape), (like, [NEW] * len(drawn))], drawn)


def insert_points(shape: Shape, path: int, place: int, points: ArrayLike, *, close: bool = False) -> SchemeChange:
    """New points before the path's point number `place`. A place of 0, or the path's size, extends it."""
    runs, drawn = _runs(shape), _pairs(points)
    old, sources = runs[path]
    sources[place:place] = [NEW] * len(drawn)
    runs[path] = replace(old, closed=old.closed or close), sources
    return _change("Insert point" if len(drawn) == 1 else "Extend path", shape, runs, drawn)


def delete_points(shape: Shape, indices: Iterable[int]) -> SchemeChange:
    """Their neighbours are joined. A path that loses all its points goes too."""
    gone = set(indices)
    runs = [(path, [index for index in sources if index not in gone]) for path, sources in _runs(shape)]
    return _change("Delete point" if len(gone) == 1 else "Delete points", shape, runs)


def close_path(shape: Shape, path: int) -> SchemeChange:
    runs = _runs(shape)
    old, sources = runs[path]
    if old.size < 3:
        raise ShapeError("A closed path needs at least three points.")
    runs[path] = replace(old, closed=True, connected=True), sources
    return _change("Close path", shape, runs)


def split_path(shape: Shape, point: int) -> SchemeChange:
    """Cut the line from `point` to the next one. That opens a closed path, and makes two of an open one."""
    runs, number = _runs(shape), int(shape.scheme.path_of[point])
    path, sources = runs[number]
    cut = sources.index(point) + 1
    if path.closed:
        runs[number] = replace(path, closed=False, hole=False), sources[cut:] + sources[:cut]
        return _change("Open path", shape, runs)
    if cut == len(sources):
        raise ShapeError("The path already ends at this point.")
    runs[number : number + 1] = (path, sources[:cut]), (replace(path, name=""), sources[cut:])
    return _change("Split path", shape, runs)


def join_paths(shape: Shape, end: int, other_end: int) -> SchemeChange:
    """Draw a line between two ends of open paths. The two ends of one path close it."""
    runs = _runs(shape)
    first, second = (int(shape.scheme.path_of[index]) for index in (end, other_end))
    if end == other_end or not (is_end(shape.scheme, end) and is_end(shape.scheme, other_end)):
        raise ShapeError("Only two ends of open paths can be joined.")
    if first == second:
        return close_path(shape, first)
    (path, head), (other, tail) = runs[first], runs[second]
    tail = tail if tail[0] == other_end else tail[::-1]
    sources = head + tail if head[-1] == end else tail[::-1] + head  # the first path keeps its direction
    runs[first], runs[second] = (replace(path, connected=True, name=path.name or other.name), sources), (other, [])
    return _change("Join paths", shape, runs)


def connect_points(shape: Shape, indices: Sequence[int]) -> SchemeChange:
    """Make one open path of points that have no lines, in the order given."""
    scheme = shape.scheme
    if len(set(indices)) < max(2, len(indices)) or any((scheme.neighbours[index] != index).any() for index in indices):
        raise ShapeError("Select two or more points that are not on a line yet.")
    runs = [(path, [index for index in sources if index not in indices]) for path, sources in _runs(shape)]
    runs.insert(int(scheme.path_of[min(indices)]), (_LINE, list(indices)))
    return _change("Connect points", shape, runs)


def reverse_path(shape: Shape, path: int) -> SchemeChange:
    """Number the path the other way round. Names stay with their coordinates."""
    runs, order = _runs(shape), reversed_order(shape.scheme, path)
    runs[path] = runs[path][0], order
    return _change("Reverse path", shape, runs)


def start_path_at(shape: Shape, point: int) -> SchemeChange:
    """Number a closed path from this point."""
    runs, number = _runs(shape), int(shape.scheme.path_of[point])
    path, sources = runs[number]
    if not path.closed:
        raise ShapeError("Only a closed path can start at any of its points.")
    cut = sources.index(point)
    runs[number] = path, sources[cut:] + sources[:cut]
    return _change("Start path here", shape, runs)


def move_path(shape: Shape, path: int, to: int) -> SchemeChange:
    """Give the path another place in the order of paths."""
    runs = _runs(shape)
    runs.insert(to, runs.pop(path))
    return _change("Reorder paths", shape, runs)


def space_evenly(shape: Shape, path: int, anchors: Iterable[int], counts: Sequence[int]) -> SchemeChange:
    """Keep the `anchors` (point indices), and replace the path's other points by `counts` evenly spaced ones a gap.

    The anchors of an open path must include its ends.
    """
    runs, span, kept = _runs(shape), shape.scheme.spans[path], sorted(set(anchors))
    old = runs[path][0]
    if not kept or not set(kept) <= set(span) or not (old.closed or {span[0], span[-1]} <= set(kept)):
        raise ShapeError("The anchors must lie on the path, and include its ends if it is open.")
    gaps = len(kept) - (not old.closed)
    if len(counts) != gaps or min(counts, default=0) < 0:
        raise ShapeError(f"The path has {gaps} gaps between its anchors, and each needs a number of points.")
    sources = [source for anchor, count in zip(kept, [*counts, 0], strict=False) for source in [anchor, *[NEW] * count]]
    runs[path] = replace(old, connected=True), sources
    change = _change("Space points evenly", shape, runs)
    landmarks = list(change.scheme.landmarks)
    for index in change.scheme.spans[path]:
        landmarks[index] = replace(landmarks[index], spaced=change.sources[index] == NEW)
    spacing = Spacing(path, tuple(anchor - span.start for anchor in kept), tuple(counts))
    return replace(change, scheme=replace(change.scheme, landmarks=tuple(landmarks)), spacing=spacing)


def evened_out(shape: Shape, paths: Iterable[int]) -> Points:
    """The shape's points, with the evenly spaced ones on these paths slid along until they are even again."""
    points, scheme = shape.points.copy(), shape.scheme
    for number in paths:
        span, closed = scheme.spans[number], scheme.paths[number].closed
        anchors = anchors_of(scheme, number)
        steps = np.diff([*anchors, anchors[0] + len(span)] if closed else anchors)
        spacing = Spacing(number, tuple(anchor - span.start for anchor in anchors), tuple((steps - 1).tolist()))
        in_turn = np.roll(span, span.start - anchors[0])
        points[in_turn[~np.isin(in_turn, anchors)]] = spacing.locate(shape)[0]
    return np.where(shape.present[:, None], points, np.nan)


def anchors_of(scheme: Scheme, path: int) -> list[int]:
    """The path's points that are not evenly spaced. An open path's ends always count, and there is at least one."""
    span = scheme.spans[path]
    ends = () if scheme.paths[path].closed else (span[0], span[-1])
    return [index for index in span if index in ends or not scheme.landmarks[index].spaced] or [span[0]]


def describe_paths(shape: Shape, paths: Iterable[int], title: str, **fields: Any) -> SchemeChange:
    """Set fields of `LandmarkPath` that do not change how points connect: name, colour, smooth, inside, hole."""
    chosen = set(paths)
    new = (replace(path, **fields) if number in chosen else path for number, path in enumerate(shape.scheme.paths))
    return redescribe(shape, replace(shape.scheme, paths=tuple(new)), title)


def describe_points(shape: Shape, indices: Iterable[int], title: str, **fields: Any) -> SchemeChange:
    """Set fields of `Landmark`: name, colour, spaced."""
    chosen = set(indices)
    new = (replace(mark, **fields) if index in chosen else mark for index, mark in enumerate(shape.scheme.landmarks))
    return redescribe(shape, replace(shape.scheme, landmarks=tuple(new)), title)


def pair_points(shape: Shape, pairs: Iterable[tuple[int, int]]) -> SchemeChange:
    """Replace the mirror pairs."""
    return redescribe(shape, replace(shape.scheme, mirror_pairs=tuple(pairs)), "Set mirror pairs")


def add_edges(shape: Shape, edges: Iterable[tuple[int, int]]) -> SchemeChange:
    """Join pairs of points in the skeleton. No point is renumbered, so no label changes."""
    return redescribe(shape, replace(shape.scheme, edges=(*shape.scheme.edges, *edges)), "Draw edge")


def delete_edges(shape: Shape, edges: Iterable[tuple[int, int]]) -> SchemeChange:
    """Take these out of the skeleton, whichever way round they are given."""
    gone = set(map(frozenset, edges))
    kept = tuple(edge for edge in shape.scheme.edges if frozenset(edge) not in gone)
    return redescribe(shape, replace(shape.scheme, edges=kept), "Delete edge")


def redescribe(shape: Shape, scheme: Scheme, title: str) -> SchemeChange:
    """The same points in the same order, under another scheme of that size."""
    if scheme.size != shape.scheme.size:
        raise ShapeError(f"That scheme has {scheme.size} points, and these labels have {shape.scheme.size}.")
    return SchemeChange(title, shape, scheme, tuple(range(scheme.size)))


def is_end(scheme: Scheme, point: int) -> bool:
    """Whether a line can be drawn on from this point: it is isolated, or first or last on an open path."""
    number = scheme.path_of[point]
    path, span = scheme.paths[number], scheme.spans[number]
    return not path.closed and (path.connected or path.size == 1) and point in (span[0], span[-1])


def reversed_order(scheme: Scheme, path: int) -> list[int]:
    """The path's points backwards. A closed path keeps its first point."""
    span = scheme.spans[path]
    return [span[0], *span[:0:-1]] if scheme.paths[path].closed else list(span[::-1])


def _runs(shape: Shape) -> list[_Run]:
    return [(path, list(span)) for path, span in zip(shape.scheme.paths, shape.scheme.spans, strict=True)]


def _pairs(points: ArrayLike) -> tuple[tuple[float, float], ...]:
    return tuple((x, y) for x, y in np.asarray(points, np.float64).reshape(-1, 2).tolist())


def _change(title: str, shape: Shape, runs: list[_Run], drawn: tuple[tuple[float, float], ...] = ()) -> SchemeChange:
    old = shape.scheme
    sources = tuple(int(source) for _, run in runs for source in run)
    targets: Mapping[int, int] = {source: index for index, source in enumerate(sources)}
    scheme = Scheme(
        tuple(_resized(path, len(run)) for path, run in runs if run),
        tuple(Landmark() if source == NEW else old.landmarks[source] for source in sources),
        _renumbered(old.mirror_pairs, targets),
        _renumbered(old.edges, targets),
        old.first_number,
    )
    return SchemeChange(title, shape, scheme, sources, drawn)


def _renumbered(pairs: Iterable[tuple[int, int]], targets: Mapping[int, int]) -> tuple[tuple[int, int], ...]:
    return tuple((targets[first], targets[second]) for first, second in pairs if {first, second} <= targets.keys())


def _resized(path: LandmarkPath, size: int) -> LandmarkPath:
    if path.closed and size < 3:
        return replace(path, size=size, closed=False, hole=False)
    return replace(path, size=size)
