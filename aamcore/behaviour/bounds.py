"""Limits on the distances between landmarks, by which implausible generated motion is rejected."""

from __future__ import annotations

import numpy as np

from aamcore.behaviour.trajectory import Trajectory
from aamcore.geometry import as_complex
from aamcore.support.arrays import Floats

_MOST_POINTS = 80
_LEEWAY = 1.3
_FRAMES_AT_ONCE = 500


class Bounds:
    """The range of the distance between each two landmarks in the video, and its quickest change."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._trajectory = trajectory
        sizes = (video_model.model.scheme.size for video_model in trajectory.video_models)
        watched = [np.linspace(0, size - 1, min(size, _MOST_POINTS)).astype(int) for size in sizes]
        self._pairs = [points[np.array(np.triu_indices(len(points), 1))] for points in watched]
        low, high, self._step = np.array(np.nan), np.array(np.nan), np.array(1e-6)
        for first in range(0, len(trajectory.rows) - 1, _FRAMES_AT_ONCE):
            lengths = self._lengths(trajectory.rows[first : first + _FRAMES_AT_ONCE + 1])
            low, high = np.fmin(low, np.fmin.reduce(lengths)), np.fmax(high, np.fmax.reduce(lengths))
            self._step = np.fmax(self._step, np.fmax.reduce(np.abs(np.diff(lengths, axis=0))))
        self._middle, self._reach = (low + high) / 2, np.maximum((high - low) / 2, 1e-6)
        # Among so many pairs some barely change, and holding those to it would refuse every lively draw.
        self._reach, self._step = (np.maximum(bound, np.median(bound)) for bound in (self._reach, self._step))

    def excess(self, places: Floats) -> tuple[float, float]:
        """How far and how fast the motion goes that starts from the first place. Up to 1 is within bounds."""
        lengths = self._lengths(self._trajectory.rows_at(places))
        far, fast = np.abs(lengths[1:] - self._middle) / self._reach, np.abs(np.diff(lengths, axis=0)) / self._step
        return float(far.max()) / _LEEWAY, float(fast.max()) / _LEEWAY

    def _lengths(self, rows: Floats) -> Floats:
        shapes = (as_complex(video_model.points(own)) for video_model, own in self._trajectory.parts(rows))
        return np.hstack([np.abs(z[:, one] - z[:, other]) for z, (one, other) in zip(shapes, self._pairs, strict=True)])
