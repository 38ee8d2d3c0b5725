"""Calibrate a model by fitting labels that it is made to forget."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aamcore.fitting.descent import Descent
from aamcore.fitting.pins import NO_PINS
from aamcore.geometry import Similarity, diagonal
from aamcore.model import FINEST_SIZE, SIZES, Calibration, Exemplar, Model, Scene, Trial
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
    if model.calibration is None:
        model.calibration = (earlier and _extended(model, earlier)) or _cross_validated(model, progress or Progress())
    return model.calibration


def _extended(model: Model, earlier: Model) -> Calibration | None:
    known, lessons = earlier.calibration, frozenset(exemplar.lesson for exemplar in model.exemplars)
    same_method = model.frame is earlier.frame and model.settings.mirror == earlier.settings.mirror
    if not (known and same_method and known.lessons <= lessons and len(lessons) < _GROWTH * known.tried_with):
        return None
    new = [teacher for teacher in model.teachers if teacher.lesson not in known.lessons]
    if len(new) > _MOST_NEW:
        return None
    trials = tuple(_trial(_search(earlier, exemplar), exemplar) for exemplar in new)
    return replace(known, trials=known.trials + trials, lessons=lessons)


def _cross_validated(model: Model, progress: Progress) -> Calibration:
    trials, errors = [], []
    for tried, forgotten in progress.over(_folds(model.teachers), "Testing on held-out labels"):
        others = model.retrained([teacher for teacher in model.teachers if teacher not in forgotten])
        for exemplar in tried:
            progress.check()
            search = _search(others, exemplar)
            trials.append(_trial(search, exemplar))
            answers = [search.pose(search.unpinned(weight)) for weight in _WEIGHTS]
            errors.append([np.nanmean(_misses(answer, exemplar)) for answer in answers])
    precise = bool(errors) and np.median(errors, axis=0)[0] < _PRECISE
    return Calibration(
        tuple(trials),
        _search(model, model.teachers[-1]).evidence.information,
        _best_weight(np.array(errors)),
        bool(precise and min(np.median(model.prior.sizes), model.settings.detail) >= 0.9 * FINEST_SIZE),
        frozenset(exemplar.lesson for exemplar in model.exemplars),
        len(model.exemplars),
    )


def _folds(teachers: Sequence[Exemplar]) -> list[tuple[list[Exemplar], set[Exemplar]]]:
    """For each fold, the exemplars to try and those to forget: the same ones, and the rest of their groups."""
    own = [teacher for teacher in teachers if not teacher.inherited]
    # An order that hardly changes when a label comes or goes, so that the figures before and after compare.
    chosen = sorted(own, key=_seed) + sorted(set(teachers) - set(own), key=lambda e: (_seed(e), teachers.index(e)))
    chosen = chosen[:_MOST_TRIALS]
    by_group = len({teacher.group or teacher for teacher in teachers}) > 1
    group_of = {teacher: (by_group and teacher.group) or teacher for teacher in teachers}
    groups = list(dict.fromkeys(group_of[exemplar] for exemplar in chosen))
    folds = [set(groups[fold::_FOLDS]) for fold in range(min(_FOLDS, len(groups)))]
    splits = [([e for e in chosen if group_of[e] in f], {e for e in teachers if group_of[e] in f}) for f in folds]
    return [(tried, forgotten) for tried, forgotten in splits if len(forgotten) < len(teachers)]


def _seed(exemplar: Exemplar) -> int:
    return zlib.crc32(exemplar.name.encode(errors="replace") or exemplar.shape.points[exemplar.shape.placed].tobytes())


def _search(model: Model, exemplar: Exemplar) -> Descent:
    """From the mean shape, a little off in position, size and angle."""
    random = np.random.default_rng(_seed(exemplar)).uniform(-1, 1, 4)
    off = Similarity(np.exp(0.08 * complex(*random[:2])), 0.04 * complex(*random[2:]))
    start = (model.frame.pose_of(exemplar.points, exemplar.shape.placed) @ off)(model.prior.mean)
    search = Descent(model, Scene(exemplar.image, colour=model.colour), start, NO_PINS)
    search.expect_usual_angle()
    return search.run(SIZES)


def _misses(points: Points, exemplar: Exemplar) -> Floats:
    misses = np.linalg.norm(points - exemplar.points, axis=1) / diagonal(exemplar.points)
    return np.where(exemplar.shape.placed, misses, np.nan)


def _trial(search: Descent, exemplar: Exemplar) -> Trial:
    likeness = search.likeness()
    return Trial(_misses(search.points, exemplar), likeness, search.score(likeness))


def _best_weight(errors: Floats) -> float:
    """The first of `_WEIGHTS`, unless another does better on the (trials, weights) errors by more than luck."""
    if len(errors) < 5:
        return _WEIGHTS[0]
    gains = np.log(errors[:, :1] + 1e-4) - np.log(errors + 1e-4)
    return _WEIGHTS[int(np.argmax(gains.mean(axis=0) - 2 * gains.std(axis=0, ddof=1) / len(gains) ** 0.5))]
