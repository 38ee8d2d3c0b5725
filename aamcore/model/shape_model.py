"""The point distribution model: x = x̄ + Ps bs, placed in an image by a similarity."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.geometry import Mesh, Similarity, diagonal, procrustes
from aamcore.shapes import Scheme
from aamcore.stats import Pca
from aamcore.support.arrays import Array, Floats, Points

_THIN = 0.02
"""A region with less area than this, at a diagonal of 1, has too little texture of its own."""
_THIN_MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class ShapeModel:
    """A PCA of aligned shapes."""

    mean: Points
    """Procrustes' mean: centred, with a diagonal of 1. So a pose's scale is the shape's size in pixels."""
    pca: Pca
    scores: Floats
    """(examples, modes)"""
    tangent: bool

    @classmethod
    def build(cls, shapes: Floats, percent: float, *, tangent: bool = True) -> ShapeModel:
        """From (k, n, 2) shapes."""
        aligned, mean = procrustes(shapes, tangent=tangent)
        size = diagonal(mean)
        rows = aligned.reshape(len(shapes), -1) / size
        pca = Pca.fit(rows, percent)
        return cls(mean / size, pca, pca.project(rows), tangent)

    def points(self, scores: Array) -> Points:
        flat = self.pca.reconstruct(scores)
        return flat.reshape(*flat.shape[:-1], -1, 2)

    def pose(self, points: Points) -> Similarity:
        """The map from the model's frame to these points, as the training shapes were aligned."""
        pose = Similarity.between(self.mean, points)
        if pose.scale < 1e-9:
            return Similarity(1e-9, pose.shift)
        if self.tangent:
            return pose
        size = float(np.linalg.norm(points - points.mean(axis=0)) / np.linalg.norm(self.mean))
        return Similarity(pose.turn * size / pose.scale, pose.shift)

    def project(self, points: Points) -> tuple[Floats, Similarity]:
        """The scores and pose of the model's nearest shape."""
        pose = self.pose(points)
        return self.pca.project(pose.inverse(points).ravel()), pose

    def mesh(self, scheme: Scheme, *, hull: bool = False, margin: float = 0, into_holes: bool = False) -> Mesh:
        """The region that has a texture. A line or a sliver gets a margin in any case."""
        mesh = mesh_of(self.mean, scheme, hull=hull, margin=margin, into_holes=into_holes)
        if mesh.area >= _THIN:
            return mesh
        return mesh_of(self.mean, scheme, hull=hull, margin=_THIN_MARGIN)


def mesh_of(points: Points, scheme: Scheme, *, hull: bool = False, margin: float = 0, into_holes: bool = False) -> Mesh:
    """The triangles within the closed paths, less the holes. An open outline or loose points give the hull."""
    outlines, holes = ([], []) if hull else rings_of(scheme)
    return Mesh.over(points, scheme.segments, outlines, holes, margin, into_holes)


def rings_of(scheme: Scheme) -> tuple[list[range], list[range]]:
    """The closed paths that have an inside: those that are not holes, then those that are."""
    pairs = zip(scheme.paths, scheme.spans, strict=True)
    rings = [(path.hole, span) for path, span in pairs if path.closed and path.connected and path.size > 2]
    return [span for is_hole, span in rings if not is_hole], [span for is_hole, span in rings if is_hole]
