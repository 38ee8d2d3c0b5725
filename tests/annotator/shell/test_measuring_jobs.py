"""From labels to answers, in the whole window."""

import csv

import numpy as np
import pytest

from aamcore.labelset import Edit, Flag, Proposal, Status
from aamcore.shapes import Origin
from annotator.qt import Qt, QtWidgets
from tests.aamcore.labelset.sets import files_in, make_clip, truth
from tests.aamcore.morphometry.specimens import make_specimens, shapes
from tests.annotator import events


@pytest.fixture
def fish(person, tmp_path):
    return person.open(make_specimens(tmp_path / "fish"))


def pick(person, *frames):
    rows = person.window.label.thumbnails.list
    for frame in frames:
        events.click(rows.viewport(), rows.row_rect(frame).center(), modifiers=Qt.ControlModifier)
    return person.look()


def choose(box, text):
    box.setCurrentIndex(box.findText(text, Qt.MatchStartsWith))
    box.activated.emit(box.currentIndex())


def name_species(person):
    dialog = person.press("Shift+M").dialog()
    choose(dialog.source, "Part")
    choose(dialog.part, "slim")
    return person.answer("species")


def test_two_clicks_set_the_scale_of_the_picked_images_and_undo_takes_it_back(fish):
    pick(fish, 2, 4).press("Shift+L").click((10, 10), (60, 10)).answer("1,5 cm")
    scales = [fish.document.snapshot.scale(index) for index in range(5)]
    assert [scale and round(scale[0], 3) for scale in scales] == [0.3, None, 0.3, None, 0.3]
    assert fish.window.canvas.scene.spacing == scales[0]
    assert fish.press("Ctrl+Z").window.canvas.scene.spacing is None


def test_commands_act_on_every_picked_or_listed_thumbnail(fish):
    pick(fish, 2, 5).press("Ctrl+Shift+X", "Esc").wait()
    assert np.flatnonzero(fish.labels.flags & Flag.EXCLUDED).tolist() == [0, 2, 5]
    thumbnails = name_species(fish.press("Ctrl+Z")).window.label.thumbnails
    choose(thumbnails.filter, "species: wide")
    fish.press("Ctrl+Shift+A", "Shift+R").wait()
    assert np.flatnonzero(fish.labels.flags & Flag.NO_TRAINING).tolist() == [1, 3, 5, 7]
    assert fish.document.model.label_count == 4
    assert len(fish.press("Ctrl+Z", "Ctrl+Z").wait().window.label.thumbnails.list.rows) == 8


def test_a_spike_in_the_plot_leads_to_its_frame_and_the_table_is_exported(person, tmp_path):
    document = person.open(make_clip(tmp_path / "clip", 30, labelled=[0])).document
    label, shape = person.window.label, truth(0)
    assert not label.measurement_plot.isVisible() and not label.panels.isTabVisible(3)
    wider = {at: shape.with_points(shape.points * (1.5 if at == 17 else 1)) for at in range(1, 30)}
    proposals = {
        at: Proposal(type(shape)(each.points, each.scheme, origin=Origin.PROPOSAL)) for at, each in wider.items()
    }
    document.apply(Edit(proposals=proposals), "Propagate")
    document.select([0, 2])
    plot = person.press("Ctrl+M").answer("<b>gap").window.label.measurement_plot
    events.click(plot, plot.place_of(17).toPoint())
    assert document.index == 17 and plot.place_of(17).y() < plot.place_of(16).y()
    label.panels.setCurrentWidget(label.measurements)
    table = label.measurements.table
    events.click(table.viewport(), table.visualRect(table.model().index(15, 0)).center())
    events.click(label.measurements.export)
    written = person.dialog().folder.path / "measurements.csv"
    person.answer("")
    gaps = [float(row["<b>gap"]) for row in csv.DictReader(written.open(encoding="utf-8-sig"))]
    assert (document.index, len(gaps), np.argmax(gaps)) == (15, 30, 17)
    assert not person.press("Ctrl+Z").wait().window.label.measurement_plot.isVisible()


