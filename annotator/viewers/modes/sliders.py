"""A slider in σ for each of the leading modes."""

from __future__ import annotations

from aamcore.evaluation import MOST_SIGMAS
from aamcore.support.arrays import Floats
from annotator import theme
from annotator.qt import Qt, QtCore, QtWidgets, Signal
from annotator.theme.wheel import pass_wheel

_MOST_SLIDERS = 40
_TICKS_A_SIGMA = 20


class Sliders(QtWidgets.QWidget):
    moved = Signal(int, float)
    """By the user: the mode, and its σ."""

    def __init__(self) -> None:
        super().__init__()
        self.sliders: list[QtWidgets.QSlider] = []
        self._names: list[theme.Label] = []
        self._readouts: list[theme.Label] = []
        self._grid = QtWidgets.QGridLayout()
        self._grid.setVerticalSpacing(theme.GAP)
        self.setLayout(theme.column(self._grid, None))

    def show_sigmas(self, sigmas: Floats) -> None:
        while len(self.sliders) < min(len(sigmas), _MOST_SLIDERS):
            self._add(len(self.sliders))
        for mode, row in enumerate(zip(self._names, self.sliders, self._readouts, strict=True)):
            for widget in row:
                widget.setVisible(mode < len(sigmas))
            if mode < len(sigmas):
                self.show_sigma(mode, float(sigmas[mode]))

    def show_sigma(self, mode: int, sigma: float) -> None:
        if mode < len(self.sliders):
            with QtCore.QSignalBlocker(self.sliders[mode]):
                self.sliders[mode].setValue(round(sigma * _TICKS_A_SIGMA))
            self._readouts[mode].setText(signed(sigma))

    def _add(self, mode: int) -> None:
        slider, reach = QtWidgets.QSlider(Qt.Orientation.Horizontal), round(MOST_SIGMAS * _TICKS_A_SIGMA)
        slider.setRange(-reach, reach)
        slider.setPageStep(_TICKS_A_SIGMA)
        slider.setAccessibleName(f"Mode {mode + 1}")
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pass_wheel(slider)
        slider.valueChanged.connect(lambda ticks: self.moved.emit(mode, ticks / _TICKS_A_SIGMA))
        name, readout = theme.Label(str(mode + 1)), theme.Label(role="muted")
        readout.setFixedWidth(self.fontMetrics().horizontalAdvance("+0.0σ") + theme.GAP)
        for column, widget in enumerate((name, slider, readout)):
            self._grid.addWidget(widget, mode, column)
        self.sliders.append(slider)
        self._names.append(name)
        self._readouts.append(readout)


def signed(sigma: float) -> str:
    """With a true minus sign, and never a negative zero."""
    return f"{round(sigma, 1) + 0.0:+.1f}σ".replace("-", "−")
