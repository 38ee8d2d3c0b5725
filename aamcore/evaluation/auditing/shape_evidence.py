"""What the other labels say of each label's shape."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from aamcore.evaluation.auditing.findings import SUSPECT, Fault, FaultScore, name_points, outlier_threshold
from aamcore.evaluation.auditing.reorderings import Reordering, path_reorderings, swap
from aamcore.evaluation.auditing.shape_gaussian import ShapeGaussian
from aamcore.geometry import as_complex, as_points
from aamcore.shapes import Scheme, Shape
from aamcore.support.arrays import Array, Floats, Indices, Mask
from aamcore.support.progress import Progress

FEWEST_POINTS = 3
"""Any two points have the same shape."""

_CONVINCING = 5.0  # σ by which a reordering must fit better than the label
_WORTH_A_WARNING = 7.0
_MOST_MISFIT = 15.0  # A shape that is unlike the others either way, such as the opposite profile, proves nothing.
_SWAP_CANDIDATES = 5
_MOST_REPAIRS = 4
_COMPARED_ON_ACCEPT = 24


def looks_reversed(labels: Iterable[Shape], shape: Shape) -> tuple[int, ...]:
    """The paths of `shape` that would fit the other `labels` far better if traced the other way.

    One other label is enough, and it takes a few milliseconds.
    """
    others = [label for label in labels if label.scheme.layout == shape.scheme.layout and _has_shape(label)]
    if not others or not _has_shape(shape):
        return ()
    others = others[:: -(-len(others) // _COMPARED_ON_ACCEPT)]
    reversals = [way for way in path_reorderings(shape.scheme) if way.fault is Fault.REVERSED]
    # Modes give the sharper test, unless another label has the same fault. The median shape is not fooled by that.
    for robust in False, True:
        repair = _Repair(ShapeGaussian.learn(*_stacked(others), robust=robust), as_complex(shape.points), shape.placed)
        ways = repair.reorder(reversals, least=0.0)
        if repair.gain > _WORTH_A_WARNING and repair.misfit < _MOST_MISFIT:
            return tuple(sorted({way.path for way, share in ways if way.path is not None and share > 0.1}))
    return ()


def shape_evidence(shapes: Sequence[Shape], scheme: Scheme, folds: Indices, progress: Progress) -> list[FaultScore]:
    """Judge each shape by the sound shapes of the other folds.

    Which are sound is not known at first, and two like faults would vouch for each other. So the first round
    trusts only the median shape, and each later one learns from those that the round before cleared.
    """
    evidence = [FaultScore(0.0, Fault.NONE, "")] * len(shapes)
    judged = np.flatnonzero([_has_shape(shape) for shape in shapes])
    if len(set(folds[judged])) < 2:
        return evidence
    points, known = _stacked([shapes[index] for index in judged.tolist()])
    folds, scores = folds[judged], np.zeros(len(judged))
    for round_ in range(3):
        cases: dict[int, _ShapeMeasures] = {}
        for fold in progress.over(np.unique(folds), f"Comparing shapes, round {round_ + 1} of 3"):
            training = inliers(scores, folds != fold)
            gaussian = ShapeGaussian.learn(points[training], known[training], robust=round_ == 0)
            for row in np.flatnonzero(folds == fold).tolist():
                progress.check()
                cases[row] = _examine(gaussian, scheme, points[row], known[row])
        limits = (
            outlier_threshold(np.array([c.outlier_score for c in cases.values()])),
            outlier_threshold(np.array([c.stray for c in cases.values()])),
        )
        for row, case in cases.items():
            evidence[judged[row]] = _verdict(case, shapes[judged[row]], *limits)
            scores[row] = evidence[judged[row]].score
    return evidence


def inliers(scores: Floats, among: Mask) -> Indices:
    """Those that are not suspect, and at least the better half."""
    return np.flatnonzero(among & ((scores < SUSPECT) | (scores <= np.median(scores[among]))))


def _has_shape(shape: Shape) -> bool:
    return int(shape.placed.sum()) >= FEWEST_POINTS


def _stacked(shapes: Sequence[Shape]) -> tuple[Array, Mask]:
    return as_complex(np.array([shape.points for shape in shapes])), np.array([shape.placed for shape in shapes])


class _Repair:
    """A label that is put right step by step, each time in the way that helps most."""

    def __init__(self, gaussian: ShapeGaussian, points: Array, known: Mask) -> None:
        self.gaussian, self.points, self.known = gaussian, points, known
        self.order = np.arange(len(points))
        self.first_cost = self.cost = float(gaussian.costs(points[None], known)[0])

    @property
    def misfit(self) -> float:
        """The cost for each degree of freedom, which is about 1 for a usual shape."""
        return self.cost / (2 * int(self.known.sum()) - 3)

    @property
    def gain(self) -> float:
        """The improvement in σ, where a shape that stays odd is taken to be that much noisier."""
        return float(np.sqrt(max(self.first_cost - self.cost, 0) / max(self.misfit, 0.5)))

    def reorder(self, ways: Sequence[Reordering], least: float) -> list[tuple[Reordering, float]]:
        """Apply those that help by `least` or more. Returns each with the share of the cost that it removed."""
        applied: list[tuple[Reordering, float]] = []
        if not ways:
            return applied
        for _ in range(_MOST_REPAIRS):
            centred = np.where(self.known, self.points - self.points[self.known].mean(), 0)
            variants = [way.orders(centred, self.gaussian.mean) for way in ways]
            orders, owners = np.vstack(variants), np.repeat(np.arange(len(ways)), list(map(len, variants)))
            costs = self._costs(orders)
            # Moving many points must earn more: a dense contour can gain a little on each by chance.
            prices = costs * (1 + (orders != np.arange(len(self.points))).mean(axis=1) / 2) + least
            best = int(np.argmin(prices))
            if prices[best] >= self.cost:
                break
            applied.append((ways[owners[best]], 1 - costs[best] / self.cost))
            self.points, self.known, self.order = (a[orders[best]] for a in (self.points, self.known, self.order))
            self.cost = float(costs[best])
        return applied

    def _costs(self, orders: Indices) -> Floats:
        if self.known.all():
            return self.gaussian.costs(self.points[orders], self.known)
        costs = np.empty(len(orders))
        alike: dict[bytes, list[int]] = {}
        for row, mask in enumerate(self.known[orders]):
            alike.setdefault(mask.tobytes(), []).append(row)
        for rows in alike.values():
            costs[rows] = self.gaussian.costs(self.points[orders[rows]], self.known[orders[rows[0]]])
        return costs


@dataclass(frozen=True, eq=False)
class _ShapeMeasures:
    """One label's measures, which mean something only beside those of the others."""

    gaussian: ShapeGaussian
    points: Array
    known: Mask
    outlier_score: float
    stray: float
    stray_point: int
    stray_cost: float
    """What is left without the stray point."""
    repair: _Repair
    ways: list[tuple[Reordering, float]]
    reflected_cost: float


