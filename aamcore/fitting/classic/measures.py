"""How far a texture is from the model's."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from aamcore.model import AppearanceModel
from aamcore.support.arrays import Array, Floats, Image, Points

SIMILARITY_MEASURES = ("l2", "mahalanobis", "lorentzian")
"""In the order of the thesis's numbers."""


class AppearanceMeasures(NamedTuple):
    """A shape's parameters and errors under the appearance model."""

    c: Floats
    shape_scores: Floats
    texture_scores: Floats
    mahalanobis: float
    """The sum of the squared combined parameters, in σ."""
    error: float
    """The similarity measure, between the image's normalised texture and the combined model's."""
    texture_error: float
    """The RMS of what the texture modes leave unexplained, where the texture's own standard deviation is about 1."""


def dissimilarity(model: AppearanceModel, residual: Array, measure: str) -> float:
    """Stegmann's measures: the sum of squares, and two means that allow for each value's variance in training."""
    if measure == "l2":
        return float(residual @ residual)
    variances = model.texture.pixel_variances
    if measure == "mahalanobis":
        return float((residual**2 / variances).mean())
    return float(np.log1p(residual**2 / (2 * np.sqrt(variances))).mean())


def measure_appearance(model: AppearanceModel, image: Image, points: Points, measure: str = "l2") -> AppearanceMeasures:
    shape_scores, _ = model.shape.project(points)
    texture, *_ = model.sample(image, points)
    texture_scores = model.texture.pca.project(texture).astype(np.float64)
    c = model.combine(shape_scores, texture_scores)
    error = dissimilarity(model, texture - model.instance_at(c).texture, measure)
    centred = texture - model.texture.pca.mean
    unexplained = max(float(centred @ centred) - float(texture_scores @ texture_scores), 0)
    mahalanobis = float((c**2 / model.combined.variances).sum())
    return AppearanceMeasures(c, shape_scores, texture_scores, mahalanobis, error, (unexplained / len(texture)) ** 0.5)
