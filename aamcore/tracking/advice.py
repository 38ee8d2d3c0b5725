"""Which frames a person should label."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from aamcore.arrays import Array, Floats, Image, Mask
from aamcore.imaging import to_grey
from aamcore.progress import Progress
from aamcore.tracking.footage import Footage, stream

_MOST_LOOKED_AT = 600
_THUMBNAIL = 48, 48


def varied_frames(frames: Footage, count: int, *, progress: Progress | None = None) -> list[int]:
    """`count` frames that between them resemble all the others best, the most useful first."""
    sample = range(0, len(frames), max(1, len(frames) // max(_MOST_LOOKED_AT, count)))
    images = (progress or Progress()).over(stream(frames, sample, grey=True), "Comparing frames", len(sample))
    looks = np.array([_look(image) for _, image in images]).reshape(len(sample), -1)
    distances = np.maximum(2 - 2 * looks @ looks.T, 0)
    chosen: list[int] = []
    nearest = np.full(len(sample), 4.0)
    for _ in range(min(count, len(sample))):
        left = np.minimum(distances, nearest).sum(axis=1)
        left[chosen] = np.inf
        chosen.append(int(left.argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return [sample[place] for place in chosen]


def _look(image: Image) -> Array:
    small = cv2.resize(to_grey(image), _THUMBNAIL, interpolation=cv2.INTER_AREA)
    detail = (small - cv2.GaussianBlur(small, (0, 0), 4)).ravel()
    return np.asarray(detail / (np.linalg.norm(detail) + 1e-20))


def next_to_label(confidence: Floats, lost: Mask, labelled: Iterable[int]) -> list[int]:
    """One frame for each bad stretch, worst first. `confidence` is NaN where a frame has no result."""
    doubt = np.nan_to_num(np.where(lost, 1, 1 - np.asarray(confidence, float)))
    doubt[list(labelled)] = 0
    bad = doubt > max(np.median(doubt), 0)
    edges = np.flatnonzero(np.diff(bad, prepend=False, append=False)).reshape(-1, 2)
    stretches = sorted(edges.tolist(), key=lambda ends: -doubt[slice(*ends)].sum())
    return [start + int(doubt[start:stop].argmax()) for start, stop in stretches]
