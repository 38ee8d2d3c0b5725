"""Learning the update matrices, δp = A δg, from displaced examples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import cv2
import numpy as np

from aamcore.fitting.classic.level import Level, LevelImage, level_images
from aamcore.imaging import Warp, has_colour
from aamcore.model import AppearanceModel, Exemplar, Model, Parameters
from aamcore.stats import evenly_spread, ridge
from aamcore.support.arrays import Array, Floats

_FINEST_PIXELS = 4000
_COARSEST_PIXELS = 120
_MOST_EXAMPLES = {"regression": 300, "jacobian": 16}
_USUAL_SHIFT = 0.8
"""In a level's own pixels."""
_USUAL_SIGMAS = 0.5
_DISPLACEMENTS = 1280
_DAMPING = 10.0
_JACOBIAN_DAMPING = 6.0
_CHANNELS_AT_ONCE = 128
"""The most that OpenCV resizes in one call."""

Case = tuple[LevelImage, Parameters]
"""An example at one level, with its true parameters."""


@dataclass(frozen=True, eq=False)
class TrainedLevel:
    """One pyramid level, with its learnt update matrix."""

    level: Level
    update: Array
    """A, as (step, values): the displacement that explains a residual."""


def trained_levels(model: Model, *, colour: bool) -> list[TrainedLevel]:
    """The pyramid for a grey or a colour image, coarsest first. It is learnt on first use."""
    coloured = model.part("coloured exemplars", lambda: [e for e in model.training_exemplars if has_colour(e.image)])
    colour = colour and model.settings.appearance.colour and 2 * len(coloured) > len(model.training_exemplars)
    return model.part(
        ("classic", colour), lambda: _learn(model, coloured if colour else model.training_exemplars, colour)
    )


def _learn(model: Model, exemplars: Sequence[Exemplar], colour: bool) -> list[TrainedLevel]:
    settings = model.settings.appearance
    settings = replace(settings, colour=colour, pixels=min(settings.pixels, _FINEST_PIXELS))
    finest = AppearanceModel.build(exemplars, model.scheme, settings, settings.band)
    levels = [Level(finest)]
    while levels[0].model.warp.pixels >= 4 * _COARSEST_PIXELS:
        warp = Warp(finest.mesh, levels[0].model.warp.scale / 2)
        levels.insert(0, Level(AppearanceModel.over(exemplars, finest.shape, warp, finest.size, settings)))
    subsampled = exemplars[:: settings.subsampling]
    training = [subsampled[at] for at in evenly_spread(len(subsampled), _MOST_EXAMPLES[settings.learning])]
    seen = [level_images(levels, e.image, finest.shape.pose(e.points)) for e in training]
    method = _by_regression if settings.learning == "regression" else _by_jacobian
    stages = []
    for level, views in zip(levels, zip(*seen, strict=True), strict=True):
        cases = [(view, level.start(view, e.points)) for view, e in zip(views, training, strict=True)]
        stages.append(TrainedLevel(level, np.ascontiguousarray(method(level, cases), np.float32)))
    return stages


def usual_step(level: Level) -> Floats:
    """How far from the truth this level expects to begin, for each part of a step."""
    shift = _USUAL_SHIFT / level.model.warp.scale
    turn = min(shift / float(np.ptp(level.model.mesh.vertices, axis=0).max()), 0.12)
    return np.array([*[_USUAL_SIGMAS] * len(level.deviations), turn, turn, shift, shift, 0.1, 0.1])


def _by_regression(level: Level, cases: Sequence[Case]) -> Array:
    """Displace all the parameters at once, at random, and regress the displacements on the residuals."""
    random = np.random.default_rng(0)
    steps = random.standard_normal((_DISPLACEMENTS, level.size)) * usual_step(level)
    steps *= random.uniform(0.2, 1.3, (_DISPLACEMENTS, 1))
    residuals = _novelty(level.model, random)
    for residual, step, (view, truth) in zip(residuals, steps, cycle(cases)):
        residual += level.residual(view, level.moved(truth, step))
    return ridge(residuals, steps, _DAMPING).T


def _novel_variance(model: AppearanceModel) -> float:
    """What a new object leaves unexplained at a pixel. The examples leave too little, the more so if they are few."""
    return float(np.clip(model.texture.pixel_variances.mean(), 0.02, 0.5) * min(1, 3 / len(model.names) ** 0.5))


def _novelty(model: AppearanceModel, random: np.random.Generator) -> Array:
    """Smooth random textures, which stand for what a new object has and the model lacks."""
    height, width = model.warp.mask.shape
    batches = []
    for _ in range(_DISPLACEMENTS // _CHANNELS_AT_ONCE):
        fields = np.zeros((height, width, _CHANNELS_AT_ONCE), np.float32)
        for cell in (2, 4, 8, 16):
            coarse = random.standard_normal((height // cell + 2, width // cell + 2, _CHANNELS_AT_ONCE), np.float32)
            left, top = random.integers(cell, size=2)
            fields += cv2.resize(coarse, None, fx=cell, fy=cell)[top : top + height, left : left + width]
        batches.append(fields[model.warp.mask].T)
    rows = np.concatenate(batches)
    rows *= _novel_variance(model) ** 0.5 / rows.std()
    if model.texture.colour:  # mostly brightness, and a little of each colour
        rows = np.stack([rows + 0.3 * np.roll(rows, band, axis=0) for band in (1, 2, 3)], axis=2)
    return np.ascontiguousarray(rows.reshape(_DISPLACEMENTS, -1))


def _by_jacobian(level: Level, cases: Sequence[Case]) -> Array:
    """Displace one parameter at a time, both ways, and invert the mean of the central differences."""
    sizes = usual_step(level)
    jacobian = np.zeros((level.size, len(level.model.texture.reference)))
    for view, truth in cases:
        for row, step in zip(jacobian, np.diag(sizes), strict=True):
            row += level.residual(view, level.moved(truth, step)) - level.residual(view, level.moved(truth, -step))
    jacobian /= 2 * len(cases)
    # What the texture barely shows, such as the turn of a ring, must not be predicted from noise.
    damping = _JACOBIAN_DAMPING * _novel_variance(level.model) * jacobian.shape[1] ** 0.5 * np.eye(level.size)
    return np.asarray(sizes[:, None] * np.linalg.solve(jacobian @ jacobian.T + damping, jacobian))
