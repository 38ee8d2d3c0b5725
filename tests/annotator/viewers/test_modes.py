from xml.etree import ElementTree

import numpy as np
import pytest

import aamcore
from tests.annotator import events
from tests.annotator.viewers.looking import choose, export, move_points, small_faces, visit, words_on
from tests.annotator.workbench import wait_until


@pytest.fixture
def faces(tmp_path):
    return small_faces(tmp_path / "faces")


def test_every_page_of_a_set_with_no_labels_says_what_to_do(person, blank_set):
    person.open(blank_set)
    for view, tabs in (
        ("Modes", ["Sweep", "Scatter", "Synthesis", "Search"]),
        ("Review", ["Suspects", "Patches", "Evaluation"]),
    ):
        for tab in tabs:
            page = visit(person, view, tab)
            assert not page.has_content and "Label view" in words_on(page), tab
            person.press("Space")


def test_modes_appear_with_the_second_label(person, tmp_path):
    page = visit(person.open(small_faces(tmp_path / "faces", labelled=1)), "Modes")
    assert "Label another image" in words_on(page) and not page.export.isEnabled()
    person.press("Alt+2").go_to(1).press("Return").wait()
    assert len(visit(person, "Modes").modes) == 1


def test_sweeping_sliding_and_sampling(person, faces):
    page = visit(person.open(faces), "Modes")
    mean = page.stage.scene.image
    events.click(page.strips, page.strips.row_area(1).center())
    wait_until(lambda: page.sigmas[1] > 0.5)
    person.press("Space")
    assert not page.playback.playing and np.count_nonzero(page.sigmas) == 1
    assert page.sliders.sliders[1].value() > 0 and not np.array_equal(page.stage.scene.image, mean)

    slider = page.sliders.sliders[0]
    events.drag(slider, None, (0, slider.height() / 2))
    assert page.sigmas[0] == -3 and page.sigmas[1] > 0.5
    events.click(page.random)
    assert np.count_nonzero(page.sigmas) == len(page.modes)
    events.click(page.reset)
    assert np.array_equal(page.stage.scene.image, mean)

    events.click(page.kinds.buttons["shape"])
    events.click(page.arrows, (8, page.arrows.height() / 2))
    tails, heads = page.stage.scene.arrows.transpose(1, 0, 2)
    events.drag(slider, None, (slider.width(), slider.height() / 2))
    assert page.stage.scene.shape.points == pytest.approx(heads) != tails


def test_a_sweep_goes_on_through_a_retrain_and_stops_when_hidden(person, faces):
    page = visit(person.open(faces), "Modes")
    person.press("Space", "Ctrl+R").wait()
    assert page.playback.playing and page.modes.model is person.document.model
    person.press("Alt+2")
    assert not page.playback.playing


def test_the_label_that_makes_a_mode_is_one_click_away(person, faces):
    move_points(faces, 4, lambda points: np.add.at(points, 30, [110, 0]))
    page = visit(person.open(faces), "Modes", "Scatter")
    events.click(page.kinds.buttons["shape"])
    assert person.labels.frames.name(4) in page.warning.text()
    events.click(page.open_maker)
    assert person.window.labelling and person.document.index == 4

    page = visit(person, "Modes")
    choose(page.up, page.up.itemText(2))
    person.come_back()
    person.wait()
    events.click(page.chart.view, page.chart.place_of(*page.modes.scores[7, [0, 2]]))
    assert person.window.labelling and person.document.index == 7

    events.click(visit(person, "Modes").ends[1].lows[0].view)
    assert person.document.index == page.modes.scores[:, 2].argmin()
    assert visit(person, "Modes", "Sweep").modes.kind == "shape"


def test_synthesis_and_search_follow_the_frame(person, faces):
    page = visit(person.open(faces), "Modes", "Synthesis")
    first = page.views[0].scene.image
    assert "was trained on this image" in page.note.text()
    person.press(*["Right"] * 8).wait().wait()
    assert "has not seen" in page.note.text() and not np.array_equal(page.views[0].scene.image, first)

    page = visit(person, "Modes", "Search")
    assert page.playback.playing
    page.playback.set_steps(len(page.replay.steps))
    events.drag(page.playback.slider, (6, 8), (page.playback.slider.width(), 8))
    assert not page.playback.playing
    assert page.view.scene.shape.points == pytest.approx(page.replay.steps[page.playback.step])
    assert page.playback.step == len(page.replay.steps) - 1


def test_exports(person, faces, tmp_path):
    page = visit(person.open(faces), "Modes")
    export(person, page, "Strips", tmp_path / "strips")
    strips = aamcore.read_image(tmp_path / "strips.png")
    assert strips.shape[1] == 2 * page.strips.width() and strips.std() > 20
    export(person, page, "Variance", tmp_path / "variance.svg")
    assert "mode" in "".join(ElementTree.parse(tmp_path / "variance.svg").getroot().itertext())
    export(person, page, "Scores", tmp_path / "scores")
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 9
    for video in tmp_path / "sweep.mp4", tmp_path / "sweep.gif":
        export(person, page, "Sweep", video)
        with aamcore.open_frames(video) as frames:
            assert len(frames) == 100 and np.abs(frames[25].astype(int) - frames[75]).mean() > 2
