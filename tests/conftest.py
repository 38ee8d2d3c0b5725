import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["AAM_WEIGHTS"] = "none"  # only the tests that ask for the `pretrained` fixture pay for the networks
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real images and labels, which is not part of the project."""
    folder = os.environ.get("AAM_REAL_DATA")
    if not folder:
        pytest.skip("AAM_REAL_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture
def pretrained(monkeypatch):
    """Models that the test trains use the pretrained networks."""
    from aamcore.backbone import available_backbone

    monkeypatch.delenv("AAM_WEIGHTS")
    if available_backbone("full") != "full":
        pytest.skip("the pretrained weights cannot be downloaded")
