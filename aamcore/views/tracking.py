"""Choosing the view for an image, and changing it as the object turns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.fitting import Fit, fit, follow, refine
from aamcore.geometry import Similarity, diagonal
from aamcore.model import Model
from aamcore.shapes import Shape
from aamcore.support.arrays import Image, Points
from aamcore.views.prediction import Predictor
from aamcore.views.view import View, Views
from aamcore.views.view_fit import ViewFit

_HYSTERESIS = 3.0
"""How many degrees past its edge a view is kept, so that a head held at the edge does not flicker between two."""
_POSSIBLE, _LIKELY, _SURE = 0.2, 0.9, 0.98
"""Confidences: worth comparing; enough to take up a lost object; in need of no second opinion."""
_WORSE = 1.6
"""How many times its earlier texture error an object that is found again may have."""
_LOOK_AFRESH_EVERY = 10
"""While the object is lost, a search of the whole image by every view is too slow for each frame."""
_HIDDEN_DOUBT = 0.03
"""The uncertainty of a point that the view does not show, as a share of the diagonal."""


def locate(views: Views, image: Image) -> ViewFit:
    """Search the image unaided with each view, from the front outwards, and take the one that explains it best."""
    fits = []
    for view in sorted(views, key=lambda view: view.degrees_from(0)):
        seen = view.seen(image)
        found = ViewFit(view, seen, fit(view.source.model, seen))
        # Patches alone could take a start on something else for a head, so a lost fit is not handed over.
        fits.append(found if found.fit.lost else _settled(views, found, image, 0))
        if fits[-1].fit.confidence >= _SURE:
            break
    return _best(fits)


def track_views(views: Views, images: Iterable[Image], start: ViewFit | None = None) -> Iterator[ViewFit]:
    """One fit for each image. `start` is of the image before them; without it, the first is searched unaided."""
    last, surest, lost_for = start, start, 0
    for image in images:
        found = locate(views, image) if last is None else _next(views, last, image)
        if found.fit.lost and surest is not None and lost_for % _LOOK_AFRESH_EVERY == 0:
            afresh = locate(views, image)
            found = afresh if _is_credible(afresh, surest) else found
        lost_for = lost_for + 1 if found.fit.lost else 0
        if last is None or not found.fit.lost:
            last = found
        if surest is None or found.fit.confidence > surest.fit.confidence:
            surest = found
        yield found


@dataclass(frozen=True)
class ViewTracker:
    """Lets `propagate` track with these views. It uses those that have the layout of the labels."""

    views: Views

    def track(self, model: Model, image: Image, points: Points, images: Iterator[Image]) -> Iterator[Fit]:
        views = self.views.with_layout(model.scheme)
        start = ViewFit.of_label(views, image, Shape(points, model.scheme))
        return (_whole_fit(found, model) for found in track_views(views, images, start))


def _next(views: Views, last: ViewFit, image: Image) -> ViewFit:
    view, seen = last.view, last.view.seen(image)
    found = ViewFit(view, seen, refine(view.source.model, seen, last.fit.points))
    if found.fit.lost:  # a quick turn may have taken it into another view
        again = _carried(views, last, view, image)
        others = (_carried(views, last, other, image) for other in views.beside(view))
        found = _best([again, *(other for other in others if _is_credible(other, last))])
    return found if found.fit.lost else _settled(views, found, image, _HYSTERESIS)


def _settled(views: Views, found: ViewFit, image: Image, slack: float) -> ViewFit:
    """Hand over to the view that the angle belongs to, for as long as that one agrees."""
    for _ in views:
        owner = views.at(found.angle)
        if owner is found.view or found.view.degrees_from(found.angle) <= slack:
            break
        other = _carried(views, found, owner, image)
        if (other.fit.lost and not found.fit.lost) or views.at(other.angle) is found.view:
            break
        found = other
    return found


def _carried(views: Views, found: ViewFit, view: View, image: Image) -> ViewFit:
    """The fit of another view's model, which starts from this one's parameters."""
    seen = view.seen(image)
    start = found.fit.points if view is found.view else Predictor(views, found).start_in(view)
    return ViewFit(view, seen, fit(view.source.model, seen, start))


def _best(fits: Sequence[ViewFit]) -> ViewFit:
    """A profile has few points, and a hairline can pass for one. The texture within the points tells them apart."""
    found = [view_fit for view_fit in fits if view_fit.fit.confidence >= _POSSIBLE]
    if len(found) < 2:
        return max(fits, key=lambda view_fit: view_fit.fit.confidence)
    return min(found, key=lambda view_fit: view_fit.texture_error**2 / view_fit.fit.confidence)


def _is_credible(found: ViewFit, before: ViewFit) -> bool:
    """For an object that was lost: whether this is it again, judged by how well it was explained before."""
    if found.fit.lost:
        return False
    return before.fit.lost or found.fit.confidence >= _LIKELY or found.texture_error < _WORSE * before.texture_error


def _whole_fit(found: ViewFit, model: Model) -> Fit:
    """With a place for every point: the set's own model estimates those that no view's labels place."""
    shape, shown = found.shape, found.view.shown
    points = np.array(shape.points)
    if not shape.present.all():
        start = Similarity.between(model.mean, points, shape.present * 1.0)(model.mean)
        points = follow(model, start, {int(point): points[point] for point in np.flatnonzero(shape.present)})
    uncertainty = None
    if found.fit.uncertainty is not None:
        uncertainty = np.full(len(points), max(_HIDDEN_DOUBT * diagonal(points), found.fit.uncertainty.max()))
        uncertainty[shown] = found.fit.uncertainty
    return Fit(points, found.fit.confidence, uncertainty, found.fit.lost)
