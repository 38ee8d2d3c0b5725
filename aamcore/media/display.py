"""Pixels for people to look at: windowing, and shapes drawn over images."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from aamcore.geometry import trace
from aamcore.shapes import Origin, PointState, Shape
from aamcore.support.arrays import Array, Image, Points

_SAMPLES = 250_000
_NO_DATA = 1e25
"""A value so many times the usual, such as -3.4e38, marks a pixel that has no data."""
_FRACTION_BITS = 4
_LABEL_COLOUR, _PROPOSAL_COLOUR, _LOST_COLOUR = (70, 220, 120), (255, 190, 50), (255, 80, 80)


def display_window(image: Image) -> tuple[float, float]:
    """The values to show as black and white: all of 8 bits, or else all but the few most extreme pixels."""
    if image.dtype == np.uint8:
        return 0.0, 255.0
    step = max(1, round((image.size / _SAMPLES) ** 0.5))
    sample = image[::step, ::step]
    sample = sample[np.isfinite(sample)].astype(np.float64)
    if sample.size and image.dtype.kind == "f":
        sample = sample[np.abs(sample) / _NO_DATA <= max(np.percentile(np.abs(sample), 25, method="lower"), 1)]
    low, high = np.percentile(sample, [0.1, 99.9]) if sample.size else (0, 0)
    if low == high and sample.size:
        low, high = np.nanmin(image), np.nanmax(image)
    return float(low), float(high if high > low else low + 1)


def to_display(image: Image, window: tuple[float, float] | None = None) -> Image:
    """uint8, with `window`'s two values as black and white. An 8-bit image with no window is returned as it is."""
    if window is None and image.dtype == np.uint8:
        return image
    low, high = window or display_window(image)
    if image.dtype.kind == "f":  # or huge values would overflow
        image = image.clip(min(low, high), max(low, high))
    scaled = np.subtract(image, low, dtype=np.float32 if max(abs(low), abs(high)) < 1e37 else np.float64)
    scaled *= 255 / ((high - low) or 1)
    return cv2.convertScaleAbs(np.fmin(np.fmax(scaled, 0, out=scaled), 255, out=scaled))


def draw_shape(image: Image, shape: Shape | None, colour: tuple[int, int, int] | None = None) -> Image:
    """An RGB uint8 copy with the shape on it: green for a label, amber for a proposal, red where it was lost.

    Points that are occluded or only estimated are rings.
    """
    shown = to_display(image)
    canvas = cv2.cvtColor(shown, cv2.COLOR_GRAY2RGB) if shown.ndim == 2 else shown.copy()
    if shape is None:
        return canvas
    colours = {Origin.PROPOSAL: _PROPOSAL_COLOUR, Origin.LOST: _LOST_COLOUR}
    colour = colour or colours.get(shape.origin, _LABEL_COLOUR)
    weight = max(1.0, max(canvas.shape[:2]) / 700)
    points, present = _fixed_point(shape.points), shape.present
    cv2.polylines(
        canvas, list(map(_fixed_point, _strokes(shape))), False, colour, round(weight), cv2.LINE_AA, _FRACTION_BITS
    )
    radius = round(1.6 * weight * 2**_FRACTION_BITS)
    for centre, state in zip(points[present].tolist(), shape.states[present], strict=True):
        size, thickness = (radius, cv2.FILLED) if state == PointState.PLACED else (2 * radius, 1)
        cv2.circle(canvas, centre, size, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)
    return canvas


def _strokes(shape: Shape) -> Iterator[Points]:
    for path, span in zip(shape.scheme.paths, shape.scheme.spans, strict=True):
        if path.connected and path.size > 1:
            line = trace(shape.points[span], closed=path.closed, smooth=path.smooth and bool(shape.present[span].all()))
            # A missing point breaks the line.
            runs = (run[~np.isnan(run[:, 0])] for run in np.split(line, np.flatnonzero(np.isnan(line[:, 0]))))
            yield from (run for run in runs if len(run) > 1)
    yield from (shape.points[list(edge)] for edge in shape.scheme.edges if shape.present[list(edge)].all())


def _fixed_point(points: Array) -> Array:
    return np.asarray(np.rint(np.nan_to_num(points) * 2**_FRACTION_BITS), np.int32)
