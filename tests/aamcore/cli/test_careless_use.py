import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import aamcore
from aamcore import PointState, Shape, formats, media, tracking
from aamcore.cli.outputs import RECORD
from tests.aamcore import blobs
from tests.aamcore.cli.small_set import EXAMPLES, names

DOCUMENTING = "\n".join(map(str, [2, 0, 0, 0, 1, 1, 1, 1, 1, 95, 95, 95, 1, 1]))
QUICK = "--search classic"


@pytest.fixture(autouse=True)
def more_inputs(aamc):
    Path("all.acf").write_text(DOCUMENTING)
    media.write_video("clip.avi", [EXAMPLES[0].image] * 2, 25)


@pytest.mark.parametrize(
    ("line", "theirs"),
    [
        ("b set old", "old.amf"),
        ("b set m all.acf", "shapes.m"),
        ("b set m all.acf", "modelvar.bmp"),
        ("b set m all.acf", "registration.avi"),
        ("c set/blob00.png set/blob01.png", "set/blob01.png"),
        ("sm clip.avi png", "clip.0001.png"),
        ("s blob set/blob00.png holiday.avi", "holiday.avi"),
        (f"s blob set/blob00.png {QUICK}", "set/blob00.png_opt.bmp"),
        (f"e blob set/blob00.png {QUICK}", "set/blob00_exp1_c.m"),
        ("e blob set", "set/results_by_search.csv"),
        ("loo set --out .", "lbs.txt"),
        ("t blob clip.avi --out .", "init.bmp"),
        ("m blob shape", "shape01.avi"),
        ("m blob shape 1 3 --scores", "shape_scores.csv"),
        ("r blob set", "set/fdx.m"),
        ("w set/blob00.png 1", "set/blob00.ann.bmp"),
        ("quality blob", "quality.svg"),
        ("convergence blob set", "convergence.svg"),
    ],
)
def test_a_file_of_the_users_is_never_replaced(aamc, line, theirs):
    Path(theirs).write_text("mine")
    error = aamc(line, 1)
    assert Path(theirs).name in error and "left alone" in error
    assert Path(theirs).read_text() == "mine"


@pytest.mark.parametrize(
    "line",
    ["b set blob all.acf", "c set/blob00.png a.bmp", "sm clip.avi", f"t blob clip.avi {QUICK}", "m blob shape 1 3"],
)
def test_a_command_can_be_run_again_even_in_a_copy_of_the_folder(aamc, line, monkeypatch):
    aamc(line)
    monkeypatch.chdir(shutil.copytree(".", "../copy", copy_function=shutil.copyfile))
    aamc(line)


def test_a_result_that_was_edited_is_the_users(aamc):
    aamc("w set/blob00.png")
    aamc("w set/blob00.png 2")
    media.write_image("set/blob00.ann.bmp", 255 - aamcore.read_image("set/blob00.ann.bmp"))
    assert "left alone" in aamc("w set/blob00.png 2", 1)
    Path(RECORD).write_text("[")
    assert "left alone" in aamc("b set blob", 1)


def test_after_ctrl_c_nothing_is_half_written_and_the_command_can_be_run_again(aamc, monkeypatch):
    def interrupted(model, image, search, real=tracking.search_from):
        if np.array_equal(image, EXAMPLES[2].image):
            raise KeyboardInterrupt
        return real(model, image, search=search)

    with monkeypatch.context() as patch:
        patch.setattr(tracking, "search_from", interrupted)
        assert aamc(f"s blob set {QUICK}", 130) == "aamc: Stopped.\n"
    assert names("set", ".*") == [RECORD]
    assert len(aamc(f"s blob set {QUICK} --json")["searches"]) == 4


@pytest.mark.parametrize("line", ["e blob set", "s blob set", "b set set/m"])
def test_a_read_only_folder_is_one_error_before_any_work(aamc, line, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "set")  # root may write anywhere
    error = aamc(line, 1)
    assert error.count("\n") == 1 and "read-only" in error and "--out" in error


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s set/blob00.png blob.amf", "A model belongs where"),
        ("e set blob.amf", "A model belongs where"),
        ("b png set m", "in that order"),
        ("b set png m blob.amf", "'blob.amf' is no ACF"),
        ("b set models/", "Give the model a name"),
        ("s blob set/blob00.png steps.mov", ".avi"),
        ("s blob set/blob00.png set/blob00.asf", ".avi"),
        ("e blob set pseudo auto", "two choices"),
        ("e blob set 1 --measure 2", "two choices"),
        ("c set/blob00.png copy", ".png"),
        ("sm clip.avi dcm", ".png"),
        ("m blob shape 1 2", "from 3"),
    ],
)
def test_a_slip_is_explained_and_writes_nothing(aamc, line, message):
    before = set(Path().rglob("*"))
    assert message in aamc(line, 2)
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize("line", ["help b", "-help build"])
def test_help_may_come_first(aamc, line):
    assert aamc(line).startswith("usage: aamc build")


def test_results_lead_to_their_own_image_wherever_they_are(aamc):
    aamc(f"s blob set/blob00.png MOVIE {QUICK}")
    assert names("set", "*.avi") == ["blob00.png_search.avi"]
    aamc("w set/blob00.png_opt.asf")
    aamc(f"t blob clip.avi --out 'far/à way' {QUICK}")
    result = Path("far/à way/clip.0001.asf")
    assert formats.find_host(result, formats.read_asf(result).host).samefile("clip.avi")


def test_what_the_original_program_left_in_a_set_is_passed_over(aamc):
    Path("set/__evaluation__").mkdir()
    for name in ("blob00.png_opt.asf", "__evaluation__/blob00_exp1.asf"):
        Path("set", name).write_text(Path("set/blob00.asf").read_text().replace("AAM Workbench", "AAM-API"))
    assert aamc("b set m --json")["examples"] == 4


@pytest.mark.parametrize("line", ["e blob set pseudo", "loo set quick.acf pseudo"])
def test_labels_with_points_that_are_not_placed(aamc, line):
    shapes: list[Shape] = [
        EXAMPLES[0].shape.with_state([1], PointState.MISSING).with_state([4], PointState.OCCLUDED),
        EXAMPLES[1].shape.with_state(range(1, 14), PointState.MISSING),
    ]
    for example, shape in zip(EXAMPLES, shapes, strict=False):
        aamcore.write_shape(Path("set", example.name).with_suffix(".asf"), shape, example.name, (blobs.SIZE,) * 2)
    figures = aamc(f"{line} {QUICK} --json")
    assert figures["images"] == 3
    assert None not in [value for search in figures["searches"] for value in search.values()]
    assert figures["summary"]["point_to_point"]["median"] < 3
