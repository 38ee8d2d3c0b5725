"""A tracked video as a path through a model's parameters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.behaviour.video_model import VideoModel
from aamcore.stats import Pca
from aamcore.support.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The path of one video, or of several side by side, through their models' parameters."""

    video_models: tuple[VideoModel, ...]
    rows: Floats
    """(frames, the video models' widths together): NaN on the frames that were left out."""

    @cached_property
    def known(self) -> Mask:
        return np.asarray(np.isfinite(self.rows).all(axis=1))

    @cached_property
    def places(self) -> Floats:
        """The rows along the path's own principal axes. Each video has an equal share of a variance of 1."""
        return self._axes.project(self.rows * self._scales)

    def rows_at(self, places: Floats) -> Floats:
        return self._axes.reconstruct(places) / self._scales

    def parts(self, rows: Floats) -> list[tuple[VideoModel, Floats]]:
        """Each video's model with its own columns."""
        ends = np.cumsum([video_model.width for video_model in self.video_models])
        return list(zip(self.video_models, np.split(rows, ends[:-1], axis=-1), strict=True))

    @cached_property
    def _scales(self) -> Floats:
        scales = np.concatenate([video_model.scales(rows) for video_model, rows in self.parts(self.rows[self.known])])
        return np.asarray(scales / len(self.video_models) ** 0.5)

    @cached_property
    def _axes(self) -> Pca:
        return Pca.fit(self.rows[self.known] * self._scales)
