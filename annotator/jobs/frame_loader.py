"""Decodes frames off the GUI thread. The newest request wins, and the next few frames are read ahead."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import TYPE_CHECKING

from aamcore.support.arrays import Image
from aamcore.support.errors import AamError
from aamcore.support.once import KeyLocks
from annotator.jobs.priority import LOADER_NICENESS, lower_thread_priority, note_step
from annotator.jobs.threads import start_thread
from annotator.qt import Qt, QtCore, Signal

if TYPE_CHECKING:
    from aamcore.media import Frames

CACHE_BYTES = 384 * 2**20
AHEAD = 6
_PAINT_SECONDS = 0.012
"""Reading ahead waits this long if the next frames are at hand, so that the window has the cores while it paints."""


class FrameLoader(QtCore.QObject):
    """Loads and caches frames. Images are shared with the cache, and so are read-only."""

    loaded = Signal(int, object)
    """The frame that was last requested, and its image."""
    failed = Signal(int, str)
    _decoded = Signal(int, object)

    def __init__(self, frames: Frames, parent: QtCore.QObject | None = None, capacity: int = CACHE_BYTES) -> None:
        super().__init__(parent)
        self.frames = frames
        self.cached_bytes = 0
        self._capacity = capacity
        self._cache: OrderedDict[int, Image] = OrderedDict()
        self._lock = threading.Condition()
        self._decoding = KeyLocks()
        self._queue: list[int] = []
        self._closed = self._just_asked = False
        self._last = 0
        self._awaited: int | None = None
        self._decoded.connect(self._announce, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]
        self._thread = start_thread("frame loader", self._work, self._interrupt)

    @property
    def waiting(self) -> bool:
        """The frame that was last requested has not been announced yet."""
        return self._awaited is not None

    def request(self, index: int) -> None:
        """`loaded` or `failed` follows, at once if the frame is cached, unless another request comes first."""
        note_step()
        image = self.cached(index)
        self._awaited = index
        with self._lock:
            self._queue = ([index] if image is None else []) + self._likely_after(index)
            self._last, self._just_asked = index, True
            self._lock.notify()
        if image is not None:
            self._announce(index, image)

    def cached(self, index: int) -> Image | None:
        with self._lock:
            if index in self._cache:
                self._cache.move_to_end(index)
            return self._cache.get(index)

    def read(self, index: int) -> Image:
        """The frame, decoded on the caller's thread if it is not cached. For jobs."""
        with self._decoding.held(index):  # the window and a job often ask for the same frame at once
            image = self.cached(index)
            if image is None:
                self._make_room()
                image = self.frames[index]
                image.flags.writeable = False
                self._keep(index, image)
        return image

    def close(self) -> None:
        self._interrupt()
        self._thread.join()
        self._cache.clear()

    def _interrupt(self) -> None:
        self._awaited = None
        with self._lock:
            self._closed = True
            self._lock.notify()

    def _likely_after(self, index: int) -> list[int]:
        step = -1 if index == self._last - 1 else 1
        likely = range(index + step, index + step * (1 + self._reach()), step)
        return [near for near in likely if 0 <= near < len(self.frames) and near not in self._cache]

    def _reach(self) -> int:
        """How many frames to read ahead. They fill half the cache at most."""
        return min(AHEAD, self._capacity // (2 * self._frame_bytes)) if self._frame_bytes else AHEAD

    @property
    def _frame_bytes(self) -> int:
        return self.cached_bytes // len(self._cache) if self._cache else 0

    def _make_room(self) -> None:
        """Before decoding, which takes twice the picture's memory for a moment."""
        with self._lock:
            self._trim(self._capacity - self._frame_bytes)

    def _keep(self, index: int, image: Image) -> None:
        with self._lock:
            if index not in self._cache:
                self._cache[index] = image
                self.cached_bytes += image.nbytes
            self._trim(self._capacity)

    def _trim(self, most: int) -> None:
        while self.cached_bytes > most and len(self._cache) > 1:
            self.cached_bytes -= self._cache.popitem(last=False)[1].nbytes

    def _work(self) -> None:
        lower_thread_priority(LOADER_NICENESS)
        while True:
            with self._lock:
                self._lock.wait_for(lambda: self._queue or self._closed)
                if self._queue and abs(self._queue[0] - self._last) > 2 and self._just_asked:
                    self._just_asked = False
                    self._lock.wait(_PAINT_SECONDS)
                    continue
                if self._closed:
                    return
                index = self._queue.pop(0)
                if abs(index - self._last) > self._reach():  # the first request is made before any size is known
                    continue
            outcome: Image | Exception
            try:
                outcome = self.read(index)
            except Exception as error:
                outcome = error
            if index == self._awaited:
                self._decoded.emit(index, outcome)

    def _announce(self, index: int, outcome: Image | Exception) -> None:
        if index != self._awaited:
            return
        self._awaited = None
        if isinstance(outcome, AamError | OSError | MemoryError):
            self.failed.emit(index, str(outcome) or "There is not enough memory for this image.")
        elif isinstance(outcome, Exception):
            raise outcome
        else:
            self.loaded.emit(index, outcome)
