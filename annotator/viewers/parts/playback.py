"""A play button and a slider over a number of steps."""

from __future__ import annotations

from annotator import theme
from annotator.qt import Qt, QtCore, QtGui, QtWidgets, Signal


class Playback(QtWidgets.QWidget):
    """A play button and slider. It keeps time by the clock, skipping steps if it must, and pauses when hidden."""

    moved = Signal(int)

    def __init__(self, steps_a_second: float, *, looping: bool = True) -> None:
        super().__init__()
        self.steps_a_second, self._looping = steps_a_second, looping
        self.button = theme.icon_button("play", "Play or pause", self.toggle)
        self.slider = QtWidgets.QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self.moved)
        self.slider.actionTriggered.connect(self.pause)
        self.slider.sliderPressed.connect(self.pause)
        self.readout = theme.Label(role="muted")
        self._timer, self._clock, self._first = QtCore.QTimer(self), QtCore.QElapsedTimer(), 0
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)
        self.setLayout(theme.row(self.button, self.slider, self.readout))

    @property
    def step(self) -> int:
        return self.slider.value()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_steps(self, count: int) -> None:
        """Go back to the first of this many steps, paused."""
        self.pause()
        self.slider.setRange(0, max(count - 1, 0))
        self.slider.setValue(0)
        self.setEnabled(count > 1)

    def play(self) -> None:
        if not self._looping and self.step == self.slider.maximum():
            self.slider.setValue(0)
        self._first = self.step
        self._clock.start()
        self._timer.start(max(1, int(1000 / self.steps_a_second)))
        self.button.setIcon(theme.icon("pause"))

    def pause(self) -> None:
        self._timer.stop()
        self.button.setIcon(theme.icon("play"))

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.isEnabled():
            self.play()

    def hideEvent(self, event: QtGui.QHideEvent | None) -> None:
        self.pause()

    def _advance(self) -> None:
        step, count = self._first + round(self._clock.elapsed() * self.steps_a_second / 1000), self.slider.maximum() + 1
        self.slider.setValue(step % count if self._looping else step)
        if not self._looping and step >= count - 1:
            self.pause()
