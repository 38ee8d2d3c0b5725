"""Principal component analysis."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from aamcore.support.arrays import Array, Floats

_SHUFFLES = 10


@dataclass(frozen=True, eq=False)
class Pca:
    """A mean, orthonormal components and their variances."""

    mean: Array
    """(d,)"""
    components: Array
    """(k, d): orthonormal rows, strongest first."""
    variances: Floats
    """(k,)"""
    spectrum: Floats
    """The variances of all the modes, before truncation."""

    @classmethod
    def fit(cls, rows: Array, percent: float = 100, *, most: int | None = None, probe: Array | None = None) -> Pca:
        """The fewest modes of the (m, d) rows that explain `percent` of their variance, and at most `most`.

        A negative `percent` asks for Horn's parallel analysis. Each mode takes the sign that agrees with the (d,)
        `probe`, by default a fixed one, so that a small change in the data does not turn it round.
        float32 rows give float32 components. One row gives no modes.
        """
        rows = np.asarray(rows, np.result_type(rows, np.float32))
        mean = rows.mean(axis=0)
        centred = rows - mean
        spectrum, vectors = np.linalg.eigh(_scatter(centred))
        spectrum, vectors = spectrum[::-1], vectors[:, ::-1]
        # Rounding leaves false modes, in proportion both to the strongest and to the size of the numbers.
        epsilon = float(np.finfo(rows.dtype).eps)
        noise = 10 * epsilon * spectrum[0] + (100 * epsilon) ** 2 * float(mean @ mean)
        spectrum = spectrum[spectrum > noise][: len(rows) - 1]
        count = _above_chance(centred, spectrum) if percent < 0 else _explaining(spectrum, percent)
        components = vectors[:, :count][:, :most].T.astype(rows.dtype)
        if len(rows) < len(mean):
            components = components @ centred
            components /= np.linalg.norm(components, axis=1, keepdims=True)
        if probe is None:
            probe = np.cos(np.arange(len(mean)) ** 2.0)
        components[components @ probe.astype(rows.dtype) < 0] *= -1
        return cls(mean, np.ascontiguousarray(components), spectrum[: len(components)], spectrum)

    def __len__(self) -> int:
        return len(self.variances)

    @property
    def deviations(self) -> Floats:
        """(k,): σ of each mode."""
        return np.sqrt(self.variances)

    @property
    def percent(self) -> Floats:
        """Each mode's share of the variance, for all the modes before truncation."""
        return 100 * self.spectrum / (self.spectrum.sum() or 1)

    def project(self, rows: Array) -> Array:
        """(..., d) to scores (..., k)."""
        return np.asarray((rows - self.mean) @ self.components.T)

    def reconstruct(self, scores: Array) -> Array:
        """(..., j) scores of the first j modes to (..., d)."""
        scores = np.asarray(scores, self.components.dtype)
        return np.asarray(self.mean + scores @ self.components[: scores.shape[-1]])

    def flipped(self, signs: Array) -> Pca:
        """The same model, with each mode multiplied by 1 or -1."""
        return replace(self, components=self.components * signs[:, None].astype(self.components.dtype))


def _scatter(centred: Array) -> Floats:
    """The covariance, or the Gram matrix where that is smaller. They have the same eigenvalues."""
    product = centred @ centred.T if len(centred) < centred.shape[1] else centred.T @ centred
    return np.asarray(product, np.float64) / max(len(centred) - 1, 1)


def _explaining(spectrum: Floats, percent: float) -> int:
    if percent >= 100:
        return len(spectrum)
    return min(int(np.searchsorted(spectrum.cumsum(), spectrum.sum() * percent / 100)) + 1, len(spectrum))


def _above_chance(centred: Array, spectrum: Floats) -> int:
    """How many leading modes are at least as strong as those of data shuffled within each dimension."""
    random = np.random.default_rng(0)
    runs = [np.linalg.eigvalsh(_scatter(random.permuted(centred, axis=0)))[::-1] for _ in range(_SHUFFLES)]
    return int(np.logical_and.accumulate(spectrum >= np.mean(runs, axis=0)[: len(spectrum)] * (1 - 1e-6)).sum())
