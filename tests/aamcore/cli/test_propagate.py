import json

import numpy as np
import pytest

import aamcore
from aamcore import Example, Origin
from aamcore.cli import main
from aamcore.media import write_video
from tests.aamcore.tracking.puppet import SIZE, performance, texture

FRAMES, TRUTH = performance(30)
HIDDEN = [14, 15, 16, 17]


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "clip" / "puppet.mp4"
    path.parent.mkdir()
    write_video(path, (texture(4).astype(np.uint8) if i in HIDDEN else image for i, image in enumerate(FRAMES)), 25)
    return path


def label(video, *indices):
    for index in indices:
        aamcore.write_shape(video.with_name(f"puppet.{index:04}.asf"), TRUTH[index], video.name, SIZE)


def written(folder):
    return [aamcore.read_shape(path, SIZE) for path in sorted(folder.glob("*.asf"))]


def test_every_frame_is_written_and_marked_as_what_it_is(video, tmp_path, capsys):
    label(video, 2, 8)
    before = sorted(video.parent.iterdir())
    assert main(["propagate", str(video), "--out", str(tmp_path / "out"), "--json"]) == 0
    report, shapes = json.loads(capsys.readouterr().out), written(tmp_path / "out")
    marks = {2: Origin.KEYFRAME, 8: Origin.KEYFRAME} | dict.fromkeys(HIDDEN, Origin.LOST)
    assert [shape.origin for shape in shapes] == [marks.get(index, Origin.PROPOSAL) for index in range(30)]
    assert np.abs(shapes[25].points - TRUTH[25].points).mean() < 1
    assert report["lost"] == HIDDEN
    assert report["next"][0] in HIDDEN
    assert sorted(video.parent.iterdir()) == before


def test_writing_beside_the_video_spares_its_labels(video, capsys):
    label(video, 2)
    before = video.with_name("puppet.0002.asf").read_bytes()
    assert main(["propagate", str(video), "--out", str(video.parent), "--stop-at-failure"]) == 0
    assert "Lost on 1 frame: 14." in capsys.readouterr().out
    assert len(written(video.parent)) == 15
    assert video.with_name("puppet.0002.asf").read_bytes() == before


def test_it_needs_labels_or_a_model(video, tmp_path, capsys):
    command = ["propagate", str(video), "--out", str(tmp_path / "out")]
    assert main(command) == 1
    assert "has no labels" in capsys.readouterr().err
    aamcore.save_model(aamcore.train(Example(FRAMES[i], TRUTH[i]) for i in (0, 8)), tmp_path / "puppet.amf")
    assert main([*command, "--model", str(tmp_path / "puppet.amf")]) == 0
    assert np.abs(written(tmp_path / "out")[25].points - TRUTH[25].points).mean() < 1
