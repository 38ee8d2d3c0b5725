"""Paints what the timeline says of every frame. The cost follows its width, not the length of the set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.labelset import LabelSet, Status
from aamcore.support.arrays import Floats
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, pg
from annotator.timeline.frame_axis import FrameAxis, runs
from annotator.timeline.glyphs import FLAG_GLYPHS, OFFERED, SIZE, STATUS_GLYPHS

FLAGS_Y = 7
CURVE_TOP, CURVE_BOTTOM = 15, 41
STATUS_Y = 50
RULER_TOP = 59
HEIGHT = 74

BAR_HEIGHTS = {Status.PROPOSED: 3, Status.ACCEPTED: 9, Status.LOST: 3}
"""Where frames are too close for a glyph each, these statuses become bars."""
GLYPH_SPACING = {Status.LOST: 9, Status.DRAFT: 5, Status.LABELLED: 4}


@dataclass(frozen=True, eq=False)
class Curve:
    """A measure of each frame, such as the head's angle, drawn over the confidence."""

    name: str
    values: Floats
    """(frames,), NaN where there is none."""


def paint_lanes(
    painter: QtGui.QPainter, scale: FrameAxis, labels: LabelSet, offered: Sequence[int], curve: Curve | None
) -> None:
    colours = theme.colours()
    painter.fillRect(0, CURVE_TOP - 1, scale.width, RULER_TOP - CURVE_TOP + 1, QtGui.QColor(colours.surface))
    _ruler(painter, scale)
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    _confidence(painter, scale, np.where(labels.status == Status.LABELLED.value, np.nan, labels.confidence))
    if curve and np.isfinite(curve.values).any():
        low, high = np.nanmin(curve.values), np.nanmax(curve.values)
        _line(painter, scale, (curve.values - low) / ((high - low) or 1), colours.measure)
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing, False)
    _statuses(painter, scale, labels)
    flagged = np.flatnonzero(labels.flags)
    marks = [(glyph, flagged[labels.flags[flagged] & flag.value != 0]) for flag, glyph in FLAG_GLYPHS.items()]
    taken: set[float] = set()
    for glyph, frames in [*marks, (OFFERED, np.array(offered, np.intp))]:
        for x in set(scale.spots(frames, SIZE * 0.75).tolist()) - taken:
            glyph.draw(painter, x, FLAGS_Y)
            taken.add(x)


def _ruler(painter: QtGui.QPainter, scale: FrameAxis) -> None:
    colours = theme.colours()
    for frame in scale.ticks(70):
        x = int(scale.centre(frame))
        painter.fillRect(x, RULER_TOP, 1, 5, QtGui.QColor(colours.faint))
        text = f"{frame:,}"
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) <= scale.width:
            painter.setPen(QtGui.QColor(colours.muted))
            painter.drawText(x + 4, HEIGHT - 3, text)


def _confidence(painter: QtGui.QPainter, scale: FrameAxis, confidence: Floats) -> None:
    colours = theme.colours()
    # Filling a jagged path is many times slower than drawing this mask.
    tops = (1 - scale.columns(confidence, np.fmin)) * (CURVE_BOTTOM - CURVE_TOP)
    under = np.arange(CURVE_BOTTOM - CURVE_TOP)[:, None] >= tops
    pixels = np.where(under, np.uint32(theme.tint(colours.accent, 0.14).rgba()), np.uint32(0))
    painter.drawImage(0, CURVE_TOP, pg.functions.ndarray_to_qimage(pixels, QtGui.QImage.Format.Format_ARGB32))
    _line(painter, scale, confidence, colours.accent)


def _line(painter: QtGui.QPainter, scale: FrameAxis, values: Floats, colour: str) -> None:
    """`values` run from 0 at the bottom to 1 at the top. A dip of one frame shows at any zoom."""
    heights = CURVE_BOTTOM - scale.columns(values, np.fmin) * (CURVE_BOTTOM - CURVE_TOP) + 0.5
    painter.setPen(QtGui.QPen(QtGui.QColor(colour), 0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(pg.arrayToQPath(np.arange(scale.width) + 0.5, heights, connect="finite"))


def _statuses(painter: QtGui.QPainter, scale: FrameAxis, labels: LabelSet) -> None:
    if scale.cell >= SIZE - 2:
        for frame, value in enumerate(labels.status[scale.frames].tolist(), scale.first):
            STATUS_GLYPHS[Status(value)].draw(painter, scale.centre(frame), STATUS_Y)
        return
    for status, height in BAR_HEIGHTS.items():
        colour = STATUS_GLYPHS[status].qcolour()
        for start, stop in runs(scale.columns(labels.status == status.value, np.logical_or)):
            painter.fillRect(QtCore.QRectF(start, STATUS_Y - height // 2 - 1, stop - start, height), colour)
    for status, apart in GLYPH_SPACING.items():
        for x in scale.spots(np.flatnonzero(labels.status == status.value), apart):
            STATUS_GLYPHS[status].draw(painter, x, STATUS_Y)
