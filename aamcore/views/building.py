"""From labels with angles to views: which models there are, what each learns from, and which points it shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from aamcore.model import Settings
from aamcore.shapes import Example, PointState, Shape, editing
from aamcore.support.arrays import Indices
from aamcore.support.errors import ModelError
from aamcore.support.progress import Progress
from aamcore.training import train
from aamcore.views.identity_map import LEAST_PEOPLE, people_in_both
from aamcore.views.labels import AngledExample
from aamcore.views.mirror import MIRRORED, counterparts, mirrored
from aamcore.views.view import Views
from aamcore.views.view_model import ViewModel

_NAMES = "frontal", "half profile", "profile"
_EDGES = 30.0, 65.0
"""Where one view gives way to the next."""
_OVERLAP = 15.0
"""A model also learns from labels this far into its neighbours' ranges, so that a switch has room on both sides."""
_LEAST_RANGE = 10.0
"""Labels within fewer degrees than this cannot show how a turn looks."""
_MOST_DISAGREEMENT = 25.0
_SHOWN_IN = 0.6
"""A view has the points that are visible in this share of its labels."""
_SETTINGS = Settings(features="light", finder_labels=16)
"""An image is searched by every view, and each has a narrow range to learn, so a light finder serves."""


@dataclass(frozen=True)
class _Plan:
    zone: int
    """0 for the front; ±1 and ±2 to the sides."""
    layout: bytes
    angles: list[float]
    """Of the labels within the zone."""


def build_views(
    labels: Iterable[AngledExample], *, settings: Settings | None = None, progress: Progress | None = None
) -> Views:
    """A symmetric object gets up to three models, which make five views. Another gets up to five."""
    labels, progress = _named(labels), progress or Progress()
    _check_range([label.angle for label in labels])
    orders = _mirror_orders(labels)
    if orders:
        seen_too = progress.over(labels, "Mirroring labels")
        labels += [mirrored(label, orders[label.shape.scheme.layout]) for label in seen_too]
    plans = _plans(labels, symmetric=bool(orders))
    edges = [min(plans[0].angles), *(_edge(*pair) for pair in pairwise(plans)), max(plans[-1].angles)]
    models = []
    for plan, (low, high) in zip(plans, pairwise(edges), strict=True):
        if orders and plan.zone < 0:
            continue
        name = _NAMES[abs(plan.zone)] + ("" if orders or not plan.zone else " (−)" if plan.zone < 0 else " (+)")
        own = _around([label for label in labels if label.shape.scheme.layout == plan.layout], low, high)
        order = orders.get(plan.layout) if plan.zone else None
        models.append(_view_model(name, own, low, high, order, settings or _SETTINGS, progress))
    return Views(models)


def caveats(views: Views, labels: Iterable[AngledExample]) -> list[str]:
    """Sentences on what is amiss in the labels that these views were built from."""
    used = {e.name.removesuffix(MIRRORED) for source in views.models for e in source.model.exemplars}
    labels, said = _named(labels), []
    if unused := [label.example.name for label in labels if label.example.name not in used]:
        said.append(f"Not used, for having other points than the labels at that angle: {_some(unused)}.")
    judged = [(label, views.angle_of(label.shape)) for label in labels if label.example.name in used]
    if odd := [
        f"{label.example.name} is given as {label.angle:g}° but looks like {round(angle)}°"
        for label, angle in judged
        if abs(angle - label.angle) > _MOST_DISAGREEMENT
    ]:
        said.append(f"Check the angles and their signs: {_some(odd)}.")
    for one, other in pairwise(views.models):
        if len(people_in_both(one, other)) < LEAST_PEOPLE:
            said.append(
                f"Fewer than {LEAST_PEOPLE} people are in both the {one.name} and the {other.name} view, "
                "so a prediction from one to the other shows the mean person."
            )
    return said


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:3]) + (f" and {len(items) - 3} more" if items[3:] else "")


def _named(labels: Iterable[AngledExample]) -> list[AngledExample]:
    """Each gets a name of its own, by which its exemplar is known, and its person as its group."""
    named, uses = [], Counter[str]()
    for label in labels:
        name = label.example.name or "label"
        uses[name] += 1
        name += f" ({uses[name]})" * (uses[name] > 1)
        named.append(replace(label, example=replace(label.example, name=name, group=label.person.casefold())))
    return named


