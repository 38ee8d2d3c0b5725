import threading
from pathlib import Path

import numpy as np
import pytest

from aamcore.media import Frames
from aamcore.support.errors import MediaError
from annotator.jobs import FrameLoader

FRAME_BYTES = 100 * 100 * 2


class Numbered(Frames):
    """Every pixel of frame i is i. Frame 13 is damaged, and reading waits while the gate is shut."""

    def __init__(self):
        super().__init__(Path("numbered"))
        self.gate = threading.Event()
        self.gate.set()
        self.reads = []

    def __len__(self):
        return 5000

    def size(self, index):
        return 100, 100

    def _read(self, index):
        self.reads.append(index)
        self.gate.wait()
        if index == 13:
            raise MediaError(self.path, "is damaged.")
        return np.full((100, 100), index, np.uint16)


@pytest.fixture
def loader(qapp):
    made = FrameLoader(Numbered(), capacity=20 * FRAME_BYTES)
    yield made
    made.frames.gate.set()
    made.close()


def test_the_newest_request_wins_and_those_between_are_never_decoded(qtbot, loader):
    seen = []
    loader.loaded.connect(lambda index, image: seen.append((index, image[0, 0])))
    loader.frames.gate.clear()
    loader.request(100)
    qtbot.waitUntil(lambda: loader.frames.reads == [100])
    loader.request(200)
    loader.request(300)
    loader.frames.gate.set()
    qtbot.waitUntil(lambda: not loader.waiting)
    assert seen == [(300, 300)]
    assert 200 not in loader.frames.reads


@pytest.mark.parametrize("step", [1, -1])
def test_the_next_frame_in_the_direction_of_travel_is_there_at_once(qtbot, loader, step):
    loader.request(100)
    loader.request(100 + step)
    qtbot.waitUntil(lambda: loader.cached(100 + 2 * step) is not None)
    loader.request(100 + 2 * step)
    assert not loader.waiting


def test_a_damaged_frame_is_reported_and_the_next_still_loads(qtbot, loader):
    with qtbot.waitSignal(loader.failed) as failure:
        loader.request(13)
    assert failure.args == [13, "numbered: is damaged."]
    with qtbot.waitSignal(loader.loaded):
        loader.request(14)


def test_memory_levels_off_over_two_passes_through_5000_frames(loader):
    for index in [*range(14, 5000)] * 2:
        loader.request(index)
        assert loader.read(index)[0, 0] == index
    loader.frames.gate.clear()
    assert sum(loader.cached(index) is not None for index in range(5000)) == pytest.approx(20, abs=1)


def test_large_frames_are_decoded_once_and_not_read_further_ahead_than_they_fit(qtbot):
    loader = FrameLoader(Numbered(), capacity=3 * FRAME_BYTES)
    loader.frames.gate.clear()
    loader.request(0)
    qtbot.waitUntil(lambda: loader.frames.reads == [0])
    job = threading.Thread(target=loader.read, args=[0])
    job.start()
    loader.frames.gate.set()
    job.join()
    qtbot.waitUntil(lambda: loader.cached(1) is not None)
    qtbot.wait(30)
    loader.close()
    assert loader.frames.reads == [0, 1]
