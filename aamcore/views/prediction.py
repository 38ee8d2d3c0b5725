"""How the person in one image would look from another angle."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from aamcore.geometry import Similarity
from aamcore.model import AppearanceInstance
from aamcore.shapes import Shape
from aamcore.support.arrays import Array, Floats, Points
from aamcore.support.errors import ModelError
from aamcore.views.mirror import flipped, reflected
from aamcore.views.view import View, Views
from aamcore.views.view_fit import ViewFit

_FILL = 0.8
"""The share of a picture's height that the shape takes."""
_BEYOND = 10.0
"""How many degrees past the labels a view may be asked for."""


@dataclass(frozen=True, eq=False)
class NewView:
    """A shape and texture at an angle. Its pictures are upright and all of one height, so that a sweep is steady."""

    view: View
    angle: float
    instance: AppearanceInstance

    def render(self, size: tuple[int, int]) -> Array:
        """(h, w, 4) uint8 RGBA of (width, height), clear outside the shape."""
        picture = self.instance.render(size, self._pose(size))
        return flipped(picture) if self.view.mirrored else picture

    def shape(self, size: tuple[int, int]) -> Shape:
        """Where the points are in that picture."""
        return self.view.shape_of(self._pose(size)(self.instance.points), size[0])

    def _pose(self, size: tuple[int, int]) -> Similarity:
        points = self.instance.points
        scale = min(_FILL * size[1] / np.ptp(points[:, 1]), size[0] / np.ptp(points[:, 0]))
        return Similarity(scale, complex(*((np.array(size) - 1) / 2 - scale * _middle(points))))


@dataclass(frozen=True, eq=False)
class Predictor:
    """Makes new views of the person in one fit."""

    views: Views
    view_fit: ViewFit

    def at(self, angle: float) -> NewView:
        view = _view_for(self.views, angle)
        return NewView(view, angle, self._lit(self._instance(view, angle)))

    def start_in(self, view: View) -> Points:
        """Where another view's model should start its search, in the same image or the next."""
        view_fit, old = self.view_fit, self.view_fit.view
        start = self._instance(view, view_fit.angle).points
        found = view_fit.fit.points
        found = reflected(found, view_fit.width) if old.mirrored != view.mirrored else found
        _, theirs, ours = np.intersect1d(old.shown, view.shown, return_indices=True)
        if old.scheme.layout == view.scheme.layout and len(ours) >= 3:
            start = Similarity.between(start[ours], found[theirs])(start)
            start[ours] = found[theirs]
            return start
        # With no points in common, the height is the one measure that a turn leaves as it is.
        roll = view_fit.parameters.pose.angle * old.sign * view.sign
        start = Similarity.about(np.zeros(2), angle=roll)(start)
        return np.asarray((start - _middle(start)) * np.ptp(found[:, 1]) / np.ptp(start[:, 1]) + _middle(found))

    @cached_property
    def _angle_free(self) -> Floats:
        view = self.view_fit.view
        return self.view_fit.parameters.c - view.source.angle_model.at(view.sign * self.view_fit.angle)

    def _instance(self, view: View, angle: float) -> AppearanceInstance:
        source, target = self.view_fit.view.source, view.source
        own = self._angle_free if target is source else self.views.link(source, target)(self._angle_free)
        return target.model.appearance.instance_at(target.angle_model.at(view.sign * angle) + own)

    def _lit(self, instance: AppearanceInstance) -> AppearanceInstance:
        """As bright as the person is in the image. The parameters leave that out, and skin tone with it."""
        if self.view_fit.seen.dtype != np.uint8:
            return instance
        found = self.view_fit.parameters
        usual_gain, usual_offset = self.view_fit.view.source.model.appearance.texture.display
        lift = (found.offset - usual_offset) / instance.model.texture.display[0]
        return replace(instance, texture=instance.texture * (found.gain / usual_gain) + lift)


def mean_view(views: Views, angle: float) -> NewView:
    """The mean person at this angle."""
    view = _view_for(views, angle)
    source = view.source
    return NewView(view, angle, source.model.appearance.instance_at(source.angle_model.at(view.sign * angle)))


def _view_for(views: Views, angle: float) -> View:
    low, high = views.span
    if not low - _BEYOND <= angle <= high + _BEYOND:
        raise ModelError(f"The models cover {low:.0f}° to {high:.0f}°, so they cannot show {angle:g}°.")
    return views.at(angle)


def _middle(points: Points) -> Floats:
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)
