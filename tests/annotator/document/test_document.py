import threading

import numpy as np
import pytest

from aamcore import labelset
from aamcore.formats import read_shape, write_shape
from aamcore.labelset import Edit, LabelSet, Review, Status
from aamcore.shapes import Origin, PointState, Scheme, Shape, editing
from annotator.dialogs import WaitingDialog
from annotator.document import Document, Gesture, autosave, edits, long_edit
from annotator.qt import QtWidgets
from tests.aamcore.labelset.sets import SIZE, files_in, make_folder, no_room, proposed, same_place, shifted, truth
from tests.annotator import events


@pytest.fixture
def folder(tmp_path):
    return make_folder(tmp_path / "set")


@pytest.fixture
def document(folder, monkeypatch):
    monkeypatch.setattr(autosave, "TICK_MS", 10)
    opened = Document.open(folder)
    opened.failures = []
    opened.failed.connect(opened.failures.append)
    yield opened
    opened.close()


def test_a_drag_is_shown_at_once_stored_at_its_end_and_undone_in_one_step(document, folder):
    before = files_in(folder, "*.asf")
    gesture = Gesture.begin(document)
    for x in range(5):
        gesture.drag({2: (x, 7)})
    assert document.shown.shape.points[2].tolist() == [4, 7]
    assert files_in(folder, "*.asf") == before
    gesture.finish()
    assert document.save()
    moved = np.linalg.norm(read_shape(folder / "0.asf").points - truth(0).points, axis=1) > 1e-3
    assert np.flatnonzero(moved).tolist() == [2]
    document.go_to(4)
    document.undo()
    assert document.save()
    assert (files_in(folder, "*.asf"), document.index, document.snapshot.review(0)) == (before, 0, Review())


@pytest.mark.parametrize("leave", [lambda document: document.go_to(1), Document.close])
def test_leaving_during_a_drag_stores_it_where_it_began(document, folder, leave):
    gesture = Gesture.begin(document)
    gesture.drag({0: (3, 4)})
    leave(document)
    gesture.drag({0: (50, 50)})
    assert not gesture.finish()
    assert document.save()
    assert read_shape(folder / "0.asf").points[0] == pytest.approx([3, 4])
    assert same_place(read_shape(folder / "1.asf"), truth(1))


def test_a_cancelled_drag_leaves_nothing(document):
    Gesture.begin(document).drag({0: (3, 4)})
    document.undo()
    assert same_place(document.shown.shape, truth(0))
    assert (document.gesture, document.undo_stack.count()) == (None, 0)


def test_nudges_are_one_step_and_one_correction(document):
    for step in range(1, 4):
        edits.move_points(document, {0: (step, 0)}, "Nudge", merge=True)
    assert (document.undo_stack.count(), document.snapshot.review(0).corrections) == (1, 1)
    document.undo()
    assert same_place(document.shown.shape, truth(0))


def test_a_nudge_after_an_undo_leaves_nothing_to_redo(document):
    edits.move_points(document, {0: (1, 0)}, "Nudge", merge=True)
    edits.move_points(document, {1: (5, 5)})
    document.undo()
    edits.move_points(document, {0: (2, 0)}, "Nudge", merge=True)
    assert not document.undo_stack.canRedo()


def test_a_change_of_scheme_keeps_what_was_changed_outside_while_its_question_was_open(document, folder):
    change = editing.delete_points(document.shown.shape, [8])
    write_shape(folder / "0.asf", truth(9), "0.png", SIZE)
    document.reread()
    edits.change_scheme(document, change)
    assert same_place(document.labels.label(0), change.apply(truth(9)))


def test_a_lost_shape_that_is_pinned_is_no_longer_lost_and_its_pins_move_with_it(document):
    document.apply(Edit(proposals={3: proposed(3, Origin.LOST)}), "Propose")
    document.go_to(3)
    edits.set_state(document, [1], PointState.OCCLUDED)
    assert document.shown.status is Status.LOST
    edits.move_points(document, {0: (5, 5)})
    edits.set_shape(document, shifted(document.shown.shape), "Move")
    assert (document.shown.status, document.shown.pins) == (Status.PROPOSED, {0: (6, 6)})
    assert document.labels.labelled == [0, 1, 2]


def test_an_inserted_point_is_placed_here_and_estimated_everywhere_else(document, folder):
    before = files_in(folder, "*.asf")
    assert edits.labels_changed_by_scheme(document) == 2
    edits.change_scheme(document, editing.insert_points(document.shown.shape, 1, 1, [[60, 60]]))
    assert document.save()
    assert [read_shape(folder / f"{index}.asf").states[7] for index in range(3)] == [0, *[PointState.ESTIMATED] * 2]
    document.select([9])
    document.undo()
    assert document.save()
    assert (files_in(folder, "*.asf"), document.selection) == (before, ())


