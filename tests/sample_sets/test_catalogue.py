import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import sample_sets
from aamcore.labelset import LabelSet
from aamcore.media import open_frames
from aamcore.support.errors import AamError, StorageError
from sample_sets import render

NAMES = [sample.name for sample in sample_sets.SETS]


def test_the_sets_are_small():
    files = sample_sets.folder("heads").parent.rglob("*")
    assert sum(file.stat().st_size for file in files if file.is_file()) < 6_000_000


@pytest.mark.parametrize("name", NAMES)
def test_labels_are_the_truth_and_leave_work_to_do(name):
    truth = sample_sets.truth(name)
    with LabelSet.open(sample_sets.folder(name), read_only=True) as labels:
        assert len(truth) == len(labels) == len(sample_sets.angles(name))
        assert 0 < len(labels.keyframes()) < len(labels)
        assert not labels.snapshot.strays
        for index, label in labels.keyframes().items():
            np.testing.assert_allclose(label.points, truth[index].points, atol=1e-3)
            np.testing.assert_array_equal(label.states, truth[index].states)
        width, height = labels.frames.size(0)
    points = np.array([shape.points for shape in truth.values()])
    assert not ((points <= 0) | (points >= (width - 1, height - 1))).any()


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("talking", lambda: next(render.talking_clip(12))),
        ("turn", lambda: next(render.turn_clip(30))),
        ("heads", lambda: render.portrait(40, sample_sets.angles("heads")[0], seed=1)),
        ("faces", lambda: render.portrait(41, sample_sets.angles("faces")[0])),
        ("lizards", lambda: render.lizard(0)),
        ("heart", lambda: render.heart_slice(1)),
    ],
)
def test_the_renderer_still_makes_the_shipped_data(name, first):
    picture = first()
    with open_frames(sample_sets.folder(name)) as frames:
        assert frames[0].dtype == picture.image.dtype
        assert np.abs(frames[0].astype(float) - picture.image).mean() < 4  # what compression loses
    np.testing.assert_allclose(sample_sets.truth(name)[0].points, picture.shape.points, atol=0.01)
    assert sample_sets.scheme(name) == picture.shape.scheme


def test_every_labelled_head_has_a_person_and_its_true_angle():
    with (sample_sets.folder("heads") / "angles.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    angles = sample_sets.angles("heads")
    with LabelSet.open(sample_sets.folder("heads"), read_only=True) as labels:
        expected = {labels.frames.name(index): angles[index] for index in labels.labelled}
    assert {row["file"]: float(row["angle"]) for row in rows} == expected
    people = {row["person"] for row in rows}
    assert len(people) == 16
    for person in people:
        own = [float(row["angle"]) for row in rows if row["person"] == person]
        assert np.histogram(own, [-90, -70, -25, 25, 70, 90])[0].all()


def test_the_clip_is_covered_once_between_keyframes():
    covered = sample_sets.covered("talking")
    assert covered == list(range(covered[0], covered[-1] + 1))
    assert max((~sample_sets.truth("talking")[index].placed).mean() for index in covered[::4]) > 0.5
    with LabelSet.open(sample_sets.folder("talking"), read_only=True) as labels:
        assert not set(labels.labelled) & set(covered)
        assert labels.labelled[0] < covered[0] < labels.labelled[-1]


@pytest.mark.parametrize("name", ["talking", "heart"])
def test_a_copy_has_the_names_and_mirror_pairs(name, tmp_path):
    opened = sample_sets.copy(name, tmp_path / "new" / name)
    assert opened.is_file() == (name == "talking")
    with LabelSet.open(opened) as labels:
        assert labels.writable
        assert labels.scheme == sample_sets.scheme(name)
    assert [path.name for path in (tmp_path / "new").iterdir()] == [name]


def test_a_second_copy_keeps_every_edit(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    folder = sample_sets.copy("heart")
    assert folder.is_relative_to(tmp_path)
    (folder / "patient01.asf").write_text("edited")
    (folder / "patient03.asf").unlink()
    assert sample_sets.copy("heart") == folder
    assert (folder / "patient01.asf").read_text() == "edited"
    assert not (folder / "patient03.asf").exists()


def test_a_copy_can_fill_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert sample_sets.copy("turn", ".") == Path("turn.mp4")
    assert Path("turn.mp4").is_file()


def test_a_copy_stays_out_of_a_folder_of_other_files(tmp_path):
    (tmp_path / "mine.asf").write_text("mine")
    with pytest.raises(StorageError, match="other files"):
        sample_sets.copy("heart", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.asf"]


def test_a_failed_copy_leaves_nothing(tmp_path, monkeypatch):
    def fill_the_disk(source, target):
        target.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    with pytest.raises(StorageError, match="No space"):
        sample_sets.copy("heart", tmp_path / "heart")
    assert not list(tmp_path.iterdir())


def test_an_unknown_name_lists_the_sets():
    with pytest.raises(AamError, match="talking, faces"):
        sample_sets.folder("../render")
