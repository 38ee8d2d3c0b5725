"""Synthetic exemplars, which stand for a model's labels once it is saved.

Each is a blend of all the labels, in shape, pose and texture. The blends are chosen so that together they have the
labels' mean and their strongest modes of variation, and so that none of them is any one label.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.geometry import Mesh, Similarity, as_points
from aamcore.imaging import Warp
from aamcore.model.exemplar import Exemplar
from aamcore.model.model import Model
from aamcore.model.shape_model import mesh_of
from aamcore.model.texture_model import texture_under
from aamcore.shapes import PointState, Scheme, Shape
from aamcore.stats import evenly_spread
from aamcore.support.arrays import Array, Floats

MOST_SYNTHETIC = 48
_MARGIN = 0.2
"""Round the points' hull, as a share of the diagonal: what the patches and the classic search's band read."""
_MOST_PIXELS = 40_000
_ROTATIONS = 200
_MOST_BLENDED = 256
"""Labels whose textures are read, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class Blends:
    """A row for each synthetic exemplar."""

    shapes: Floats
    """(m, n, 2), in the model's frame."""
    poses: Floats
    """(m, 4): x and y as shares of the image's sides, the log of the size as a share of the image's, the angle."""
    states: Array
    """(m, n): points are missing about as often as in the labels."""
    extent: tuple[int, int]
    mesh: Mesh
    scale: float
    """The pixels of the texture to a unit of the mesh."""
    mean_texture: Array
    """(pixels, channels), with mean 0 and about variance 1."""
    textures: Array
    """(m, pixels, channels) float16: differences from that mean."""
    levels: tuple[float, float]
    """The usual mean and standard deviation of the labels' pixels."""
    eight_bit: bool
    labels: int

    @classmethod
    def of(cls, model: Model, most: int = MOST_SYNTHETIC) -> tuple[Blends, Floats]:
        """At `most` so many blends, and the (m, exemplars) share of each of the model's exemplars in them."""
        rows = evenly_spread(len(model.exemplars), _MOST_BLENDED).tolist()
        exemplars, reference = [model.exemplars[row] for row in rows], model.reference_shape
        poses = [reference.pose_of(exemplar.points) for exemplar in exemplars]
        shapes = np.array([pose.inverse(exemplar.points) for pose, exemplar in zip(poses, exemplars, strict=True)])
        mesh = mesh_of(shapes.mean(axis=0), model.scheme, hull=True, margin=_MARGIN, into_holes=True)
        scale = min((_MOST_PIXELS / mesh.area) ** 0.5, max(float(np.median([pose.scale for pose in poses])), 16))
        textures, levels = _textures(Warp(mesh, scale), exemplars, poses)
        placed = _pose_rows(exemplars, poses)
        shares = _shares([shapes, textures, placed], min(most, len(exemplars)))
        mean, all_shares = textures.mean(axis=0), np.zeros((len(shares), len(model.exemplars)))
        all_shares[:, rows] = shares
        width, height = np.median([exemplar.extent for exemplar in exemplars], axis=0)
        blends = cls(
            np.tensordot(shares, shapes, 1),
            shares @ placed,
            _states(model, len(shares)),
            (int(width), int(height)),
            mesh,
            scale,
            mean,
            (np.tensordot(shares.astype(np.float32), textures, 1) - mean).astype(np.float16),
            levels,
            all(exemplar.image.dtype == np.uint8 for exemplar in exemplars),
            model.label_count,
        )
        return blends, all_shares

    def exemplars(self, scheme: Scheme) -> list[Exemplar]:
        warp, (offset, gain), made = Warp(self.mesh, self.scale), self.levels, []
        for shape, (x, y, size, angle), states, texture in zip(
            self.shapes, self.poses, self.states, self.textures, strict=True
        ):
            turn = np.exp(complex(size, angle)) * (self.extent[0] * self.extent[1]) ** 0.5
            label = Similarity(turn, complex(x * self.extent[0], y * self.extent[1]))(shape)
            scaled = Similarity(self.scale / abs(turn))
            vertices = self.mesh.carried(scaled(label))
            placement = Similarity(1, -complex(*vertices.min(axis=0))) @ scaled
            width, height = np.minimum(np.ptp(vertices, axis=0), 8 * self.scale).astype(int) + 2
            values = (self.mean_texture + texture) * np.float32(gain) + np.float32(offset)
            image, inside = warp.paint(values, placement(label), (width, height))
            image[~inside] = values.mean(axis=0)
            image = np.rint(image).clip(0, 255).astype(np.uint8) if self.eight_bit else image
            made.append(
                Exemplar(
                    "",
                    "",
                    "",
                    Shape(label, scheme, states),
                    image[..., 0] if image.shape[2] == 1 else image,
                    placement,
                    placement(label),
                    extent=self.extent,
                    synthetic=True,
                    stands_for=self.labels / len(self.shapes),
                )
            )
        return made


