"""What each image says of its label: where a model that has never seen it finds the object."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from aamcore.evaluation.auditing.descriptors import describe, mismatch
from aamcore.evaluation.auditing.findings import SUSPECT, Fault, FaultScore, name_points, outlier_threshold
from aamcore.evaluation.auditing.shape_evidence import inliers
from aamcore.fitting import Fit, fit_by_patches, refine, scanned_start
from aamcore.geometry import diagonal
from aamcore.model import Exemplar, Model
from aamcore.shapes import Example, Shape
from aamcore.stats import evenly_spread
from aamcore.support.arrays import Array, Floats, Image, Indices, Points
from aamcore.support.progress import Progress

_MOST_COMPARED = 60
_NEAR_FROM, _EVERYWHERE_FROM = 0.25, 0.6
_MISLEADING = 0.05
_MOST_PREFERENCE = 5.0
_LEAST_DISTANCE = 0.015  # of the diagonal: less than this is no fault, however exact the other labels are


@dataclass(frozen=True, eq=False)
class _HeldOutResult:
    """Where the held-out model found the object, beside the label."""

    label: Shape
    found: Points
    found_mismatch: float
    label_mismatch: float

    @property
    def gaps(self) -> Points:
        """From each placed point to the model's, in diagonals."""
        return np.asarray((self.found - self.label.points)[self.label.placed] / self.size)

    @property
    def suggestion(self) -> Shape:
        return self.label.with_points(np.where(self.label.present[:, None], self.found, np.nan))

    @property
    def size(self) -> float:
        return max(diagonal(self.found), 1.0)

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.gaps, axis=1).mean())

    @property
    def shift(self) -> float:
        return float(np.linalg.norm(self.gaps.mean(axis=0)))


class _FoldModel:
    """The model of one fold's training exemplars, with their descriptors.

    It searches by patches alone: a finder for each fold would cost many times the rest of the audit.
    """

    def __init__(self, model: Model, training: Sequence[Exemplar], described: Callable[[Exemplar], Array]) -> None:
        self._model, self._mean, self._described = model.retrained(training), model.mean, described
        self._others = np.array([described(training[at]) for at in evenly_spread(len(training), _MOST_COMPARED)])

    def fit_from_label(self, exemplar: Exemplar) -> _HeldOutResult:
        at_label = mismatch(self._described(exemplar), self._others)
        return _HeldOutResult(exemplar.shape, *self._in_crop(refine, exemplar), at_label)

    def search_near(self, exemplar: Exemplar, before: _HeldOutResult) -> _HeldOutResult:
        found, at_found = self._in_crop(fit_by_patches, exemplar)
        return replace(before, found=found, found_mismatch=at_found) if at_found < before.found_mismatch else before

    def search_everywhere(self, example: Example, near: _HeldOutResult) -> _HeldOutResult:
        """An image may hold a second object, so one found elsewhere counts only if it looks clearly better."""
        image = example.pixels()
        found = fit_by_patches(self._model, image, scanned_start(self._model, image)).points
        at_found = mismatch(describe(image, found, self._mean), self._others)
        return replace(near, found=found, found_mismatch=at_found) if at_found < 0.8 * near.found_mismatch else near

    def _in_crop(self, search: Callable[[Model, Image, Points], Fit], exemplar: Exemplar) -> tuple[Points, float]:
        found = search(self._model, exemplar.image, exemplar.points).points
        return exemplar.placement.inverse(found), mismatch(describe(exemplar.image, found, self._mean), self._others)


def image_evidence(
    examples: Sequence[Example], model: Model, folds: Indices, shape_scores: Floats, progress: Progress
) -> list[FaultScore]:
    """Judge each example by models of the other folds. `model` has an exemplar for each, and may have inherited more.

    Where the first round finds enough bad labels to have misled its models, a second does without them.
    """
    own = [exemplar for exemplar in model.exemplars if not exemplar.inherited]
    inherited = [exemplar for exemplar in model.exemplars if exemplar.inherited]
    evidence = [FaultScore(0.0, Fault.NONE, "")] * len(examples)
    if len(set(folds)) < 2:
        return evidence

    @lru_cache(4 * _MOST_COMPARED)
    def described(exemplar: Exemplar) -> Array:
        progress.check()
        return describe(exemplar.image, exemplar.points, model.mean)

    scores = shape_scores
    for _ in range(2):
        fold_models = {
            fold: _FoldModel(model, [own[i] for i in inliers(scores, folds != fold)] + inherited, described)
            for fold in np.unique(folds)
        }
        seen = [
            fold_models[folds[i]].fit_from_label(own[i])
            for i in progress.over(range(len(own)), "Fitting unseen images")
        ]
        # Most labels are settled by that fit. Only those that look unfamiliar are worth a wider search.
        for index in progress.over(_above([s.label_mismatch for s in seen], _NEAR_FROM), "Looking again"):
            seen[index] = fold_models[folds[index]].search_near(own[index], seen[index])
        for index in progress.over(
            _above([s.found_mismatch for s in seen], _EVERYWHERE_FROM), "Searching whole images"
        ):
            seen[index] = fold_models[folds[index]].search_everywhere(examples[index], seen[index])
        evidence = _verdicts(seen, examples)
        scores = np.maximum(shape_scores, [verdict.score for verdict in evidence])
        if ((scores >= SUSPECT) & (shape_scores < SUSPECT)).mean() < _MISLEADING:
            break
    return evidence


