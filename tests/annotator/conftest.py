import sys
import threading
import traceback
from contextlib import suppress

import numpy as np
import pytest

from aamcore.media import write_image
from annotator import theme
from annotator.document import long_edit
from annotator.jobs import JobRunner


@pytest.fixture(autouse=True)
def own_home(qapp, tmp_path_factory, monkeypatch):
    """Each test has the light theme, and settings, data and cache folders of its own."""
    home = tmp_path_factory.mktemp("home")
    for kind in "DATA", "CONFIG", "CACHE":
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    theme.choose("light")
    monkeypatch.setattr(long_edit, "PATIENCE", 60)  # so that a busy machine shows no dialog
    return home


@pytest.fixture
def jobs(qapp):
    runner = JobRunner()
    yield runner
    runner.shutdown()


@pytest.fixture
def person(qapp):
    """Someone at the whole window. It leaves no thread behind when it closes."""
    from tests.annotator.workbench import Person, wait_until

    before = set(threading.enumerate())
    someone = Person()
    yield someone
    someone.leave()
    with suppress(AssertionError):
        wait_until(lambda: set(threading.enumerate()) <= before, timeout=10)
    frames = sys._current_frames()
    left = {each.name: traceback.format_stack(frames.get(each.ident)) for each in set(threading.enumerate()) - before}
    assert not left, "".join(f"{name} is still running:\n{''.join(stack[-8:])}" for name, stack in left.items())


@pytest.fixture
def blank_set(tmp_path):
    """Thirty small images with no labels, for tests that need no model."""
    folder = tmp_path / "images"
    folder.mkdir()
    for number in range(30):
        write_image(folder / f"f{number}.png", np.full((48, 64), 8 * number, np.uint8))
    return folder
