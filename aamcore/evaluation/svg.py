"""Plots as SVG, which any browser shows and any editor can restyle, or as PNG."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from aamcore.evaluation.plots import Plot, Series
from aamcore.support.arrays import Array, Floats
from aamcore.support.atomic import write_bytes

_WIDTH, _HEIGHT = 480, 350
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 460, 56, 296
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#b8a800")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
_GREYS = {"muted": "#777777", "faint": "#b4b4b4"}
_PNG_ZOOM = 3
_LEGEND_ROW = 16


def write_plots(path: str | os.PathLike[str], plots: Sequence[Plot]) -> None:
    """One picture, with the plots side by side. It is a PNG if the suffix says so."""
    columns = max(1, len(plots) if len(plots) < 4 else 2)
    width, height = _WIDTH * columns, _HEIGHT * math.ceil(len(plots) / columns)
    root = Element(
        "svg",
        {
            "xmlns": "http://www.w3.org/2000/svg",
            "font-family": "Helvetica, Arial, DejaVu Sans, sans-serif",
            "font-size": "12",
        },
    )
    root.attrib.update(width=str(width), height=str(height), viewBox=f"0 0 {width} {height}")
    _add(root, "rect", width=width, height=height, fill="white")
    for number, plot in enumerate(plots):
        row, column = divmod(number, columns)
        _draw(_add(root, "g", transform=f"translate({column * _WIDTH},{row * _HEIGHT})"), plot)
    content = tostring(root, encoding="utf-8")
    if os.fspath(path).lower().endswith(".png"):
        from resvg_py import svg_to_bytes

        content = svg_to_bytes(content.decode(), zoom=_PNG_ZOOM)
    write_bytes(path, content, durable=False)


class _Axis:
    """Round numbers that span the values, and the map from values to the picture."""

    def __init__(self, values: Floats, start: float, end: float, *, exact: bool = False) -> None:
        """An `exact` axis ends at the values, and not at round numbers."""
        known = values[np.isfinite(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0, 1)
        if 0 < low <= high / 2 and not exact:
            low = 0
        rough = (high - low or abs(high) or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= rough)
        first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
        self.ticks: Array = np.arange(first, max(last, first + 1) + 1) * step
        self._ends, self._range = (start, end), (low, high) if exact else self.ticks[[0, -1]]
        self.ticks = self.ticks[(self._range[0] <= self.ticks) & (self.ticks <= self._range[1])]

    def __call__(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, self._range, self._ends)).round(2)


def _draw(group: Element, plot: Plot) -> None:
    colours = [_colour(series, place) for place, series in enumerate(plot.series)]
    named = [(series.name, colour) for series, colour in zip(plot.series, colours, strict=True) if series.name]
    top = _draw_legend(group, named if len(plot.series) > 1 else [])
    xs = np.concatenate([series.x for series in plot.series]).astype(float)
    ys = np.concatenate([values for series in plot.series for values in _reach(series)])
    if plot.equal_axes:
        room = np.array([_RIGHT - _LEFT, _BOTTOM - top])
        low, high = np.nanmin([xs, ys[: len(xs)]], axis=1), np.nanmax([xs, ys[: len(xs)]], axis=1)
        half = 0.53 * room * (((high - low) / room).max() or 1)
        xs, ys = np.column_stack([(low + high) / 2 - half, (low + high) / 2 + half])
    across, up = _Axis(xs, _LEFT, _RIGHT, exact=plot.equal_axes), _Axis(ys, _BOTTOM, top, exact=plot.equal_axes)
    _add(group, "text", plot.title, x=_LEFT, y=24, font_size=15, font_weight="bold")
    if plot.x_label or not plot.equal_axes:
        for tick, x in zip(across.ticks, across(across.ticks), strict=True):
            _add(group, "line", x1=x, x2=x, y1=top, y2=_BOTTOM, stroke="#e4e4e4")
            _add(group, "text", f"{tick:g}", x=x, y=_BOTTOM + 17, text_anchor="middle")
        for tick, y in zip(up.ticks, up(up.ticks), strict=True):
            _add(group, "line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, stroke="#e4e4e4")
            _add(group, "text", f"{tick:g}", x=_LEFT - 8, y=y + 4, text_anchor="end")
        _add(group, "text", plot.x_label, x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 38, text_anchor="middle")
        _add(
            group,
            "text",
            plot.y_label,
            transform=f"translate(18,{(top + _BOTTOM) / 2}) rotate(-90)",
            text_anchor="middle",
        )
    for series, colour in zip(plot.series, colours, strict=True):
        _draw_series(group, series, colour, across, up)


def _colour(series: Series, place: int) -> str:
    colour = ("muted" if series.style == "guide" else place) if series.colour is None else series.colour
    return _GREYS[colour] if isinstance(colour, str) else _COLOURS[colour % len(_COLOURS)]


def _draw_legend(group: Element, named: list[tuple[str, str]]) -> int:
    """Returns where the plot may begin."""
    left, below = _LEFT, 0
    for name, colour in named:
        width = 28 + 7 * len(name)
        if left > _LEFT and left + width > _WIDTH:
            left, below = _LEFT, below + _LEGEND_ROW
        _add(group, "rect", x=left, y=35 + below, width=10, height=10, fill=colour)
        _add(group, "text", name, x=left + 14, y=44 + below)
        left += width
    return min(_TOP + below, _BOTTOM - 50)


def _reach(series: Series) -> list[Floats]:
    spread = 0 if series.spread is None else series.spread
    return [series.y - spread, series.y + spread, np.zeros(int(series.style == "bars"))]


def _draw_series(group: Element, series: Series, colour: str, across: _Axis, up: _Axis) -> None:
    known = np.isfinite(series.x) & np.isfinite(series.y)
    xs, ys = across(series.x[known]), up(series.y[known])
    if series.spread is not None:
        lows, highs = (up(np.nan_to_num(values[known])) for values in _reach(series)[:2])
        bars = "".join(f"M{x} {low}V{high}" for x, low, high in zip(xs, lows, highs, strict=True))
        _add(group, "path", d=bars, stroke=colour, stroke_opacity=0.6)
    if series.style == "bars":
        thickness = min(0.7 * np.diff(xs).min(initial=14), 10)
        _add(
            group,
            "path",
            d="".join(f"M{x} {_BOTTOM}V{y}" for x, y in zip(xs, ys, strict=True)),
            stroke=colour,
            stroke_width=thickness,
        )
    elif series.style == "points" or len(xs) == 1:
        for x, y in zip(xs, ys, strict=True):
            _add(group, "circle", cx=x, cy=y, r=2.5, fill=colour)
    else:
        is_start = np.diff(np.flatnonzero(known), prepend=-2) > 1
        outline = "".join(f"{'M' if start else 'L'}{x} {y}" for start, x, y in zip(is_start, xs, ys, strict=True))
        path = _add(group, "path", d=outline, fill="none", stroke=colour, stroke_width=1.8, stroke_linejoin="round")
        looks = {
            "guide": {"stroke-dasharray": "5 4"},
            "grid": {"stroke-width": "0.6"},
            "hull": {"stroke-width": "0.8", "fill": colour, "fill-opacity": "0.12", "d": f"{outline}Z"},
        }
        path.attrib.update(looks.get(series.style, {}))


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    element = SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
    element.text = text and "".join(c for c in text if c.isprintable())  # XML has no way to write the others
    return element
