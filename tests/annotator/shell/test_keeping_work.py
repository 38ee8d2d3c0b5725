"""What a person has done by hand outlives the jobs and the accidents that come after it."""

import numpy as np

from aamcore import LabelSet
from aamcore.labelset import Edit, Status
from aamcore.media import write_image
from aamcore.shapes import PointState, editing
from annotator.document import edits
from tests.aamcore.labelset.sets import make_clip, make_folder, picture, proposed, same_place, truth
from tests.annotator import events
from tests.annotator.workbench import wait_until


def test_reviewing_a_point_does_not_finish_a_half_done_label(person, tmp_path):
    person.open(make_folder(tmp_path / "set")).go_to(1).press("Ctrl+B", "Home")
    edits.change_scheme(person.document, editing.add_path(person.document.shown.shape, [(64, 40)]))
    person.document.select([9])
    person.wait().press("R").drag(9, (66, 42)).press("Return")
    assert (person.document.index, person.labels.label(1).states[9]) == (2, PointState.PLACED)
    assert person.labels.keyframe_indices == [0, 2]


def test_a_point_that_is_marked_missing_stays_so_when_the_others_are_refitted(person, tmp_path):
    edits.set_state(person.open(make_folder(tmp_path / "set")).go_to(3).document, [7], PointState.MISSING)
    person.drag(0, truth(3).points[0] + 1).press("Return")
    assert np.flatnonzero(~person.labels.label(3).present).tolist() == [7]


def test_a_correction_nearby_leaves_a_shape_that_was_moved_whole_by_hand(person, tmp_path):
    person.open(make_clip(tmp_path / "clip", count=8, labelled=[0]))
    person.document.apply(Edit(proposals={index: proposed(index) for index in range(1, 8)}), "Propagate")
    person.go_to(3).press("Ctrl+A").drag(0, truth(3).points[0] + 4)
    moved = person.document.shown.shape
    person.go_to(5).drag(0, truth(5).points[0] + 1).press("Return").wait()
    assert person.labels.proposal(2).shape != proposed(2).shape
    assert same_place(person.labels.proposal(3).shape, moved)


def test_undoing_a_point_that_the_mouse_holds_ends_the_drag(person, tmp_path):
    person.open(make_folder(tmp_path / "set"))
    edits.change_scheme(person.document, editing.add_path(person.document.shown.shape, [(64, 40)]))
    canvas, held = person.window.canvas, person.wait().on_canvas((64, 40))
    events.press(canvas, held)
    person.press("Ctrl+Z")
    events.move(canvas, held + 20, events.LEFT)
    events.release(canvas, held + 20)
    assert same_place(person.labels.label(0), truth(0))


def test_a_folder_that_is_renamed_while_open_is_not_made_again(person, tmp_path):
    folder = make_folder(tmp_path / "set")
    person.open(folder).go_to(3).press("Left")
    folder.rename(tmp_path / "renamed")
    person.document.reread()
    assert person.labels.status[2] == Status.LABELLED
    person.press("Right", "Ctrl+B")
    assert not folder.exists()
    assert "is no longer there" in person.document.save_error

    (tmp_path / "renamed").rename(folder)
    assert person.document.save()
    with LabelSet.open(folder, read_only=True) as labels:
        assert (labels.labelled, labels.marks(3).half_done) == ([0, 1, 2], True)


def test_images_that_are_added_meanwhile_are_announced(person, tmp_path):
    said = []
    person.open(make_folder(tmp_path / "set", labelled=())).document.failed.connect(said.append)
    (tmp_path / "set" / "notes.txt").touch()
    write_image(tmp_path / "set" / "6.png", picture(6))
    wait_until(lambda: said, timeout=10)
    assert "6.png" in said[0] and "notes" not in said[0]
    assert len(person.press("F5").wait().labels) == 7
