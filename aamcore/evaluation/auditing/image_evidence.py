"""What each image says of its label: where a model that has never seen it finds the object."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from aamcore.arrays import Floats, Indices, Mask, Points
from aamcore.evaluation.auditing.findings import Evidence, Fault, fence, name_points
from aamcore.evaluation.auditing.shape_evidence import soundest
from aamcore.fitting import Fit, assess, fit
from aamcore.geometry import diagonal
from aamcore.model import Exemplar, Model
from aamcore.progress import Progress
from aamcore.shapes import Example, Shape

_MOST_TEACHERS = 60
_SECOND_LOOKS = 0.06  # the share of labels, by each measure, whose whole image is searched
_LEAST_DISTANCE = 0.015  # of the diagonal: less than this is no fault, however exact the other labels are


@dataclass(frozen=True, eq=False)
class _Sighting:
    """Where the held-out model found the object, beside the label."""

    label: Shape
    found: Fit
    belief: float
    """The model's confidence in the label as it stands."""

    @property
    def gaps(self) -> Points:
        """From each placed point to the model's, in diagonals."""
        return np.asarray((self.found.points - self.label.points)[self.label.placed] / self.size)

    @property
    def suggestion(self) -> Shape:
        return self.label.with_points(np.where(self.label.present[:, None], self.found.points, np.nan))

    @property
    def size(self) -> float:
        return max(diagonal(self.found.points), 1.0)

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.gaps, axis=1).mean())

    @property
    def shift(self) -> float:
        return float(np.linalg.norm(self.gaps.mean(axis=0)))


def image_evidence(
    examples: Sequence[Example], model: Model, folds: Indices, shape_scores: Floats, progress: Progress
) -> list[Evidence]:
    """Judge each example by models of the other folds. `model` has an exemplar for each, and may have inherited more.

    The first round finds the labels that are far off. They teach nothing in the second.
    """
    own = [exemplar for exemplar in model.exemplars if not exemplar.inherited]
    inherited = [exemplar for exemplar in model.exemplars if exemplar.inherited]
    evidence = [Evidence(0.0, Fault.NONE, "")] * len(examples)
    if len(set(folds)) < 2 and not inherited:
        return evidence
    scores = shape_scores
    for round_ in range(2):
        judges, sightings = {}, {}
        for fold in np.unique(folds):
            teachers = [own[i] for i in soundest(scores, folds != fold)] if (folds != fold).any() else []
            judges[fold] = model.retrained(_spread(teachers) + _spread(inherited))
        for index in progress.over(np.argsort(folds), f"Comparing labels with images, round {round_ + 1} of 2"):
            sightings[index] = _look_near(judges[folds[index]], own[index])
        seen = [sightings[index] for index in range(len(own))]
        for index in progress.over(_doubtful(seen), "Searching whole images"):
            seen[index] = _look_everywhere(judges[folds[index]], examples[index], seen[index])
        evidence = _verdicts(seen, examples)
        suspect = np.array([verdict.suspect for verdict in evidence])
        if (suspect & (shape_scores < 1)).mean() < 0.05:  # too few to have misled the models
            break
        scores = np.maximum(shape_scores, [verdict.score for verdict in evidence])
    return evidence


def _spread(exemplars: list[Exemplar]) -> list[Exemplar]:
    chosen = np.linspace(0, len(exemplars) - 1, min(len(exemplars), _MOST_TEACHERS)).round().astype(int)
    return [exemplars[index] for index in chosen]


def _look_near(judge: Model, exemplar: Exemplar) -> _Sighting:
    found = fit(judge, exemplar.image, start=exemplar.points)
    belief = assess(judge, exemplar.image, exemplar.points).confidence
    return _Sighting(exemplar.shape, replace(found, points=exemplar.placement.inverse(found.points)), belief)


def _doubtful(seen: Sequence[_Sighting]) -> list[int]:
    count = max(3, round(_SECOND_LOOKS * len(seen)))
    measures = [s.belief for s in seen], [-s.distance for s in seen]
    return sorted({int(index) for measure in measures for index in np.argsort(measure)[:count]})


def _look_everywhere(judge: Model, example: Example, near: _Sighting) -> _Sighting:
    found = fit(judge, example.pixels())
    return replace(near, found=found) if found.confidence > near.found.confidence and not found.lost else near


def _verdicts(seen: Sequence[_Sighting], examples: Sequence[Example]) -> list[Evidence]:
    distances, shifts = np.array([s.distance for s in seen]), np.array([s.shift for s in seen])
    # A shift near zero is luck, and would widen the spread of the logarithms.
    shifts = np.hypot(shifts, np.median(distances) / 2)
    scores = np.maximum(
        distances / max(fence(distances), _LEAST_DISTANCE), shifts / max(fence(shifts), _LEAST_DISTANCE)
    )
    unseen: Mask = np.array([s.belief < 0.5 for s in seen])
    if unseen.mean() < 0.2:  # where the model doubts many labels, its doubt means little
        scores = scores * np.where(unseen, 1.5, 1)
    twins: dict[bytes, list[int]] = {}
    for index, sighting in enumerate(seen):
        twins.setdefault(sighting.label.points.round(2).tobytes(), []).append(index)
    verdicts = []
    for index, sighting in enumerate(seen):
        twin = min(twins[sighting.label.points.round(2).tobytes()], key=lambda other: scores[other])
        if distances[index] > 1.5 * distances[twin] and distances[index] > _LEAST_DISTANCE:
            reason = f"It is a copy of the label of {examples[twin].name or f'example {twin}'}, which it fits better."
            verdicts.append(Evidence(2 * float(scores[index]), Fault.OTHER_IMAGE, reason, (), sighting.suggestion))
        else:
            verdicts.append(_verdict(sighting, float(scores[index]), float(np.median(distances))))
    return verdicts


def _verdict(seen: _Sighting, score: float, usual_distance: float) -> Evidence:
    if seen.found.lost:
        return Evidence(score, Fault.OFF_IMAGE, "The model does not recognise what lies under the label.")
    gaps, suggestion = seen.gaps, seen.suggestion
    shift = gaps.mean(axis=0)
    rest = float(np.linalg.norm(gaps - shift, axis=1).mean())
    if rest < 0.7 * seen.distance and rest < 1.6 * usual_distance:
        across, down = shift * seen.size
        ways = [(abs(across), "left" if across > 0 else "right"), (abs(down), "high" if down > 0 else "low")]
        told = " and ".join(f"{px:,.0f} px too {'far ' * (way in 'left right')}{way}" for px, way in ways if px >= 0.5)
        moved = seen.label.with_points(seen.label.points + shift * seen.size)
        return Evidence(score, Fault.SHIFTED, f"The whole shape seems to be {told or 'slightly off'}.", (), moved)
    lengths = np.linalg.norm(gaps, axis=1)
    if np.median(lengths) > 3 * usual_distance:
        reason = f"It is {seen.distance * seen.size:,.0f} px from the object, and may be another image's label."
        return Evidence(score, Fault.OTHER_IMAGE, reason, (), suggestion)
    worst = tuple(np.flatnonzero(seen.label.placed)[lengths >= 0.7 * lengths.max()].tolist())
    names = name_points(seen.label.scheme, worst)
    reason = f"{names}: up to {lengths.max() * seen.size:,.0f} px from where the model finds {'them' if worst[1:] else 'it'}."
    return Evidence(score, Fault.OFF_IMAGE, reason, worst, suggestion)
