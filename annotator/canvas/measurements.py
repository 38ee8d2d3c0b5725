"""Draws the saved measurements on a shape, with their values."""

from __future__ import annotations

import numpy as np

from aamcore import morphometry
from aamcore.geometry import Similarity
from aamcore.labelset import Snapshot
from aamcore.morphometry import Measure, Measurement
from aamcore.shapes import Shape
from aamcore.support.arrays import Points
from annotator.canvas.overlay import stroke
from annotator.canvas.texts import paint_texts
from annotator.qt import QtGui

_COLOUR = "#ffe14d"


def paint_measurements(painter: QtGui.QPainter, snapshot: Snapshot, index: int, shape: Shape, view: Similarity) -> None:
    measurements = morphometry.saved_measurements(snapshot)
    if not (measurements and snapshot.conforms(shape)):
        return
    (points, in_mm), places = morphometry.scaled_points(snapshot, index, shape), view(shape.points)
    anchors, texts = [], []
    for each in measurements:
        if np.isfinite(value := each.values(points[None], snapshot.project)[0]):
            own = places[each.points(snapshot.project)]
            if not (each.follows_path or each.kind is Measure.CENTROID_SIZE):
                stroke(painter, _line(each, own), _COLOUR, shadow=True)
            anchors.append(own[1] if each.kind is Measure.ANGLE and len(own) == 3 else own.mean(axis=0))
            texts.append(f"{each.name} {value:.4g} {each.kind.unit('mm' if in_mm else 'px')}".replace(" °", "°"))
    paint_texts(painter, np.reshape(anchors, (-1, 2)), texts, places)


def _line(measurement: Measurement, places: Points) -> Points:
    if measurement.kind is Measure.AREA:
        return np.vstack([places, places[:1]])
    are_two_lines = len(places) == 4 and measurement.kind is not Measure.LENGTH
    return np.insert(places, 2, np.nan, axis=0) if are_two_lines else places
