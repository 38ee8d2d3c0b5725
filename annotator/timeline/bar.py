"""The timeline: its track, and above that the transport, the selected range and a count of each status."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from aamcore.labelset import Status
from annotator import theme
from annotator.qt import Qt, QtCore, QtWidgets
from annotator.timeline.frame_axis import frames_between
from annotator.timeline.glyphs import OFFERED, STATUS_GLYPHS, Glyph, GlyphLabel
from annotator.timeline.lanes import Curve
from annotator.timeline.player import FramePlayer
from annotator.timeline.scrubber import REPAINT_MS, Scrubber
from annotator.workflows import Workflows

COUNTED = Status.LABELLED, Status.ACCEPTED, Status.PROPOSED, Status.LOST, Status.DRAFT
CONFIDENCE = Glyph(
    "Confidence",
    "accent",
    "chart-line-variant",
    "The curves: how sure each frame is, and below that, its weakest point.",
)


class Timeline(QtWidgets.QWidget):
    """`button_for` makes the button of a command in the window's table."""

    def __init__(self, workflows: Workflows, button_for: Callable[[str], QtWidgets.QToolButton]) -> None:
        super().__init__()
        self._document = document = workflows.document
        self._attention = workflows.frame_suggestions
        self._clips, self._ranges = workflows.clips, workflows.ranges
        self.player = FramePlayer(workflows, self)
        self.scrubber = Scrubber(workflows)

        self.frame_box = QtWidgets.QSpinBox()
        self.frame_box.setKeyboardTracking(False)
        self.frame_box.setButtonSymbols(QtWidgets.QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.frame_box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.frame_box.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{len(document.frames):03}") + 22)
        self.frame_box.setToolTip("The frame's number, from 0. Type one to go there.")
        self.frame_box.valueChanged.connect(lambda number: document.go_to(self._clips.current[number]))
        self._place = theme.ElidedLabel(role="muted", cut=Qt.TextElideMode.ElideMiddle)
        self._place.setSizePolicy(QtWidgets.QSizePolicy.Policy.Ignored, QtWidgets.QSizePolicy.Policy.Preferred)

        self._counts = {status: GlyphLabel(STATUS_GLYPHS[status]) for status in COUNTED}
        self._confidence, self._curve_name = GlyphLabel(CONFIDENCE), GlyphLabel(CONFIDENCE)
        self._curve_name.hide()
        self._offered = GlyphLabel(OFFERED)
        self._legend = QtWidgets.QWidget()
        self._legend.setMinimumWidth(1)  # The window never has to grow for it.
        self._legend.setLayout(
            theme.row(*self._counts.values(), self._offered, self._confidence, self._curve_name, gap=12)
        )

        self._range_text = theme.Label()
        range_buttons = [button_for(name) for name in ("propagate_range", "accept_range", "clear_range")]
        for button in range_buttons:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._range = QtWidgets.QWidget()
        self._range.setLayout(theme.row(self._range_text, *range_buttons, button_for("deselect_range"), gap=4))

        transport = theme.row(
            *map(button_for, ("previous_label", "previous", "play", "next", "next_label", "loop")), gap=0
        )
        controls = theme.row(transport, self.frame_box, self._place, self._legend, self._range)
        controls.setStretchFactor(self._place, 1)
        controls.setContentsMargins(6, 3, theme.MARGIN, 0)
        self.setLayout(theme.column(controls, self.scrubber, gap=0))
        self.setSizePolicy(QtWidgets.QSizePolicy.Policy.Preferred, QtWidgets.QSizePolicy.Policy.Fixed)

        self._recount = QtCore.QTimer(self)
        self._recount.setSingleShot(True)
        self._recount.setInterval(REPAINT_MS)
        self._recount.timeout.connect(self._count)
        document.frames_edited.connect(self._count_soon)
        document.track_changed.connect(self._count_soon)
        self._clips.changed.connect(self._count_soon)
        self._attention.changed.connect(self._count_soon)
        document.frame_changed.connect(self._show_frame)
        document.range_changed.connect(self._show_range)
        self._show_frame()
        self._show_range()
        self._count()

    def set_curve(self, curve: Curve | None) -> None:
        self.scrubber.set_curve(curve)
        self._curve_name.setVisible(curve is not None)
        if curve:
            self._curve_name.say(Glyph(curve.name, "measure", CONFIDENCE.icon, "The second curve."), curve.name)

    def go_to_label(self, direction: int) -> None:
        """The nearest labelled frame after this one (1) or before it (-1)."""
        labelled = np.flatnonzero(self._document.labels.label_status == Status.LABELLED)
        beyond = labelled[(labelled - self._document.index) * direction > 0][::direction]
        if beyond.size:
            self._document.go_to(int(beyond[0]))
        else:
            self._document.say(f"There is no {'later' if direction > 0 else 'earlier'} label.")

    def start_range_here(self) -> None:
        index, chosen = self._document.index, self._document.frame_range
        self._document.select_range(frames_between(index, chosen[-1] if chosen and chosen[-1] >= index else self._last))

    def end_range_here(self) -> None:
        index, chosen = self._document.index, self._document.frame_range
        first = chosen[0] if chosen and chosen[0] <= index else self._clips.current[0]
        self._document.select_range(frames_between(first, index))

    @property
    def _last(self) -> int:
        return self._clips.current[-1]

    def _show_frame(self) -> None:
        frames, index = self._document.frames, self._document.index
        with QtCore.QSignalBlocker(self.frame_box):
            self.frame_box.setRange(0, len(self._clips.current) - 1)
            self.frame_box.setValue(index - self._clips.current.start)
        minutes, centiseconds = divmod(round(100 * frames.time(index)), 6000)
        time = f"{minutes}:{centiseconds / 100:05.2f}" + f"  {frames.host_name(index)}" * self._clips.several
        self._place.setText(time if self._clips.are_videos else frames.name(index))

    def _show_range(self) -> None:
        chosen = self._document.frame_range
        self._legend.setVisible(not chosen)
        self._range.setVisible(bool(chosen))
        if chosen:
            start, count = self._clips.of(chosen[0]).start, self._ranges.count_doubtful()
            doubts = f" · {count:,} doubtful" if count else ""
            self._range_text.setText(f"Frames {chosen[0] - start:,} to {chosen[-1] - start:,}{doubts} ")

    def _count_soon(self) -> None:
        if not self._recount.isActive():
            self._recount.start()

    def _count(self) -> None:
        clip = self._clips.current
        self._show_range()
        counts = np.bincount(self._document.labels.status[clip.start : clip.stop], minlength=len(Status))
        for status, label in self._counts.items():
            label.say(label.glyph, f"{counts[status]:,} {label.glyph.word.lower()}")
            label.setVisible(bool(counts[status]) or status == Status.LABELLED)
        offered = sum(index in clip for index in self._attention.suggested)
        self._offered.say(OFFERED, f"{offered} offered")
        self._offered.setVisible(offered > 0)
        self._confidence.setVisible(bool(counts[Status.PROPOSED] or counts[Status.LOST]))
