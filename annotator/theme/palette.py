"""The two sets of colours. Everything that is painted takes its colour from the one in use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotator.qt import QtCore, QtGui, Signal

if TYPE_CHECKING:
    from aamcore.labelset import Track


@dataclass(frozen=True)
class Colours:
    """Each is `#rrggbb`."""

    window: str
    surface: str
    """Lists, plots, fields and cards."""
    stage: str
    """What lies behind an image."""
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    selection: str
    labelled: str
    accepted: str
    proposed: str
    lost: str
    draft: str
    measure: str
    """The second curve of the timeline."""
    series: tuple[str, ...]
    """For the curves of a plot."""


LIGHT = Colours(
    window="#f3f4f6",
    surface="#ffffff",
    stage="#d9dce1",
    hover="#e4e7ec",
    border="#d0d5dd",
    text="#1b2028",
    muted="#59626f",
    faint="#9aa2ae",
    accent="#2361d8",
    on_accent="#ffffff",
    selection="#d8e4fb",
    labelled="#14833f",
    accepted="#0b8296",
    proposed="#b36b00",
    lost="#cf2e2e",
    draft="#8645d6",
    measure="#c22f78",
    series=("#2361d8", "#d2691e", "#14833f", "#8645d6", "#c22f78", "#0b8296"),
)

DARK = Colours(
    window="#1f2228",
    surface="#17191e",
    stage="#0e0f12",
    hover="#2d313a",
    border="#363b45",
    text="#e4e7ec",
    muted="#a2aab6",
    faint="#626a77",
    accent="#6aa1ff",
    on_accent="#0b1526",
    selection="#263a5e",
    labelled="#4cce7f",
    accepted="#3fc3d8",
    proposed="#f0b341",
    lost="#ff6f6f",
    draft="#bb92ff",
    measure="#ff7db8",
    series=("#6aa1ff", "#ffa057", "#4cce7f", "#bb92ff", "#ff7db8", "#3fc3d8"),
)

PATH_COLOURS = ("#35d0ff", "#ffd23f", "#5dff9d", "#ff7ac6", "#ff9447", "#b79bff", "#c6ff4a", "#4dffe8")
"""For paths, which lie on the image and so do not depend on the theme."""


def distinct_colour(number: int) -> str:
    """The path colours, and after them hues a golden angle apart, so that neighbours in a list never look alike."""
    if number < len(PATH_COLOURS):
        return PATH_COLOURS[number]
    return QtGui.QColor.fromHsvF(number * 0.382 % 1, (0.75, 0.5, 0.9)[number % 3], 1).name()


def track_colour(tracks: Sequence[Track], key: str) -> str:
    number, track = next((number, track) for number, track in enumerate(tracks) if track.key == key)
    return track.colour if QtGui.QColor.isValidColor(track.colour) else distinct_colour(number)


class _InUse(QtCore.QObject):
    changed = Signal()
    colours = LIGHT
    appearance = "system"


in_use = _InUse()


def colours() -> Colours:
    return in_use.colours


def tint(colour: str, opacity: float) -> QtGui.QColor:
    tinted = QtGui.QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted
