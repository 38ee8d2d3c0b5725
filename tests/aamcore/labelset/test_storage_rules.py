import shutil
from dataclasses import replace

import numpy as np
import pytest

from aamcore.formats import read_asf, read_shape, write_results, write_shape
from aamcore.labelset import (
    Edit,
    Flag,
    LabelSet,
    Marks,
    Proposal,
    Review,
    Status,
    accept,
    accept_range,
    change_scheme,
    clear_range,
    restore,
)
from aamcore.shapes import Origin, PointState, Scheme, Shape, editing
from aamcore.support.errors import ShapeError, StorageError
from tests.aamcore.labelset.sets import SIZE, files_in, make_folder, proposed, same_place, shifted, troubled, truth


def reopened(labels):
    labels.close()
    return LabelSet.open(labels.frames.path, read_only=True)


def test_looking_changes_no_file_and_read_only_adds_none(folder):
    before = files_in(folder)
    with LabelSet.open(folder, read_only=True) as labels:
        assert labels.labelled == [0, 1, 2]
        with pytest.raises(StorageError, match="reading only"):
            labels.apply(Edit(labels={3: truth(3)}))
    assert files_in(folder) == before
    with LabelSet.open(folder) as labels:
        troubled(labels)
    with_workspace = files_in(folder)
    assert before.items() <= with_workspace.items()
    LabelSet.open(folder, read_only=True).close()
    assert files_in(folder) == with_workspace


def test_label_three_predict_two_correct_one_and_reopen(labels, folder):
    before = files_in(folder, "*.asf")
    labels.apply(Edit(proposals={3: proposed(3), 4: proposed(4)}))
    labels.apply(accept(labels, 3, shifted(labels.proposal(3).shape)))
    with reopened(labels) as again:
        assert before.items() <= files_in(folder, "*.asf").items()
        assert same_place(again.label(3), shifted(truth(3)))
        assert again.label(4) is None
        assert again.proposal(4).shape == proposed(4).shape
        assert again.track().status.tolist() == [Status.LABELLED] * 4 + [Status.PROPOSED, Status.EMPTY]
        assert [example.name for example in again.examples()] == ["0.png", "1.png", "2.png", "3.png"]


def test_a_proposal_accepted_untouched_keeps_its_coordinates(labels, folder):
    labels.apply(Edit(proposals={3: proposed(3)}))
    labels.apply(accept(labels, 3, labels.proposal(3).shape))
    written = read_shape(folder / "3.asf")
    assert written.origin is Origin.LABEL
    assert same_place(written, truth(3))


def test_all_that_asf_cannot_hold_is_there_after_reopening(labels):
    drawing = Shape([[1, 2], [np.nan, np.nan]], Scheme.isolated(2))
    marks = Marks("implant <b>é", excluded=True, half_done=True)
    review = Review(unusual=True, corrections=3, turn=2)
    named = editing.pair_points(editing.describe_points(truth(0), [1], "", name="=1+1").after, [(0, 3)]).scheme
    uncertain = proposed(4, uncertainty=np.arange(9.0))
    labels.remember("zoom", [1.5, 2])
    labels.apply(
        Edit(
            drafts={3: drawing},
            proposals={4: uncertain},
            pins={4: {2: (5, 6)}},
            marks={0: marks},
            scheme=named,
            reviews={0: review},
        )
    )
    with reopened(labels) as again:
        assert (again.snapshot.draft(3), again.snapshot.pins(4), again.marks(0)) == (drawing, {2: (5, 6)}, marks)
        assert again.label(1).scheme == again.proposal(4).shape.scheme == named
        assert again.proposal(4).uncertainty.tolist() == list(range(9))
        assert again.recall("zoom") == [1.5, 2]
        assert again.track().flags[0] == Flag.EXCLUDED | Flag.HALF_DONE | Flag.NOTE | Flag.UNUSUAL
        assert again.snapshot.corrections() == [((0, ""), 3)]
        assert again.instance(0).review == review


def test_deleting_the_workspace_loses_no_label_and_no_meaning(labels, folder):
    labels.apply(Edit(labels={3: truth(3).with_state([4], PointState.OCCLUDED)}, proposals={4: proposed(4)}))
    labels.apply(accept_range(labels, range(6)))
    labels.close()
    shutil.rmtree(folder / ".aam")
    with LabelSet.open(folder) as again:
        assert again.label(3).states[4] == PointState.OCCLUDED
        assert again.track().status[4] == Status.ACCEPTED


