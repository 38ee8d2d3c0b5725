"""The words on the canvas: what is under the pointer, how long the selection is, and what a click would do."""

from __future__ import annotations

from collections.abc import Sequence

from aamcore.labelset import Project
from aamcore.morphometry import Measure, Measurement
from aamcore.shapes import Scheme, Shape
from aamcore.support.arrays import Array, Floats
from annotator.canvas.markers import Marker
from annotator.tools import Editor, ToolMode

Spacing = tuple[float, float] | None
"""The millimetres across and down a pixel, where the image says."""

SEPARATOR = "   ·   "


def describe_pixel(at: Floats, value: Array | None) -> str:
    place = f"x {at[0]:z.1f}   y {at[1]:z.1f}"
    if value is None:
        return place
    numbers = " ".join(f"{each:.5g}" if isinstance(each, float) else str(each) for each in value.tolist())
    return f"{place}{SEPARATOR}{'RGB' if len(value) == 3 else 'value'} {numbers}"


def describe_point(scheme: Scheme, index: int, mark: Marker | None = None) -> str:
    name = scheme.landmarks[index].name or scheme.paths[scheme.path_of[index]].name
    text = f"{scheme.number(index)}  {name}" if name else f"point {scheme.number(index)}"
    return f"{text} ({mark.value})" if mark in (Marker.PINNED, Marker.OCCLUDED, Marker.ESTIMATED) else text


def measure(shape: Shape, selection: Sequence[int], spacing: Spacing) -> str:
    """The distance between two selected points, or the length and area of a selected path."""
    scale, unit = (spacing, "mm") if spacing else ((1.0, 1.0), "px")
    if len(selection) < 2 or not shape.present[list(selection)].all():
        return ""
    project, points = Project(shape.scheme, tuple(range(shape.scheme.size))), shape.points[None] * scale
    if len(selection) == 2:
        kinds = [Measure.DISTANCE]
    elif Measurement.of(project, "-", Measure.LENGTH, selection).follows_path:
        kinds = [Measure.LENGTH, *[Measure.AREA] * shape.scheme.paths[shape.scheme.path_of[selection[0]]].closed]
    else:
        return f"{len(selection)} points"
    values = (Measurement.of(project, "-", kind, selection).values(points, project)[0] for kind in kinds)
    return SEPARATOR.join(f"{k.value} {value:.1f} {k.unit(unit)}" for k, value in zip(kinds, values, strict=True))


def next_point_prompt(editor: Editor) -> str:
    """Names the point that the next click will place, if there is one."""
    shape, selection = editor.scheme_commands.shape, editor.document.selection
    scheme = shape.scheme if shape.scheme.size else editor.document.scheme
    if len(selection) != 1 or scheme is None:
        return ""
    is_missing = editor.mode is ToolMode.SELECT and shape.scheme.size and not shape.present[selection[0]]
    if editor.asks_for_a_point or is_missing:
        name = scheme.landmarks[selection[0]].name
        return f"Click where “{name}” belongs" if name else f"Click where point {scheme.number(selection[0])} belongs"
    return ""
