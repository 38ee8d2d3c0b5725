import json
import shlex
import shutil

import pytest

import aamcore
from aamcore import media
from aamcore.cli import main
from tests.aamcore import blobs
from tests.aamcore.cli.small_set import ACF, EXAMPLES


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modes")
    (folder / "set").mkdir()
    for example in EXAMPLES:
        path = folder / "set" / example.name
        media.write_image(path, example.image)
        aamcore.write_shape(path.with_suffix(".asf"), example.shape, example.name, (blobs.SIZE, blobs.SIZE), False)
    (folder / "quick.acf").write_text(ACF)
    assert main(["b", str(folder / "set"), "png", str(folder / "blob"), str(folder / "quick.acf")]) == 0
    return folder


@pytest.fixture
def aamc(original, tmp_path, monkeypatch, capsys):
    """Runs a command line in a copy of the set. Returns its JSON, or for a failure its message."""
    shutil.copytree(original, tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")

    def run(line, status=0):
        capsys.readouterr()
        found = main(shlex.split(line))
        out, error = capsys.readouterr()
        assert found == status, error
        return error if status else json.loads(out) if "--json" in line else out

    return run
