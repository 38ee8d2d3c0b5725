import pytest

from annotator import theme
from annotator.jobs import JobRunner


@pytest.fixture(autouse=True)
def own_home(qapp, tmp_path_factory, monkeypatch):
    """Each test has the light theme, and settings, data and cache folders of its own."""
    home = tmp_path_factory.mktemp("home")
    for kind in "DATA", "CONFIG", "CACHE":
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    theme.choose("light")
    return home


@pytest.fixture
def jobs(qapp):
    runner = JobRunner()
    yield runner
    runner.shutdown()
