"""Asks how long the clicked line really is, and which frames that holds for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from aamcore.labelset import parse_scale, set_scale
from aamcore.support.wording import counted
from annotator import theme
from annotator.dialogs.form import FormDialog
from annotator.qt import QtWidgets
from annotator.workflows import Workflows

_MM_IN = {"mm": 1.0, "µm": 0.001, "cm": 10.0, "m": 1000.0, "inch": 25.4}


class ScaleDialog(FormDialog):
    def __init__(self, parent: QtWidgets.QWidget, workflows: Workflows, pixels: float) -> None:
        self.length, self.unit, self.frames = QtWidgets.QLineEdit(), QtWidgets.QComboBox(), QtWidgets.QComboBox()
        fields = {f"{pixels:.5g} px are": theme.row(self.length, self.unit)}
        remove = theme.button("Remove the scale", lambda: self._apply(None))
        super().__init__(parent, "Set the scale", "Set", {**fields, "For": self.frames}, remove)
        self._document, self._pixels, self._choices = workflows.document, pixels, _choices(workflows)
        self.unit.addItems(_MM_IN)
        self.frames.addItems(self._choices)
        self.length.textChanged.connect(self._preview)
        self.unit.currentIndexChanged.connect(self._preview)
        self.length.setFocus()
        self._preview()

    @property
    def _scale(self) -> float | None:
        """A unit that is typed after the number goes before the one that is chosen."""
        text = self.length.text().strip().lower().replace("um", "µm").replace("μ", "µ")
        unit = max(filter(text.endswith, _MM_IN), key=len, default=self.unit.currentText())
        length = parse_scale(text.removesuffix(unit))
        return length and length * _MM_IN[unit] / self._pixels

    def accept(self) -> None:
        if self._scale:
            self._apply(self._scale)

    def _preview(self) -> None:
        scale = self._scale
        self.say(f"{scale:.5g} mm per pixel." if scale else "Type the real length.", ready=bool(scale))

    def _apply(self, scale: float | None) -> None:
        where = self.frames.currentText()
        frames, news = self._choices[where], f"{where}: {f'{scale:.5g} mm per pixel' if scale else 'no scale'}."
        super().accept()
        self._document.apply_long(
            lambda labels, _: set_scale(labels, frames, scale), "Set the scale", partial(self._document.say, news)
        )


def _choices(workflows: Workflows) -> dict[str, Sequence[int]]:
    """The likeliest first."""
    document, clips, choices = workflows.document, workflows.clips, dict[str, Sequence[int]]()
    if selected := document.selected_frames:
        choices[f"The {counted(len(selected), 'selected frame')}"] = selected
    if clips.are_videos:
        choices["This clip"] = clips.current
    choices["This frame" if clips.are_videos else "This image"] = [document.index]
    if clips.several or not clips.are_videos:
        choices[f"All {len(clips.all):,} clips" if clips.several else "The whole set"] = range(len(document.frames))
    return choices
