import shutil

import numpy as np
import pytest

import sample_sets
from aamcore import formats
from aamcore.labelset import Status
from annotator.qt import QtWidgets
from annotator.shell.command import Tab
from annotator.viewers.studies.views.table import ANGLE, PERSON
from tests.annotator import events
from tests.annotator.workbench import wait_until
from tests.benchmarks.view_figures import FAR_OFF, point_error


@pytest.fixture
def heads(tmp_path):
    """Three people, with no table."""
    (tmp_path / "heads").mkdir()
    for file in sample_sets.folder("heads").glob("person0[5-7]-*"):
        shutil.copyfile(file, tmp_path / "heads" / file.name)
    return tmp_path / "heads"


def open_page(person, path):
    person.open(path).press("Alt+5").wait()
    return person.window.current_set.viewers[Tab.STUDIES].pages["Views"]


def push(person, page, text):
    [button] = [b for b in page.window().findChildren(QtWidgets.QAbstractButton) if b.text() == text and b.isVisible()]
    events.click(button, (button.width() / 2, button.height() / 2))
    person.wait()


def click_cell(table, row, column, **options):
    middle = table.visualRect(table.rows.index(row, column)).center()
    events.click(table.viewport(), (middle.x(), middle.y()), **options)


def type_in(person, table, text):
    events.key(table, "F2")
    events.type_text(table, text)
    events.key(table, "Return")
    person.wait()


def test_one_click_predicts_tracks_and_then_propagates(person, tmp_path):
    page = open_page(person, sample_sets.copy("turn", tmp_path / "turn"))
    assert not person.window.keymap["tracker_views"].isEnabled()
    push(person, page, "Try the sample heads")
    wait_until(lambda: page.predict.predictor)
    before, slider = page.predict.predicted.scene.image, page.predict.turning.slider
    slider.setFocus()
    events.key(slider, "Home")
    assert page.predict.angle == -90
    assert not np.array_equal(page.predict.predicted.scene.image, before)
    assert page.predict.note.text().startswith("Across models")

    push(person, page, "Track")
    assert page.track.note.text().startswith("91 frames tracked, 0 of them lost")
    assert page.track.playback.playing
    person.press("Space")
    assert not page.track.playback.playing

    events.click(page.track.propagating, (8, page.track.propagating.height() / 2))
    assert person.window.keymap["tracker_views"].isChecked()
    person.press("Alt+2", "Ctrl+P").wait()
    study, truth = person.window.workflows.views, sample_sets.truth("turn")
    wait_until(lambda: not study.measuring)
    person.wait()
    assert (person.labels.status == Status.PROPOSED).sum() == 89
    assert point_error(person.labels.proposal(90).shape.points, truth[90]) < FAR_OFF
    assert np.abs(person.window.label.timeline.scrubber.curve.values - sample_sets.angles("turn")).mean() < 4

    person.press("Ctrl+Z").wait()
    wait_until(lambda: np.isnan(person.window.label.timeline.scrubber.curve.values[90]))


def test_people_and_angles_are_typed_kept_and_undone(person, heads):
    page = open_page(person, heads)
    push(person, page, "Use this set")
    table = page.labels.table
    assert not page.labels.build.isEnabled()
    click_cell(table, 0, PERSON)
    click_cell(table, 2, PERSON, modifiers=events.SHIFT)
    type_in(person, table, "<b>Ann")
    assert [person.label_set.frame(frame).attributes.get("person", "") for frame in range(4)] == ["<b>Ann"] * 3 + [""]
    click_cell(table, 4, ANGLE)
    type_in(person, table, "-12,5")
    type_in(person, table, "left")
    assert person.window.banner.isVisible()
    assert person.label_set.frame(4).attributes["angle"] == "-12.5"
    person.press("Ctrl+Z")
    assert "angle" not in person.label_set.frame(4).attributes
    person.press("Ctrl+Y", "F5").wait()
    assert (
        person.label_set.frame(0).attributes.get("person", ""),
        person.label_set.frame(4).attributes.get("angle"),
    ) == ("<b>Ann", "-12.5")


def test_a_table_is_read_and_the_models_are_built_saved_and_loaded(person, heads, tmp_path):
    page, study = open_page(person, heads), person.window.workflows.views
    push(person, page, "Labels")
    study.read_table(sample_sets.folder("heads") / "angles.csv")
    person.wait()
    assert page.labels.count.text() == "33 of 33 have an angle"
    assert person.window.banner.isVisible()  # the other people's rows
    push(person, page, "Build the models")
    wait_until(lambda: "They differ by" in page.labels.note.text())

    push(person, page, "Write CSV…")
    dialog = person.dialog(QtWidgets.QFileDialog)
    dialog.findChild(QtWidgets.QLineEdit).setText(str(heads / "angles.csv"))
    dialog.accept()
    person.wait()
    rows = formats.read_angles(heads / "angles.csv")
    assert [(row.file, row.angle) for row in rows] == [
        (person.labels.frames.host(frame), float(person.label_set.frame(frame).attributes["angle"]))
        for frame in range(33)
    ]

    study.save(tmp_path / "heads.views")
    person.wait()
    study.load(tmp_path / "heads.views")
    person.wait()
    assert (study.origin, len(study.models)) == ("heads.views", 5)
