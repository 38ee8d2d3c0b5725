"""Calibrate a model by cross-validation on its own labels."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aamcore.fitting.gauss_newton import GaussNewtonFitter
from aamcore.fitting.pins import NO_PINS
from aamcore.geometry import Similarity, diagonal
from aamcore.model import FINEST_SIZE, SIZES, Calibration, Exemplar, FeaturePyramid, HeldOutFit, Model
from aamcore.stats import group_numbers
from aamcore.support.arrays import Floats, Points
from aamcore.support.progress import Progress

_FOLDS = 3
_MOST_TRIALS = 36
_WEIGHTS = (1.0, 0.4, 2.5)
_PRECISE = 0.01
"""A median held-out error under this share of the diagonal is about a pixel and a half at the third level."""
_GROWTH = 1.25
_MOST_NEW = 3


def calibrated(model: Model, earlier: Model | None = None, progress: Progress | None = None) -> Calibration:
    """The model's calibration, which is made on the first call.

    Where the model only adds a label or two to the `earlier` one, that one's fits of them are the held-out trials.
    """
    return model.part(
        "calibration",
        lambda: (earlier and _extended(model, earlier)) or _cross_validated(model, progress or Progress()),
    )


def _extended(model: Model, earlier: Model) -> Calibration | None:
    known, fingerprints = earlier.calibration, frozenset(exemplar.fingerprint for exemplar in model.exemplars)
    same_method = model.reference_shape is earlier.reference_shape and model.settings.mirror == earlier.settings.mirror
    if not (
        known
        and same_method
        and known.fingerprints <= fingerprints
        and len(fingerprints) < _GROWTH * known.validated_size
    ):
        return None
    new = [exemplar for exemplar in model.training_exemplars if exemplar.fingerprint not in known.fingerprints]
    if len(new) > _MOST_NEW:
        return None
    seen = {exemplar.source for exemplar in earlier.exemplars} - {""}
    trials = tuple(_trial(_search(earlier, exemplar), exemplar) for exemplar in new if exemplar.source not in seen)
    return replace(known, trials=known.trials + trials, fingerprints=fingerprints)


def _cross_validated(model: Model, progress: Progress) -> Calibration:
    trials, errors = [], []
    for tried, left_out in progress.over(
        held_out_folds(model.training_exemplars, _MOST_TRIALS), "Testing on held-out labels"
    ):
        others = model.retrained([exemplar for exemplar in model.training_exemplars if exemplar not in left_out])
        for exemplar in tried:
            progress.check()
            search = _search(others, exemplar)
            trials.append(_trial(search, exemplar))
            answers = [search.pose(search.unpinned(weight)) for weight in _WEIGHTS]
            errors.append([np.nanmean(_point_errors(answer, exemplar)) for answer in answers])
    precise = bool(errors) and np.median(errors, axis=0)[0] < _PRECISE
    return Calibration(
        tuple(trials),
        _search(model, model.training_exemplars[-1]).likelihood.information,
        _best_weight(np.array(errors)),
        bool(precise and min(np.median(model.prior.sizes), model.settings.detail) >= 0.9 * FINEST_SIZE),
        frozenset(exemplar.fingerprint for exemplar in model.exemplars),
        len(model.exemplars),
    )


def held_out_folds(
    exemplars: Sequence[Exemplar], most: int, *, others: bool = False
) -> list[tuple[list[Exemplar], set[Exemplar]]]:
    """For each fold, the exemplars to test and those to leave out: the same ones, and the rest of their groups.

    At `most` so many are tested. With `others`, there are more labels than these, so a fold may leave them all out.
    """
    # An order that hardly changes when a label comes or goes, so that the figures before and after compare.
    ordered = sorted((e for e in exemplars if not e.synthetic), key=lambda e: (e.inherited, _seed(e)))
    if not ordered:
        return []
    groups = group_numbers(ordered, split_lone_group=True)
    sampled = groups[:most].max()
    splits = []
    for fold in range(min(_FOLDS, sampled + 1)):
        rows = np.flatnonzero((groups % _FOLDS == fold) & (groups <= sampled))
        splits.append(([ordered[row] for row in rows if row < most], {ordered[row] for row in rows}))
    return [(tried, left_out) for tried, left_out in splits if others or len(left_out) < len(exemplars)]


def _seed(exemplar: Exemplar) -> int:
    return zlib.crc32(exemplar.name.encode(errors="replace") or exemplar.shape.points[exemplar.shape.placed].tobytes())


def _search(model: Model, exemplar: Exemplar) -> GaussNewtonFitter:
    """From the mean shape, a little off in position, size and angle."""
    random = np.random.default_rng(_seed(exemplar)).uniform(-1, 1, 4)
    off = Similarity(np.exp(0.08 * complex(*random[:2])), 0.04 * complex(*random[2:]))
    start = (model.reference_shape.pose_of(exemplar.points, exemplar.shape.placed) @ off)(model.prior.mean)
    search = GaussNewtonFitter(model, FeaturePyramid(exemplar.image, colour=model.colour), start, NO_PINS)
    search.expect_usual_angle()
    return search.run(SIZES)


def _point_errors(points: Points, exemplar: Exemplar) -> Floats:
    errors = np.linalg.norm(points - exemplar.points, axis=1) / diagonal(exemplar.points)
    return np.where(exemplar.shape.placed, errors, np.nan)


def _trial(search: GaussNewtonFitter, exemplar: Exemplar) -> HeldOutFit:
    ncc = search.ncc()
    return HeldOutFit(_point_errors(search.points, exemplar), ncc, search.score(ncc))


def _best_weight(errors: Floats) -> float:
    """The first of `_WEIGHTS`, unless another does better on the (trials, weights) errors by more than luck."""
    if len(errors) < 5:
        return _WEIGHTS[0]
    gains = np.log(errors[:, :1] + 1e-4) - np.log(errors + 1e-4)
    return _WEIGHTS[int(np.argmax(gains.mean(axis=0) - 2 * gains.std(axis=0, ddof=1) / len(gains) ** 0.5))]
