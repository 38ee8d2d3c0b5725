"""One level of the pyramid: its model, the parameters that the search moves, and the residual that it lowers."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aamcore.geometry import Similarity
from aamcore.imaging import crop_scaled, shrink, to_grey
from aamcore.model import AppearanceModel, Parameters
from aamcore.support.arrays import Array, Floats, Image, Points

SCALE, ANGLE, X, Y, GAIN, OFFSET = range(-6, 0)
"""A step holds the combined parameters in σ, then these: log scale, radians, shifts in diagonals along the model's
own axes, log gain, and offset in units of the gain."""

LIMIT = 3.0
"""In σ, for each combined parameter."""
_REACH = 0.5
"""How far beyond its start a search can see, in diagonals."""
_SHAPE_FIRST = 30.0
"""How much more than the texture the given shape counts at the start of a level."""


class LevelImage(NamedTuple):
    """The image round a search, at one level's resolution."""

    image: Array
    into: Similarity


class Level:
    """The appearance model at one resolution."""

    def __init__(self, model: AppearanceModel) -> None:
        self.model = model
        self.deviations = model.combined.deviations
        self.size = len(self.deviations) + 6
        """The length of a step."""
        self._shape_of_c, self._texture_of_c = model.separate(np.eye(len(self.deviations)))
        self.shape_basis = self._shape_of_c @ model.shape.pca.components
        """Qs, as (modes, 2n)."""
        self.texture_basis = self._texture_of_c.astype(np.float32) @ model.texture.pca.components
        """Qg, as (modes, values)."""

    def points(self, at: Parameters) -> Points:
        return at.pose((self.model.shape.pca.mean + at.c @ self.shape_basis).reshape(-1, 2))

    def residual(self, view: LevelImage, at: Parameters) -> Array:
        """δg: the image's texture, with the gain and offset taken out, less the model's."""
        points = view.into(self.points(at))
        seen = self.model.warp.sample(view.image, points).ravel()
        seen -= at.offset
        seen *= 1 / at.gain
        seen -= self.model.texture.pca.mean
        seen -= at.c.astype(np.float32) @ self.texture_basis
        limits = view.image.shape[1::-1]
        if points.min() < 0 or (points > limits).any():
            places = self.model.warp.places(points) + 0.5
            inside = np.asarray(((places >= 0) & (places <= limits)).all(axis=1))
            if (share := inside.mean()) > 0.5:  # what the image shows stands for the whole
                seen.reshape(len(inside), -1)[:] *= (inside / share**0.5)[:, None]
        return seen

    def moved(self, at: Parameters, step: Floats) -> Parameters:
        scale, angle, x, y, gain, offset = step[SCALE:].tolist()
        pose = at.pose @ Similarity(cmath.exp(complex(scale, angle)), complex(x, y))
        return Parameters(
            at.c + step[:SCALE] * self.deviations, pose, at.gain * math.exp(gain), at.offset + at.gain * offset
        )

    def limited(self, at: Parameters) -> Parameters:
        bound = LIMIT * self.deviations
        return Parameters(np.minimum(np.maximum(at.c, -bound), bound), *at[1:])

    def start(self, view: LevelImage, points: Points) -> Parameters:
        """The parameters that keep to these points, and within that freedom match the texture under them."""
        shape_scores, pose = self.model.shape.project(points)
        texture, gain, offset = self.model.texture.normalise(self.model.warp.sample(view.image, view.into(points)))
        scores = np.concatenate([shape_scores, self.model.texture.pca.project(texture)])
        return self.limited(Parameters(self._c_of_scores @ scores, pose, gain, offset))

    @cached_property
    def _c_of_scores(self) -> Floats:
        effect = np.hstack([self._shape_of_c, self._texture_of_c])
        counts = self._shape_of_c.shape[1], self._texture_of_c.shape[1]
        weighted = effect * np.repeat([_SHAPE_FIRST * self.model.weight**2, 1], counts)
        return np.linalg.solve(weighted @ effect.T, weighted)


def level_images(levels: Sequence[Level], image: Image, pose: Similarity) -> list[LevelImage]:
    """For each level, coarsest first, the image round a shape at this pose."""
    finest = levels[-1].model
    centre = np.array([pose.shift.real, pose.shift.imag])
    radius = pose.scale * (np.abs(finest.mesh.vertices).max() + _REACH)
    part, into = crop_scaled(image, centre - radius, centre + radius, finest.warp.scale / pose.scale)
    views = []
    for level in reversed(levels):
        if level is not levels[-1]:
            part, into_smaller = shrink(part, level.model.warp.scale / (pose.scale * into.scale))
            into = into_smaller @ into
        views.append(LevelImage(part if level.model.texture.colour else to_grey(part), into))
    return views[::-1]
