from dataclasses import replace

import numpy as np
import pytest

import aamcore
from aamcore.labelset import Edit, Proposal, Status
from aamcore.shapes import Origin
from annotator.canvas import point_colour
from annotator.canvas.texts import place_texts
from annotator.qt import QtWidgets
from annotator.timeline.lanes import LANE_HEIGHT, STATUS_TOP
from tests.aamcore.labelset.sets import files_in, make_clip, proposed, same_place, shifted, truth
from tests.annotator import events

STAR = np.array([[20, 20], [12, 8], [30, 8], [20, 38]], float)


@pytest.fixture
def pair(person, tmp_path):
    """A clip with two tracks, labelled on frame 0."""
    document = person.open(make_clip(tmp_path / "clip", 8, labelled=[0])).document
    document.apply(Edit(labels={(0, "male"): shifted(truth(0), 17)}), "Add")
    return person.wait()


def draw_star(person):
    person.press("K").click(*STAR[:2])
    for leaf in STAR[2:]:
        person.click(STAR[0], leaf)
    return person


def test_one_object_shows_nothing_of_tracks(person, tmp_path):
    label = person.open(make_clip(tmp_path, 4, labelled=[0])).window.label
    assert not label.tracks_panel.isVisible()
    assert (label.timeline.scrubber.height(), person.window.keymap["next_instance"].isEnabled()) == (74, False)


def test_a_branching_skeleton_is_drawn_and_a_second_object_is_placed_and_named(person, blank_set):
    draw_star(person.open(blank_set)).press("Shift+F2").answer("female").press("Shift+O").wait()
    assert person.document.scheme.edges == ((0, 1), (0, 2), (0, 3))
    assert len({point_colour(person.document.scheme, point) for point in range(4)}) == 4
    person.click(*STAR + np.array([28, 2]))
    person.press("Shift+F2").answer("male").press("Return").wait()
    assert set(files_in(blank_set, "*.asf")) == {"f0.asf", "f0.male.asf"}
    assert np.allclose(person.label_set.label((0, "male")).points, STAR + np.array([28, 2]), atol=0.01)
    tree = person.window.label.tracks_panel.tree
    assert tree.isVisible() and [tree.topLevelItem(row).text(0) for row in range(2)] == ["female", "male"]


def test_clicks_branch_and_join_but_neither_close_a_loop_nor_delete_an_edge(person, blank_set):
    scheme = draw_star(person.open(blank_set)).click(STAR[2], STAR[:2].mean(axis=0)).document.shown.shape.scheme
    assert scheme.edges == ((0, 1), (0, 2), (0, 3), (2, 4))
    events.click(person.window.canvas, person.on_canvas((50, 40)), modifiers=events.SHIFT)
    assert person.click(STAR[3]).document.shown.shape.scheme.edges[4:] == ((5, 3),)


def test_a_point_that_is_not_there_is_passed_over_but_a_forgotten_one_is_asked_for(pair):
    points = truth(0).points + 30
    pair.press("Shift+O").click(points[0]).press("Shift+H", "L").click(*points[3:]).press("Esc", "Return")
    assert (pair.document.shown.status, pair.document.selection) == (Status.DRAFT, (2,))
    key = pair.click(points[2]).press("Shift+F2").answer("third").document.key
    assert np.flatnonzero(~pair.press("Return").label_set.label(key).present).tolist() == [1]


def test_tab_names_one_point_after_another(pair):
    tree = pair.window.label.points_panel.tree
    events.double_click(tree, tree.visualItemRect(tree.topLevelItem(0).child(0)).center())
    for name, key in ("snout", "Tab"), ("ear", "Return"):
        events.key(pair.window, "Ctrl+A")
        events.type_text(pair.window, name)
        pair.press(key).wait()
    assert ([each.name for each in pair.document.scheme.landmarks[:2]], pair.document.key) == (
        ["snout", "ear"],
        (0, ""),
    )


def test_a_zoomed_view_goes_to_the_object_that_tab_selects_and_stays_under_a_click(pair):
    viewport, male = pair.press("Z").window.canvas.viewport, truth(0).points + 17
    before, visible = viewport.view, male[viewport.shows(male)]
    assert 0 < len(visible) < len(male)
    assert pair.click(visible[0]).document.key.track == "male" and viewport.view == before
    assert viewport.shows(pair.press("Tab", "Tab").points).all()


@pytest.mark.parametrize(("score", "others_stay"), [(0.9, True), (0.1, False)])
def test_a_drag_takes_a_lost_shape_along_unless_its_other_points_are_believed(pair, score, others_stay):
    lost = replace(truth(1), origin=Origin.LOST, scores=np.array([0.05, *[score] * 8]))
    pair.document.apply(Edit(proposals={1: Proposal(lost)}), "Propagate")
    start = pair.go_to(1).on_canvas(lost.points[0])
    events.press(pair.window.canvas, start)
    events.move(pair.window.canvas, pair.on_canvas(lost.points[0] + 20), events.LEFT)
    assert (np.median(np.abs(pair.points - lost.points)) < 8) == others_stay


