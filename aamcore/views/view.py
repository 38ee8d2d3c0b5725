"""A view is a model, used as it is or through a mirror. Together, the views cover the turn."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aamcore.geometry import Similarity, diagonal
from aamcore.shapes import Origin, PointState, Scheme, Shape
from aamcore.support.arrays import Image, Indices, Points
from aamcore.support.errors import ModelError
from aamcore.views.identity_map import IdentityMap
from aamcore.views.mirror import flipped, reflected
from aamcore.views.view_model import ViewModel

_LEAST_PRESENT = 0.7


@dataclass(frozen=True, eq=False)
class View:
    """A model for one range of angles, perhaps mirrored.

    Its methods convert between an image and what its model sees, which for a mirrored view is the image flipped.
    """

    source: ViewModel
    mirrored: bool = False

    @property
    def name(self) -> str:
        return f"{self.source.name}, mirrored" if self.mirrored else self.source.name

    @property
    def scheme(self) -> Scheme:
        return self.source.scheme

    @property
    def sign(self) -> int:
        """Turns an angle of the model's into one of the image's, and back."""
        return -1 if self.mirrored else 1

    @property
    def span(self) -> tuple[float, float]:
        """The angles for which it is the view to use."""
        low, high = self.source.low, self.source.high
        return (-high, -low) if self.mirrored else (low, high)

    @cached_property
    def shown(self) -> Indices:
        """For each point of the model, which of the scheme's it is in the image."""
        return self._order[self.source.shown]

    def seen(self, image: Image) -> Image:
        return flipped(image) if self.mirrored else image

    def to_model(self, points: Points, width: int) -> Points:
        """The model's points, from all of the scheme's in an image of this width."""
        return reflected(points[self.shown], width) if self.mirrored else points[self.shown]

    def shape_of(self, points: Points, width: int) -> Shape:
        """The inverse of `to_model`, as a proposal. The points that this view hides are estimated, and occluded."""
        whole = self.source.completed(points)
        whole = reflected(whole[self._order], width) if self.mirrored else whole
        states = np.full(len(whole), PointState.OCCLUDED)
        states[self.shown] = PointState.PLACED
        return Shape(whole, self.scheme, states, Origin.PROPOSAL)

    def degrees_from(self, angle: float) -> float:
        """How far the angle is outside the span."""
        low, high = self.span
        return max(low - angle, angle - high, 0)

    @property
    def _order(self) -> Indices:
        order = self.source.counterparts
        return order if self.mirrored and order is not None else np.arange(self.scheme.size)


class Views:
    """A sequence of `View`, by rising angle. It never changes, so threads share it."""

    def __init__(
        self, models: Sequence[ViewModel], links: Mapping[tuple[ViewModel, ViewModel], IdentityMap] | None = None
    ) -> None:
        self.models = tuple(models)
        views = [View(model) for model in models]
        views += [View(model, mirrored=True) for model in models if model.counterparts is not None]
        self._views = sorted(views, key=lambda view: view.span)
        self._links = dict(links or {})

    def __iter__(self) -> Iterator[View]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)

    @property
    def span(self) -> tuple[float, float]:
        """The least and greatest angle that the labels show, with their mirror images."""
        return self._views[0].span[0], self._views[-1].span[1]

    def at(self, angle: float) -> View:
        """The view for this angle. On a boundary, the one nearer the front."""
        return min(self._views, key=lambda view: (view.degrees_from(angle), view.degrees_from(0)))

    def beside(self, view: View) -> list[View]:
        place = self._views.index(view)
        return [self._views[other] for other in (place - 1, place + 1) if 0 <= other < len(self)]

    def link(self, source: ViewModel, target: ViewModel) -> IdentityMap:
        if (source, target) not in self._links:
            self._links[source, target] = IdentityMap.between(source, target)
        return self._links[source, target]

    def knows(self, scheme: Scheme) -> bool:
        """Whether the labels of some view have these points."""
        return any(model.scheme.layout == scheme.layout for model in self.models)

    def with_layout(self, scheme: Scheme) -> Views:
        """The views whose labels have these points. It is an error if there are none."""
        if alike := [model for model in self.models if model.scheme.layout == scheme.layout]:
            return self if len(alike) == len(self.models) else Views(alike, self._links)
        sizes = " or ".join(str(size) for size in sorted({view.scheme.size for view in self}))
        raise ModelError(
            f"The view-based models were built on other points ({sizes} of them) than these {scheme.size}. "
            "Build them from labels of the same layout."
        )

    def readings(self, shape: Shape, width: int) -> Iterator[tuple[View, Points]]:
        """Each view that finds most of its points in the shape, with its model's points."""
        alike = self.with_layout(shape.scheme).models
        for view in (view for view in self if view.source in alike):
            points, present = view.to_model(shape.points, width), shape.present[view.shown]
            if present.mean() >= _LEAST_PRESENT and diagonal(points) > 0:
                mean = view.source.model.mean
                guess = points if present.all() else Similarity.between(mean, points, present * 1.0)(mean)
                yield view, np.where(present[:, None], points, guess)

    def angle_of(self, shape: Shape) -> float:
        """The angle of a label or proposal, from its points alone. NaN if too many of them are missing."""
        readings = list(self.readings(shape, 0))
        if not readings:
            return float("nan")
        view, points = min(readings, key=lambda reading: reading[0].source.misfit(reading[1]))
        roughly = view.sign * view.source.angle_of(points)
        view, points = min(readings, key=lambda reading: reading[0].degrees_from(roughly))
        return view.sign * view.source.angle_of(points)
