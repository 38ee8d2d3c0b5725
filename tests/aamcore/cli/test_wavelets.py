import json

import numpy as np
import pytest

import aamcore
from aamcore import media
from aamcore.cli import main
from tests.aamcore.wavelets.clips import affine_clip, sample_face

IMAGE, SHAPE = sample_face(2)
IMAGES, TRUTH = affine_clip(IMAGE, SHAPE.points, frames=12)


@pytest.fixture(autouse=True)
def video(tmp_path, monkeypatch):
    """With a true label on frame 3, and a false one on frame 8."""
    monkeypatch.chdir(tmp_path)
    media.write_video("clip.mp4", IMAGES, 25)
    for index, points in (3, TRUTH[3]), (8, TRUTH[8] + 9):
        aamcore.write_shape(f"clip.{index:04d}.asf", SHAPE.with_points(points), "clip.mp4", IMAGE.shape[::-1])


def aamc(line):
    return main(line.split())


def written(folder):
    return [aamcore.read_shape(f"{folder}/clip.{index:04d}.asf", IMAGE.shape[::-1]) for index in range(12)]


def errors(shapes):
    return np.linalg.norm([shape.points for shape in shapes] - TRUTH, axis=2).mean(axis=1)


def test_track_starts_from_the_first_label_and_writes_every_frame(capsys):
    assert aamc("wavelets track clip.mp4 --wavelets 16 --out out --json") == 0
    assert json.loads(capsys.readouterr().out)["keyframes"] == [3]
    assert errors(written("out")).max() < 1
    assert all(shape.origin.is_machine_output for shape in written("out"))


def test_propagate_starts_afresh_at_each_label():
    assert aamc("propagate clip.mp4 --wavelets 24 --out out") == 0
    assert (errors(written("out")) > 5).tolist() == [False] * 8 + [True] * 4


def test_a_box_is_tracked_and_replaces_no_label(tmp_path, capsys):
    before = {path: path.read_bytes() for path in tmp_path.glob("*.asf")}
    assert aamc("wavelets track clip.mp4 --box 100 100 90 80 --frame 1 --out .") == 0
    assert written(".")[1].points == pytest.approx(np.array([[100, 100], [190, 100], [190, 180], [100, 180]]), abs=0.01)
    assert {path: path.read_bytes() for path in before} == before
    assert capsys.readouterr().err.count("left alone") == 2


def test_the_reconstruction_nears_the_region(capsys):
    assert aamc("wavelets reconstruct clip.mp4 --out growth.png --wavelets 12 --json") == 0
    assert len(json.loads(capsys.readouterr().out)["explained"]) == 12
    *steps, region = np.hsplit(aamcore.read_image("growth.png").astype(float), 6)
    assert (np.diff([np.std(step - region) for step in steps]) < 0).all()


def test_the_picture_replaces_neither_its_source_nor_another_file():
    media.write_image("face.png", IMAGE)
    assert aamc("wavelets reconstruct face.png --out face.png --box 100 100 90 80") == 2
    assert aamc("wavelets reconstruct clip.mp4 --out face.png") == 1
    assert np.array_equal(aamcore.read_image("face.png"), IMAGE)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wavelets track clip.mp4 --wavelets 0", "above 0"),
        ("wavelets track clip.mp4 --wavelets 9999", "at most 256"),
        ("wavelets track clip.mp4 --frame 12", "no frame 12"),
        ("wavelets track clip.mp4 --frame 5", "no label on frame 5"),
        ("wavelets track clip.mp4 --box 900 0 50 50", "outside the picture"),
        ("wavelets track clip.mp4 --box 0 0 nan 50", "A box needs"),
        ("propagate clip.mp4 --wavelets 16 --search classic", "one or the other"),
    ],
)
def test_a_mistake_is_named(line, cause, capsys, tmp_path):
    assert aamc(f"{line} --out out") != 0
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))