def test_an_edge_is_deleted_without_touching_a_point_or_a_label(person, blank_set):
    draw_star(person.open(blank_set)).press("Esc", "Return", "Left").wait()
    before = files_in(blank_set, "*.asf")
    person.click(STAR[[0, 3]].mean(axis=0)).press("Del").click(STAR[[0, 1]].mean(axis=0)).press("Del")
    assert (person.document.scheme.edges, person.document.scheme.size) == (((0, 2),), 4)
    person.press("Esc").document.select([3, 1, 2])
    assert person.press("Ctrl+K").document.scheme.edges == ((0, 2), (3, 1), (3, 2))
    assert files_in(blank_set, "*.asf") == before


def test_tab_a_click_and_a_lane_select_an_object_and_a_drag_moves_only_that(pair):
    assert [pair.press(key).document.key.track for key in ("Tab", "Tab", "Shift+Tab", "Tab")] == [
        "male",
        "",
        "male",
        "",
    ]
    events.drag(pair.window.canvas, pair.on_canvas(truth(0).points[3] + 17), pair.on_canvas((120, 80)))
    assert pair.wait().document.key == (0, "male")
    assert np.allclose(pair.label_set.label((0, "male")).points[3], (120, 80), atol=0.01)
    assert same_place(pair.label_set.label(0), truth(0))
    scrubber = pair.window.label.timeline.scrubber
    events.click(scrubber, (scrubber.x_of(5), STATUS_TOP + LANE_HEIGHT / 2))
    assert pair.document.key == (5, "")
    assert pair.press("Ctrl+Z").document.key == (0, "male")


def test_enter_goes_through_a_frames_objects_and_ctrl_enter_takes_them_all(pair):
    pair.document.apply(
        Edit(proposals={(index, track): proposed(index) for index in (1, 2) for track in ("", "male")}), "Propose"
    )
    pair.go_to(1)
    assert [pair.press("Return").wait().document.key for _ in range(2)] == [(1, "male"), (2, "")]
    assert pair.press("Ctrl+Return").document.index == 3
    assert [pair.label_set.track(track).labelled for track in ("", "male")] == [[0, 1, 2]] * 2
    assert pair.press("Ctrl+Z").label_set.track("male").labelled == [0, 1]


def test_tracks_are_swapped_here_or_from_here_on(pair):
    pair.document.apply(Edit(labels={index: truth(index) for index in (3, 5, 7)}), "Label")
    pair.go_to(5).press("Shift+X")
    assert (pair.document.key.track, pair.label_set.labelled, pair.labels.labelled) == ("male", [0, 3], [0, 5, 7])
    pair.press("Shift+Y")
    assert pair.label_set.labelled == [0, 3, 5]
    assert pair.press("Ctrl+Z", "Ctrl+Z").label_set.labelled == [0, 3, 5, 7]


def test_an_object_is_duplicated_and_deleted_and_so_is_its_track(pair):
    document = pair.press("Ctrl+Shift+D").document
    assert (document.labels.track.name, document.shown.status, len(document.selection)) == ("object 3", Status.DRAFT, 9)
    assert pair.press("Shift+Del").document.shown is None
    pair.press("Ctrl+Z", "Ctrl+Z")
    assert (len(document.snapshot.tracks), document.key.track) == (2, "")
    pair.press("Tab").window.keymap["delete_track"].trigger()
    question = pair.dialog(QtWidgets.QMessageBox)
    assert "male and its 1 label" in question.text()
    events.click(next(button for button in question.buttons() if button.text() == "Delete"))
    assert (pair.wait().label_set.snapshot.label_count, pair.window.label.tracks_panel.isVisible()) == (1, False)


def test_names_cover_no_point_and_no_other_name():
    points = np.random.default_rng(0).uniform(100, 200, (13, 2))
    corners = place_texts(points, [(50, 18)] * 13, points, (300, 300))
    inks = np.array([(left + 2, top + 4, left + 48, top + 14) for left, top in filter(None, corners)])
    assert len(inks) >= 10
    assert not ((inks[:, None, :2] <= points) & (points <= inks[:, None, 2:])).all(axis=2).any()
    assert ((inks[:, None, :2] < inks[:, 2:]) & (inks[:, :2] < inks[:, None, 2:])).all(axis=2).sum() == len(inks)


@pytest.mark.parametrize(("tracked", "shift"), [([1], 17), ([1, 2], -25)])
def test_a_refit_that_jumps_away_or_to_the_other_object_moves_nothing(pair, monkeypatch, tracked, shift):
    shape = replace(truth(1), origin=Origin.PROPOSAL, scores=np.array([0.9] * 5 + [0.1] * 4))
    proposals = dict.fromkeys(tracked, Proposal(shape))
    pair.document.apply(Edit(labels={(1, "male"): shifted(truth(1), 17)}, proposals=proposals), "Propagate")
    real = aamcore.fit(pair.go_to(1).document.model, pair.document.image, shape.points)
    jumped = replace(real, points=shape.points + shift, scores=np.full(9, 0.99))
    monkeypatch.setattr("annotator.workflows.fitting.fit_one", lambda *_: jumped)
    assert np.abs(pair.drag(0, shape.points[0] + [2, 0]).points - shape.points).max() < 4
