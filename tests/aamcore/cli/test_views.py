import csv
import json
import shutil

import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore.cli import main

HEADS = sample_sets.folder("heads")


def aamc(*words):
    return main(["views", *map(str, words)])


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    header, *rows = (HEADS / "angles.csv").read_text().splitlines()
    (folder / "angles.csv").write_text("\n".join([header, *(f"{HEADS}/{row}" for row in rows[:62])]))
    assert aamc("build", folder / "angles.csv", folder / "new" / "heads") == 0
    return folder / "new" / "heads"


def test_angle_prints_a_row_for_every_image(models, tmp_path, capsys):
    odd = shutil.copyfile(HEADS / "person16-08.jpg", tmp_path / "a, b.jpg")
    truth = {row["file"]: row["angle"] for row in csv.DictReader((HEADS / "angles.csv").read_text().splitlines())}
    capsys.readouterr()
    assert aamc("angle", models, odd, tmp_path / "gone.png") == 1
    out, err = capsys.readouterr()
    found, gone = csv.DictReader(out.splitlines())
    assert found["file"] == str(odd)
    assert float(found["angle"]) == pytest.approx(float(truth["person16-08.jpg"]), abs=6)
    assert gone["angle"] == ""
    assert "gone.png" in err


def test_angle_declines_a_picture_with_no_head_and_the_file_names_nobody(models, capsys):
    pictures = sample_sets.folder("heart") / "patient01.png", sample_sets.folder("lizards") / "lizard01.jpg"
    capsys.readouterr()
    assert aamc("angle", models, *pictures) == 1
    assert [row["angle"] for row in csv.DictReader(capsys.readouterr().out.splitlines())] == ["", ""]
    assert b"person" not in models.read_bytes()


def test_track_writes_every_frame_and_keeps_the_labels(models, tmp_path, capsys):
    clip = sample_sets.copy("turn", tmp_path / "turn")
    label = (clip.parent / "turn.0045.asf").read_bytes()
    capsys.readouterr()
    assert aamc("track", models, clip, "--out", clip.parent, "--json") == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["frames"], report["lost"], report["switches"]) == (91, [], 4)
    rows = csv.DictReader((clip.parent / "turn.views.csv").read_text("utf-8-sig").splitlines())
    assert np.abs([float(row["angle"]) for row in rows] - sample_sets.angles("turn")).mean() < 4
    assert (clip.parent / "turn.0045.asf").read_bytes() == label
    profile = aamcore.read_shape(clip.parent / "turn.0090.asf")
    assert profile.origin is aamcore.Origin.PROPOSAL
    assert 10 < (profile.states == aamcore.PointState.OCCLUDED).sum() < 35


def test_predict_writes_views_side_by_side_and_never_over_its_image(models, tmp_path):
    image = shutil.copyfile(HEADS / "person17-01.jpg", tmp_path / "face.jpg")
    assert aamc("predict", models, image, "--angle", -80, 80, "--out", tmp_path / "views.png") == 0
    left, right = np.hsplit(aamcore.read_image(tmp_path / "views.png"), 2)
    assert left.any()
    assert np.array_equal(left, right[:, ::-1])
    assert aamc("predict", models, image, "--out", image) == 2
    other = shutil.copyfile(image, tmp_path / "other.jpg")
    assert aamc("predict", models, image, "--out", other) == 1
    assert image.read_bytes() == other.read_bytes() == (HEADS / "person17-01.jpg").read_bytes()


def test_build_does_not_replace_its_table(models, capsys):
    table = models.parent.parent / "angles.csv"
    assert aamc("build", table, table) == 1
    assert "not replaced" in capsys.readouterr().err
    assert table.read_text().startswith("file,")