def test_only_labels_that_a_person_stands_behind_train(labels):
    wild = Proposal(replace(shifted(truth(4), 1e4), origin=Origin.PROPOSAL))
    marks = {0: Marks(excluded=True), 1: Marks(half_done=True), 2: Marks("a note")}
    labels.apply(Edit(drafts={2: truth(5), 5: truth(5)}, proposals={3: proposed(3), 4: wild}, marks=marks))
    labels.apply(accept_range(labels, [3]))
    [example] = labels.examples()
    assert (example.name, list(labels.keyframes())) == ("2.png", [2])
    assert same_place(example.shape, truth(2))


def test_a_range_leaves_out_lost_frames_and_clearing_spares_labels(labels, folder):
    before = files_in(folder, "*.asf")
    labels.apply(Edit(proposals={3: proposed(3), 4: proposed(4, Origin.LOST), 5: proposed(5)}))
    labels.apply(Edit(marks={5: Marks(excluded=True)}))
    labels.apply(accept_range(labels, range(6)))
    assert labels.track().status[3:].tolist() == [Status.ACCEPTED, Status.LOST, Status.PROPOSED]
    assert read_asf(folder / "3.asf").origin is Origin.BULK
    labels.apply(clear_range(labels, range(6)))
    assert not labels.track().status[3:].any()
    assert files_in(folder, "*.asf") == before


def test_machine_output_is_read_back_as_a_proposal_only(folder):
    with LabelSet.open(folder, read_only=True) as labels:
        write_results(folder, labels.frames, [(3, truth(3)), (4, proposed(4, Origin.LOST).shape)])
        write_results(folder / "results", labels.frames, [(0, shifted(truth(0), 9)), (5, truth(5))])
    with LabelSet.open(folder) as labels:
        assert labels.labelled == [0, 1, 2]
        assert not labels.snapshot.strays
        assert same_place(labels.label(0), truth(0))
        assert labels.track().status[3:].tolist() == [Status.PROPOSED, Status.LOST, Status.EMPTY]
        labels.apply(accept(labels, 3, labels.proposal(3).shape))
    assert read_asf(folder / "3.asf").origin is Origin.LABEL


def test_undo_restores_another_tools_bytes_and_edits_keep_its_columns(folder):
    lines = (folder / "1.asf").read_text().splitlines()
    lines[16:25] = [line.replace(" \t0 \t", " \t1 \t", 1) + " 0.5 1.5 2.5" for line in lines[16:22]] + lines[22:25]
    foreign = "\r\n".join(lines[5:]).encode()
    (folder / "1.asf").write_bytes(foreign)
    with LabelSet.open(folder) as labels:
        assert not labels.scheme.paths[0].inside
        inverse = labels.apply(accept(labels, 1, shifted(truth(1))))
        edited = read_shape(folder / "1.asf")
        assert edited.scheme.paths[0].inside
        assert edited.user_columns[0].tolist() == [0.5, 1.5, 2.5]
        labels.apply(inverse)
    assert (folder / "1.asf").read_bytes() == foreign


def test_any_version_can_be_put_back_including_the_first_found(labels, folder):
    first = (folder / "0.asf").read_bytes()
    labels.apply(Edit(labels={0: shifted(truth(0))}), "Move points")
    labels.apply(Edit(labels={0: None}), "Delete shape")
    labels.close()
    with LabelSet.open(folder) as again:
        moved, found = again.versions(0)
        assert (moved.cause, moved.first_found, found.first_found) == ("Delete shape", False, True)
        again.apply(restore(again, 0, found))
        assert (folder / "0.asf").read_bytes() == first
        assert same_place(again.label(0), truth(0))
        assert again.versions(0) == [moved]


def test_a_label_of_another_layout_is_shown_named_and_never_converted(folder):
    odd = Shape([[1, 1], [9, 9]], Scheme.isolated(2))
    write_shape(folder / "3.asf", odd, "3.png", SIZE)
    content = (folder / "3.asf").read_bytes()
    with LabelSet.open(folder) as labels:
        assert troubled(labels) == [3]
        assert same_place(labels.label(3), odd)
        assert "3.asf has another layout: 2 points on 2 paths, where the set has 9 points" in labels.snapshot.problem(3)
        assert list(labels.keyframes()) == [0, 1, 2]
        labels.apply(change_scheme(labels, editing.delete_points(truth(0), [0])))
    assert (folder / "3.asf").read_bytes() == content


