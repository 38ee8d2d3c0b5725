"""Objects from the loose points and lines that people draw in LabelMe and CVAT."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aamcore.formats.exchange.schemes import check_count
from aamcore.media import natural_key
from aamcore.shapes import Landmark, LandmarkPath, PointState, Scheme, Shape
from aamcore.support.arrays import Points
from aamcore.support.errors import FormatError

MOST_BOXES = 1000


class Drawing(NamedTuple):
    """A point, or a run of points."""

    label: str
    points: Points
    group: str = ""
    connected: bool = False
    closed: bool = False
    state: PointState = PointState.PLACED


def objects_from(drawings: Sequence[Drawing], boxes: Sequence[Points], path: Path) -> Iterator[tuple[str, Shape]]:
    """(group, shape) of each object on one image. `boxes` are the (2, 2) corners of rectangles round objects."""
    groups = defaultdict[str, list[Drawing]](list)
    for drawing in drawings:
        groups[drawing.group].append(drawing)
    for group, members in groups.items():
        for parts in _separated(members, boxes[:MOST_BOXES], path):
            yield group, _shape(parts, path)


def _separated(drawings: list[Drawing], boxes: Sequence[Points], path: Path) -> list[list[Drawing]]:
    """A label that comes twice means that there are two objects, unless every point has it."""
    counts = Counter(drawing.label for drawing in drawings)
    label, most = counts.most_common(1)[0]
    are_points = all(len(drawing.points) == 1 for drawing in drawings)
    if most == 1 or (len(counts) == 1 and are_points and len(boxes) < 2):
        return [drawings]
    if len(counts) == 1 and not are_points:
        return [[drawing] for drawing in drawings]
    by_box = defaultdict[tuple[int, ...], list[Drawing]](list)
    corners = np.sort(np.reshape(boxes, (-1, 2, 2)), axis=1)
    for drawing in drawings:
        holds = (corners[:, 0] <= drawing.points.min(axis=0)) & (drawing.points.max(axis=0) <= corners[:, 1])
        by_box[tuple(np.flatnonzero(holds.all(axis=1)).tolist())].append(drawing)
    if len(by_box) < 2 or any(len(holders) != 1 for holders in by_box):
        raise FormatError(path, f"has {label!r} {most} times on one image. Give each object's shapes a group ID.")
    return [parts for _, members in sorted(by_box.items()) for parts in _separated(members, (), path)]


def _shape(drawings: list[Drawing], path: Path) -> Shape:
    """Every point gets a name, since people draw them in any order."""
    check_count(sum(len(drawing.points) for drawing in drawings), path)
    if all(drawing.label.isdecimal() for drawing in drawings):
        drawings = sorted(drawings, key=lambda drawing: natural_key(drawing.label))
    is_one_label = len({drawing.label for drawing in drawings}) == 1 and len(drawings) + len(drawings[0].points) > 2
    paths, names = list[LandmarkPath](), list[str]()
    for label, points, _, connected, closed, _ in drawings:
        count = len(points)
        paths += [LandmarkPath(count, closed and count > 2, name=label)] if connected else [LandmarkPath(1)] * count
        names += [label] if count == 1 else [f"{label} {number + 1}" for number in range(count)]
    scheme = Scheme(tuple(paths), () if is_one_label else tuple(map(Landmark, names)))
    states = np.concatenate([np.full(len(drawing.points), drawing.state) for drawing in drawings])
    return Shape(np.vstack([drawing.points for drawing in drawings]), scheme, states)
