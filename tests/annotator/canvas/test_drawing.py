import numpy as np
from numpy.testing import assert_allclose

from aamcore.labelset import Status
from aamcore.shapes import PointState, Shape, editing, save_layout
from annotator.qt import QtWidgets
from annotator.tools import ToolMode
from tests.annotator import events
from tests.annotator.canvas.scenes import BAR, RING, SCHEME, answer, drag, on_disk, paths, run, select, truth


def test_two_paths_and_an_isolated_point_become_the_first_label(newcomer):
    newcomer.press("P").draw(truth(0)[RING], closed=True).draw(truth(0)[BAR])
    newcomer.press("Shift+P").click((20, 20))
    assert not newcomer.labels.labelled
    newcomer.press("Return").wait()
    label = on_disk(newcomer, 0)
    assert paths(label) == [(6, True), (3, False), (1, False)]
    assert_allclose(label.points, [*truth(0), (20, 20)], atol=1e-3)
    assert newcomer.document.index == 1
    assert newcomer.window.canvas.editor.mode is ToolMode.SELECT


def test_each_click_is_stored_and_can_be_taken_back_while_drawing_goes_on(newcomer):
    newcomer.press("P").click((20, 20), (60, 20), (100, 20), (140, 20))
    assert newcomer.labels.snapshot.draft(0).scheme.size == 4
    newcomer.press("Ctrl+Z", "Backspace").click((60, 60))
    assert_allclose(newcomer.points, [(20, 20), (60, 20), (60, 60)])
    assert paths(newcomer.document.shown.shape) == [(3, False)]
    newcomer.press(*["Ctrl+Z"] * 5)
    assert newcomer.document.shown is None
    assert_allclose(newcomer.click((30, 30)).points, [(30, 30)])


def test_a_path_is_extended_from_either_end_and_joined_to_another(newcomer):
    newcomer.press("P").draw([(60, 20), (100, 20)]).draw([(200, 60), (160, 60)])
    newcomer.draw([(60, 20), (40, 40), (20, 60)])
    newcomer.click((100, 20), (130, 40), (160, 60))
    assert_allclose(newcomer.points, [(20, 60), (40, 40), (60, 20), (100, 20), (130, 40), (160, 60), (200, 60)])
    assert paths(newcomer.document.shown.shape) == [(7, False)]


def test_a_double_click_ends_a_path_a_hurried_click_counts_and_a_drag_only_pans(newcomer):
    canvas = newcomer.press("P").window.canvas
    start = newcomer.on_canvas((20, 20))
    events.drag(canvas, start, start + np.array([3, 0]))
    drag(newcomer, (100, 100), (110, 100))
    events.double_click(canvas, newcomer.on_canvas((60, 20)))
    newcomer.click((100, 60))
    assert_allclose(newcomer.points, [(20, 20), (60, 20), (100, 60)])
    assert paths(newcomer.document.shown.shape) == [(2, False), (1, False)]


def test_a_click_on_a_smooth_line_inserts_a_point_on_the_curve(newcomer):
    newcomer.press("P").draw(truth(0)[RING], closed=True).press("S")
    between = truth(0)[RING].mean(axis=0) + 40 * np.array([0, 1])
    newcomer.click(between)
    assert paths(newcomer.document.shown.shape) == [(7, True)]
    assert_allclose(newcomer.points[2], between, atol=1)


def test_a_path_drawn_after_labelling_asks_once_and_is_one_undo_step(labeller):
    before = [labeller.labels.snapshot.label_path(frame).read_bytes() for frame in (0, 1)]
    labeller.press("P").click((20, 20), (40, 20), (50, 50)).press("Ctrl+Z").click((60, 20))
    assert len(labeller.points) == 9
    labeller.press("Return")
    assert "1 other label." in answer(labeller, "Change")
    here, other = on_disk(labeller, 0), on_disk(labeller, 1)
    assert here.placed.all()
    assert (other.states[9:] == PointState.ESTIMATED).all()
    assert_allclose(other.points[9:], [(24, 20), (44, 20), (64, 20)], atol=1e-3)
    labeller.press("Ctrl+Z").wait()
    assert [labeller.labels.snapshot.label_path(frame).read_bytes() for frame in (0, 1)] == before


