import pytest

from tests.annotator.canvas.scenes import make_set


@pytest.fixture
def newcomer(person, tmp_path):
    """On the first of three images, with no labels."""
    return person.open(make_set(tmp_path / "set", []))


@pytest.fixture
def labeller(person, tmp_path):
    """On the first of three images. The first two have labels."""
    return person.open(make_set(tmp_path / "set", [0, 1])).press("Home").wait()
