"""Plays the frames in turn. It is for checking labels, so it slows down rather than skip one."""

from __future__ import annotations

from annotator.qt import Qt, QtCore, Signal
from annotator.workflows import Workflows

FOLDER_FPS = 4.0
SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)


class FramePlayer(QtCore.QObject):
    changed = Signal()

    def __init__(self, workflows: Workflows, parent: QtCore.QObject) -> None:
        super().__init__(parent)
        self._document, self._proposals = workflows.document, workflows.proposals
        self._clips = workflows.clips
        self.looping = True
        self.speed = 1.0
        self._timer = QtCore.QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)
        self._pace()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def toggle(self) -> None:
        if self.pause():
            return
        if self._document.index not in self._span[:-1]:
            self._document.go_to(self._span.start)
        self._proposals.set_enabled(False)
        self._timer.start()
        self.changed.emit()

    def pause(self) -> bool:
        """False if it was not playing."""
        if not self.playing:
            return False
        self._timer.stop()
        self._proposals.set_enabled(True)
        self.changed.emit()
        return True

    def toggle_looping(self) -> None:
        self.looping = not self.looping
        self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._pace()
        self.changed.emit()

    @property
    def _span(self) -> range:
        return self._document.frame_range or self._clips.current

    def _pace(self) -> None:
        frames = self._document.frames
        fps = frames.fps if frames.frame_number(0) is not None else FOLDER_FPS
        self._timer.setInterval(max(1, round(1000 / (fps * self.speed))))

    def _advance(self) -> None:
        document = self._document
        if document.gesture:
            self.pause()
        elif document.image is None and not document.labels.problem(document.index):
            return
        elif document.index + 1 in self._span:
            document.step(1)
        elif self.looping:
            document.go_to(self._span.start)
        else:
            self.pause()