def _examine(gaussian: ShapeGaussian, scheme: Scheme, points: Array, known: Mask) -> _ShapeMeasures:
    repair = _Repair(gaussian, points, known)
    cost, freedom = repair.cost, 2 * int(known.sum()) - 3
    worst = np.argsort(-gaussian.point_costs(points, known))[: min(_SWAP_CANDIDATES, int(known.sum()))]
    # A point that is very far off spoils the alignment, and with it the cost of each point.
    farthest = int(np.argmax(np.where(known, np.abs(points - points[known].mean()), 0)))
    without = {
        int(point): float(gaussian.costs(points[None], known & (np.arange(len(known)) != point))[0])
        for point in {worst[0], farthest}
    }
    stray_point = min(without, key=without.__getitem__)
    pairs = combinations(sorted({*worst.tolist(), farthest}), 2)
    ways = repair.reorder([*path_reorderings(scheme), *(swap(scheme, *pair) for pair in pairs)], least=_CONVINCING)
    stray = np.sqrt(max(cost - without[stray_point], 0) / np.sqrt(max(without[stray_point] / freedom, 0.25)))
    reflected_cost = float(gaussian.costs(-points.conj()[None], known)[0])
    outlier_score = np.sqrt(max(cost, 0) / freedom)
    return _ShapeMeasures(
        gaussian, points, known, outlier_score, stray, stray_point, without[stray_point], repair, ways, reflected_cost
    )


def _verdict(case: _ShapeMeasures, label: Shape, most_odd: float, most_stray: float) -> FaultScore:
    outlier_score, stray = case.outlier_score / max(most_odd, 1.0), case.stray / max(most_stray, _CONVINCING)
    scheme, repair, cost = label.scheme, case.repair, case.repair.first_cost
    score = float(max(outlier_score, stray, repair.gain / _CONVINCING))
    mended = np.sqrt(repair.misfit) < max(most_odd, 1.0)
    if not mended and case.reflected_cost < min(repair.cost / 1.5, cost / 4, case.stray_cost):
        return FaultScore(max(score, 2 * SUSPECT), Fault.MIRRORED, "It is a mirror image of the other labels.")
    if case.ways and repair.cost < case.stray_cost + 0.25 * (cost - case.stray_cost) and repair.gain > _CONVINCING / 2:
        moved = tuple(np.flatnonzero(repair.order != np.arange(scheme.size)).tolist())
        reason = (
            " ".join(dict.fromkeys(way.reason for way, share in case.ways if share > 0.1)) or case.ways[0][0].reason
        )
        reordered = replace(label, points=label.points[repair.order], states=label.states[repair.order])
        return FaultScore(score, case.ways[0][0].fault, reason, moved, reordered)
    if stray >= outlier_score or case.stray_cost < cost / 2:
        others = case.known & (np.arange(scheme.size) != case.stray_point)
        moved_back = case.points.copy()
        moved_back[case.stray_point] = case.gaussian.completed(case.points, others)[case.stray_point]
        distance = abs(moved_back[case.stray_point] - case.points[case.stray_point])
        reason = f"{name_points(scheme, (case.stray_point,))} lies {distance:,.0f} px from where the rest would put it."
        return FaultScore(score, Fault.STRAY, reason, (case.stray_point,), label.with_points(as_points(moved_back)))
    worst = tuple(sorted(np.argsort(-case.gaussian.point_costs(case.points, case.known))[:3].tolist()))
    return FaultScore(
        score, Fault.UNUSUAL, f"The shape is unlike the others. {name_points(scheme, worst)} differ most.", worst
    )
