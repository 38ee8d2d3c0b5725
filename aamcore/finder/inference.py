"""The likeliest points, given their heatmaps and the shape prior, by expectation propagation (Minka, UAI 2001).

Each point's heatmap is weighed against where the others put it. What comes out of that is replaced by a Gaussian,
through which it tells the others in turn. An ambiguous or empty heatmap thus has no say, and a ridge has one only
across itself.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.finder.heatmaps import Heatmaps
from aamcore.finder.layout import Layout
from aamcore.finder.settings import METHOD
from aamcore.geometry import Similarity, as_complex, as_points
from aamcore.support.arrays import Array, Floats, Indices

_DOUBT = 0.35
"""The power of the likelihood for the wide spread."""
_LEAST_PRECISION = 0.05
"""Of a point's Gaussian, in any direction, which keeps it invertible."""


@dataclass(frozen=True, eq=False)
class Posterior:
    shape: Array
    """(n,) complex, in the image."""
    spread: Floats
    """(n,): each point's expected distance from there, in pixels."""
    wide_spread: Floats
    """The same with less faith in the heatmaps, which shows the places that nearly won."""


def log_likelihood(heat: Array) -> Array:
    return np.asarray(np.float32(METHOD.sharpness) * np.log(np.float32(METHOD.floor) + np.maximum(heat, 0)))


def posterior(
    layout: Layout, pose: Similarity, maps: Heatmaps, evidence: Array, pinned: Indices, pins: Array
) -> Posterior:
    """`evidence` is (n, cells): the log likelihood of each point at each of `maps.places`."""
    tempered = evidence * np.where(layout.on_contour, METHOD.contour_share, 1).astype(np.float32)[..., None]
    cells, count = (maps.places - pose.shift) / pose.turn, len(layout.mean)
    x, y = cells.real, cells.imag
    powers = np.array([x * x, x * y, y * y, x, y, np.ones_like(x)])
    single = powers.astype(np.float32)
    cell_variance = (maps.step / maps.window.into.scale / pose.scale) ** 2 / 8 * np.eye(2)
    mean, precisions = as_points(layout.mean), np.tile(_LEAST_PRECISION * np.eye(2), (count, 1, 1))
    pulls = np.zeros((count, 2))
    for round_number in range(METHOD.rounds):
        precisions[pinned] = np.eye(2) / METHOD.pin_deviation**2
        pulls[pinned] = as_points((pins - pose.shift) / pose.turn - layout.mean[pinned]) / METHOD.pin_deviation**2
        centres, cavities = _from_the_others(layout.covariance, precisions, pulls)
        weights = _tilted(tempered, mean + centres, cavities, single)
        if round_number + 1 == METHOD.rounds:
            break
        xx, xy, yy, *first, _ = powers @ weights.T
        means = np.column_stack(first)
        covariances = np.array([[xx, xy], [xy, yy]]).transpose(2, 0, 1) - means[:, None] * means[..., None]
        # Far from where it was expected, a point is an outlier of the prior, and must not drag the others after it.
        gaps = means - mean - centres
        surprise = np.einsum("ni,nij,nj->n", gaps, cavities, gaps)
        values, vectors = np.linalg.eigh(np.linalg.inv(covariances + cell_variance) - cavities)
        gained = (vectors * values.clip(_LEAST_PRECISION)[:, None]) @ vectors.transpose(0, 2, 1)
        extra = np.maximum(surprise / (2 * METHOD.tail) - 1, 0)[:, None, None] * np.linalg.inv(cavities)
        measured = gaps + np.linalg.solve(gained + 0.3 * cavities, cavities @ gaps[..., None])[..., 0] + centres
        gained = np.linalg.inv(np.linalg.inv(gained) + extra)
        share = 0.8 if round_number == 0 else 0.6
        precisions += share * (gained - precisions)
        pulls += share * ((gained @ measured[..., None])[..., 0] - pulls)
    places = cells.astype(np.complex64)
    best = _geometric_medians(places, weights, float(cell_variance[0, 0] * 8) ** 0.5)
    distances = np.abs(places - best[:, None].astype(np.complex64))
    spread, wide = (
        (_tilted(evidence * np.float32(power), mean + centres, cavities, single) * distances).sum(axis=1, dtype=float)
        for power in (1, _DOUBT)
    )
    shape = pose.turn * best + pose.shift
    shape[pinned], spread[pinned], wide[pinned] = pins, 0, 0
    return Posterior(shape, spread * pose.scale, wide * pose.scale)


def _from_the_others(covariance: Floats, precisions: Floats, pulls: Floats) -> tuple[Floats, Floats]:
    """Each point's (n, 2) mean and (n, 2, 2) precision given only the other points' Gaussians."""
    count, noise = len(pulls), np.linalg.inv(precisions)
    measured, own = (noise @ pulls[..., None])[..., 0], np.arange(count)
    total = covariance.copy()
    total.reshape(count, 2, count, 2)[own, :, own] += noise
    inverse = np.linalg.inv(total)
    left_out = np.linalg.inv(inverse.reshape(count, 2, count, 2)[own, :, own])
    centres = measured - (left_out @ (inverse @ measured.ravel()).reshape(count, 2, 1))[..., 0]
    return centres, np.linalg.inv(left_out - noise + 1e-6 * np.eye(2))


def _tilted(evidence: Array, centres: Floats, precisions: Floats, powers: Array) -> Array:
    """(n, cells): the likelihood times a Student t with these centres and precisions, summing to 1."""
    linear = (precisions @ centres[..., None])[..., 0]
    a, b, c = precisions[:, 0, 0], precisions[:, 0, 1], precisions[:, 1, 1]
    form = np.column_stack([a, 2 * b, c, -2 * linear, (linear * centres).sum(axis=1) + METHOD.tail])
    weights = evidence - np.float32(METHOD.tail / 2 + 1) * np.log(
        np.maximum(form.astype(np.float32) @ powers, METHOD.tail)
    )
    weights = np.exp(np.maximum(weights - weights.max(axis=1, keepdims=True), -30))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _geometric_medians(cells: Array, weights: Array, step: float) -> Array:
    """For each row of weights, the place with the least expected distance to the cells."""
    best, places = cells[weights.argmax(axis=1)], as_points(cells).astype(np.float32)
    for _ in range(4):  # Weiszfeld's steps, smoothed so that they do not stick to a cell
        distances = np.abs(cells - best[:, None])
        shares = weights / np.maximum(distances, np.float32(1.5 * step))
        best = as_complex(shares @ places / shares.sum(axis=1, keepdims=True)).astype(np.complex64)
    return np.asarray(best, complex)
