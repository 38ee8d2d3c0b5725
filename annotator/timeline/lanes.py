"""Paints what the timeline says of every frame. The cost follows its width, not the length of the set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.labelset import Status, TrackLabels
from aamcore.support.arrays import Array, Floats
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, pg
from annotator.timeline.frame_axis import FrameAxis, runs
from annotator.timeline.glyphs import FLAG_GLYPHS, OFFERED, SIZE, STATUS_GLYPHS
from annotator.workflows.doubts import doubtful

FLAGS_Y = 7
CURVE_TOP, CURVE_BOTTOM = 15, 41
STATUS_TOP = 43
LANE_HEIGHT = 14
RULER_HEIGHT = 15
MOST_LANES = 6

BAR_HEIGHTS = {Status.PROPOSED: 3, Status.ACCEPTED: 9, Status.LOST: 3}
"""Where frames are too close for a glyph each, these statuses become bars."""
GLYPH_SPACING = {Status.LOST: 9, Status.DRAFT: 5, Status.LABELLED: 4}


@dataclass(frozen=True, eq=False)
class Curve:
    """A measure of each frame, such as the head's angle, drawn over the confidence."""

    name: str
    values: Floats
    """(frames,), NaN where there is none."""


@dataclass(frozen=True)
class Lanes:
    """The tracks that have a lane, from the top: all of them, or those around the selected one."""

    tracks: tuple[str, ...]

    @classmethod
    def around(cls, labels: TrackLabels) -> Lanes:
        keys = tuple(labels.snapshot.track_summaries)
        first = min(keys.index(labels.track.key) // MOST_LANES * MOST_LANES, max(len(keys) - MOST_LANES, 0))
        return cls(keys[first : first + MOST_LANES])

    @property
    def ruler_top(self) -> int:
        return STATUS_TOP + len(self.tracks) * LANE_HEIGHT + 2

    @property
    def height(self) -> int:
        return self.ruler_top + RULER_HEIGHT

    def track_at(self, y: float) -> str | None:
        lane = int((y - STATUS_TOP) // LANE_HEIGHT)
        return self.tracks[lane] if 0 <= lane < len(self.tracks) else None


def paint_lanes(
    painter: QtGui.QPainter, scale: FrameAxis, labels: TrackLabels, offered: Sequence[int], curve: Curve | None
) -> None:
    colours, lanes, doubts = theme.colours(), Lanes.around(labels), doubtful(labels.snapshot)
    painter.fillRect(0, CURVE_TOP - 1, scale.width, lanes.ruler_top - CURVE_TOP + 1, QtGui.QColor(colours.surface))
    _ruler(painter, scale, lanes.ruler_top)
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    _confidence(painter, scale, np.where(labels.status == Status.LABELLED.value, np.nan, labels.confidence))
    _line(
        painter, scale, np.where(labels.status == Status.PROPOSED.value, labels.lowest_score, np.nan), colours.proposed
    )
    if curve and np.isfinite(curve.values).any():
        low, high = np.nanmin(curve.values), np.nanmax(curve.values)
        _line(painter, scale, (curve.values - low) / ((high - low) or 1), colours.measure)
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing, False)
    for lane, track in enumerate(lanes.tracks):
        top = STATUS_TOP + lane * LANE_HEIGHT
        if len(lanes.tracks) > 1:
            colour, is_selected = theme.track_colour(labels.snapshot.tracks, track), track == labels.track.key
            painter.fillRect(0, top, scale.width, LANE_HEIGHT - 1, theme.tint(colour, 0.3 if is_selected else 0.1))
            painter.fillRect(-8, top, 6, LANE_HEIGHT - 1, QtGui.QColor(colour))
        for start, stop in runs(scale.columns(doubts[track], np.logical_or)):
            painter.fillRect(start, top, stop - start, LANE_HEIGHT - 1, theme.tint(colours.lost, 0.35))
        _statuses(painter, scale, labels.snapshot.summaries[track].status, top + LANE_HEIGHT // 2)
    flagged = np.flatnonzero(labels.flags)
    marks = [(glyph, flagged[labels.flags[flagged] & flag.value != 0]) for flag, glyph in FLAG_GLYPHS.items()]
    taken: set[float] = set()
    for glyph, frames in [*marks, (OFFERED, np.array(offered, np.intp))]:
        for x in set(scale.spots(frames, SIZE * 0.75).tolist()) - taken:
            glyph.draw(painter, x, FLAGS_Y)
            taken.add(x)


def _ruler(painter: QtGui.QPainter, scale: FrameAxis, top: int) -> None:
    colours = theme.colours()
    for frame in scale.ticks(70):
        x = int(scale.centre(frame))
        painter.fillRect(x, top, 1, 5, QtGui.QColor(colours.faint))
        text = f"{frame - scale.start:,}"
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) <= scale.width:
            painter.setPen(QtGui.QColor(colours.muted))
            painter.drawText(x + 4, top + RULER_HEIGHT - 3, text)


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


def _statuses(painter: QtGui.QPainter, scale: FrameAxis, statuses: Array, y: int) -> None:
    if scale.cell >= SIZE - 2:
        for frame, value in enumerate(statuses[scale.frames].tolist(), scale.first):
            STATUS_GLYPHS[Status(value)].draw(painter, scale.centre(frame), y)
        return
    for status, height in BAR_HEIGHTS.items():
        colour = STATUS_GLYPHS[status].qcolour()
        for start, stop in runs(scale.columns(statuses == status.value, np.logical_or)):
            painter.fillRect(QtCore.QRectF(start, y - height // 2 - 1, stop - start, height), colour)
    for status, apart in GLYPH_SPACING.items():
        for x in scale.spots(np.flatnonzero(statuses == status.value), apart):
            STATUS_GLYPHS[status].draw(painter, x, y)
