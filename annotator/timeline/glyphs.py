"""How a frame's status is shown wherever it appears: a word, a colour and a shape of its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from aamcore.labelset import Flag, Status, TrackLabels
from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets

SIZE = 12


@dataclass(frozen=True)
class Glyph:
    word: str
    colour: str
    """A field of the theme's colours."""
    icon: str
    meaning: str

    def draw(self, painter: QtGui.QPainter, x: float, y: float) -> None:
        """Centred on (x, y)."""
        device = painter.device()
        assert device is not None
        ratio = device.devicePixelRatioF()
        corner = QtCore.QPointF(round((x - SIZE / 2) * ratio) / ratio, round((y - SIZE / 2) * ratio) / ratio)
        painter.drawPixmap(corner, _pixmap(self.icon, self.colour, theme.colours().window, ratio))

    def qcolour(self) -> QtGui.QColor:
        return QtGui.QColor(getattr(theme.colours(), self.colour))


STATUS_GLYPHS = {
    Status.LABELLED: Glyph("Labelled", "labelled", "rhombus", "You accepted it. It trains the model."),
    Status.ACCEPTED: Glyph("Accepted", "accepted", "square", "Accepted in a range: exported, but not learnt from."),
    Status.PROPOSED: Glyph("Proposed", "proposed", "circle-outline", "The model's proposal. It is not a label yet."),
    Status.LOST: Glyph("Lost", "lost", "close-thick", "The model could not find the object."),
    Status.DRAFT: Glyph("Draft", "draft", "triangle", "Your own shape, not accepted yet."),
    Status.EMPTY: Glyph("Unlabelled", "faint", "circle-small", "Nothing here yet."),
}

FLAG_GLYPHS = {
    Flag.PROBLEM: Glyph("Problem", "lost", "alert", "The image or its label cannot be read."),
    Flag.EXCLUDED: Glyph("Excluded", "muted", "cancel", "Left out of training and export."),
    Flag.NO_TRAINING: Glyph("Not for training", "muted", "school-outline", "Exported, but not learnt from."),
    Flag.HALF_DONE: Glyph("Half done", "draft", "circle-half-full", "To be finished later."),
    Flag.ESTIMATED: Glyph("Unconfirmed", "proposed", "help", "It has a point that nobody has confirmed."),
    Flag.IDENTITY_IN_DOUBT: Glyph("Identity in doubt", "lost", "swap-horizontal", "It may be on another's object."),
    Flag.STALE: Glyph("Stale", "muted", "history", "The labels that it came from have changed since."),
    Flag.NOTE: Glyph("Note", "muted", "note-text", "It has a note."),
}
"""The most pressing first."""

OFFERED = Glyph("Offered", "accent", "star", "One of the most varied frames, worth labelling first.")


def flag_glyphs(flags: int) -> list[Glyph]:
    return [glyph for flag, glyph in FLAG_GLYPHS.items() if int(flags) & flag.value]


def status_text(labels: TrackLabels, frame: int) -> str:
    """Such as "Proposed 93%"."""
    status, confidence = Status(labels.status[frame]), labels.confidence[frame]
    word = STATUS_GLYPHS[status].word
    return f"{word} {confidence:.0%}" if status == Status.PROPOSED and np.isfinite(confidence) else word


def _weakest_point(labels: TrackLabels, frame: int) -> str:
    proposal = labels.proposal(frame) if labels.status[frame] == Status.PROPOSED else None
    if proposal is None or (scores := proposal.shape.scores) is None:
        return ""
    point = int(np.where(proposal.shape.present, scores, 1).argmin())
    return f"Weakest point: {proposal.shape.scheme.point_name(point)}, {scores[point]:.0%}"


def describe_frame(labels: TrackLabels, frame: int, offered: bool) -> str:
    words = [status_text(labels, frame), *(glyph.word for glyph in flag_glyphs(labels.flags[frame]))]
    words[:0] = [labels.track.title] * (len(labels.snapshot.tracks) > 1)
    lines = (
        labels.frames.name(frame),
        " · ".join(words),
        _weakest_point(labels, frame),
        *(f"{name}: {value}" for name, value in labels.snapshot.attributes(frame).items()),
        labels.problem(frame),
        labels.marks(frame).note,
    )
    return "\n".join(line for line in (*lines, OFFERED.meaning if offered else "") if line)


class GlyphLabel(QtWidgets.QWidget):
    """A glyph, and some text beside it."""

    def __init__(self, glyph: Glyph, *, bold: bool = False) -> None:
        super().__init__()
        self.glyph, self.text = glyph, glyph.word
        self._bold = bold
        self.setFont(theme.scaled_font(self.font(), 1, bold=bold))
        self.setToolTip(theme.tooltip(glyph.meaning))
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Fixed, QtWidgets.QSizePolicy.Policy.Preferred)

    def say(self, glyph: Glyph, text: str) -> None:
        if (glyph, text) != (self.glyph, self.text):
            before = self.sizeHint()
            self.glyph, self.text = glyph, text
            self.setToolTip(theme.tooltip(glyph.meaning))
            if self.sizeHint() != before:
                self.updateGeometry()
            self.update()

    def sizeHint(self) -> QtCore.QSize:
        metrics = self.fontMetrics()
        return QtCore.QSize(SIZE + 6 + metrics.horizontalAdvance(self.text), metrics.height())

    def paintEvent(self, event: QtGui.QPaintEvent | None) -> None:
        with QtGui.QPainter(self) as painter:
            self.glyph.draw(painter, SIZE / 2, self.height() / 2)
            painter.setPen(QtGui.QColor(theme.colours().text if self._bold else theme.colours().muted))
            painter.drawText(self.rect().adjusted(SIZE + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text)


@cache
def _pixmap(icon: str, colour: str, theme_key: str, ratio: float) -> QtGui.QPixmap:
    """`theme_key` only keeps the two themes apart in the cache."""
    side = round(SIZE * ratio)
    pixmap = QtGui.QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QtGui.QPainter(pixmap) as painter:
        theme.icon(icon, colour).paint(painter, pixmap.rect())
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