def test_a_path_that_is_left_by_changing_frame_lands_where_it_was_drawn(labeller):
    labeller.press("P").click((20, 20), (40, 20)).press("Right")
    answer(labeller, "Change")
    assert_allclose(on_disk(labeller, 0).points[9:], [(20, 20), (40, 20)], atol=1e-3)
    assert on_disk(labeller, 0).placed.all()
    assert not on_disk(labeller, 1).placed[9:].any()


def test_declining_the_question_changes_nothing(labeller):
    events.double_click(labeller.window.canvas, labeller.on_canvas(truth(0)[6:8].mean(axis=0)))
    answer(labeller, "Cancel")
    assert len(labeller.points) == 9
    assert not labeller.document.undo_stack.canUndo()


def test_an_inserted_point_is_reviewed_on_the_other_labels(labeller):
    select(labeller, 6).press("Ins")
    answer(labeller, "Change")
    assert labeller.document.selection == (7,)
    labeller.press("R").wait()
    assert labeller.document.index == 1
    labeller.drag(7, (80, 150))
    assert on_disk(labeller, 1).placed.all()
    assert_allclose(on_disk(labeller, 1).points[7], (80, 150), atol=1e-3)


def test_names_keep_their_coordinates_through_an_insertion_a_reordering_and_a_reversal(labeller):
    select(labeller, 8).press("F2")
    events.type_text(labeller.dialog(), "<b>tip</b>")
    answer(labeller, "OK")
    for point, command in (0, "insert"), (8, "path_earlier"), (1, "path_reverse"):
        run(select(labeller, point), command)
        answer(labeller, "Change")
    assert labeller.document.scheme.point_name(0) == "<b>tip</b>"
    assert_allclose(on_disk(labeller, 1).points[0], truth(1)[8], atol=1e-3)
    labeller.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z").wait()
    assert labeller.document.scheme.point_name(8) == "<b>tip</b>"
    assert_allclose(on_disk(labeller, 1).points, truth(1), atol=1e-3)


def test_paths_are_opened_split_joined_closed_and_made_holes(newcomer):
    newcomer.press("P").draw(truth(0)[RING], closed=True).press("V")
    for points, command, expected in [
        ((0,), "path_closed", [(6, False)]),
        ((2, 3), "path_split", [(3, False), (3, False)]),
        ((0, 5), "path_join", [(6, False)]),
        ((0,), "path_closed", [(6, True)]),
    ]:
        run(select(newcomer, *points), command)
        assert paths(newcomer.document.shown.shape) == expected
    run(newcomer, "path_hole").press("Return").wait()
    assert on_disk(newcomer, 0).scheme.paths[0].hole


def test_deleting_a_point_can_mean_this_frame_or_all(labeller):
    select(labeller, 7).press("Del")
    answer(labeller, "Mark missing")
    assert on_disk(labeller, 0).states[7] == PointState.MISSING
    assert on_disk(labeller, 1).placed.all()
    labeller.press("Del")
    assert "loses point 7" in answer(labeller, "Change")
    assert_allclose(on_disk(labeller, 1).points, np.delete(truth(1), 7, axis=0), atol=1e-3)


def test_deleting_every_point_removes_only_this_label(labeller):
    labeller.press("Ctrl+A", "Del").wait()
    assert labeller.labels.labelled == [1]
    assert labeller.document.scheme.size == 9


