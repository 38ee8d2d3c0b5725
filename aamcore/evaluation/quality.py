"""The three qualities of a shape model (Davies 2002), against the number of modes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aamcore.evaluation.plots import Plot, Series
from aamcore.geometry import as_complex, diagonal, procrustes
from aamcore.model import KINDS, Model
from aamcore.stats import Pca, grouped_folds
from aamcore.support.arrays import Floats
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress

_MOST_MODES = 30
_MOST_FOLDS = 60
_SAMPLES = 200
_MOST_COMPARED = 500


@dataclass(frozen=True, eq=False)
class Quality:
    """Distances are means over the points, in percent of the diagonal, for 0, 1, 2 ... modes."""

    compactness: dict[str, Floats]
    """For each kind of mode: the percentage of variance in the first 1, 2 ... modes."""
    generalisation: Floats
    """(2, modes + 1): how far a held-out shape is from its reconstruction; then the standard error."""
    specificity: Floats
    """(2, modes + 1): how far a random shape of the model is from the nearest label; then the standard error."""

    def plots(self) -> list[Plot]:
        shares = (Series(kind.title(), np.arange(len(y) + 1), np.append(0, y)) for kind, y in self.compactness.items())
        distances = {"Generalisation": self.generalisation, "Specificity": self.specificity}
        return [
            Plot("Compactness", "Modes", "Variance explained (%)", tuple(shares)),
            *(
                Plot(
                    title,
                    "Shape modes",
                    "Distance (% of the diagonal)",
                    (Series(title, np.arange(len(y)), y, spread=spread),),
                )
                for title, (y, spread) in distances.items()
            ),
        ]


def model_quality(model: Model, *, progress: Progress | None = None) -> Quality:
    progress = progress or Progress()
    aligned, mean = procrustes(np.array([e.points for e in model.exemplars]), tangent=model.settings.appearance.tangent)
    rows = aligned.reshape(len(aligned), -1) * 100 / (diagonal(mean) or 1)
    folds = grouped_folds(model.exemplars, _MOST_FOLDS)
    if not folds.any():
        raise ModelError(
            "A model's quality is measured by leaving labels out, so it needs at least two, or two groups."
        )
    whole = Pca.fit(rows, most=_MOST_MODES)

    held_out = np.empty((len(rows), len(whole) + 1))
    for fold in progress.over(range(folds.max() + 1), "Leaving shapes out"):
        pca, shapes = Pca.fit(rows[folds != fold], most=_MOST_MODES), rows[folds == fold]
        scores = pca.project(shapes)
        for modes in range(len(whole) + 1):
            held_out[folds == fold, modes] = _distances(pca.reconstruct(scores[:, :modes]), shapes)

    drawn = np.random.default_rng(0).standard_normal((_SAMPLES, len(whole))) * whole.deviations
    nearest = np.empty((_SAMPLES, len(whole) + 1))
    labels = rows[:: 1 + (len(rows) - 1) // _MOST_COMPARED]
    for modes in progress.over(range(len(whole) + 1), "Drawing shapes"):
        nearest[:, modes] = [_distances(labels, shape).min() for shape in whole.reconstruct(drawn[:, :modes])]

    compactness = {kind: model.appearance.pca(kind).percent.cumsum() for kind in KINDS}
    return Quality(compactness, _mean_and_error(held_out), _mean_and_error(nearest))


def _distances(rows: Floats, others: Floats) -> Floats:
    return np.asarray(np.abs(as_complex((rows - others).reshape(len(rows), -1, 2))).mean(axis=1))


def _mean_and_error(values: Floats) -> Floats:
    return np.array([values.mean(axis=0), values.std(axis=0, ddof=1) / len(values) ** 0.5])
