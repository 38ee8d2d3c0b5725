"""A scan-line rasteriser with a depth buffer, for surfaces that are given as grids of points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from aamcore.support.arrays import Array

FAR = -1e4
"""The depth of an empty pixel. Depth grows towards the viewer."""


@dataclass(frozen=True)
class Fragments:
    """What a surface covers, within its window of the picture."""

    window: tuple[slice, slice]
    depth: Array
    places: Array
    """(h, w, 2): the column and row of the surface's grid that each pixel shows."""


def rasterise(grid: Array, shape: tuple[int, ...], facing: int = 0) -> Fragments | None:
    """The nearest part of a (rows, columns, 3) grid of x, y and depth in a picture of (height, width), if any.

    `facing` keeps the triangles that face the viewer (1), those that face away (-1), or both (0).
    """
    rows, starts, ends = _spans(_triangles(grid, facing), shape[0])
    first, stop = (np.ceil(edge[0]).clip(0, shape[1]).astype(np.intp) for edge in (starts, ends))
    span, columns = _runs(first, stop)
    if not len(span):
        return None
    slopes = (ends[1:] - starts[1:]) / np.maximum(ends[0] - starts[0], 1e-6)
    values = starts[1:].take(span, axis=1) + slopes.take(span, axis=1) * (columns.astype(np.float32) - starts[0][span])
    rows = rows[span]
    top, left = rows.min(), columns.min()
    height, width = rows.max() + 1 - top, columns.max() + 1 - left
    pixels = (rows - top) * width + columns - left
    depth, places = np.full(height * width, FAR, np.float32), np.zeros((height * width, 2), np.float32)
    np.maximum.at(depth, pixels, values[0])
    nearest = np.flatnonzero(values[0] == depth[pixels])
    for axis in range(2):
        places[:, axis][pixels[nearest]] = values[1 + axis][nearest]
    window = slice(top, top + height), slice(left, left + width)
    return Fragments(window, depth.reshape(height, width), places.reshape(height, width, 2))


@cache
def _mesh(rows: int, columns: int) -> tuple[Array, Array]:
    """The (3, triangles) corners of a grid's triangles, and the (2, points) column and row of its points."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    triangles = np.hstack([corner + np.array(steps)[:, None] for steps in ([0, 1, columns], [1, columns + 1, columns])])
    return triangles, np.indices((rows, columns), np.float32)[::-1].reshape(2, -1)


def _triangles(grid: Array, facing: int) -> Array:
    """(5, 3, triangles): y, x, depth, column and row of each triangle's corners, from the top down."""
    corners, places = _mesh(*grid.shape[:2])
    points = np.vstack([grid.reshape(-1, 3).T[[1, 0, 2]], places], dtype=np.float32)
    y, x = points[0][corners], points[1][corners]
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
    drawn = np.flatnonzero((area * facing >= 0) & (np.ceil(y.min(axis=0)) < np.ceil(y.max(axis=0))))
    corners = corners.take(drawn, axis=1)
    for upper, lower in (0, 1), (1, 2), (0, 1):
        swap = (points[0][corners[upper]] > points[0][corners[lower]]) * (corners[lower] - corners[upper])
        corners[upper] += swap
        corners[lower] -= swap
    return np.asarray(points.take(corners, axis=1))


def _spans(triangles: Array, height: int) -> tuple[Array, Array, Array]:
    """Cut triangles along pixel rows. Gives the rows, and (4, spans) x, depth, column and row at each end."""
    first, stop = np.ceil(triangles[0, ::2]).clip(0, height).astype(np.intp)
    triangle, rows = _runs(first, stop)
    top, middle, bottom = triangles.take(triangle, axis=2).swapaxes(0, 1)
    y = rows.astype(np.float32)

    def crossing(upper: Array, lower: Array) -> Array:
        return np.asarray(upper[1:] + (lower[1:] - upper[1:]) * ((y - upper[0]) / (lower[0] - upper[0])))

    above = y < middle[0]
    long, short = crossing(top, bottom), crossing(np.where(above, top, middle), np.where(above, middle, bottom))
    leftmost = long[0] < short[0]
    return rows, np.where(leftmost, long, short), np.where(leftmost, short, long)


def _runs(first: Array, stop: Array) -> tuple[Array, Array]:
    """Every integer of each range(first, stop), after the number of its range."""
    counts = stop - first
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (stop - np.cumsum(counts))[owner]
