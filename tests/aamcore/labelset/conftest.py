import pytest

from aamcore.labelset import LabelSet
from tests.aamcore.labelset.sets import make_folder


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def folder(tmp_path):
    """Six images, of which the first three are labelled."""
    return make_folder(tmp_path / "set")


@pytest.fixture
def labels(folder):
    with LabelSet.open(folder) as opened:
        yield opened
