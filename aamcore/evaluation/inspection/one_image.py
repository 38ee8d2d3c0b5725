"""What a model makes of one image: its synthesis, and each step of its search."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.evaluation.starts import filled_in, mean_on
from aamcore.fitting import Search, search_steps
from aamcore.geometry import Similarity, diagonal
from aamcore.imaging import cut, shrink, to_grey
from aamcore.media import display_window, to_display
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.arrays import Floats, Image
from aamcore.support.progress import Progress

DIFFERENCE_GAIN = 4

_MARGIN = 0.08
_LARGEST = 600  # the shape's diagonal in the pictures
_DISPLACEMENT = 0.07


@dataclass(frozen=True, eq=False)
class Synthesis:
    """Three uint8 pictures of the part of an image that holds the object."""

    image: Image
    synthesis: Image
    difference: Image
    """Grey: the size of the difference, `DIFFERENCE_GAIN` times as bright."""
    error: float
    """The RMS difference inside the shape, in levels of the displayed image's 255."""


def synthesise_image(model: Model, image: Image, shape: Shape) -> Synthesis:
    """Compare the image under `shape` with the nearest texture that the model can make."""
    points = filled_in(model, shape)
    size = max(diagonal(points), 1.0)
    crop, into_crop = cut(image, points.min(axis=0) - _MARGIN * size, points.max(axis=0) + _MARGIN * size)
    crop, into_small = shrink(crop, _LARGEST / size)
    points = into_small(into_crop(points))
    window = display_window(image)
    real, made = to_display(crop, window), to_display(model.appearance.reconstruct(crop, points), window)
    gaps = to_grey(np.abs(real.astype(np.float32) - made))
    warp = model.appearance.warp
    _, inside = warp.paint(model.appearance.texture.pca.mean, points, (gaps.shape[1], gaps.shape[0]))
    error = float(np.sqrt((gaps**2).sum() / max(int(inside.sum()), 1)))
    return Synthesis(real, made, to_display(gaps, (0, 255 / DIFFERENCE_GAIN)), error)


@dataclass(frozen=True, eq=False)
class Replay:
    steps: Floats
    """(steps, n, 2), from the start to the answer."""
    distances: Floats
    """(steps,): the mean distance in pixels to the given shape, or with none to the answer."""


def replay_search(
    model: Model,
    image: Image,
    shape: Shape | None = None,
    *,
    displace: int | None = None,
    search: Search | None = None,
    progress: Progress | None = None,
) -> Replay:
    """Record a search: unaided or, with a seed in `displace`, from the mean shape placed a little off `shape`."""
    start = None
    if shape is not None and displace is not None:
        random, placed = np.random.default_rng(displace), filled_in(model, shape)
        on_object = mean_on(model, shape)
        twist = Similarity.about(placed.mean(axis=0), random.uniform(0.9, 1.1), random.uniform(-0.1, 0.1))
        shift = _DISPLACEMENT * diagonal(placed) * np.exp(2j * np.pi * random.random())
        start = Similarity(1, shift)(twist(on_object))
    taken = (progress or Progress()).over(search_steps(model, image, start, search=search), "Searching")
    steps = np.array([*([] if start is None else [start]), *(points.copy() for points in taken)])
    steps = steps[np.append(True, np.abs(np.diff(steps, axis=0)).max(axis=(1, 2)) > 1e-6)]  # only those that move
    goal = steps[-1] if shape is None else shape.points
    return Replay(steps, np.nanmean(np.linalg.norm(steps - goal, axis=2), axis=1))
