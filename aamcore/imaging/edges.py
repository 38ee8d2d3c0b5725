"""Moving points onto the nearest edge in an image."""

from __future__ import annotations

import cv2
import numpy as np

from aamcore.geometry import as_points
from aamcore.imaging.sampling import to_grey
from aamcore.support.arrays import Array, Floats, Image, Points

_SAMPLES = 40
"""On each side of the point, along a line of search."""
_RAYS = np.exp(1j * np.linspace(0, np.pi, 12, endpoint=False))
_WORKING_REACH = 12
"""The blur grows with the reach past this many pixels, so that a long search is not caught by noise."""


def snap_to_edges(image: Image, points: Points, tangents: Points, reach: float) -> Points:
    """Each point moved to the nearest strong edge within `reach` pixels, or left where there is none.

    A point searches at right angles to its tangent, and in all directions where that is zero or NaN.
    """
    snapped = np.array(points, np.float64)
    for point, tangent in zip(snapped, tangents, strict=True):
        if (point >= -0.5).all() and (point <= np.array(image.shape[1::-1]) - 0.5).all():
            along = complex(*np.nan_to_num(tangent))
            point += _step_to_edge(image, point, np.array([1j * along / abs(along)]) if along else _RAYS, reach)
    return snapped


def _step_to_edge(image: Image, point: Floats, directions: Array, reach: float) -> Floats:
    blur = max(1.0, reach / _WORKING_REACH)
    margin = int(reach + 4 * blur) + 3
    left, top = np.maximum(point.astype(int) - margin, 0)
    patch = to_grey(image[top : int(point[1]) + margin + 1, left : int(point[0]) + margin + 1])
    offsets = np.linspace(-reach, reach, 2 * _SAMPLES + 1)
    places = complex(point[0] - left, point[1] - top) + directions[:, None] * offsets
    smooth, at = cv2.GaussianBlur(patch, (0, 0), blur), as_points(places).astype(np.float32)
    slope_x, slope_y = (
        cv2.remap(slope, at[..., 0], at[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        for slope in (cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1))
    )
    strength = np.abs(slope_x * directions.real[:, None] + slope_y * directions.imag[:, None])
    before, here, after = strength[:, :-2], strength[:, 1:-1], strength[:, 2:]
    peaks = (here > before) & (here >= after) & (here > 1e-4 * np.abs(patch).max())
    if not peaks.any():
        return np.zeros(2)
    scores = np.where(peaks, here * np.exp(-((offsets[1:-1] / reach) ** 2)), 0)
    best = np.unravel_index(scores.argmax(), scores.shape)
    between = (before[best] - after[best]) / (2 * (before[best] - 2 * here[best] + after[best]))
    step = directions[best[0]] * (offsets[best[1] + 1] + between * reach / _SAMPLES)
    return np.array([step.real, step.imag])
