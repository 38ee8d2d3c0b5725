"""Weigh the model's fit against the flow's."""

from __future__ import annotations

from aamcore.arrays import Floats, Points
from aamcore.fitting import Fit, refine
from aamcore.model import Model
from aamcore.tracking.lens import Lens, View


def consult(model: Model, lens: Lens, view: View, start: Points) -> Fit:
    """The model's fit from `start`, in the frame's pixels."""
    into = lens.zoom @ view.placement
    found = refine(model, view.fine, into(start))
    assert found.uncertainty is not None
    return Fit(into.inverse(found.points), found.confidence, found.uncertainty / into.scale, found.lost)


def fuse(points: Points, variance: Floats, opinion: Fit) -> tuple[Points, Floats]:
    share = variance / (variance + opinion.uncertainty**2)
    return points + share[:, None] * (opinion.points - points), variance * (1 - share)