def test_points_are_spaced_evenly_between_the_named_ones(newcomer):
    newcomer.press("P").draw([(20, 40), (30, 40), (80, 40), (90, 40), (200, 40)]).press("V")
    select(newcomer, 2).press("F2")
    events.type_text(newcomer.dialog(), "notch")
    answer(newcomer, "OK")
    newcomer.press("Shift+S")
    events.type_text(newcomer.dialog(), "2")
    answer(newcomer, "OK")
    assert_allclose(newcomer.points[:, 0], [20, 40, 60, 80, 120, 160, 200])
    assert newcomer.document.shown.shape.scheme.point_name(3) == "notch"
    newcomer.drag(3, (110, 40)).press("Shift+E")
    assert_allclose(newcomer.points[:, 0], [20, 50, 80, 110, 140, 170, 200])


def test_a_face_layout_is_brought_home_by_three_clicks_and_keeps_its_names(newcomer):
    run(newcomer, "use_scheme").dialog().list.setCurrentRow(1)
    answer(newcomer, "Use scheme")
    assert newcomer.document.shown.status is Status.PROPOSED
    target = newcomer.points @ np.array([[0.9, 0.3], [-0.3, 0.9]]) + (40, -30)
    newcomer.press("L")
    for _ in range(3):
        newcomer.click(target[newcomer.document.selection[0]])
    assert newcomer.window.canvas.editor.mode is ToolMode.SELECT
    newcomer.press("Return").wait()
    assert_allclose(on_disk(newcomer, 0).points, target, atol=0.01)
    assert newcomer.document.scheme.point_name(30) == "nose tip"
    assert newcomer.document.shown.shape.scheme.mirror_pairs


def test_a_saved_scheme_is_offered_in_another_set(labeller, tmp_path):
    run(labeller, "save_scheme").dialog(QtWidgets.QFileDialog).accept()
    labeller.come_back()
    (tmp_path / "other").mkdir()
    (tmp_path / "other/0.png").write_bytes((tmp_path / "set/0.png").read_bytes())
    chooser = run(labeller.open(tmp_path / "other"), "use_scheme").dialog()
    assert chooser.list.currentItem().text() == "set"
    answer(labeller, "Use scheme")
    assert paths(labeller.document.shown.shape) == [(6, True), (3, False)]


def test_a_set_with_labels_takes_only_a_schemes_names(labeller, tmp_path):
    before = labeller.labels.snapshot.label_path(0).read_bytes()
    layout = editing.describe_points(Shape(truth(2), SCHEME), [7], "", name="apex").after
    save_layout(editing.describe_paths(layout, [0], "", name="rim", hole=True).after, tmp_path / "named.json")
    run(labeller, "use_scheme").dialog().offer_file(tmp_path / "named.json")
    answer(labeller, "Use scheme")
    assert (labeller.document.scheme.point_name(7), labeller.document.scheme.paths[0].name) == ("apex", "rim")
    assert labeller.labels.snapshot.label_path(0).read_bytes() == before


def test_a_scheme_of_another_size_or_a_damaged_one_cannot_be_used(labeller, tmp_path):
    chooser = run(labeller, "use_scheme").dialog()
    assert "your labels have 9" in chooser.outcome.text()
    (tmp_path / "bad.json").write_text('{\n"format": ')
    chooser.offer_file(tmp_path / "bad.json")
    assert "line 2" in chooser.outcome.text()
    answer(labeller, "Use scheme")
    assert chooser.isVisible()


def test_mirror_pairs_are_suggested_edited_and_used_to_swap_sides(labeller):
    dialog = run(labeller, "mirror_pairs").dialog()
    answer(labeller, "Suggest")
    assert {frozenset(pair) for pair in dialog.pairs} == set(map(frozenset, [(0, 3), (1, 2), (4, 5), (6, 8)]))
    answer(labeller, "Clear")
    for point in 6, 8:
        events.click(dialog.preview, dialog.preview.view(truth(0)[point]))
    answer(labeller, "OK")
    assert labeller.document.scheme.mirror_pairs == ((6, 8),)
    assert_allclose(run(labeller, "swap_sides").points[BAR], truth(0)[BAR][::-1], atol=1e-3)
