"""Draws what the model says of its own proposal: the points in doubt, and where the absent ones would be."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aamcore.geometry import Similarity
from aamcore.labelset import Instance
from annotator.canvas import overlay
from annotator.canvas.markers import Marker, point_colour
from annotator.qt import QtGui
from annotator.tools.doubtful_points import absent_points, doubtful_points

DOUBT_COLOUR = "#ffb020"
_MOST_MARKED = 6
"""Marks on every point would point to none."""
_ABSENT_OPACITY = 0.6


def paint_doubts(painter: QtGui.QPainter, instance: Instance, view: Similarity, selection: Sequence[int] = ()) -> None:
    """The worst points are bracketed. They and a single selected one get a ring of their expected error."""
    proposal, places, worst = instance.proposal, view(instance.shape.points), doubtful_points(instance)[:_MOST_MARKED]
    overlay.stamp(painter, places[worst], [(Marker.DOUBTFUL, DOUBT_COLOUR)] * len(worst))
    if proposal is None or not instance.status.is_proposal:
        return
    if proposal.uncertainty is not None and not proposal.lost:
        ringed = {*worst, *(selection if len(selection) == 1 else ())} - set(instance.pins)
        radii = proposal.uncertainty * view.scale * np.isin(np.arange(len(places)), list(ringed))
        overlay.paint_uncertainty(painter, places, radii)
    if proposal.guess is not None and (absent := absent_points(instance)):
        marks = [(Marker.ABSENT, point_colour(instance.shape.scheme, point)) for point in absent]
        painter.setOpacity(_ABSENT_OPACITY)
        overlay.stamp(painter, view(proposal.guess[absent]), marks)
        painter.setOpacity(1)
