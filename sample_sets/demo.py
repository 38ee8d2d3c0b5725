"""The whole job on the sample clip, with no window: train, propagate, write the results, and score them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
import PIL.Image
import PIL.ImageDraw

from aamcore.evaluation import point_to_point
from aamcore.formats import write_results
from aamcore.geometry import diagonal
from aamcore.labelset import LabelSet
from aamcore.media import draw_shape, write_image, write_video
from aamcore.model import KINDS, Model
from aamcore.shapes import Origin
from aamcore.support.arrays import Image, Points
from aamcore.support.atomic import write_bytes
from aamcore.support.errors import StorageError
from aamcore.support.progress import Progress
from aamcore.tracking import propagate
from aamcore.training import train
from sample_sets import catalogue

_SET = "talking"
_MODES, _SIGMAS = 2, (-3, 0, 3)
_TILE, _CAPTION = 200, 24


@dataclass(frozen=True)
class Score:
    """Distances of the visible points, on the frames that are neither keyframes nor covered, lost ones included."""

    frames: int
    mean_pixels: float
    worst_frame_pixels: float
    mean_percent: float
    """Of the diagonal of the face."""


@dataclass(frozen=True)
class Demo:
    frames: int
    keyframes: list[int]
    covered: list[int]
    lost: list[int]
    error: Score
    training_seconds: float
    tracking_seconds: float
    clip: Path
    overlay: Path
    modes: Path
    labels_kept: list[Path]
    """Labels that were in the folder already, and so took no result."""


def run_demo(out: Path, claim: Callable[[Path], Path], progress: Progress) -> Demo:
    """Into the folder `out` go the clip, an ASF file for each frame, an overlay video and a picture of the modes.

    `claim` is asked before any work for the paths of the last two, and raises if one may not be written.
    """
    overlay, modes = claim(out / f"{_SET}-overlay.mp4"), claim(out / f"{_SET}-modes.png")
    with LabelSet.open(catalogue.folder(_SET), read_only=True) as labels:
        frames, keyframes = labels.frames, labels.keyframes()
        clip = _copy_host(frames.path, out)
        began = perf_counter()
        model = train(labels.examples(), progress=progress)
        trained = perf_counter()
        fits = dict(propagate(frames, keyframes, model, progress=progress))
        tracked = perf_counter()

        shapes = {index: fit.as_shape(model.scheme) for index, fit in sorted(fits.items())} | keyframes
        kept = write_results(out, frames, progress.over(shapes.items(), "Writing shapes"))
        images = progress.over(frames.stream(range(len(frames))), "Drawing the overlay", len(frames))
        write_video(overlay, (draw_shape(image, shapes[index]) for index, image in images), frames.fps)
        write_image(modes, picture_of_modes(model))
    covered = catalogue.covered(_SET)
    return Demo(
        frames=len(shapes),
        keyframes=sorted(keyframes),
        covered=covered,
        lost=[index for index, shape in shapes.items() if shape.origin is Origin.LOST],
        error=_score({index: fits[index].points for index in shapes.keys() - keyframes.keys() - set(covered)}),
        training_seconds=trained - began,
        tracking_seconds=tracked - trained,
        clip=clip,
        overlay=overlay,
        modes=modes,
        labels_kept=kept,
    )


def _copy_host(clip: Path, out: Path) -> Path:
    """ASF coordinates are fractions of the host's size, so the results need the clip beside them."""
    target, content = out / clip.name, clip.read_bytes()
    if not target.exists():
        write_bytes(target, content, durable=False)
    elif target.stat().st_size != len(content) or target.read_bytes() != content:
        raise StorageError(target, "is not the sample clip, and is left alone. Give the demo another folder.")
    return target


def _score(shapes: Mapping[int, Points]) -> Score:
    truth = catalogue.truth(_SET)
    pixels = np.array([point_to_point(points, truth[index]) for index, points in shapes.items()])
    percent = 100 * pixels / [diagonal(truth[index].points) for index in shapes]
    return Score(len(shapes), float(pixels.mean()), float(pixels.max()), float(percent.mean()))


def picture_of_modes(model: Model) -> Image:
    """A row for each kind of mode, with its first modes at -3σ, the mean and +3σ."""
    sheet = PIL.Image.new("RGB", (_MODES * len(_SIGMAS) * _TILE, len(KINDS) * (_TILE + _CAPTION)), (24, 24, 24))
    for row, kind in enumerate(KINDS):
        for mode in range(min(_MODES, len(model.appearance.pca(kind)))):
            for column, sigma in enumerate(_SIGMAS, mode * len(_SIGMAS)):
                left, top = column * _TILE, row * (_TILE + _CAPTION)
                tile = PIL.Image.fromarray(model.appearance.instance(kind, [0] * mode + [sigma]).render((_TILE, _TILE)))
                sheet.paste(tile, (left, top + _CAPTION), tile)
                caption = f"{kind} {mode + 1}: {f'{sigma:+} sd' if sigma else 'mean'}"
                PIL.ImageDraw.Draw(sheet).text((left + _TILE / 2, top + 8), caption, anchor="mt", font_size=14)
    return np.asarray(sheet)