def _above(mismatches: list[float], share: float) -> list[int]:
    """Those that are more than this share of the way from the median to the fence."""
    usual = np.median(mismatches)
    return list(np.flatnonzero(mismatches > usual + share * (outlier_threshold(np.array(mismatches)) - usual)).tolist())


def _verdicts(seen: Sequence[_HeldOutResult], examples: Sequence[Example]) -> list[FaultScore]:
    distances, shifts, at_label, at_found = np.array(
        [(s.distance, s.shift, s.label_mismatch, s.found_mismatch) for s in seen]
    ).T
    usual = max(float(np.median(distances)), _LEAST_DISTANCE / 3)
    shifts = np.hypot(shifts, usual / 2)  # A shift near zero is luck, and would widen the spread of the logarithms.
    apart = np.maximum(
        distances / max(outlier_threshold(distances), _LEAST_DISTANCE),
        shifts / max(outlier_threshold(shifts), _LEAST_DISTANCE),
    )
    # A disagreement counts in proportion to how much better the pixels look at the model's answer.
    preference = at_label / at_found
    scores = apart * np.minimum(preference / np.median(preference), _MOST_PREFERENCE)
    recognised = at_found < outlier_threshold(at_found)
    twins: dict[bytes, list[int]] = {}
    for index, result in enumerate(seen):
        twins.setdefault(result.label.points.round(2).tobytes(), []).append(index)
    verdicts = [_verdict(seen[i], float(scores[i]), usual, bool(recognised[i])) for i in range(len(seen))]
    for group in twins.values():
        owner = min(group, key=lambda index: at_label[index])
        reason = f"It is a copy of the label of {examples[owner].name or f'example {owner}'}, which it fits better."
        for index in group:
            if at_label[index] > 1.1 * at_label[owner] and distances[index] > _LEAST_DISTANCE / 3:
                score = 2 * max(verdicts[index].score, min(SUSPECT, distances[index] / _LEAST_DISTANCE))
                suggestion = seen[index].suggestion if recognised[index] else None
                verdicts[index] = FaultScore(float(score), Fault.OTHER_IMAGE, reason, (), suggestion)
    return verdicts


def _verdict(seen: _HeldOutResult, score: float, usual_distance: float, recognised: bool) -> FaultScore:
    gaps, shift = seen.gaps, seen.gaps.mean(axis=0)
    lengths, rest = np.linalg.norm(gaps, axis=1), float(np.linalg.norm(gaps - shift, axis=1).mean())
    if rest < 0.7 * seen.distance and rest < 2 * usual_distance:
        across, down = shift * seen.size
        ways = {"far left" if across > 0 else "far right": abs(across), "high" if down > 0 else "low": abs(down)}
        told = " and ".join(f"{pixels:,.0f} px too {way}" for way, pixels in ways.items() if pixels > 0.5)
        moved = seen.label.with_points(seen.label.points + shift * seen.size)
        return FaultScore(score, Fault.SHIFTED, f"The whole shape seems to be {told or 'slightly off'}.", (), moved)
    elsewhere = np.median(lengths) > 3 * max(usual_distance, _LEAST_DISTANCE)
    if not recognised:
        fault = Fault.OTHER_IMAGE if elsewhere else Fault.OFF_IMAGE
        return FaultScore(score, fault, "What lies under it is unlike what lies under the other labels.")
    if elsewhere:
        reason = f"It is {seen.distance * seen.size:,.0f} px from the object, and may be another image's label."
        return FaultScore(score, Fault.OTHER_IMAGE, reason, (), seen.suggestion)
    worst = tuple(np.flatnonzero(seen.label.placed)[lengths >= 0.7 * lengths.max()].tolist())
    verb = "lie up to" if worst[1:] else "lies"
    reason = f"{name_points(seen.label.scheme, worst)} {verb} {lengths.max() * seen.size:,.0f} px from the model's fit."
    return FaultScore(score, Fault.OFF_IMAGE, reason, worst, seen.suggestion)
