"""Automatic initialisation: rough starts all over the image, thinned out by ever longer searches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import cv2
import numpy as np

from aamcore.fitting.classic.iteration import descend
from aamcore.fitting.classic.learning import TrainedLevel
from aamcore.fitting.classic.level import Level, level_images
from aamcore.formats import Aof
from aamcore.geometry import Similarity
from aamcore.imaging import Pyramid, crop_scaled, to_grey
from aamcore.model import AppearanceInstance, Model
from aamcore.support.arrays import Array, Image, Points

_TEMPLATE_PIXELS = 250
_SHADING = 3.0
"""In the template's pixels: changes slower than this are taken for lighting."""
_PEAKS = 4
"""Places kept for each combination of size, rotation and modes."""
_ROUNDS = ((40, 1, 3), (10, 2, 10))
"""How many starts go into a round, through how many levels, and for how many iterations at each."""
_LONGEST_SIDE = 2048
"""Of the image as it is scanned. It bounds the work for a tiny object in a huge image."""


def usual_grid(model: Model, level: Level) -> Aof:
    """The sizes and rotations of the labels and somewhat beyond, and the first mode."""
    appearance = level.model
    poses = [e.placement.inverse @ appearance.shape.pose(e.points) for e in model.exemplars]
    sizes = np.log([pose.scale / appearance.size for pose in poses])
    return Aof(
        tuple(np.exp(_covering(sizes, beyond=0.3, step=0.15))),
        tuple(_covering(np.array([pose.angle for pose in poses]), beyond=0.05, step=0.25)),
        ((-1.5, 0, 1.5),),
    )


def _covering(values: Array, beyond: float, step: float) -> Array:
    first, last = np.rint(np.array([values.min() - beyond, values.max() + beyond]) / step)
    return np.arange(first, last + 1) * step


def locate(stages: Sequence[TrainedLevel], image: Image, grid: Aof, measure: str) -> Points:
    """The start from which a short search ends with the lowest error."""
    levels = [stage.level.model for stage in stages[: _ROUNDS[-1][1]]]
    scale = levels[-1].warp.scale / (levels[-1].size * min(grid.sizes))
    image, into = crop_scaled(image, np.zeros(2), np.array(image.shape[1::-1]), scale)
    found = sorted(_scan(stages[0].level, image, into.scale, grid), key=lambda place: -place[0])
    starts = [points for _, points in found]
    for count, depth, iterations in _ROUNDS:
        starts = sorted(starts[:count], key=partial(_tried, stages[:depth], image, measure, iterations))
    return into.inverse(starts[0])


def _tried(stages: Sequence[TrainedLevel], image: Image, measure: str, iterations: int, points: Points) -> float:
    levels = [stage.level for stage in stages]
    for stage, view in zip(stages, level_images(levels, image, levels[0].model.shape.pose(points)), strict=True):
        *_, match = descend(stage, view, points, measure, {}, iterations)
        points = match.points
    return match.error


def _scan(level: Level, image: Image, reduced_to: float, grid: Aof) -> Iterator[tuple[float, Points]]:
    """The best places for each combination, by correlation. This stands in for a search from every node of a grid."""
    model = level.model
    modes = grid.modes[: len(model.combined)]
    instances = [model.instance("combined", sigmas) for sigmas in product(*modes)]
    scale = (_TEMPLATE_PIXELS / model.mesh.area) ** 0.5
    turns = [Similarity.about(np.zeros(2), scale, angle) for angle in grid.angles]
    templates = [_template(instance, turn) for instance in instances for turn in turns]
    pad = max(max(template.shape) for template, *_ in templates) // 2 + 1
    pyramid, extent = Pyramid(to_grey(image)), np.array(image.shape[1::-1])
    for size in grid.sizes:
        zoom = min(scale / (model.size * size * reduced_to), _LONGEST_SIDE / extent.max())
        into = Similarity(zoom, pad * (1 + 1j))
        width, height = np.ceil(extent * zoom).astype(int) + 2 * pad
        view = pyramid.view(into, (width, height))
        view = view - cv2.GaussianBlur(view, (0, 0), _SHADING)
        view /= view.std() or 1
        for template, mask, points in templates:
            correlation = _correlation(view, template, mask)
            for _ in range(_PEAKS):
                _, best, _, (x, y) = cv2.minMaxLoc(correlation)
                yield best, into.inverse(points + np.array([x, y]))
                cv2.circle(correlation, (x, y), pad // 2, [-1], cv2.FILLED)


def _template(instance: AppearanceInstance, turn: Similarity) -> tuple[Array, Array, Points]:
    """The instance in grey with mean 0 and length 1, the pixels that count, and its points there."""
    vertices = turn(instance.model.mesh.carried(instance.points))
    points = turn(instance.points) - vertices.min(axis=0)
    width, height = np.ceil(np.ptp(vertices, axis=0)).astype(int) + 1
    values, inside = instance.model.warp.paint(instance.texture, points, (width, height))
    grey, mask = to_grey(values) if values.shape[2] == 3 else values[..., 0], inside.astype(np.float32)
    blurred, weights = (cv2.GaussianBlur(layer, (0, 0), _SHADING) for layer in (grey * mask, mask))
    grey = grey - blurred / (weights + 1e-6)
    grey = (grey - grey[inside].mean()) * mask
    return grey / (np.linalg.norm(grey) or 1), mask, points


def _correlation(view: Array, template: Array, mask: Array) -> Array:
    """Normalised, under the mask. The floor under the contrast keeps flat regions from matching by their noise."""
    count = float(mask.sum())
    sums, squares = (cv2.matchTemplate(values, mask, cv2.TM_CCORR) for values in (view, view**2))
    contrast = np.sqrt(np.maximum(squares - sums**2 / count, 0) + 0.01 * count)
    return np.asarray(cv2.matchTemplate(view, template, cv2.TM_CCORR) / contrast)