def _textures(warp: Warp, exemplars: list[Exemplar], poses: list[Similarity]) -> tuple[Array, tuple[float, float]]:
    """(k, pixels, channels), each with mean 0 and variance 1; and the usual mean and deviation that they had."""
    samples = [texture_under(warp, e.image, e.points, pose, True) for e, pose in zip(exemplars, poses, strict=True)]
    textures = np.empty((len(samples), *max(sample.shape for sample in samples)), np.float32)
    levels = np.array([(sample.mean(dtype=np.float32), sample.std(dtype=np.float32)) for sample in samples])
    for texture, sample, (offset, gain) in zip(textures, samples, levels, strict=True):
        texture[:] = (sample - offset) / (gain or 1)
    offset, gain = np.median(levels, axis=0).tolist()
    return textures, (offset, gain)


def _pose_rows(exemplars: list[Exemplar], poses: list[Similarity]) -> Floats:
    in_images = [exemplar.placement.inverse @ pose for exemplar, pose in zip(exemplars, poses, strict=True)]
    turns, shifts = np.array([(pose.turn, pose.shift) for pose in in_images]).T
    extents, usual = np.array([exemplar.extent for exemplar in exemplars], float), np.angle(turns.sum())
    sizes = np.log(np.abs(turns) / np.sqrt(extents.prod(axis=1)))
    return np.column_stack([as_points(shifts) / extents, sizes, usual + np.angle(turns * np.exp(-1j * usual))])


def _shares(descriptions: list[Array], count: int) -> Floats:
    """(count, k): rows that sum to 1. Blends by them keep the mean and the `count - 1` strongest joint modes."""
    labels = len(descriptions[0])
    gram = np.zeros((labels, labels))
    for description, weight in zip(descriptions, (3, 1, 1), strict=True):
        rest = (description - description.mean(axis=0)).reshape(labels, -1)
        products = (rest @ rest.T).astype(float)
        gram += weight * products / max(float(products.trace()), 1e-12)
    modes = np.linalg.eigh(gram - 1)[1][:, ::-1][:, : count - 1]  # the 1 puts the mean's direction last
    # Any rotation of the modes keeps their covariance. Of some at random, take the one least like the labels.
    random, candidates = np.random.default_rng(0), []
    for _ in range(_ROTATIONS):
        parts = random.standard_normal((count, count - 1))
        candidates.append(np.linalg.qr(parts - parts.mean(axis=0))[0] @ modes.T)
    mixing = min(candidates, key=lambda each: float(each.max()))
    return np.asarray(1 / labels + ((count - 1) / max(labels - 1, 1)) ** 0.5 * mixing)


def _states(model: Model, count: int) -> Array:
    """Each point is placed in the first blends and missing in the last, in the labels' proportions."""
    states, ranks = np.array([exemplar.shape.states for exemplar in model.exemplars]), np.arange(count)[:, None]
    placed, missing = ((states == state).mean(axis=0) * count for state in (PointState.PLACED, PointState.MISSING))
    made = np.where(
        ranks < placed,
        PointState.PLACED,
        np.where(count - 1 - ranks < missing, PointState.MISSING, PointState.ESTIMATED),
    )
    made[np.ix_((made == PointState.PLACED).sum(axis=1) < 2, np.argsort(-placed)[:2])] = PointState.PLACED
    return made.astype(np.uint8)
