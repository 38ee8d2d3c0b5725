"""The mean of labelled images at their own resolution: each is bent to the mean shape by a thin-plate spline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from aamcore.geometry import Similarity, procrustes, thin_plate_weights, trace
from aamcore.media import to_display
from aamcore.morphometry.measurements import centroid_size
from aamcore.shapes import Example, Scheme
from aamcore.support.arrays import Array, Image, Points
from aamcore.support.errors import ModelError
from aamcore.support.parallel import all_in_parallel
from aamcore.support.progress import Progress

LONGEST_SIDE = 8192
_MARGIN = 0.35
"""The surroundings, on each side, as a share of the shape's longer side."""
_NODES = 160
"""The spline is worked out on a grid of so many nodes along the longer side, and is smooth enough to interpolate."""
_EDGE = 0.02
"""How far the transparent edge lies outside the outline, and over how much it fades, as the margin is measured."""


@dataclass(frozen=True, eq=False)
class MeanImage:
    pixels: Array
    """(h, w, 4) float32 from 0 to 255: red, green and blue multiplied by the coverage, and the coverage."""
    points: Points
    """The mean shape on it."""
    scheme: Scheme

    def picture(self, shape: Points | None = None, *, transparent: bool = False) -> Image:
        """(h, w, 4) uint8 RGBA: the mean image, bent to `shape` if one is given, in any position and size.

        With `transparent`, it fades out just beyond the outline. Otherwise it shows as much around as the images do.
        """
        pixels, points = self.pixels, self.points
        if shape is not None:
            aligned = Similarity.between(shape, points)(shape)
            growth = float(centroid_size(points) / centroid_size(aligned))
            points = Similarity.about(aligned.mean(axis=0), growth)(aligned)
            pixels = _Warp(points, pixels.shape[:2]).apply(pixels, self.points)
        coverage = np.maximum(pixels[..., 3:], 1e-3)
        alpha = np.minimum(4 * pixels[..., 3], 255)  # where few images reach, their seams would show
        alpha = alpha * _outline_mask(points, self.scheme, alpha.shape) if transparent else alpha
        return np.asarray(np.dstack([255 * pixels[..., :3] / coverage, alpha]).round().clip(0, 255), np.uint8)


def mean_image(
    examples: Sequence[Example], progress: Progress | None = None, *, longest_side: int = LONGEST_SIDE
) -> MeanImage:
    """The examples' mean, at the median size of their shapes. Each must have all its points, and at least three."""
    if not examples or examples[0].shape.scheme.size < 3 or not all(each.shape.present.all() for each in examples):
        raise ModelError("A mean image needs labels that have all their points, and at least three.")
    shapes = np.array([example.shape.points for example in examples])
    points = procrustes(shapes, tangent=False)[1] * np.median(centroid_size(shapes))
    extent = np.ptp(points, axis=0) + 2 * _MARGIN * np.ptp(points, axis=0).max()
    shrink = min(1.0, (longest_side - 1) / extent.max())
    points = (points - (points.min(axis=0) + points.max(axis=0) - extent) / 2) * shrink
    width, height = np.maximum(np.ceil(extent * shrink).astype(int), 2).tolist()
    warp, total = _Warp(points, (height, width)), np.zeros((height, width, 4), np.float32)

    def bent(example: Example) -> Image:
        image, source = to_display(example.pixels()), example.shape.points
        if (ratio := float(centroid_size(points) / centroid_size(source))) < 0.7:  # or fine detail would alias
            image, source = (
                cv2.resize(image, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA),
                (source + 0.5) * ratio - 0.5,
            )
        return warp.apply(cv2.cvtColor(image, cv2.COLOR_GRAY2RGBA if image.ndim == 2 else cv2.COLOR_RGB2RGBA), source)

    for image in all_in_parallel(bent, (progress or Progress()).over(examples, "Averaging the images")):
        total += image
    return MeanImage(total / len(examples), points, examples[0].shape.scheme)


class _Warp:
    """To a picture of (height, width) that has the landmarks at `points`."""

    def __init__(self, points: Points, size: tuple[int, ...]) -> None:
        self._size, self._step = size, max(1, round(max(size) / _NODES))
        # A node lies in the middle of each cell, as `cv2.resize` has it, with one more all round for the edges.
        ys, xs = ((np.arange(-1, side // self._step + 2) + 0.5) * self._step - 0.5 for side in size)
        self._nodes = len(ys), len(xs)
        self._weights = thin_plate_weights(points, np.stack(np.meshgrid(xs, ys), axis=2).reshape(-1, 2))

    def apply(self, image: Image, source: Points) -> Image:
        """What lies outside the image is zero."""
        step, (height, width) = self._step, self._size
        nodes = (self._weights @ source).reshape(*self._nodes, 2).astype(np.float32)
        places = cv2.resize(nodes, None, fx=step, fy=step, interpolation=cv2.INTER_LINEAR)[
            step : step + height, step : step + width
        ]
        return cv2.remap(image, places[..., 0], places[..., 1], cv2.INTER_LINEAR)


def _outline_mask(points: Points, scheme: Scheme, size: tuple[int, ...]) -> Array:
    """1 on a closed path that holds all the points, or else on their hull, and fading to 0 a little beyond."""
    curves = [
        trace(points[span], closed=path.closed, smooth=path.smooth)
        for path, span in zip(scheme.paths, scheme.spans, strict=True)
    ]
    edge = max(1.5, _EDGE * float(np.ptp(points, axis=0).max()))
    closed = (curve.astype(np.float32) for curve, path in zip(curves, scheme.paths, strict=True) if path.closed)
    holding = (
        curve for curve in closed if min(cv2.pointPolygonTest(curve, tuple(at), True) for at in points.tolist()) > -edge
    )
    outline = next(holding, cv2.convexHull(np.vstack(curves).astype(np.float32)).reshape(-1, 2))
    outside = cv2.fillPoly(np.ones(size, np.uint8), [np.rint(16 * outline).astype(np.int32)], (0,), shift=4)
    fade = (2 - cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) / edge).clip(0, 1)
    return np.asarray(fade * fade * (3 - 2 * fade))
