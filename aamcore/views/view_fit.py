"""The object as one view has found it in one image."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from aamcore.fitting import Fit, measure_appearance
from aamcore.model import Parameters
from aamcore.shapes import Origin, Shape
from aamcore.support.arrays import Image
from aamcore.support.errors import ShapeError
from aamcore.views.view import View, Views


@dataclass(frozen=True, eq=False)
class ViewFit:
    """One view's fit to one image, with the angle that it implies."""

    view: View
    seen: Image
    """The image as the view's model sees it."""
    fit: Fit
    """Of the model's points, in `seen`."""

    @classmethod
    def of_label(cls, views: Views, image: Image, shape: Shape) -> ViewFit:
        """From points that are known already."""
        angle = views.angle_of(shape)
        choices = list(views.readings(shape, image.shape[1]))
        if not choices:
            raise ShapeError("Too many of this shape's points are missing for any view to take it.")
        view, points = min(choices, key=lambda choice: choice[0].degrees_from(angle))
        return cls(view, view.seen(image), Fit(points, 1.0))

    @cached_property
    def angle(self) -> float:
        return self.view.sign * self.view.source.angle_of(self.fit.points)

    @property
    def width(self) -> int:
        return int(self.seen.shape[1])

    @cached_property
    def shape(self) -> Shape:
        """In the image, with all the points of the view's scheme."""
        shape, fit = self.view.shape_of(self.fit.points, self.width), self.fit
        return replace(shape, origin=Origin.LOST if fit.lost else Origin.PROPOSAL, confidence=fit.confidence)

    @cached_property
    def parameters(self) -> Parameters:
        return self.view.source.model.appearance.parameters(self.seen, self.fit.points)

    @cached_property
    def texture_error(self) -> float:
        """What the view's texture modes leave unexplained: RMS, where the texture's own deviation is about 1."""
        return measure_appearance(self.view.source.model.appearance, self.seen, self.fit.points).texture_error
