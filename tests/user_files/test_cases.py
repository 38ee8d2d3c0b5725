"""Small synthetic files as other tools write them. Each case's `expected.json` says what it is, and has the answer."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from aamcore.cli import main
from aamcore.labelset import LabelSet
from aamcore.media import open_frames

CASES = {
    path.parent.name: json.loads(path.read_text("utf-8"))
    for path in Path(__file__).parent.glob("cases/*/expected.json")
}


def of_kind(kind):
    return pytest.mark.parametrize("case", sorted(name for name in CASES if CASES[name]["kind"] == kind), indirect=True)


@pytest.fixture
def case(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("cases") / request.param, tmp_path / "case"))
    return {"target": "images"} | CASES[request.param]


@of_kind("pixels")
def test_pixels(case):
    with open_frames(case["source"]) as frames:
        assert len(frames) == case["frames"]
        assert [frames[frame][y, x].tolist() for frame, x, y, _ in case["samples"]] == [
            row[3] for row in case["samples"]
        ]


@of_kind("import")
def test_import(case, capsys):
    status = main(["import", case["source"], case["target"], *case.get("options", ())])
    said = "".join(capsys.readouterr()).lower()
    with LabelSet.open(case["target"], read_only=True) as labels:
        found, scheme = {}, labels.scheme
        for key, shape in labels.snapshot.usable_labels.items():
            found.setdefault(str(key.frame) if labels.frames.is_sequence else labels.frames.name(key.frame), []).append(
                shape
            )
    assert case.get("cause", "") in said
    if case.get("refuse") and status == 1:
        assert not found
        assert case["cause"] != "encoding"  # a refusal would do, but these are read
        return
    assert (status, found.keys()) == (0, case["points"].keys())
    for name, objects in case["points"].items():
        right = [[point or [np.nan, np.nan] for point in points] for points in objects]
        np.testing.assert_allclose([shape.points for shape in found[name]], right, atol=0.01)
    assert [landmark.name for landmark in scheme.landmarks] == case.get("names") or "names" not in case


@of_kind("roundtrip")
def test_round_trip(case):
    assert main(["import", case["source"], case["target"]]) == 0
    assert main(["export", case["target"], "out", "--format", case["format"], "--no-images"]) == 0
    (written,) = (path for path in Path("out").glob("[!.]*") if path.name != "sliders.csv")
    assert [part for part in case["contains"] if part not in written.read_text("utf-8")] == []
