import pytest

from aamcore.labelset import LabelSet
from tests.aamcore.morphometry.specimens import make_specimens


@pytest.fixture
def labels(tmp_path):
    with LabelSet.open(make_specimens(tmp_path / "set")) as opened:
        yield opened
