import json

import numpy as np
import pytest

import aamcore
import sample_sets
from aamc import main
from aamcore.shapes import Origin


def test_the_demo_writes_every_frame_but_a_label_and_reports_their_error(tmp_path, capsys):
    out, label = tmp_path, tmp_path / "talking.0050.asf"
    label.write_bytes(mine := (sample_sets.folder("talking") / label.name).read_bytes())
    assert main(["demo", str(out), "--json"]) == 0
    printed = capsys.readouterr()
    report, truth = json.loads(printed.out), sample_sets.truth("talking")
    assert label.read_bytes() == mine and "1 label" in printed.err

    shapes = [aamcore.read_shape(path, (480, 360)) for path in sorted(out.glob("*.asf"))]
    assert len(shapes) == len(truth)
    assert shapes[7] == aamcore.read_shape(out / "talking.0007.asf")  # its host is beside it
    keyframes = [index for index, shape in enumerate(shapes) if shape.origin is Origin.KEYFRAME]
    assert sorted([50, *keyframes]) == report["keyframes"]
    assert [index for index, shape in enumerate(shapes) if not shape.origin.is_machine_output] == [50]
    scored = truth.keys() - {*report["keyframes"], *sample_sets.covered("talking")}
    misses = [np.linalg.norm(shapes[i].points - truth[i].points, axis=1)[truth[i].placed] for i in scored]
    error = np.mean([np.nanmean(each) for each in misses])  # a point beside the hand may be written as out of sight
    assert report["error"]["mean_pixels"] == pytest.approx(error, abs=0.02)
    assert report["error"]["mean_percent"] < 2

    with aamcore.open_frames(report["overlay"]) as overlay:
        assert len(overlay) == len(truth)
    tiles = np.hsplit(aamcore.read_image(report["modes"]).astype(float), 6)
    assert np.abs(tiles[0] - tiles[2]).mean() > 5


def test_the_demo_refuses_a_folder_with_another_clip_of_its_name(tmp_path, capsys):
    (tmp_path / "talking.mp4").write_bytes(b"mine")
    assert main(["demo", str(tmp_path)]) == 1
    assert "not the sample clip" in capsys.readouterr().err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


@pytest.mark.parametrize("name", ["talking-overlay.mp4", "talking-modes.png"])
def test_the_demo_replaces_no_picture_of_the_users(tmp_path, capsys, name):
    (tmp_path / name).write_bytes(b"mine")
    assert main(["demo", str(tmp_path)]) == 1
    message = capsys.readouterr().err
    assert name in message
    assert "--out" not in message  # the demo has no such option
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
