"""The combined model of shape and texture (Cootes, Edwards and Taylor 1998), and synthesis from it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from aamcore.geometry import Mesh, Similarity
from aamcore.imaging import Warp, has_colour, to_grey
from aamcore.model.appearance_settings import NO_COMBINED_PCA, AppearanceSettings
from aamcore.model.exemplar import Exemplar
from aamcore.model.shape_model import ShapeModel
from aamcore.model.texture_model import TextureModel, texture_under
from aamcore.shapes import PointState, Scheme
from aamcore.stats import Pca
from aamcore.support.arrays import Array, Floats, Image, Mask, Points
from aamcore.support.errors import ModelError

KINDS = ("shape", "texture", "combined")

_FEWEST_PIXELS = 64
_MOST_PIXELS_IN_ALL = 8_000_000
"""A very large set gets a coarser texture, which bounds the memory that building takes."""


class Parameters(NamedTuple):
    """One appearance in one image."""

    c: Floats
    """The combined parameters. Divided by `pca("combined").deviations` they are in σ."""
    pose: Similarity
    """From the model's frame, where the mean shape is centred with a diagonal of 1, to the image."""
    gain: float = 1
    offset: float = 0
    """The image's values are `gain * texture + offset`."""


@dataclass(frozen=True, eq=False)
class AppearanceInstance:
    """A shape and a texture that the model can make."""

    model: AppearanceModel
    points: Points
    """In the model's frame."""
    texture: Array

    def render(self, size: tuple[int, int], pose: Similarity | None = None) -> Array:
        """(h, w, 4) uint8 RGBA of (width, height), clear outside the shape. The pose defaults to `model.framing`."""
        pose = pose or self.model.framing(size)
        values, inside = self.model.warp.paint(self.model.texture.shown(self.texture), pose(self.points), size)
        opaque = cv2.cvtColor(values, cv2.COLOR_RGB2RGBA if values.shape[2] == 3 else cv2.COLOR_GRAY2RGBA)
        return np.asarray(cv2.copyTo(opaque, inside.view(np.uint8)))


