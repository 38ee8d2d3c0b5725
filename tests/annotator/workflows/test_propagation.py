import queue
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import aamcore
from aamcore.evaluation import audit_set
from aamcore.labelset import Edit, Flag, Key, Proposal, Status, replace_shown
from aamcore.shapes import Origin, editing
from aamcore.tracking import TrackedFit
from annotator.document import edits
from tests.aamcore.labelset.sets import files_in, make_clip, proposed, same_place, shifted, truth


def tracked(bench):
    return np.flatnonzero(bench.labels.has_kept_proposal(range(len(bench.labels)))).tolist()


@pytest.fixture
def results(monkeypatch):
    """Stands in for the tracker, so that a test decides when each frame's result arrives. None ends the run."""
    due = queue.Queue()

    def propagate(*arguments, **options):
        for index in iter(due.get, None):
            yield "", index, TrackedFit(truth(index).points, 0.9)

    monkeypatch.setattr(aamcore, "propagate_tracks", propagate)
    yield due
    due.put(None)


def test_a_run_fills_the_frames_leaves_the_labels_and_is_undone_at_once(clip):
    folder = clip.labels.frames.root
    before = files_in(folder, "*.asf")
    clip.workflows.propagation.forwards()
    assert tracked(clip.wait()) == [index for index in range(40) if index not in (0, 20)]
    assert max(np.abs(clip.labels.proposal(i).shape.points - truth(i).points).mean() for i in tracked(clip)) < 1.5
    assert files_in(folder, "*.asf") == before
    clip.document.undo()
    assert (tracked(clip), clip.document.undo_stack.canUndo()) == ([], False)


def test_backwards_and_a_range_cover_only_their_frames_and_pins_stay(clip):
    clip.look_at(3)
    edits.move_points(clip.document, {0: (40.25, 50)})
    clip.look_at(5)
    clip.workflows.propagation.backwards()
    clip.wait().document.select_range(range(30, 33))
    clip.workflows.propagation.over()
    assert tracked(clip.wait()) == [1, 2, 3, 4, 5, 30, 31, 32]
    assert clip.labels.proposal(3).shape.points[0].tolist() == [40.25, 50]


def test_a_run_uses_the_search_that_was_chosen(clip):
    def stays_put(model, image, start, pins):
        yield truth(0).points

    clip.workflows.proposals.set_enabled(False)
    clip.workflows.proposals.set_search(SimpleNamespace(steps=stays_put))
    clip.workflows.propagation.over(range(8))
    assert same_place(clip.wait().labels.proposal(7).shape, truth(0))


def test_a_correction_redoes_only_the_span_between_its_neighbours(clip):
    wrong = {i: proposed(i + 15) for i in range(40) if i not in (0, 20)}
    clip.document.apply(Edit(proposals=wrong), "Propagate")
    clip.look_at(30)
    edits.set_shape(clip.document, truth(30), "Move")
    clip.enter()
    redone = [index for index in tracked(clip.wait()) if clip.labels.proposal(index).shape != wrong[index].shape]
    assert redone == [index for index in range(21, 40) if index != 30]
    clip.document.undo()
    assert clip.labels.proposal(25).shape == wrong[25].shape
    assert clip.labels.labelled == [0, 20, 30]


def test_work_done_during_a_run_is_spared_by_it_and_by_its_undo(clip, results, qtbot):
    document = clip.document
    clip.workflows.propagation.forwards()
    results.put(2)
    qtbot.waitUntil(lambda: tracked(clip) == [2])
    document.apply(replace_shown(document.snapshot, Key(1), shifted(truth(1), 9)), "Move")
    document.apply(Edit(drafts={4: truth(4)}), "Paste")
    for index in 1, 3, 4, None:
        results.put(index)
    assert same_place(clip.wait().document.shown_at(Key(1)).shape, shifted(truth(1), 9))
    assert (tracked(clip), clip.labels.proposal(4), document.undo_stack.count()) == ([1, 2, 3], None, 3)
    for _ in range(3):
        document.undo()
    assert tracked(clip) == []