def test_coordinates_stay_with_their_names_through_changes_of_scheme_and_back(labels, folder):
    def by_name(shape):
        return {mark.name: tuple(at.round(3)) for mark, at in zip(shape.scheme.landmarks, shape.points, strict=True)}

    shape = truth(0)
    for point in range(9):
        shape = editing.describe_points(shape, [point], "", name=f"p{point}").after
    labels.apply(Edit(scheme=shape.scheme, proposals={3: proposed(3)}, pins={3: {7: (1, 2)}}, drafts={4: truth(4)}))
    files, before = files_in(folder, "*.asf"), [labels.label(1), labels.proposal(3).shape, labels.snapshot.draft(4)]
    inverses = [labels.apply(change_scheme(labels, editing.insert_points(labels.label(0), 0, 2, [[60, 20]])))]
    inverses += [labels.apply(change_scheme(labels, editing.move_path(labels.label(0), 1, 0)))]
    inverses += [labels.apply(change_scheme(labels, editing.reverse_path(labels.label(0), 1)))]

    with LabelSet.open(folder, read_only=True) as other:
        for old, new in zip(before, [other.label(1), other.proposal(3).shape, other.snapshot.draft(4)], strict=True):
            assert by_name(old).items() < by_name(new).items()
            assert (new.states == PointState.ESTIMATED).sum() == 1
        assert [other.scheme.point_name(point) for point in other.snapshot.pins(3)] == ["p7"]
        assert other.track().flags[1] == Flag.ESTIMATED
    labels.apply(Edit.joined(inverses[::-1]))
    assert files_in(folder, "*.asf") == files
    assert (labels.proposal(3).shape, labels.snapshot.pins(3), labels.snapshot.draft(4)) == (
        before[1],
        {7: (1, 2)},
        before[2],
    )


def test_a_label_whose_image_is_away_follows_a_change_of_scheme(folder, tmp_path):
    (folder / "1.png").rename(tmp_path / "1.png")
    (folder / "2.png").rename(tmp_path / "2.png")
    (folder / "2.png").touch()
    change = editing.reverse_path(truth(0), 1)
    with LabelSet.open(folder) as labels:
        labels.apply(change_scheme(labels, change))
    for index in 1, 2:
        (tmp_path / f"{index}.png").replace(folder / f"{index}.png")
        assert same_place(read_shape(folder / f"{index}.asf"), change.apply(truth(index)))


def test_naming_a_point_rewrites_no_file_but_marking_a_hole_does(labels, folder):
    before = files_in(folder, "*.asf")
    labels.apply(change_scheme(labels, editing.describe_points(labels.label(0), [0], "", name="tip")))
    assert files_in(folder, "*.asf") == before
    labels.apply(change_scheme(labels, editing.describe_paths(labels.label(0), [0], "", hole=True)))
    assert read_shape(folder / "2.asf").scheme.paths[0].hole


def test_files_of_another_layout_overrule_the_stored_scheme(labels, folder):
    labels.apply(Edit(proposals={4: proposed(4)}, pins={4: {8: (1, 1)}}))
    labels.close()
    for index in range(3):
        write_shape(folder / f"{index}.asf", Shape([[1, 1]], Scheme.isolated(1)), f"{index}.png", SIZE)
    with LabelSet.open(folder) as again:
        assert (again.scheme.size, again.proposal(4), again.track().status[4], again.snapshot.pins(4)) == (
            1,
            None,
            Status.EMPTY,
            {},
        )


def test_a_refused_edit_changes_nothing(labels, folder):
    before = files_in(folder, "*.asf")
    with pytest.raises(ShapeError):
        labels.apply(Edit(labels={0: None}, proposals={3: Proposal(Shape([[1, 1]], Scheme.isolated(1)))}))
    with pytest.raises(IndexError):
        labels.apply(Edit(labels={0: None}, marks={6: Marks("beyond")}))
    labels.save()
    assert (labels.labelled, files_in(folder, "*.asf")) == ([0, 1, 2], before)


def test_a_version_from_before_a_reordering_comes_back_in_todays_order(tmp_path):
    make_folder(tmp_path)
    with LabelSet.open(tmp_path) as labels:
        labels.apply(Edit(labels={0: truth(0).with_points(truth(0).points + 5)}))
        labels.apply(change_scheme(labels, editing.reverse_path(labels.label(0), 1)))
    with LabelSet.open(tmp_path) as labels:
        labels.apply(restore(labels, 0, labels.versions(0)[-1]))
        assert np.allclose(labels.label(0).points, truth(0).points[[0, 1, 2, 3, 4, 5, 8, 7, 6]], atol=1e-4)