def _check_range(angles: Sequence[float]) -> None:
    if not angles:
        raise ModelError("View-based models need labels that have an angle, and there are none.")
    if not np.isfinite(angles).all():
        raise ModelError("Each label's angle must be a number of degrees.")
    if np.ptp(angles) < _LEAST_RANGE:
        raise ModelError(
            f"The angles run only from {min(angles):g}° to {max(angles):g}°. View-based models need labels "
            f"at least {_LEAST_RANGE:g}° apart, with their angles in degrees."
        )


def _mirror_orders(labels: Sequence[AngledExample]) -> dict[bytes, Indices]:
    """By layout. Empty unless every layout that several labels have can be mirrored."""
    orders = {}
    for layout in {label.shape.scheme.layout for label in labels}:
        alike = [label for label in labels if label.shape.scheme.layout == layout]
        order = counterparts(alike)
        if order is None and len(alike) > 1:
            return {}
        orders[layout] = np.arange(alike[0].shape.scheme.size) if order is None else order
    return orders


def _plans(labels: Sequence[AngledExample], *, symmetric: bool) -> list[_Plan]:
    """The zones that have two labels or more, each with its commonest layout."""
    zones = [int(np.sign(label.angle) * np.searchsorted(_EDGES, abs(label.angle))) for label in labels]
    plans = []
    for zone in sorted(set(zones)):
        within = [label for label, own in zip(labels, zones, strict=True) if own == zone]
        layouts = Counter(label.shape.scheme.layout for label in within)
        layout = max(sorted(layouts), key=layouts.__getitem__)
        plans.append(_Plan(zone, layout, [label.angle for label in within if label.shape.scheme.layout == layout]))
    return [plan for plan in plans if len(plan.angles) > 1 + (symmetric and not plan.zone)] or plans


def _edge(one: _Plan, other: _Plan) -> float:
    """Where two neighbours meet: at the usual edge, or half way across a zone that has no labels."""
    if other.zone - one.zone > 1:
        return (max(one.angles) + min(other.angles)) / 2
    return _EDGES[one.zone] if one.zone >= 0 else -_EDGES[-other.zone]


def _around(labels: Sequence[AngledExample], low: float, high: float) -> list[AngledExample]:
    """The labels in and near the range. Where those all have about one angle, the next nearest join them."""
    angles = np.array([label.angle for label in labels])
    outside = np.maximum(low - angles, angles - high)
    for reach in np.unique(np.maximum(outside, _OVERLAP)):
        chosen = outside <= reach
        if chosen.any() and np.ptp(angles[chosen]) >= _LEAST_RANGE:
            break
    return [labels[index] for index in np.flatnonzero(chosen).tolist()]


def _view_model(
    name: str,
    labels: Sequence[AngledExample],
    low: float,
    high: float,
    order: Indices | None,
    settings: Settings,
    progress: Progress,
) -> ViewModel:
    scheme = labels[0].shape.scheme
    # A side view loses points as it turns on, so its outer half decides.
    start, end = ((low + high) / 2, high) if low >= 0 else (low, (low + high) / 2) if high <= 0 else (low, high)
    own = [label for label in labels if start <= label.angle <= end] or labels
    visible = np.mean([label.shape.states == PointState.PLACED for label in own], axis=0) >= _SHOWN_IN
    shown = np.flatnonzero(visible)
    if len(shown) < 3:
        raise ModelError(f"The {name} view needs three points that most of its labels show, and has {len(shown)}.")
    whole = Shape(np.nan_to_num(labels[0].shape.points), scheme)
    reduced = scheme if visible.all() else editing.delete_points(whole, np.flatnonzero(~visible).tolist()).scheme
    reduced = replace(reduced, mirror_pairs=())

    def example(label: AngledExample) -> Example:
        return replace(label.example, shape=Shape(label.shape.points[shown], reduced, label.shape.states[shown]))

    usable = {label.example.name: label for label in labels if label.shape.placed[shown].sum() >= 3}
    model = train(
        map(example, usable.values()), settings=replace(settings, mirror=False), progress=progress, finder=False
    )
    kept = [usable[exemplar.name] for exemplar in model.exemplars]
    points, angles = np.array([label.shape.points for label in kept]), np.array([label.angle for label in kept])
    return ViewModel(name, model, scheme, shown, points, angles, float(low), float(high), order)