@pytest.mark.parametrize(
    ("interrupt", "kept"),
    [
        (lambda clip: clip.workflows.stop(), [2]),
        (lambda clip: clip.document.undo(), []),
        (lambda clip: edits.change_scheme(clip.document, editing.reverse_path(clip.document.shown.shape, 0)), [2]),
    ],
)
def test_esc_undo_and_a_change_of_scheme_stop_a_run(clip, results, qtbot, interrupt, kept):
    clip.workflows.propagation.forwards()
    results.put(2)
    qtbot.waitUntil(lambda: tracked(clip) == [2])
    interrupt(clip)
    results.put(3)
    assert not clip.workflows.propagation.running
    assert tracked(clip.wait()) == kept


@pytest.mark.parametrize(("start", "way", "reached"), [(0, "forwards", range(1, 40)), (20, "backwards", range(1, 20))])
def test_it_stops_at_a_failure_and_goes_on_once_that_frame_is_labelled(clip, start, way, reached):
    class FailsOnItsSixthFrame:
        failed = False

        def track(self, model, image, points, images):
            for count, _ in enumerate(images, 1):
                lost = count == 6 and not self.failed
                self.failed |= lost
                yield aamcore.Fit(points, 0.1 if lost else 0.9, lost=lost)

    propagation, failure = clip.workflows.propagation, abs(start - 6)
    propagation.stop_at_failure, propagation.tracker = True, FailsOnItsSixthFrame()
    clip.look_at(start)
    getattr(propagation, way)()
    assert (clip.wait().document.index, clip.labels.status[failure], len(tracked(clip))) == (failure, Status.LOST, 6)
    edits.set_shape(clip.document, truth(failure), "Move")
    assert clip.enter()
    assert set(tracked(clip.wait())) == set(reached) - {failure, 20}


def test_accepting_a_range_says_what_it_left_out_and_is_one_step(clip):
    proposals = {i: proposed(i, Origin.LOST if i in (7, 8) else Origin.PROPOSAL) for i in range(1, 20)}
    clip.document.apply(Edit(proposals=proposals), "Propagate")
    clip.workflows.ranges.accept(range(21))
    assert "Accepted 17 frames. Left out: 2 frames" in clip.wait().said[-1]
    assert clip.document.save()
    assert len(files_in(clip.labels.frames.root, "*.asf")) == 19
    clip.document.undo()
    assert clip.document.save()
    assert (len(files_in(clip.labels.frames.root, "*.asf")), tracked(clip)) == (2, list(range(1, 20)))


def test_n_goes_to_one_frame_of_each_bad_stretch_worst_first(clip):
    lost = {5, 6, *range(26, 35)}
    proposals = {i: proposed(i, Origin.LOST if i in lost else Origin.PROPOSAL) for i in range(1, 40) if i != 20}
    clip.document.apply(Edit(proposals=proposals), "Propagate")
    clip.workflows.frame_suggestions.next()
    assert clip.document.index in range(26, 35)
    clip.workflows.frame_suggestions.next()
    assert clip.document.index in (5, 6)


def test_a_new_video_is_offered_varied_frames_which_enter_walks(open_bench, tmp_path):
    path = make_clip(tmp_path / "clip", labelled=[])
    clip = open_bench(path).wait()
    offered = clip.workflows.frame_suggestions.suggested
    assert (len(offered), clip.document.index) == (10, 0)
    clip.look_at(offered[3])
    edits.set_draft(clip.document, truth(offered[3]), "Draw")
    clip.enter()
    assert clip.document.index == offered[4]
    clip.close()
    assert open_bench(path).workflows.frame_suggestions.suggested == offered[:3] + offered[4:]


def moved_keyframe(clip):
    """Drags a point of the keyframe on frame 20, and gives how far that takes it on frames 19 and 21."""
    before, place = clip.document.snapshot, clip.look_at(20).shape.points[0] + [0, 8]
    edits.move_points(clip.document, {0: tuple(place)})
    after = clip.wait().document.snapshot
    return [after.instance(i).shape.points[0, 1] - before.instance(i).shape.points[0, 1] for i in (19, 21)]


def test_dragging_a_keyframe_tracks_its_neighbours_again_and_is_undone_with_them(clip):
    clip.workflows.propagation.forwards()
    before = clip.wait().labels.proposal(21).shape
    assert min(moved_keyframe(clip)) > 5
    assert not np.any(clip.labels.flags & Flag.STALE)
    clip.document.undo()
    assert (clip.wait().labels.proposal(21).shape, clip.document.undo_stack.canRedo()) == (before, True)


