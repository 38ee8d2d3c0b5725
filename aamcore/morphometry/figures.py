"""The plots of a shape analysis."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from aamcore.evaluation import Plot, Series, SeriesStyle
from aamcore.geometry import thin_plate_weights, trace
from aamcore.morphometry.variables import Variable
from aamcore.shapes import Scheme
from aamcore.support.arrays import Floats, Points

_MOST_GROUPS = 12
"""Of more than this, colours no longer tell which is which, so the smallest are shown as one."""
_GRID_CELLS, _STEPS_IN_A_CELL, _GRID_MARGIN = 18, 4, 0.08


def scatter_plot(scores: Floats, x_label: str, y_label: str, by: Variable | None = None, *, hulls: bool = True) -> Plot:
    """(m, 2) scores, with a colour and a convex hull for each group of a variable."""
    groups = by.groups if by else {}
    largest = sorted(groups, key=lambda name: -len(groups[name]))[:_MOST_GROUPS]
    series, rest = [], np.ones(len(scores), bool)
    for colour, name in enumerate(name for name in groups if name in largest):
        members, rest[groups[name]] = scores[groups[name]], False
        if hulls and len(members) > 2:
            corners = cv2.convexHull((members / np.abs(scores).max()).astype(np.float32), returnPoints=False).ravel()
            series.append(Series("", members[corners, 0], members[corners, 1], "hull", colour=colour))
        series.append(Series(f"{name} ({len(members)})", members[:, 0], members[:, 1], "points", colour=colour))
    if rest.any():
        name = f"others ({rest.sum()})" if groups else ""
        series.append(Series(name, scores[rest, 0], scores[rest, 1], "points", colour="muted" if groups else 0))
    return Plot(f"By {by.name}" if by else "Scores", x_label, y_label, tuple(series), equal_axes=True)


def deformation_plot(
    title: str, start: Points, end: Points, scheme: Scheme, *, grid: bool = True, vectors: bool = True
) -> Plot:
    """The way from one (n, 2) shape to another: a thin-plate-spline grid that is square on `start`, and vectors."""
    series = []
    if grid:
        lines = _square_grid(start)
        bent = thin_plate_weights(start, np.vstack(lines)) @ end
        series.append(_lines(np.split(bent, np.cumsum([len(line) for line in lines])[:-1]), "grid", "faint"))
    if vectors:
        series += [
            _lines(_outline(start, scheme), "guide", "muted"),
            Series("", start[:, 0], -start[:, 1], "points", colour="muted"),
        ]
    series += [_lines(_outline(end, scheme), "line", 0), Series("", end[:, 0], -end[:, 1], "points", colour=0)]
    if vectors:
        series.append(_lines(map(_arrow, start, end), "line", 1))
    return Plot(title, "", "", tuple(each for each in series if len(each.x)), equal_axes=True)


def _square_grid(points: Points) -> list[Points]:
    cell = float(np.ptp(points, axis=0).max()) * (1 + 2 * _GRID_MARGIN) / _GRID_CELLS
    counts = np.ceil(
        np.ptp(points, axis=0) / cell + 2 * _GRID_MARGIN * _GRID_CELLS / (1 + 2 * _GRID_MARGIN) - 1e-9
    ).astype(int)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    xs, ys = (
        at + cell * np.linspace(-count / 2, count / 2, count * _STEPS_IN_A_CELL + 1)
        for at, count in zip(middle, counts, strict=True)
    )
    places = np.stack(np.meshgrid(xs, ys), axis=2)
    return [*places[::_STEPS_IN_A_CELL], *places.transpose(1, 0, 2)[::_STEPS_IN_A_CELL]]


def _outline(points: Points, scheme: Scheme) -> list[Points]:
    paths = (
        (path, span) for path, span in zip(scheme.paths, scheme.spans, strict=True) if path.connected and path.size > 1
    )
    curves = [trace(points[span], closed=path.closed, smooth=path.smooth) for path, span in paths]
    return curves + list(points[scheme.lines[len(scheme.segments) :]])


def _arrow(start: Floats, end: Floats) -> Points:
    tip, shaft = complex(*end), complex(*(end - start))
    corners = np.array([tip - shaft, tip, tip - shaft * (0.22 + 0.11j), tip, tip - shaft * (0.22 - 0.11j)])
    return np.column_stack([corners.real, corners.imag])


def _lines(lines: Iterable[Points], style: SeriesStyle, colour: int | str) -> Series:
    """With gaps between them. A plot's y runs up, and an image's down."""
    joined = np.vstack([np.empty((0, 2)), *(np.vstack([line, [np.nan, np.nan]]) for line in lines)])
    return Series("", joined[:, 0], -joined[:, 1], style, colour=colour)
