"""A Gabor wavelet network (Krüger and Feris): a picture as the weighted sum of a few wavelets fitted to it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aamcore.support.arrays import Array, Floats, Image, Points
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress
from aamcore.wavelets.gabor import best_wavelet, gabor
from aamcore.wavelets.region import Region

USUAL_WAVELETS = 16
MOST_WAVELETS = 256
_RIDGE = 1e-9
"""Of the Gram matrix's diagonal. A plain picture may be given the same wavelet twice."""


@dataclass(frozen=True, eq=False)
class Network:
    """The wavelets and weights that describe one region.

    Its pictures are (h, w), on the region's grid. Their shading is no part of the subspace.
    """

    region: Region
    template: Array
    """The picture that it was fitted to."""
    parameters: Floats
    """(N, 5): each wavelet's x, y, angle, width and length, in the order in which they were added."""

    def __len__(self) -> int:
        return len(self.parameters)

    def first(self, count: int) -> Network:
        """The network as it was when it had that many wavelets."""
        return replace(self, parameters=self.parameters[:count])

    @cached_property
    def wavelets(self) -> Floats:
        """(N, h, w)."""
        return self.region.unshaded(np.array([gabor(each, self.region.places) for each in self.parameters]))

    @cached_property
    def gram(self) -> Floats:
        """(N, N): the wavelets' inner products."""
        products = self.region.inner(self.wavelets, self.wavelets)
        return np.asarray(products + _RIDGE * np.diag(products.diagonal()))

    @cached_property
    def duals(self) -> Floats:
        """(N, h, w): each has an inner product of 1 with its own wavelet, and of 0 with the others."""
        return np.tensordot(np.linalg.inv(self.gram), self.wavelets, 1)

    @cached_property
    def orthonormal(self) -> Floats:
        """(N, h, w): a basis in which `distance` is Euclidean. Its first n span the first n wavelets."""
        return np.tensordot(np.linalg.cholesky(self.gram).T, self.duals, 1)

    @cached_property
    def weights(self) -> Floats:
        """(N,): the template's."""
        return self.project(self.template)

    def project(self, picture: Array) -> Floats:
        """(N,): the weights that reconstruct the picture best."""
        return self.region.inner(picture, self.duals)

    def reconstruct(self, weights: Floats) -> Floats:
        """The picture that has these weights, in the template's light."""
        return np.asarray(np.tensordot(weights, self.wavelets, 1) + self._shading)

    def distance(self, weights: Floats, others: Floats) -> float:
        """The RMS difference of their reconstructions, without making them."""
        return float(np.sqrt((weights - others) @ self.gram @ (weights - others)))

    def growth(self) -> Floats:
        """(N, h, w): the template as the first 1, 2, ... N wavelets reconstruct it."""
        return np.asarray(np.cumsum(self._scores[:, None, None] * self.orthonormal, axis=0) + self._shading)

    def explained(self) -> Floats:
        """(N,): the share of the unshaded template's variance in each of those."""
        unshaded = self.region.unshaded(self.template)
        return np.asarray(np.cumsum(self._scores**2) / self.region.inner(unshaded, unshaded))

    @property
    def _shading(self) -> Floats:
        return np.asarray(self.template - self.region.unshaded(self.template))

    @property
    def _scores(self) -> Floats:
        return self.region.inner(self.template, self.orthonormal)


def build_network(
    image: Image, points: Points, count: int = USUAL_WAVELETS, *, progress: Progress | None = None
) -> Network:
    """A network on the points' convex hull. Each wavelet is optimised on what those before it leave unexplained."""
    if not 1 <= count <= MOST_WAVELETS:
        raise ModelError(f"A network has from 1 to {MOST_WAVELETS} wavelets, not {count}.")
    region = Region.around(points, image)
    template = region.sample(image)
    residual = region.unshaded(template) * (region.window > 0)
    if np.abs(residual).max() <= 1e-5 * np.abs(template).max():
        raise ModelError("The picture is blank within the label or box, so wavelets have nothing to follow.")
    residual /= np.abs(residual).max()
    parameters, basis = np.zeros((count, 5)), np.zeros((count, *template.shape))
    for number in (progress or Progress()).over(range(count), "Fitting wavelets"):
        parameters[number] = best_wavelet(residual, region)
        new = region.unshaded(gabor(parameters[number], region.places))
        new -= np.tensordot(region.inner(new, basis[:number]), basis[:number], 1)
        basis[number] = new / np.sqrt(region.inner(new, new) + 1e-30)
        residual -= region.inner(residual, basis[number]) * basis[number]
    return Network(region, template, parameters)
