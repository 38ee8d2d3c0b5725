"""Drags that change the view, and not the shape. They work in the widget's own coordinates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from aamcore.support.arrays import Floats
from annotator.canvas.display import DisplayOptions
from annotator.canvas.viewport import Viewport

_CLICK_TRAVEL = 5.0
"""A hurried click slides a few pixels, and still means a click."""
_WINDOW_DOUBLING = 180.0
"""The pixels of a drag that double the window."""
_LEVEL_TRAVEL = 450.0
"""The pixels of a drag that shift the level by one window."""


class ViewDrag:
    def __init__(self, start: Floats, on_click: Callable[[], object]) -> None:
        self._last, self._on_click = start, on_click
        self.moved = False

    def move(self, place: Floats) -> None:
        step = place - self._last
        if self.moved or np.hypot(*step) > _CLICK_TRAVEL:
            self.moved, self._last = True, place
            self._step(step)

    def release(self) -> None:
        if not self.moved:
            self._on_click()

    def cancel(self) -> None:
        pass

    def _step(self, step: Floats) -> None:
        raise NotImplementedError


class Pan(ViewDrag):
    def __init__(self, viewport: Viewport, start: Floats, on_click: Callable[[], object] = lambda: None) -> None:
        super().__init__(start, on_click)
        self._viewport = viewport

    def _step(self, step: Floats) -> None:
        self._viewport.pan(step)


class Windowing(ViewDrag):
    """As in most DICOM viewers: right widens the window, and down raises the level, which darkens the image."""

    def __init__(self, display: DisplayOptions, start: Floats, on_click: Callable[[], object]) -> None:
        super().__init__(start, on_click)
        self._display, self._before = display, display.tone

    def cancel(self) -> None:
        self._display.set_tone(self._before)

    def _step(self, step: Floats) -> None:
        tone, (across, down) = self._display.tone, step.tolist()
        window = tone.window * 2 ** (across / _WINDOW_DOUBLING)
        self._display.set_tone(replace(tone, window=window, level=tone.level + down * tone.window / _LEVEL_TRAVEL))
