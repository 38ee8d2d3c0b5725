"""The controls for contrast, and for what is drawn over the image."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from annotator import theme
from annotator.canvas import GAMMA_RANGE, LEVEL_RANGE, WINDOW_RANGE, Canvas, Layer, Marker, Tone, marker_icon
from annotator.qt import Qt, QtGui, QtWidgets

_STEPS = 400
_LAYERS = {
    Layer.LINES: ("Lines", "The lines between the points"),
    Layer.MESH: ("Mesh", "The triangles that the model's texture is warped by"),
    Layer.NUMBERS: ("Numbers", "Each point's number"),
    Layer.NAMES: ("Names", "Each point's name"),
    Layer.UNCERTAINTY: (
        "Doubts",
        "The model's most doubtful points, how far off it expects them to be, and those that it judges absent",
    ),
    Layer.GHOSTS: ("Ghosts", "The shape of the frame before in orange, and of the frame after in violet"),
    Layer.LOUPE: ("Loupe", "A close-up while a point is dragged"),
}
_LEGEND = (
    Marker.PLACED,
    Marker.SPACED,
    Marker.PROPOSED,
    Marker.PINNED,
    Marker.OCCLUDED,
    Marker.ESTIMATED,
    Marker.DOUBTFUL,
    Marker.ABSENT,
)


class _Slider(QtWidgets.QSlider):
    """Over a range of floats. One that is above 0 throughout is spread by ratio."""

    def __init__(self, name: str, limits: tuple[float, float], on_move: Callable[[float], None]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._values = (np.geomspace if limits[0] > 0 else np.linspace)(*limits, _STEPS + 1)
        self.reading = theme.Label(role="muted")
        self.reading.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.reading.setMinimumWidth(self.fontMetrics().horizontalAdvance("−88888"))
        self.setRange(0, _STEPS)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.valueChanged.connect(lambda step: on_move(float(self._values[step])))

    def show_value(self, value: float, reading: float) -> None:
        self.blockSignals(True)
        self.setValue(int(np.abs(self._values - value).argmin()))
        self.blockSignals(False)
        self.reading.setText(f"{reading:.0f}" if abs(reading) >= 100 else f"{reading:.3g}")


class DisplayPanel(QtWidgets.QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, display = canvas, canvas.display
        self.sliders = {
            field: _Slider(field.title(), limits, partial(self._set_tone, field))
            for field, limits in (("window", WINDOW_RANGE), ("level", LEVEL_RANGE), ("gamma", GAMMA_RANGE))
        }
        tone = QtWidgets.QGridLayout()
        for row, (field, slider) in enumerate(self.sliders.items()):
            for column, part in enumerate((theme.Label(field.title()), slider, slider.reading)):
                tone.addWidget(part, row, column)
        self.invert = _check_box("Invert", "Show dark as light", display.toggle_inverted)
        self.lock = _check_box("Lock on shape", "Keep the shape in the middle from frame to frame", display.toggle_lock)
        self.layers = {layer: _check_box(*words, partial(display.toggle, layer)) for layer, words in _LAYERS.items()}
        self._reset = theme.icon_button("restore", "Reset the contrast", display.reset_tone)
        self.setLayout(
            theme.column(
                theme.SectionHeader("Contrast", self._reset),
                tone,
                self.invert,
                theme.Label("Or drag on the image with the right button.", "muted", wrap=True),
                _spaced_header("Show"),
                _two_columns([*self.layers.values(), self.lock]),
                _spaced_header("Marks"),
                _two_columns([_legend_entry(mark) for mark in _LEGEND]),
                None,
            )
        )
        display.changed.connect(self._refresh)
        canvas.document.image_changed.connect(self._refresh)

    def showEvent(self, event: QtGui.QShowEvent | None) -> None:
        self._refresh()

    def _set_tone(self, field: str, value: float) -> None:
        display = self._canvas.display
        display.set_tone(replace(display.tone, **{field: value}))  # type: ignore[arg-type]

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        display, picture = self._canvas.display, self._canvas.scene.picture
        tone = display.tone
        low, high = tone.limits(picture.full_range if picture else (0, 1))
        self.sliders["window"].show_value(tone.window, high - low)
        self.sliders["level"].show_value(tone.level, (low + high) / 2)
        self.sliders["gamma"].show_value(tone.gamma, tone.gamma)
        self._reset.setEnabled(tone != Tone())
        self.invert.setChecked(tone.inverted)
        self.lock.setChecked(display.locked)
        for layer, box in self.layers.items():
            box.setChecked(layer in display.layers)


def _check_box(text: str, tip: str, on_click: Callable[[], None]) -> QtWidgets.QCheckBox:
    box = QtWidgets.QCheckBox(text)
    box.setToolTip(theme.tooltip(tip))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.clicked.connect(lambda: on_click())
    return box


def _spaced_header(title: str) -> QtWidgets.QWidget:
    header = theme.SectionHeader(title)
    header.setContentsMargins(0, theme.GAP, 0, 0)
    return header


def _legend_entry(mark: Marker) -> QtWidgets.QWidget:
    sign, entry = QtWidgets.QLabel(), QtWidgets.QWidget()
    sign.setPixmap(marker_icon(mark, theme.PATH_COLOURS[0]).pixmap(21))
    entry.setLayout(theme.row(sign, theme.Label(mark.value.capitalize()), None, gap=2))
    return entry


def _two_columns(parts: list[QtWidgets.QWidget]) -> QtWidgets.QGridLayout:
    grid = QtWidgets.QGridLayout()
    for place, part in enumerate(parts):
        grid.addWidget(part, *divmod(place, 2))
        grid.setColumnStretch(place % 2, 1)
    return grid
