"""The first guess: slide a small template of the object over the image, at every size and angle."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aamcore.fitting.gauss_newton import pose_penalty
from aamcore.fitting.pins import CheckedPins
from aamcore.geometry import Similarity, as_complex
from aamcore.imaging import ORIENTATIONS, Features, Pyramid
from aamcore.model import FeaturePyramid, Model
from aamcore.support.arrays import Array, Floats

_SIZE = 30
"""The object's diagonal during the scan, in pixels."""
_STRIDE = 2
_ANGLES = np.arange(24) * 2 * np.pi / 24
_SIZE_STEP = 1.19
_SMALLEST_SHARE = 0.13
"""Of the image's diagonal. Smaller objects are sought only down to a little below the labels' own sizes."""
_QUICK_PIXELS = 60_000
_MOST_PIXELS = 1_000_000
_MOST_EXEMPLARS = 24
_PEAKS_PER_SIZE = 12
_PIN_TOLERANCE = 0.15


def likely_poses(
    model: Model, features: FeaturePyramid, sizes: Floats, pins: CheckedPins, count: int
) -> list[Similarity]:
    """Placements of the model's frame on the image, likeliest first."""
    templates = model.part("templates", lambda: _templates(model))
    found: list[tuple[float, Similarity]] = []
    for size in sizes:
        turns, scale = size * np.exp(1j * _ANGLES), _SIZE / size
        width, height = np.maximum(features.extent * scale, 1).astype(int) + 1
        scores = _correlations(_cells(features.pyramid, Similarity(scale), (width, height)), templates)
        rows, columns = np.indices(scores.shape[:2])
        centres = (columns + 1j * rows) * (_STRIDE / scale)
        scores -= pose_penalty(model, turns).astype(np.float32)
        if pins:
            wanted = as_complex(pins.places)[:, None] - as_complex(model.prior.mean)[pins.indices, None] * turns
            errors = np.abs(centres[..., None] - wanted.mean(axis=0)) ** 2 + wanted.var(axis=0)
            scores -= 0.1 * errors / (_PIN_TOLERANCE * size) ** 2
        best = scores.max(axis=2)
        peaks = np.argwhere(best == cv2.dilate(best, np.ones((3, 3))))
        for row, column in peaks[np.argsort(-best[tuple(peaks.T)])[:_PEAKS_PER_SIZE]]:
            around = scores[row, column]
            for angle in np.flatnonzero((around >= np.roll(around, 1)) & (around >= np.roll(around, -1))):
                found.append((around[angle], Similarity(turns[angle], centres[row, column])))
    return [pose for _, pose in sorted(found, key=lambda entry: -entry[0])[:count]]


def sizes_to_try(model: Model, features: FeaturePyramid) -> list[Floats]:
    """The object's sizes in pixels: those that are quick to scan for, then any so small that they are slow."""
    across = float(np.hypot(*features.extent))
    smallest = min(0.6 * model.prior.sizes.min(), max(_SMALLEST_SHARE * across, _SIZE))
    smallest = max(smallest, _SIZE * (features.extent.prod() / _MOST_PIXELS) ** 0.5, _SIZE / 3)
    largest = max(1.1 * across, smallest)
    sizes = smallest * _SIZE_STEP ** np.arange(int(np.log(largest / smallest) / np.log(_SIZE_STEP)) + 1)
    quick = features.extent.prod() * (_SIZE / sizes) ** 2 < _QUICK_PIXELS
    return [part for part in (sizes[quick], sizes[~quick]) if len(part)]


def _cells(pyramid: Pyramid, into: Similarity, size: tuple[int, int]) -> Array:
    """Edge features at every `_STRIDE` pixels, less what their orientations share."""
    edges = Features(pyramid.view(into, size)).edges[::_STRIDE, ::_STRIDE]
    return np.asarray(edges @ (np.eye(ORIENTATIONS, dtype=np.float32) - 1 / ORIENTATIONS))


def _templates(model: Model) -> Array:
    """(side, side * ORIENTATIONS, angles): the mean features near the points, centred on the shape."""
    mean = as_complex(model.prior.mean) * _SIZE
    half = int(min(np.abs(mean).max(), _SIZE) + 4) // _STRIDE
    exemplars = model.training_exemplars[:: -max(1, len(model.training_exemplars) // _MOST_EXEMPLARS)]
    quarter = np.exp(1j * _ANGLES[: len(_ANGLES) // 4])
    cells = np.zeros((len(quarter), 2 * half + 1, 2 * half + 1, ORIENTATIONS), np.float32)
    for exemplar in exemplars:
        pyramid, upright = Pyramid(exemplar.image), model.reference_shape.pose_of(exemplar.points).inverse
        for total, turn in zip(cells, quarter, strict=True):
            into = Similarity(turn * _SIZE, half * _STRIDE * (1 + 1j)) @ upright
            total += _cells(pyramid, into, (2 * half * _STRIDE + 1,) * 2)
    rows, columns = (np.indices(cells.shape[1:3]) - half) * _STRIDE
    gaps = np.abs((columns + 1j * rows)[..., None, None] - mean[:, None] * quarter).min(axis=2).transpose(2, 0, 1)
    for total, gap in zip(cells, gaps, strict=True):
        total -= 0.7 * cv2.GaussianBlur(total, (0, 0), 1.5)  # broad, plain edges are common in any picture
        total *= np.exp(-0.5 * (gap / 4) ** 2)[..., None]
    # A quarter turn moves pixels onto pixels and orientations onto orientations.
    turned = np.concatenate([np.roll(np.rot90(cells, -k, (1, 2)), k * ORIENTATIONS // 4, axis=3) for k in range(4)])
    turned /= np.sqrt((turned**2).sum(axis=(1, 2, 3), keepdims=True)) + 1e-9
    return np.ascontiguousarray(turned.reshape(len(_ANGLES), 2 * half + 1, -1).transpose(1, 2, 0))


def _correlations(cells: Array, templates: Array) -> Array:
    """(rows, columns, angles): the normalised correlation of each template centred on each cell."""
    side, (height, width, _) = len(templates), cells.shape
    padded = np.pad(cells, ((side // 2,) * 2, (side // 2,) * 2, (0, 0))).reshape(height + side - 1, -1)
    strips = np.ascontiguousarray(sliding_window_view(padded, side * ORIENTATIONS, axis=1)[:, ::ORIENTATIONS])
    scores = np.zeros((height * width, len(_ANGLES)), np.float32)
    for row, template in enumerate(templates):
        scores += strips[row : row + height].reshape(height * width, -1) @ template
    energy = cv2.blur((cells**2).sum(axis=2), (side * 3 // 4 | 1,) * 2, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(scores.reshape(height, width, -1) / (0.4 * side * np.sqrt(energy + 0.1))[..., None])
