import csv
import json

import numpy as np
import pytest

import aamcore
from aamcore import Example, Origin
from aamcore.cli import main
from aamcore.labelset import Edit
from aamcore.media import write_image, write_video
from sample_sets.render import beetle_clip
from tests.aamcore.tracking.puppet import SIZE, performance, texture

FRAMES, TRUTH = performance(30)
CLIPS = {"a": 0, "b": 16, "c": 4}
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


@pytest.fixture
def study(tmp_path):
    """Three clips, of which the last has no label. Each starts far from where the one before ends."""
    folder = tmp_path / "study"
    folder.mkdir()
    for name, start in CLIPS.items():
        write_video(folder / f"{name}.mp4", FRAMES[start : start + 8], 25)
    with aamcore.LabelSet.open(folder) as labels:
        labels.apply(Edit(labels={0: TRUTH[0], 8: TRUTH[16], 12: TRUTH[20]}))
    return folder


def table(folder):
    with (folder / "landmarks.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def xs(rows):
    return [float(row["x"]) for row in rows]


def test_a_study_becomes_one_table_and_a_second_run_tracks_only_what_changed(study, tmp_path, capsys):
    command = ["propagate", str(study), "--out", str(tmp_path / "out"), "--format", "csv"]
    assert main(command) == 0
    rows = table(tmp_path / "out")
    assert len(rows) == 24 * 12
    truth = [TRUTH[CLIPS[row["image"][0]] + int(row["frame"])].points[int(row["point"])] for row in rows]
    assert np.abs([[float(row["x"]), float(row["y"])] for row in rows] - np.array(truth)).mean() < 0.8
    assert {row["origin"] for row in rows} == {"label", "proposal"}
    assert len({row["score"] for row in rows if row["frame"] == "3"}) > 3

    next((tmp_path / "out" / ".aam-clips").iterdir()).write_bytes(b"cut short")
    capsys.readouterr()
    assert main(command) == 0
    assert "2 of 3 clips were tracked already" in capsys.readouterr().out
    assert xs(table(tmp_path / "out")) == pytest.approx(xs(rows), abs=0.05)

    alone = ["propagate", str(study / "b.mp4"), "--out", str(tmp_path / "alone"), "--format", "csv"]
    assert main(alone) == 0
    own = [row for row in rows if row["image"] == "b.mp4"]
    assert xs(table(tmp_path / "alone")) == pytest.approx(xs(own), abs=0.05)


def test_stills_from_elsewhere_teach_the_model(video, tmp_path, capsys):
    stills = tmp_path / "stills"
    stills.mkdir()
    command = ["propagate", str(video), "--out", str(tmp_path / "out"), "--learn-from", str(stills)]
    for index in 0, 8:
        write_image(stills / f"{index}.png", FRAMES[index])
    assert main(command) == 1
    assert "has no labels to learn from" in capsys.readouterr().err
    for index in 0, 8:
        aamcore.write_shape(stills / f"{index}.asf", TRUTH[index], f"{index}.png", SIZE)
    assert main(command) == 0
    assert np.abs(written(tmp_path / "out")[25].points - TRUTH[25].points).mean() < 1


def test_export_takes_the_results_of_every_track_with_their_names_and_scores(tmp_path):
    clip, video = list(beetle_clip(6)), tmp_path / "set" / "beetles.mp4"
    video.parent.mkdir()
    write_video(video, (picture.image for picture in clip), 25)
    with aamcore.LabelSet.open(video) as labels:
        labels.apply(Edit(labels={(0, ""): clip[0].shapes[0], (0, "male"): clip[0].shapes[1]}))
    assert main(["propagate", str(video), "--out", str(tmp_path / "far" / "out")]) == 0
    assert main(["export", str(tmp_path / "far" / "out"), str(tmp_path / "table"), "--format", "csv"]) == 0
    (row,) = (r for r in table(tmp_path / "table") if (r["object"], r["frame"], r["name"]) == ("male", "5", "tail"))
    assert [float(row["x"]), float(row["y"])] == pytest.approx(clip[5].shapes[1].points[2], abs=1.5)
    assert 0.5 < float(row["score"]) <= 1
