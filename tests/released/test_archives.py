"""The model, views, behaviour and scheme files of release 0.1 open whole."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

import aamcore
import sample_sets
from aamcore import behaviour, views
from aamcore.shapes import load_layout, save_layout

OLD = Path(__file__).parent / "0.1"
EXPECTED = json.loads((OLD / "archives.json").read_text())
values = runpy.run_path(str(OLD / "write_archives.py"))["values"]


def assert_holds(found, expected, where):
    """Records may have gained fields since."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}[{index}]")
    else:
        assert found == (pytest.approx(expected, rel=1e-4, abs=2e-6) if isinstance(expected, float) else expected), (
            where
        )


def test_they_give_the_values_that_their_release_gave():
    assert_holds(values(OLD), EXPECTED, "files")


def without_examples(found):
    """What a file of today still holds of them."""
    hidden = ("exemplars", "angles", "video")
    if isinstance(found, dict):
        return {key: without_examples(value) for key, value in found.items() if key not in hidden}
    return list(map(without_examples, found)) if isinstance(found, list) else found


def test_a_model_that_is_saved_with_its_examples_gives_them_all_again(tmp_path):
    shutil.copytree(OLD, tmp_path, dirs_exist_ok=True)
    aamcore.save_model(aamcore.load_model(OLD / "heart.amf"), tmp_path / "heart.amf", with_examples=True)
    assert_holds(values(tmp_path), EXPECTED, "files")


def test_saved_again_they_give_all_that_is_not_of_a_single_example(tmp_path):
    for name, load, save in [
        ("heart.amf", aamcore.load_model, aamcore.save_model),
        ("heart.scheme.json", load_layout, save_layout),
        ("heads.views", views.load_views, views.save_views),
        ("talking.behaviour", behaviour.load_behaviour, behaviour.save_behaviour),
    ]:
        save(load(OLD / name), tmp_path / name)
    expected = without_examples(EXPECTED)
    del expected["model"]["held_out"]  # it is now that of unaided searches
    assert_holds(values(tmp_path), expected, "files")


def test_the_model_still_fits():
    heart = sample_sets.folder("heart")
    image, truth = aamcore.read_image(heart / "patient01.png"), load_layout(OLD / "heart.scheme.json").points
    fit = aamcore.fit(aamcore.load_model(OLD / "heart.amf"), image, start=truth + 4)
    assert abs(fit.points - truth).mean() < 2
