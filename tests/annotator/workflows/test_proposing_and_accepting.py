import numpy as np
import pytest

from aamcore.formats import read_shape
from aamcore.labelset import Edit, Key, Status
from aamcore.shapes import Origin, PointState, Scheme, Shape, editing
from annotator.document import Gesture, edits
from tests.aamcore.labelset.sets import files_in, make_folder, proposed, same_place, shifted, truth


def error(shape, index):
    return np.linalg.norm(shape.points - truth(index).points, axis=1).mean()


def test_looking_proposes_here_and_on_the_next_frame_and_accepts_nothing(bench, folder):
    before = files_in(folder, "*.asf")
    assert error(bench.look_at(3).shape, 3) < 1
    assert bench.labels.status[3:].tolist() == [Status.PROPOSED, Status.PROPOSED, Status.EMPTY]
    assert (files_in(folder, "*.asf"), bench.document.undo_stack.count()) == (before, 0)


def test_a_set_that_can_only_be_viewed_still_trains_and_proposes(bench, open_bench, folder):
    assert error(open_bench(folder).look_at(5).shape, 5) < 1


def test_a_pin_stays_the_rest_refit_and_one_undo_takes_back_both(bench):
    document, first = bench.document, bench.look_at(3)
    edits.set_shape(document, shifted(first.shape, 4), "Move")
    moved = document.shown.shape
    gesture = Gesture.begin(document)
    gesture.drag({0: truth(3).points[0]})
    followed = error(document.shown.shape, 3)
    gesture.finish()
    document.go_to(5)  # before the refit arrives
    refitted = bench.wait().document.shown_at(Key(3))
    assert error(refitted.shape, 3) < min(1, followed) <= followed < error(moved, 3)
    assert refitted.shape.points[0].tolist() == truth(3).points[0].tolist()
    assert error(document.shown.shape, 5) < 1
    document.undo()
    assert (document.index, document.shown.shape, document.shown.pins) == (3, moved, {})


def test_a_late_refit_does_not_touch_what_was_accepted_meanwhile(bench, folder):
    bench.look_at(3)
    edits.move_points(bench.document, {0: (30, 40)})
    seen = bench.document.shown.shape
    bench.document.mark_seen(bench.document.instances)
    assert bench.workflows.accepting.accept()
    assert bench.wait().labels.proposal(3) is None
    assert same_place(read_shape(folder / "3.asf"), seen)


def test_a_better_model_replaces_only_proposals_that_nobody_has_touched(bench):
    bench.look_at(3)
    edits.set_shape(bench.document, shifted(truth(3), 7), "Move")
    bench.workflows.training.retrain()
    assert same_place(bench.wait().document.shown.shape, shifted(truth(3), 7))


def test_f_on_a_label_makes_a_draft_that_enter_accepts(bench, folder):
    edits.set_shape(bench.document, shifted(truth(0), 2), "Move")
    edits.set_state(bench.document, [4], PointState.OCCLUDED)
    bench.wait()
    before = files_in(folder, "*.asf")
    bench.workflows.fitting.fit()
    draft = bench.wait().document.shown
    assert (draft.status, draft.shape.states[4], files_in(folder, "*.asf")) == (
        Status.DRAFT,
        PointState.OCCLUDED,
        before,
    )
    assert bench.enter() and bench.document.save()
    assert same_place(read_shape(folder / "0.asf"), draft.shape)


def test_enter_accepts_only_what_was_seen(bench):
    bench.look_at(3)
    assert not bench.workflows.accepting.accept()
    assert bench.enter()
    assert bench.document.shown is not None
    assert not bench.workflows.accepting.accept()
    assert (bench.labels.labelled, bench.document.index) == ([0, 1, 2, 3], 4)


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (Edit(proposals={3: proposed(3, Origin.LOST)}), "lost"),
        (Edit(drafts={3: Shape([[1, 1]], Scheme.isolated(1))}), "it has 1 point, and the other labels have 9"),
        (Edit(drafts={3: truth(3).with_state([1, 2], PointState.MISSING)}), "2 points to go"),
    ],
)
def test_enter_refuses_what_is_lost_or_unfinished(bench, edit, why):
    bench.document.apply(edit, "Set up")
    bench.look_at(3)
    assert not bench.enter()
    assert why in bench.said[-1]
    assert (bench.labels.labelled, bench.document.index) == ([0, 1, 2], 3)


def test_enter_accepts_a_half_done_frame_only_after_more_work(bench):
    bench.look_at(3)
    edits.move_points(bench.document, {0: truth(3).points[0]})
    edits.set_marks(bench.document, half_done=True)
    assert not bench.enter()
    edits.move_points(bench.document, {1: truth(3).points[1]})
    assert bench.enter()
    assert not bench.labels.marks(3).half_done
    assert bench.labels.snapshot.corrections() == [(Key(3), 2)]


def test_enter_passes_over_labels_and_excluded_frames_without_writing(bench, folder):
    before = files_in(folder, "*.asf")
    bench.look_at(2)
    edits.set_marks(bench.document, [3], excluded=True)
    bench.enter()
    bench.enter()
    assert (bench.wait().document.index, files_in(folder, "*.asf")) == (4, before)


def test_the_first_drawing_sets_the_scheme_and_the_second_image_has_a_proposal(open_bench, tmp_path):
    bench = open_bench(make_folder(tmp_path / "new", labelled=[]))
    edits.set_draft(bench.document, truth(0), "Draw")
    assert bench.enter()
    assert error(bench.wait().document.shown.shape, 1) < 1.5
    bench.document.undo()
    assert (bench.wait().document.scheme, bench.document.model, bench.labels.status[1]) == (None, None, Status.EMPTY)
    assert bench.document.shown.status is Status.DRAFT


@pytest.mark.parametrize("backwards", [False, True])
def test_a_path_traced_backwards_is_accepted_and_pointed_out(bench, backwards):
    order = [0, 5, 4, 3, 2, 1, 6, 7, 8] if backwards else slice(None)
    bench.look_at(3)
    edits.set_draft(bench.document, truth(3).with_points(truth(3).points[order]), "Draw")
    assert bench.enter()
    assert any("3.png, path 1 seems to be traced backwards" in text for text in bench.wait().said) == backwards


def test_reviewing_a_new_point_visits_each_estimate_and_confirms_that_point_alone(bench):
    document, accepting = bench.document, bench.workflows.accepting
    edits.change_scheme(document, editing.insert_points(document.shown.shape, 1, 1, [[58, 62], [60, 63]]))
    accepting.review_point(7)
    assert (document.index, document.selection) == (1, (7,))
    edits.move_points(document, {7: (59, 61)})
    bench.enter()
    assert document.index == 2
    bench.enter()
    assert accepting.reviewed_point is None
    assert [bench.labels.label(index).states[7:9].tolist() for index in (1, 2)] == [[0, PointState.ESTIMATED]] * 2


def test_n_walks_the_images_that_are_not_finished(bench):
    edits.set_marks(bench.document, [1], half_done=True)
    edits.set_marks(bench.document, [4], excluded=True)
    visited = []
    for _ in range(4):
        bench.workflows.frame_suggestions.next()
        visited.append(bench.document.index)
    bench.workflows.frame_suggestions.previous()
    assert (visited, bench.document.index) == ([1, 3, 5, 1], 5)
