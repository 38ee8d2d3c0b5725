"""The regions that a shape encloses, as PNG images of the frame's size."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from aamcore.formats.exchange.records import Export, Format, Keeps, Size
from aamcore.geometry import trace
from aamcore.media import write_image
from aamcore.shapes import Shape
from aamcore.support.arrays import Image, Mask, Points


def write_masks(export: Export) -> None:
    """255 inside, and 0 outside."""
    for entry in export:
        inside = region_numbers(entry.shape, export.frames.size(entry.index)) > 0
        write_image(export.path(f"{export.stem(entry)}.png", entry.index), inside * np.uint8(255))


def write_regions(export: Export) -> None:
    for entry in export:
        numbers = region_numbers(entry.shape, export.frames.size(entry.index))
        write_image(export.path(f"{export.stem(entry)}.png", entry.index), numbers)


def region_numbers(shape: Shape, size: Size) -> Image:
    """1 + the number of the smallest closed path round each pixel's centre, or 0 outside them all and in a hole.

    A shape with no closed path has its open ones closed by a straight line, and loose points give their hull.
    """
    scheme = shape.scheme
    paths = list(scheme.paths)
    if not any(path.closed for path in paths):
        paths = [replace(path, closed=path.connected and path.size > 2) for path in paths]
    outlines = [
        (number, trace(points, closed=scheme.paths[number].closed, smooth=path.smooth))
        for number, (path, span) in enumerate(zip(paths, scheme.spans, strict=True))
        if path.closed and len(points := shape.points[span][shape.present[span]]) > 2
    ]
    if not any(path.closed for path in paths):
        hull = cv2.convexHull(shape.points[shape.present].astype(np.float32))
        outlines = [(0, hull.reshape(-1, 2).astype(np.float64))]
    numbers = np.zeros(size[::-1], np.uint8 if len(paths) < 256 else np.uint16)
    for number, outline in sorted(
        outlines, key=lambda pair: (paths[pair[0]].hole, -cv2.contourArea(pair[1].astype(np.float32)))
    ):
        low = np.clip(np.floor(outline.min(axis=0)), 0, size).astype(int)
        high = np.clip(np.ceil(outline.max(axis=0)) + 1, 0, size).astype(int)
        inside = _inside(outline - low, *(high - low))
        numbers[low[1] : high[1], low[0] : high[0]][inside] = 0 if paths[number].hole else number + 1
    return numbers


def _inside(outline: Points, width: int, height: int) -> Mask:
    """The even-odd rule at pixel centres. OpenCV's fill takes in every pixel that an edge touches, which adds area."""
    starts, ends = outline, np.roll(outline, -1, axis=0)
    rows = np.arange(height)[:, None]
    row, edge = np.nonzero((starts[:, 1] <= rows) != (ends[:, 1] <= rows))
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    crossings = np.zeros((height, width + 1), np.bool_)
    columns = np.clip(np.ceil(x0 + (row - y0) * (x1 - x0) / (y1 - y0)), 0, width).astype(int)
    np.logical_xor.at(crossings, (row, columns), True)
    return np.asarray(np.logical_xor.accumulate(crossings, axis=1)[:, :width])


MASKS = Format(
    "mask", "Masks (PNG, white inside)", write_masks, keeps=Keeps.ALL, with_images=False, makes_pictures=True
)
REGIONS = replace(MASKS, name="regions", title="Masks with a value for each path (PNG)", write=write_regions)
