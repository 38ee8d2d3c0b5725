"""How the image is shown, and what is drawn over it. None of this changes a label."""

from __future__ import annotations

from dataclasses import astuple, replace
from enum import Enum

from aamcore.labelset import LabelSet
from annotator.canvas.screen_image import Tone
from annotator.qt import QtCore, Signal
from annotator.settings import Setting

WINDOW_RANGE = 0.005, 4.0
LEVEL_RANGE = -0.5, 1.5
GAMMA_RANGE = 0.25, 4.0


class Layer(Enum):
    """An overlay that can be hidden. Each value is the preference that says whether it is on."""

    LINES = Setting("canvas/lines", True)
    NUMBERS = Setting("canvas/numbers", False)
    NAMES = Setting("canvas/names", False)
    UNCERTAINTY = Setting("canvas/uncertainty", True)
    MESH = Setting("canvas/mesh", False)
    GHOSTS = Setting("canvas/ghosts", False)
    MEASUREMENTS = Setting("canvas/measurements", True)
    LOUPE = Setting("canvas/loupe", True)


class DisplayOptions(QtCore.QObject):
    changed = Signal()

    def __init__(self, labels: LabelSet, parent: QtCore.QObject) -> None:
        """The tone is remembered with the set, and the layers with the user."""
        super().__init__(parent)
        self._labels = labels
        self.tone = Tone(*labels.recall("tone", []))
        self.layers = {layer for layer in Layer if layer.value.get()}
        self.locked = False
        """The view follows the shape from frame to frame."""
        self.overlay_hidden = False

    def toggle(self, layer: Layer) -> None:
        self.layers ^= {layer}
        layer.value.set(layer in self.layers)
        self.changed.emit()

    def toggle_lock(self) -> None:
        self.locked = not self.locked
        self.changed.emit()

    def hide_overlay(self, hidden: bool) -> None:
        self.overlay_hidden = hidden
        self.changed.emit()

    def set_tone(self, tone: Tone) -> None:
        self.tone = replace(
            tone,
            window=_within(tone.window, WINDOW_RANGE),
            level=_within(tone.level, LEVEL_RANGE),
            gamma=_within(tone.gamma, GAMMA_RANGE),
        )
        self._labels.remember("tone", list(astuple(self.tone)))
        self.changed.emit()

    def toggle_inverted(self) -> None:
        self.set_tone(replace(self.tone, inverted=not self.tone.inverted))

    def reset_tone(self) -> None:
        self.set_tone(Tone())


def _within(value: float, limits: tuple[float, float]) -> float:
    return min(max(value, limits[0]), limits[1])