def test_accepted_frames_follow_a_keyframe_that_is_dragged_and_stay_accepted(clip):
    clip.workflows.propagation.forwards()
    clip.wait().workflows.ranges.accept(range(15, 26))
    assert min(moved_keyframe(clip.wait())) > 5
    assert clip.labels.status[[14, 19, 21, 26]].tolist() == [Status.PROPOSED, *[Status.ACCEPTED] * 2, Status.PROPOSED]


def test_frames_that_a_stopped_run_did_not_reach_are_stale_and_no_longer_accepted(clip, results, qtbot):
    clip.document.apply(Edit(proposals={i: proposed(i) for i in range(1, 40) if i != 20}), "Propagate")
    clip.workflows.ranges.accept(range(21, 25))
    edits.move_points(clip.document, {0: tuple(clip.wait().look_at(20).shape.points[0] + 5)})
    qtbot.waitUntil(lambda: clip.workflows.propagation.running)
    clip.workflows.stop()
    results.put(None)
    assert np.flatnonzero(clip.wait().labels.flags & Flag.STALE).tolist() == tracked(clip)
    assert len(tracked(clip)) == 38
    assert clip.workflows.ranges.count_doubtful(range(40)) == 38


def scored(index, lowest, **flags):
    shape = proposed(index).shape
    scores = np.where(np.arange(len(shape.points)) == 2, lowest, 0.99)
    return Proposal(replace(shape, confidence=0.98, scores=scores), **flags)


def test_a_range_leaves_out_its_doubtful_frames_unless_asked(clip):
    proposals = {i: scored(i, 0.2 if i == 3 else 0.9, identity_in_doubt=i == 5) for i in range(1, 9)}
    clip.document.apply(Edit(proposals=proposals), "Propagate")
    ranges = clip.workflows.ranges
    assert ranges.count_doubtful(range(9)) == 2
    ranges.accept(range(9))
    assert tracked(clip.wait()) == [3, 5]
    assert "Left out: 2 frames in doubt" in clip.said[-1]
    ranges.accept(range(9), with_doubtful=True)
    assert tracked(clip.wait()) == []


def test_n_goes_to_a_crossing_then_to_one_weak_point_and_skips_no_offered_frame(clip):
    suggestions = clip.workflows.frame_suggestions
    suggestions.suggest(4)
    offered = clip.wait().workflows.frame_suggestions.suggested
    weak, crossing = (next(i for i in within if i not in offered) for within in (range(8, 15), range(30, 38)))
    proposals = {i: scored(i, 0.2 if i == weak else 0.95, identity_in_doubt=i == crossing) for i in range(1, 40)}
    clip.document.apply(Edit(proposals={i: each for i, each in proposals.items() if i != 20}), "Propagate")
    clip.look_at(0)
    visited = []
    for _ in range(2 + len(offered)):
        suggestions.next()
        visited.append((clip.document.index, clip.document.selection))
    assert [index for index, _ in visited] == [crossing, weak, *offered]
    assert visited[1][1] == (2,)


def test_a_clip_opened_alone_is_tracked_by_its_studys_labels(open_bench, tmp_path):
    labelled = make_clip(tmp_path / "study")
    shutil.copy(labelled, labelled.with_stem("other"))
    with aamcore.LabelSet.open(labelled.parent) as study:
        study.apply(Edit(scheme=replace(study.scheme, edges=((0, 2),))))
    alone = open_bench(labelled.with_stem("other")).wait()
    alone.workflows.propagation.over(range(6))
    assert np.abs(alone.wait().labels.proposal(5).shape.points - truth(5).points).mean() < 1.5


def test_the_audit_finds_a_jump_and_a_low_score_among_frames_accepted_as_a_range(clip):
    proposals = {i: scored(i, 0.1 if i in (30, 31) else 0.9) for i in range(1, 40) if i != 20}
    points = proposals[10].shape.points.copy()
    points[1] += 25
    proposals[10] = Proposal(replace(proposals[10].shape, points=points))
    clip.document.apply(Edit(proposals=proposals), "Propagate")
    clip.workflows.ranges.accept(range(40), with_doubtful=True)
    suspects = [found for found in audit_set(clip.wait().document.snapshot) if found.suspect]
    assert sorted((found.index, found.points) for found in suspects) == [(10, (1,)), (30, (2,))]