@dataclass(frozen=True, eq=False)
class AppearanceModel:
    """Linear models of shape and texture, and the PCA that combines them."""

    names: tuple[str, ...]
    """Of the exemplars, in the order of the rows of `scores`."""
    shape: ShapeModel
    warp: Warp
    texture: TextureModel
    weight: float
    """Ws: it gives the shape's scores as much variance as the texture's."""
    combined: Pca
    size: float
    """The mean shape's diagonal at the labels' usual size, in their images' pixels."""

    @classmethod
    def build(
        cls, exemplars: Sequence[Exemplar], scheme: Scheme, settings: AppearanceSettings, band: float = 0
    ) -> AppearanceModel:
        """`band` is the least margin round the outline and within the holes, as a share of the diagonal."""
        shape = ShapeModel.build(
            np.array([e.points for e in exemplars]), settings.shape_variance, tangent=settings.tangent
        )
        poses = [shape.pose(exemplar.points) for exemplar in exemplars]
        size = float(np.median([pose.scale / e.placement.scale for pose, e in zip(poses, exemplars, strict=True)]))
        mesh = shape.mesh(
            scheme,
            hull=settings.hull,
            margin=max(band, settings.extents * settings.reduction / size),
            into_holes=band > 0,
        )
        finest = min(size / settings.reduction, float(np.median([pose.scale for pose in poses])))
        pixels = max(min(finest**2 * mesh.area, settings.pixels, _MOST_PIXELS_IN_ALL / len(exemplars)), _FEWEST_PIXELS)
        return cls.over(exemplars, shape, Warp(mesh, (pixels / mesh.area) ** 0.5), size, settings)

    @classmethod
    def over(
        cls, exemplars: Sequence[Exemplar], shape: ShapeModel, warp: Warp, size: float, settings: AppearanceSettings
    ) -> AppearanceModel:
        """The model with this shape model and frame. The levels of a pyramid differ only in the frame."""
        samples = [texture_under(warp, e.image, e.points, shape.pose(e.points), settings.colour) for e in exemplars]
        eight_bit = all(exemplar.image.dtype == np.uint8 for exemplar in exemplars)
        hidden = np.array([_hidden_triangles(warp.mesh, exemplar)[warp.owners] for exemplar in exemplars])
        texture = TextureModel.build(samples, hidden, warp, settings.texture_variance, eight_bit=eight_bit)
        in_shape, in_texture = shape.pca.variances.sum(), texture.pca.variances.sum()
        weight = float((in_texture or len(texture.reference)) / (in_shape or 1)) ** 0.5
        variances = np.concatenate([weight**2 * shape.pca.variances, texture.pca.variances])
        if settings.combined_variance == NO_COMBINED_PCA or not len(variances):
            order = np.argsort(-variances)
            combined = Pca(np.zeros(len(order)), np.eye(len(order))[order], variances[order], variances[order])
        else:
            joint = np.hstack([weight * shape.scores, texture.scores])
            # The leading modes of each kind decide the signs, since those are the ones that last.
            probe = np.concatenate([0.6 ** np.arange(len(shape.pca)), 0.7 * 0.6 ** np.arange(len(texture.pca))])
            combined = Pca.fit(joint, settings.combined_variance, probe=probe)
        return cls(tuple(exemplar.name for exemplar in exemplars), shape, warp, texture, weight, combined, size)

    @property
    def mesh(self) -> Mesh:
        """In the model's frame. `mesh.carried(points)` gives its vertices for another shape."""
        return self.warp.mesh

    def pca(self, kind: str) -> Pca:
        if kind not in KINDS:
            raise ModelError(f"The kinds of mode are {', '.join(KINDS)}; there is no {kind!r}.")
        return {"shape": self.shape.pca, "texture": self.texture.pca, "combined": self.combined}[kind]

    def scores(self, kind: str) -> Floats:
        """(exemplars, modes): where each exemplar lies, in σ."""
        deviations = self.pca(kind).deviations
        if kind == "combined":
            return self.combine(self.shape.scores, self.texture.scores) / deviations
        return (self.shape.scores if kind == "shape" else self.texture.scores) / deviations

    def combine(self, shape_scores: Array, texture_scores: Array) -> Floats:
        """The combined parameters c of bs and bg."""
        return self.combined.project(np.concatenate([self.weight * shape_scores, texture_scores], axis=-1))

    def separate(self, c: Array) -> tuple[Floats, Floats]:
        """bs and bg of the combined parameters."""
        joint, count = self.combined.reconstruct(c), len(self.shape.pca)
        return joint[..., :count] / self.weight, joint[..., count:]

    def instance(self, kind: str, sigmas: Sequence[float] | Array = ()) -> AppearanceInstance:
        """The first modes of this kind at these numbers of σ, and all else at the mean."""
        deviations = self.pca(kind).deviations
        if len(sigmas) > len(deviations):
            raise ModelError(f"The model has {len(deviations)} {kind} modes, not {len(sigmas)}.")
        scores = np.trim_zeros(np.asarray(sigmas, np.float64) * deviations[: len(sigmas)], "b")
        if kind == "combined":
            return self.instance_at(scores)
        return self._instance(scores, np.empty(0)) if kind == "shape" else self._instance(np.empty(0), scores)

    def instance_at(self, c: Array) -> AppearanceInstance:
        return self._instance(*self.separate(c))

    def _instance(self, shape_scores: Array, texture_scores: Array) -> AppearanceInstance:
        return AppearanceInstance(self, self.shape.points(shape_scores), self.texture.pca.reconstruct(texture_scores))

    def framing(self, size: tuple[int, int]) -> Similarity:
        """The pose that centres the model in a (width, height) picture, with room for any mode at ±3σ."""
        low, high = self._bounds
        scale = 0.96 * float((np.array(size) / (high - low)).min())
        return Similarity(scale, complex(*((np.array(size) - 1) / 2 - scale * (low + high) / 2)))

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        extremes = np.concatenate(
            [np.diag(3 * self.shape.pca.deviations), self.separate(np.diag(3 * self.combined.deviations))[0]]
        )
        scores = np.concatenate([extremes, -extremes, np.zeros((1, extremes.shape[1]))])
        vertices = self.mesh.carried(self.shape.points(scores)).reshape(-1, 2)
        return vertices.min(axis=0), vertices.max(axis=0)

    def sample(self, image: Image, points: Points) -> tuple[Array, float, float]:
        """The normalised shape-free texture under the points, then its gain and offset."""
        return self.texture.normalise(
            texture_under(self.warp, image, points, self.shape.pose(points), self.texture.colour)
        )

    def parameters(self, image: Image, points: Points) -> Parameters:
        """What the model makes of this shape in this image."""
        shape_scores, pose = self.shape.project(points)
        texture, gain, offset = self.sample(image, points)
        return Parameters(self.combine(shape_scores, self.texture.pca.project(texture)), pose, gain, offset)

    def synthesise(self, c: Array, pose: Similarity | None, size: tuple[int, int]) -> Array:
        """(h, w, 3) uint8 of (width, height), on black. With no pose, it fills the picture."""
        return np.asarray(cv2.cvtColor(self.instance_at(c).render(size, pose), cv2.COLOR_RGBA2RGB))

    def reconstruct(self, image: Image, points: Points) -> Image:
        """A copy of the image, in which the model's nearest texture replaces what lies under the points."""
        texture, gain, offset = self.sample(image, points)
        nearest = gain * self.texture.pca.reconstruct(self.texture.pca.project(texture)) + offset
        result = np.array(image)
        vertices = self.mesh.carried(points)
        low = np.floor(vertices.min(axis=0)).clip(0, None).astype(int)
        high = np.ceil(vertices.max(axis=0)).clip(0, None).astype(int) + 1
        region = result[low[1] : high[1], low[0] : high[0]]
        if region.size:
            values, inside = self.warp.paint(nearest, points - low, (region.shape[1], region.shape[0]))
            if self.texture.colour and not has_colour(region):
                values = to_grey(values)[..., None]
            if image.ndim == 2:
                values = values[..., 0]
            if image.dtype.kind in "iu":
                values = np.rint(values).clip(np.iinfo(image.dtype).min, np.iinfo(image.dtype).max)
            region[inside] = values[inside]
        return result

    def oriented_like(self, previous: AppearanceModel) -> AppearanceModel:
        """The same model, each mode turned the way that `previous` has it, judged by the exemplars that they share."""
        _, mine, theirs = np.intersect1d(self.names, previous.names, return_indices=True)

        def signs(kind: str) -> Floats:
            ours, others = self.scores(kind)[mine], previous.scores(kind)[theirs]
            if len(mine) < 2 or not others.size:
                return np.ones(ours.shape[1])
            agreement = (ours - ours.mean(axis=0)).T @ others
            return np.where(agreement[np.arange(len(agreement)), np.abs(agreement).argmax(axis=1)] < 0, -1.0, 1.0)

        of_shape, of_texture, of_combined = map(signs, KINDS)
        of_joint = np.concatenate([of_shape, of_texture])
        combined = replace(
            self.combined, mean=self.combined.mean * of_joint, components=self.combined.components * of_joint
        )
        return replace(
            self,
            shape=replace(self.shape, pca=self.shape.pca.flipped(of_shape), scores=self.shape.scores * of_shape),
            texture=replace(
                self.texture, pca=self.texture.pca.flipped(of_texture), scores=self.texture.scores * of_texture
            ),
            combined=combined.flipped(of_combined),
        )


def _hidden_triangles(mesh: Mesh, exemplar: Exemplar) -> Mask:
    """Those that have turned their back, as on the far side of a head, or that have an occluded corner."""
    occluded = exemplar.shape.states == PointState.OCCLUDED
    corners = np.concatenate([occluded, occluded[mesh.anchors]])[mesh.triangles]
    return np.asarray(mesh.folded(exemplar.points) | corners.any(axis=1))
