"""The object of one video: how its frames become rows of parameters, and how rows become shapes and pictures."""

from __future__ import annotations

import os
import re
import zlib
from dataclasses import dataclass, replace

import cv2
import numpy as np

from aamcore.behaviour.takes import Take
from aamcore.geometry import Similarity, as_complex, as_points
from aamcore.imaging import Warp
from aamcore.model import AppearanceSettings, Exemplar, Model, Settings, ShapeModel, texture_under
from aamcore.shapes import Example, Shape
from aamcore.stats import ridge
from aamcore.support.arrays import Array, Floats, Indices, Mask, Points
from aamcore.support.progress import Progress
from aamcore.tracking import stream

POSE = 4
"""A row is the combined parameters c, then the pose: log scale, angle, x and y."""

_EXEMPLARS = 64
_COARSE_PIXELS = 1024
_DAMPING = 1e-3
_APPEARANCE = AppearanceSettings(shape_variance=99.9, texture_variance=98, combined_variance=100, hull=True)
"""Small, quick movements lie in the weak modes, so nearly all are kept."""
_MARGINS = {0.1: 0.16, 0.35: 0.03}
"""How much is shown round the outline, by the area within it, at a diagonal of 1. Lips alone would be a sliver."""


@dataclass(frozen=True, eq=False)
class VideoModel:
    """One video's appearance model, which turns rows of parameters into shapes and pictures."""

    name: str
    """Of the video."""
    size: tuple[int, int]
    """The video's (width, height), in whose pixels the poses are."""
    model: Model

    @property
    def width(self) -> int:
        """The length of a row."""
        return len(self.model.appearance.combined) + POSE

    def points(self, rows: Floats) -> Points:
        """(..., n, 2) of (..., width) rows."""
        appearance = self.model.appearance
        shapes = appearance.shape.points(appearance.separate(rows[..., :-POSE])[0])
        turn, shift = _pose(rows)
        return as_points(as_complex(shapes) * turn[..., None] + shift[..., None])

    def render(self, row: Floats, size: tuple[int, int] | None = None, view: Similarity | None = None) -> Array:
        """(h, w, 3) uint8 on black, by default of the video's size. `view` maps the video's pixels into it."""
        size, pose = size or self.size, (view or Similarity()) @ Similarity(*map(complex, _pose(row)))
        instance = self.model.appearance.instance_at(row[:-POSE])
        vertices = instance.model.mesh.carried(pose(instance.points))
        left, top = np.floor(vertices.min(axis=0)).clip(0, size).astype(int).tolist()
        right, bottom = np.ceil(vertices.max(axis=0) + 1).clip(0, size).astype(int).tolist()
        picture = np.zeros((size[1], size[0], 3), np.uint8)
        if left < right and top < bottom:
            part = instance.render((right - left, bottom - top), Similarity(1, -complex(left, top)) @ pose)
            picture[top:bottom, left:right] = cv2.cvtColor(part, cv2.COLOR_RGBA2RGB)
        return picture

    def scales(self, rows: Floats) -> Floats:
        """(width,): what to multiply by so that distances mean something, and these rows have a variance of 1.

        A change of pose counts by how far it moves the points, but never for more than half of what c does.
        """
        appearance = self.model.appearance
        radius, count = np.linalg.norm(appearance.shape.mean), len(appearance.shape.mean)
        of_pose = appearance.weight * np.repeat([radius, count**0.5 / appearance.size], 2)
        variances = rows.var(axis=0)
        in_c, in_pose = variances[:-POSE].sum(), variances[-POSE:] @ of_pose**2
        if in_pose > in_c / 2 > 0:
            of_pose *= (in_c / 2 / in_pose) ** 0.5
        scales = np.concatenate([np.ones(self.width - POSE), of_pose])
        return np.asarray(scales / max(variances @ scales**2, 1e-12) ** 0.5)


