import json
import shutil

import numpy as np
import pytest

import aamcore
import sample_sets
from aamcore.cli import main
from tests.aamcore.behaviour.clips import film, mouth, syllables


def aamc(*words):
    return main(["behaviour", *map(str, words)])


@pytest.fixture
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    film(tmp_path / "a.mp4", [mouth(opening) for opening in syllables(80)], labelled=[0, 5, 30, 61])
    return tmp_path / "a.mp4"


def test_a_few_labels_become_a_movie_with_a_shape_for_each_frame(clip, tmp_path, capsys):
    before = set(tmp_path.iterdir())
    assert aamc("learn", clip, "a.behaviour", "--groups", 3, "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["frames"] + len(figures["left_out"]), figures["groups"]) == (80, 3)
    assert set(tmp_path.iterdir()) - before == {tmp_path / "a.behaviour"}

    assert aamc("generate", "a.behaviour", "new.mp4", "--frames", 45, "--seed", 2, "--out", "shapes") == 0
    shapes = [aamcore.read_shape(path) for path in sorted((tmp_path / "shapes").iterdir())]
    with aamcore.open_frames("new.mp4") as frames:
        assert len(frames) == len(shapes) == 45
        dark = [(np.abs(image[..., 0] - 40.0) < 15).sum() for image in frames]
    assert all(shape.origin.is_machine_output for shape in shapes)
    assert np.corrcoef(dark, [np.ptp(shape.points[:, 1]) for shape in shapes])[0, 1] > 0.9


def test_two_videos_give_two_movies_and_no_label_or_labelled_video_is_replaced(clip, tmp_path, capsys):
    film(tmp_path / "b.mp4", [mouth(opening) for opening in syllables(80, seed=1)], labelled=range(80))
    assert aamc("learn", clip, "both", "--with", "b.mp4") == 0
    (tmp_path / "shapes").mkdir()
    label = shutil.copyfile(tmp_path / "a.0005.asf", tmp_path / "shapes" / "new.0005.asf")
    assert aamc("generate", "both", "new.avi", "--frames", 9, "--out", "shapes") == 0
    assert "is a label" in capsys.readouterr().err
    assert label.read_bytes() == (tmp_path / "a.0005.asf").read_bytes()
    assert len(aamcore.open_frames("new-2.avi")) == len(list(tmp_path.glob("shapes/new-2.*.asf"))) == 9
    assert aamc("generate", "both", "b.mp4") == 1
    assert "left alone" in capsys.readouterr().err
    assert aamc("generate", "both", "new.avi", "--frames", 3) == 0


def test_slips_get_a_sentence(clip, tmp_path, capsys):
    shutil.copyfile(clip, "bare.mp4")
    for words, cause in (
        (["learn", "bare.mp4", "out"], "has no labels"),
        (["learn", clip, "bare.mp4"], "another kind"),
        (["learn", clip, "out", "--depth", 99], "depth"),
        (["learn", sample_sets.folder("faces"), "out"], "is not a video"),
        (["generate", clip, "new.mp4"], "is not an AAM Workbench behaviour file"),
    ):
        assert aamc(*words) == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_generated_shapes_mix_neither_with_an_earlier_run_nor_with_another_video(clip, tmp_path, capsys):
    assert aamc("learn", clip, "learnt") == 0
    assert aamc("generate", "learnt", "new.mp4", "--frames", 6, "--out", "shapes") == 0
    shutil.copyfile("a.0005.asf", "shapes/new.0003.asf")
    assert aamc("generate", "learnt", "new.mp4", "--frames", 2, "--seed", 1, "--out", "shapes") == 0
    assert sorted(path.name for path in tmp_path.glob("shapes/*")) == ["new.0000.asf", "new.0001.asf", "new.0003.asf"]

    before = set(tmp_path.rglob("*"))
    assert aamc("generate", "learnt", "shapes/a.mp4", "--frames", 3, "--out", tmp_path) == 1
    assert "would share its ASF files" in capsys.readouterr().err
    assert aamc("generate", "learnt", clip) == 1
    assert "--out" not in capsys.readouterr().err  # which does not move the movie
    assert set(tmp_path.rglob("*")) == before
