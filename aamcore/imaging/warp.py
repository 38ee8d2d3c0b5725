"""The piecewise-affine warp between an image and a shape-free frame."""

from __future__ import annotations

from functools import cached_property

import cv2
import numpy as np

from aamcore.geometry import Mesh, Similarity
from aamcore.imaging.sampling import as_filterable, cut, shrink
from aamcore.support.arrays import Array, Floats, Image, Indices, Points

_SUBPIXEL_BITS = 4
_ROW = 1024
"""OpenCV's remap takes no side longer than 32,767, so a list of places is folded into rows."""


class Warp:
    """A mesh, laid at `scale` pixels a unit on a grid. A texture is the (pixels, channels) values inside it."""

    def __init__(self, mesh: Mesh, scale: float) -> None:
        from scipy import sparse

        self.mesh, self.scale = mesh, scale
        self.vertices = (mesh.vertices - mesh.vertices.min(axis=0)) * scale + 1
        width, height = np.ceil(self.vertices.max(axis=0)).astype(int) + 2
        owners = np.full((height, width), -1)
        weights = np.zeros((height, width, 3), np.float32)
        for index, corners in enumerate(self.vertices[mesh.triangles]):
            (left, top), (right, bottom) = corners.min(axis=0).astype(int), corners.max(axis=0).astype(int) + 1
            by_x, by_y, constant = np.linalg.inv(np.column_stack([corners, np.ones(3)]))
            shares = np.arange(left, right)[:, None] * by_x + np.arange(top, bottom)[:, None, None] * by_y + constant
            inside = (shares >= -1e-9).all(axis=2)
            owners[top:bottom, left:right][inside] = index
            weights[top:bottom, left:right][inside] = shares[inside]
        self.mask = owners >= 0
        self.pixels = int(self.mask.sum())
        self.owners = owners[self.mask]
        """(pixels,): the triangle that each lies in."""
        entries = weights[self.mask].ravel(), mesh.triangles[self.owners].ravel(), np.arange(self.pixels + 1) * 3
        self._blend = sparse.csr_array(entries, shape=(self.pixels, len(self.vertices)))

    def places(self, landmarks: Points) -> Array:
        """(pixels, 2) float32: where each pixel of the frame lies, for a shape with these landmarks."""
        return np.asarray(self._blend @ self.mesh.carried(landmarks).astype(np.float32))

    def sample(self, image: Array, landmarks: Points) -> Array:
        """The (pixels, channels) texture under the landmarks. The image's border is repeated beyond its edge."""
        folded = np.zeros((-(-self.pixels // _ROW), _ROW, 2), np.float32)
        folded.reshape(-1, 2)[: self.pixels] = self.places(landmarks)
        values = cv2.remap(image, folded, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(values.reshape(folded.size // 2, -1)[: self.pixels])

    def picture(self, texture: Array) -> Array:
        """The texture as a (h, w, channels) image of the frame, its edge carried outwards."""
        return np.asarray(texture.reshape(self.pixels, -1).take(self._nearest, axis=0))

    def paint(self, texture: Array, landmarks: Points, size: tuple[int, int]) -> tuple[Array, Array]:
        """The texture on a shape in a (width, height) picture: its (h, w, channels) values, and where they count."""
        width, height = size
        corners = self.mesh.carried(landmarks)[self.mesh.triangles]
        owners = np.zeros((height, width), np.int32)
        fixed = np.rint(corners.clip(-1e6, 1e6) * 2**_SUBPIXEL_BITS).astype(np.int32)
        for owner, triangle in enumerate(fixed, 1):
            cv2.fillConvexPoly(owners, triangle, [owner], cv2.LINE_8, _SUBPIXEL_BITS)
        maps = np.zeros((3, len(corners) + 1, 2), np.float32)
        maps[:, 1:] = self._back_maps(corners).transpose(1, 0, 2)
        by_x, by_y, constant = maps.view(np.complex64)[..., 0]
        places = constant.take(owners)
        places += by_x.take(owners) * np.arange(width, dtype=np.float32)
        places += by_y.take(owners) * np.arange(height, dtype=np.float32)[:, None]
        grid = places[..., None].view(np.float32)
        values = cv2.remap(self.picture(texture), grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return values.reshape(height, width, -1), owners > 0

    def _back_maps(self, corners: Floats) -> Floats:
        """(t, 3, 2): for each triangle, the affine map from (x, y, 1) into the frame."""
        sources = self.vertices[self.mesh.triangles]
        centres, source_centres = corners.mean(axis=1, keepdims=True), sources.mean(axis=1, keepdims=True)
        offsets = (corners - centres).transpose(0, 2, 1)
        # The small ridge keeps a triangle that has collapsed to a line from reading far outside itself.
        linear = np.linalg.solve(offsets @ (corners - centres) + 1e-3 * np.eye(2), offsets @ (sources - source_centres))
        return np.concatenate([linear, source_centres - centres @ linear], axis=1)

    @cached_property
    def _nearest(self) -> Indices:
        """(h, w): the index of the nearest pixel of the texture."""
        outside = (~self.mask).astype(np.uint8)
        labels: Array = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
        indices = np.zeros(labels.max() + 1, np.intp)
        indices[labels[self.mask]] = np.arange(self.pixels)
        return np.asarray(indices[labels])


def crop_scaled(image: Image, low: Array, high: Array, scale: float) -> tuple[Array, Similarity]:
    """The box from `low` to `high` as finite float32, reduced to `scale` by averaging; and the map into it."""
    part, into_part = cut(image, low, high)
    small, into_small = shrink(as_filterable(part), scale)
    return small.astype(np.float32), into_small @ into_part
