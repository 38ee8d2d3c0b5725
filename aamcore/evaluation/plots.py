"""Plots as plain data, which the window draws with its own widgets and the console writes as SVG."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from aamcore.support.arrays import Array


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array
    style: Literal["line", "points", "bars", "guide"] = "line"
    """A guide is a dashed line to compare with."""
    spread: Array | None = None
    """Error bars reach this far above and below `y`."""


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...]
