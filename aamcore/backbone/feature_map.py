"""A grid of feature vectors over a picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Array


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Cell (row, column) describes the picture around the pixel `origin + stride * (column, row)`."""

    cells: Array
    """(h, w, channels) float32"""
    stride: float
    origin: float = 0

    @classmethod
    def of_length(cls, length: float, cells: Array, stride: float, origin: float = 0) -> FeatureMap:
        """With every cell scaled to this length, which sets the map's weight beside others."""
        norms = np.sqrt(np.einsum("ijk,ijk->ij", cells, cells)) + np.float32(1e-6)
        return cls(cells * (np.float32(length) / norms)[..., None], stride, origin)

    def sample(self, places: Array) -> Array:
        """(m, channels): interpolated at the complex pixel positions x + iy."""
        from scipy import sparse

        height, width, channels = self.cells.shape
        (rows, down), (columns, across) = self._neighbours(places.imag, height), self._neighbours(places.real, width)
        indices, shares = rows[:, :, None] * width + columns[:, None], down[:, :, None] * across[:, None]
        blend = sparse.csr_array(
            (shares.ravel(), indices.ravel(), np.arange(len(places) + 1) * 4), (len(places), height * width)
        )
        return np.asarray(blend @ self.cells.reshape(-1, channels))

    def responses(self, filters: Array, xs: Array, ys: Array) -> Array:
        """(n, len(ys), len(xs)): the (n, channels) filters' responses, interpolated on a grid of pixel positions."""
        height, width, channels = self.cells.shape
        planes = (filters @ self.cells.reshape(-1, channels).T).reshape(-1, height, width)
        return np.asarray(self._interpolation(ys, height) @ planes @ self._interpolation(xs, width).T)

    def _neighbours(self, pixels: Array, count: int) -> tuple[Array, Array]:
        """(m, 2) each: the cells on either side along one axis, and their shares."""
        at = np.clip((pixels - self.origin) / self.stride, 0, count - 1)
        low = at.astype(np.intp)
        shares = np.column_stack([1 - (at - low), at - low]).astype(np.float32)
        return np.column_stack([low, np.minimum(low + 1, count - 1)]), shares

    def _interpolation(self, pixels: Array, count: int) -> Array:
        at = np.clip((pixels - self.origin) / self.stride, 0, count - 1)
        return np.asarray(np.maximum(1 - np.abs(at[:, None] - np.arange(count)), 0), np.float32)
