"""Plots as plain data, which the window draws with its own widgets and the console writes as SVG."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from aamcore.support.arrays import Array

SeriesStyle = Literal["line", "points", "bars", "guide", "grid", "hull"]
"""A guide is a dashed line to compare with, a grid is a thin one, and a hull is filled. NaN breaks a line."""


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array
    style: SeriesStyle = "line"
    spread: Array | None = None
    """Error bars reach this far above and below `y`."""
    colour: int | str | None = None
    """A place in the palette, "muted" or "faint". By default it is the series' own place."""


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
    equal_axes: bool = False
    """A unit is as long across as up. Without labels, such a plot is a drawing, and has no axes."""