def model_and_parameters(take: Take, known: Mask, progress: Progress) -> tuple[VideoModel, Floats]:
    """An appearance model of the most varied of the `known` frames, and the row of each of those frames.

    Warping every frame at full size would take most of the time. So a frame's texture parameters are regressed from
    a coarse texture, by a map learnt on the exemplars, for which both are at hand.
    """
    indices, points = np.flatnonzero(known), take.points[known]
    rough = ShapeModel.build(points[:: 1 + len(points) // 500], 100)
    margin = float(np.interp(rough.mesh(take.scheme, hull=True).area, list(_MARGINS), list(_MARGINS.values())))
    coarse = _coarse_textures(take, known, rough, margin, progress)
    poses = [rough.pose(shape) for shape in points]
    aligned = np.array([pose.inverse(shape).ravel() for pose, shape in zip(poses, points, strict=True)])
    chosen = _most_varied(aligned, coarse)

    size = float(np.median([pose.scale for pose in poses]))
    settings = Settings(appearance=replace(_APPEARANCE, extents=min(margin * size, 1000)))
    examples = (
        Example(take.frames[index], Shape(take.points[index], take.scheme), take.frames.name(index))
        for index in progress.over(indices[chosen].tolist(), "Modelling the appearance")
    )
    model = Model(take.scheme, [Exemplar.cut_from(example, settings.detail) for example in examples], settings)
    appearance = model.appearance

    coarse -= coarse[chosen].mean(axis=0)
    textures = coarse @ ridge(coarse[chosen], appearance.texture.scores, _DAMPING)
    shapes, poses_in_model = zip(*map(appearance.shape.project, points), strict=True)
    turns, shifts = np.array([(pose.turn, pose.shift) for pose in poses_in_model]).T
    pose_columns = np.log(np.abs(turns)), np.unwrap(np.angle(turns)), shifts.real, shifts.imag
    rows = np.column_stack([appearance.combine(np.array(shapes), textures), *pose_columns])
    return VideoModel(take.frames.path.name, take.frames.size(int(indices[0])), model), rows


def anonymous(name: str) -> str:
    """What a file calls the video of this name, which may be a person's. The video itself can still be recognised."""
    return name if re.fullmatch("video [0-9a-f]{4}", name) else f"video {zlib.crc32(os.fsencode(name)) >> 16:04x}"


def _pose(rows: Floats) -> tuple[Array, Array]:
    log_scale, angle, x, y = np.moveaxis(rows[..., -POSE:], -1, 0)
    return np.exp(log_scale + 1j * angle), x + 1j * y


def _coarse_textures(take: Take, known: Mask, shape: ShapeModel, margin: float, progress: Progress) -> Array:
    """(known frames, pixels): coarse, grey, shape-free textures, each with mean 0 and variance 1."""
    mesh = shape.mesh(take.scheme, hull=True, margin=margin)
    warp = Warp(mesh, (_COARSE_PIXELS / mesh.area) ** 0.5)
    coarse, places = np.zeros((known.sum(), warp.pixels), np.float32), np.cumsum(known) - 1
    for index, image in progress.over(stream(take.frames, range(len(known)), grey=True), "Reading", len(known)):
        if known[index]:
            sample = texture_under(warp, image, take.points[index], shape.pose(take.points[index]), colour=False)[:, 0]
            coarse[places[index]] = (sample - sample.mean()) / (sample.std() or 1)
    return coarse


def _most_varied(*descriptions: Array) -> Indices:
    """Rows, in order, each as far as can be from those chosen before it. Each description counts equally."""
    joint = np.hstack(
        [(each - each.mean(axis=0)) / max(each.var(axis=0).sum(), 1e-12) ** 0.5 for each in descriptions],
        dtype=np.float32,
    )
    squares = np.einsum("ij,ij->i", joint, joint)
    chosen, nearest = [int(squares.argmin())], np.full(len(joint), np.inf)
    for _ in range(_EXEMPLARS - 1):
        nearest = np.minimum(nearest, squares + squares[chosen[-1]] - 2 * (joint @ joint[chosen[-1]]))
        chosen.append(int(nearest.argmax()))
    return np.unique(chosen)
