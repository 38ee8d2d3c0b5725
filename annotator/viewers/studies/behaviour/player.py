"""Playing rows of parameters as synthesised pictures."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from aamcore.behaviour import Behaviour
from aamcore.geometry import Similarity
from aamcore.support.arrays import Floats
from annotator.canvas import framing
from annotator.qt import QtWidgets
from annotator.viewers.parts.cards import Card
from annotator.viewers.parts.figure import Figure, FigureView
from annotator.viewers.parts.playback import Playback

_FILL = 0.88
_FRAMED_BY = 200
"""How many of the video's frames decide the framing."""


class MotionPlayer(Card):
    """Plays synthesised motion. The videos of a joint behaviour stand side by side."""

    def __init__(self, title: str, controls: QtWidgets.QWidget) -> None:
        view, playback = FigureView(), Playback(25)
        super().__init__(title, view, playback, controls=[controls])
        self.view, self.playback = view, playback
        self._behaviour: Behaviour | None = None
        self._rows = np.empty((0, 0))
        self._caption: Callable[[int], str] = str
        self._extents: list[Floats] = []
        playback.readout.setMinimumWidth(self.fontMetrics().horizontalAdvance("Member 00 of 00, frame 0,000"))
        playback.moved.connect(self._show)
        view.resized.connect(self._show)

    def load(self, behaviour: Behaviour, rows: Floats, caption: Callable[[int], str]) -> None:
        """Play these rows from the first. `caption` says what a step is."""
        trajectory = behaviour.trajectory
        real = trajectory.rows[trajectory.known]
        some = real[:: 1 + len(real) // _FRAMED_BY]
        self._behaviour = None  # the slider moves before the rows are ready
        self.playback.steps_a_second = behaviour.fps
        self.playback.set_steps(len(rows))
        self._extents = [video_model.points(own).reshape(-1, 2) for video_model, own in trajectory.parts(some)]
        self._behaviour, self._rows, self._caption = behaviour, rows, caption
        self._show()
        if self.isVisible():
            self.playback.play()

    def _show(self) -> None:
        if self._behaviour is None:
            return
        step, ratio = self.playback.step, self.devicePixelRatioF()
        size = int(self.view.width() * ratio) // len(self._extents), int(self.view.height() * ratio)
        views: list[Similarity] = [framing(extent, np.array(size, float), _FILL) for extent in self._extents]
        parts = self._behaviour.trajectory.parts(self._rows[step])
        pictures = [video_model.render(row, size, view) for (video_model, row), view in zip(parts, views, strict=True)]
        self.view.show_figure(Figure(np.hstack(pictures)))
        self.playback.readout.setText(self._caption(step))