@pytest.mark.parametrize(("stopped", "size"), [(True, 9), (False, 8)])
def test_a_long_change_of_scheme_leaves_the_window_running_and_esc_stops_it(
    document, folder, monkeypatch, qtbot, stopped, size
):
    gate, convert, window = threading.Event(), labelset.change_scheme, QtWidgets.QWidget()
    monkeypatch.setattr(long_edit, "PATIENCE", 0)
    monkeypatch.setattr(labelset, "change_scheme", lambda *arguments: gate.wait(10) and convert(*arguments))
    document.waiting.connect(lambda edit: WaitingDialog(edit, window).open())
    edits.change_scheme(document, editing.delete_points(document.shown.shape, [0]))
    assert document.scheme.size == 9
    if stopped:
        events.key(QtWidgets.QApplication.activeModalWidget(), "Esc")
    gate.set()
    qtbot.waitUntil(lambda: QtWidgets.QApplication.activeModalWidget() is None)
    assert document.save()
    assert {document.scheme.size, *(read_shape(path).scheme.size for path in folder.glob("*.asf"))} == {size}


def test_a_drawing_of_its_own_layout_changes_no_label(document, folder):
    before = files_in(folder, "*.asf")
    document.go_to(4)
    edits.set_draft(document, Shape([[1, 1]], Scheme.isolated(1)), "Draw")
    edits.change_scheme(document, editing.insert_points(document.shown.shape, 0, 1, [[9, 9]]))
    assert (document.shown.shape.scheme.size, document.snapshot.review(4).corrections) == (2, 2)
    assert document.save()
    assert files_in(folder, "*.asf") == before


def test_it_reopens_on_the_same_frame(document, folder):
    document.go_to(4)
    document.close()
    again = Document.open(folder)
    assert again.index == 4
    again.close()


def test_a_full_disk_is_shown_and_saving_resumes_by_itself(document, folder, qtbot):
    with no_room():
        assert edits.move_points(document, {0: (3, 4)})
        assert not document.save()
    assert "could not be written" in document.save_error
    assert document.shown.shape.points[0].tolist() == [3, 4]
    qtbot.waitUntil(lambda: document.save_error is None)
    assert read_shape(folder / "0.asf").points[0] == pytest.approx([3, 4])


def test_an_edit_is_durable_at_once_and_written_in_the_background(document, folder, qtbot, monkeypatch):
    disk, write = threading.Event(), document.label_set.write_files
    monkeypatch.setattr(document.label_set, "write_files", lambda: disk.wait(10) and write())
    edits.change_scheme(document, editing.delete_points(document.shown.shape, [0]))
    edits.move_points(document, {0: (3, 4)})
    with LabelSet.open(folder, read_only=True) as after_a_crash:
        assert after_a_crash.label(0).points[0] == pytest.approx([3, 4])
    assert same_place(read_shape(folder / "0.asf"), truth(0))
    disk.set()
    qtbot.waitUntil(lambda: not document.label_set.store.unwritten)
    assert [read_shape(path).scheme.size for path in folder.glob("*.asf")] == [8] * 3
    assert read_shape(folder / "0.asf").points[0] == pytest.approx([3, 4])


def test_a_label_changed_outside_shows_by_itself_and_undo_spares_it(document, folder, qtbot):
    edits.move_points(document, {0: (3, 4)})
    assert document.save()
    write_shape(folder / "0.asf", truth(9), "0.png", SIZE)
    write_shape(folder / "5.asf", truth(5), "5.png", SIZE)
    qtbot.waitUntil(lambda: document.labels.status[5] == Status.LABELLED)
    assert same_place(document.shown.shape, truth(9))
    document.undo()
    assert document.save()
    assert same_place(read_shape(folder / "0.asf"), truth(9))
    assert "left alone: 0.asf" in document.failures[0]


def test_a_renumbering_is_undone_in_every_label_or_in_none(document, folder):
    edits.change_scheme(document, editing.reverse_path(document.shown.shape, 1))
    assert document.save()
    write_shape(folder / "1.asf", shifted(document.labels.label(1)), "1.png", SIZE)
    before = files_in(folder, "*.asf")
    document.undo()
    assert document.save()
    assert files_in(folder, "*.asf") == before
    assert "1.asf" in document.failures[0] and "cannot be taken back" in document.failures[0]


def test_a_label_changed_outside_during_a_drag_wins_and_the_drag_becomes_a_draft(document, folder, qtbot):
    gesture = Gesture.begin(document)
    gesture.drag({0: (3, 4)})
    write_shape(folder / "0.asf", truth(9), "0.png", SIZE)
    qtbot.wait(40)
    gesture.finish()
    assert document.save()
    assert same_place(read_shape(folder / "0.asf"), truth(9))
    assert same_place(document.shown.label, truth(9))
    assert document.shown.shape.points[0].tolist() == [3, 4]
    assert "as a draft" in document.failures[0]


def test_a_second_window_refuses_edits_and_follows_the_first(document, folder, qtbot):
    second = Document.open(folder)
    with qtbot.waitSignal(second.failed, check_params_cb=lambda text: "another window" in text):
        assert not edits.set_shape(second, None, "Delete")
    assert Gesture.begin(second) is None
    edits.move_points(document, {0: (3, 4)})
    qtbot.waitUntil(lambda: np.allclose(second.shown.shape.points[0], [3, 4]))
    second.close()