def test_groups_are_compared_as_a_grid_and_an_image_and_saved(fish, tmp_path):
    view = fish.press("Alt+3").wait().window.open_set.viewers[fish.window.view]
    assert not view.tabs.isTabVisible(2)
    assert name_species(fish.press("Alt+2")).press("Alt+3").wait() and view.tabs.isTabVisible(2)
    view.tabs.setCurrentIndex(1)
    assert fish.wait() and view.spread.by.currentText() == "By species"
    view.tabs.setCurrentIndex(2)
    page = fish.wait() and view.groups
    choose(page.shown, "From slim to wide")
    events.click(page.style_choice.buttons["image"])
    assert fish.wait() and page.by.currentText() == "species" and page.picture.scene is not None
    for value in 0, 60:  # the second move comes while the first picture is being made
        page.slider.setValue(value)
    last = fish.wait() and page.picture.scene.image
    page.slider.valueChanged.emit(60)
    assert fish.wait() and np.array_equal(page.picture.scene.image, last)
    names = "a.svg", "b.png", "c.png", "d.png", "e.csv", "f.csv"
    for action, name in zip(page.export.findChild(QtWidgets.QMenu).actions(), names, strict=True):
        action.trigger()
        assert fish.choose_file(tmp_path / name) and (tmp_path / name).stat().st_size > 500
    assert "wide (4)" in (tmp_path / "a.svg").read_text()
    events.click(page.scatter.view.viewport(), page.scatter.place_of(*page.analysis.scores[5, :2]))
    assert fish.document.index == 5 and fish.window.labelling


def test_groups_are_shown_when_asked_for_with_room_for_every_tab(fish):
    fish.press("Alt+3").wait().window.keymap["groups"].trigger()
    view = fish.wait().window.open_set.viewers[fish.window.view]
    assert view.page is view.groups and view.tabs.rect().contains(view.tabs.tabRect(4))


def test_one_key_takes_the_points_in_order_on_image_after_image(fish):
    fish.document.apply(Edit(labels={5: None, 6: None}), "Delete")
    fish.wait().go_to(5).window.keymap["number_from_one"].trigger()
    assert fish.wait().document.shown.shape.scheme.point_name(4) == "5"
    fish.press("C").click(*shapes()[5, :3]).wait()
    assert (sorted(fish.document.shown.pins), fish.document.selection) == ([0, 1, 2], (3,))
    assert np.abs(fish.points - shapes()[5]).mean() < 4
    assert fish.press("Ctrl+Z").document.selection == (2,)
    fish.click(*shapes()[5, 2:]).wait().press("Return").wait().click(*shapes()[6]).wait().press("Return").wait()
    for index in 5, 6:
        assert np.allclose(fish.labels.label(index).points, shapes()[index], atol=0.3)
    assert np.allclose(fish.click((5, 5)).points, shapes()[7], atol=0.01)


def test_a_blind_repeat_shows_no_labels_and_is_compared_with_the_first(fish):
    folder = fish.document.frames.path
    before = files_in(folder, "*.asf")
    fish.window.keymap["repeat"].trigger()
    fish.dialog().count.setValue(3)
    fish.answer("").wait()
    fish.window.workflows.order.set_informative(True)
    assert not fish.window.workflows.order.is_informative
    for _ in range(3):
        assert fish.document.is_blind and fish.labels.status[fish.document.index] == Status.EMPTY
        fish.click(*shapes()[fish.document.index] + [2, 0]).press("Return").wait()
    assert not fish.window.workflows.frame_suggestions.suggested
    assert fish.wait().dialog().summary.text().startswith("3 specimens labelled twice. A point is placed to 1.4")
    assert before.items() <= files_in(folder, "*.asf").items()
    events.click(next(each for each in fish.dialog().findChildren(QtWidgets.QPushButton) if "Back" in each.text()))
    assert (fish.wait().document.is_blind, fish.document.snapshot.label_count) == (False, 8)


def test_landmarks_are_clicked_in_order_from_the_first_image_on(person, blank_set):
    points = np.array([[10, 10], [40, 12], [30, 35]], float)
    person.open(blank_set).press("C").click(*points).press("Return").wait().click(*points + 2).wait().press("Return")
    assert np.allclose([person.labels.label(at).points for at in (0, 1)], [points, points + 2], atol=0.01)


def test_enter_fits_only_the_new_points_of_the_next_label_and_one_undo_takes_back_the_enter(fish):
    fish.press("Shift+P").click(shapes()[0, :2].mean(axis=0)).answer("").press("Return").wait()
    label, draft = fish.document.shown.label, fish.document.shown.draft
    assert np.array_equal(draft.points[:-1], label.points[:-1]) and (draft.points[-1] != label.points[-1]).any()
    assert fish.press("Return").wait().labels.label(1).placed.all()
    assert not fish.press("Ctrl+Z").labels.label(1).placed.all()


def test_the_held_out_chart_counts_points_as_the_set_does(fish):
    panel, starts = fish.window.label.model_panel, []
    fish.window.label.panels.setCurrentWidget(panel)
    for _ in range(2):
        panel.held_out.refresh()
        first = panel.held_out.chart.place_of(fish.document.scheme.first_number, fish.document.model.held_out[0] / 2)
        events.click(panel.held_out.chart.view.viewport(), first)
        starts.append(fish.document.selection)
        fish.press("Esc").window.keymap["number_from_one"].trigger()
        fish.wait()
    assert starts == [(0,), (0,)]
