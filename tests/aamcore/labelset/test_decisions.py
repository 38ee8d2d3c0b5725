"""What a person decided is in visible files, and holds however the set is copied, renamed or opened."""

import errno
import json
import os
import shutil
import stat
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aamcore.formats import LabelNote, format_asf, parse_asf
from aamcore.labelset import (
    Access,
    Edit,
    LabelSet,
    Marks,
    Project,
    Review,
    Track,
    change_scheme,
    export_labels,
    restore,
    set_attributes,
    set_scale,
)
from aamcore.labelset.project import key_for
from aamcore.labelset.store.project_json import ProjectFile, format_project, parse_project
from aamcore.shapes import Landmark, editing
from aamcore.support.errors import StorageError
from tests.aamcore.labelset.sets import SCHEME, SIZE, files_in, make_clip, make_folder, same_place, shifted, truth

NAMED = replace(SCHEME, landmarks=tuple(Landmark(f"p{index}") for index in range(9)), edges=((0, 7),))


@pytest.fixture
def top(tmp_path):
    for part in "p1", "p2":
        make_folder(tmp_path / "top" / part, 3, labelled=[0, 1])
    return tmp_path / "top"


def edit(path, make):
    with LabelSet.open(path) as labels:
        labels.apply(make(labels) if callable(make) else make)
        return list(labels.notices)


def trained(path):
    with LabelSet.open(path, read_only=True) as labels:
        return [example.name for example in labels.examples()]


@pytest.mark.parametrize("marks", [Marks(excluded=True), Marks(half_done=True)])
def test_a_mark_holds_in_the_parent_after_a_rename_and_without_the_workspace(top, tmp_path, marks):
    edit(top / "p1", Edit(marks={0: marks}, scheme=NAMED))
    with LabelSet.open(top, read_only=True) as labels:
        exported = export_labels(labels, tmp_path / "out", "csv")
        assert (exported.labels, list(exported.left_out.values()), labels.scheme) == (3, [["p1/0.png"]], NAMED)
    for suffix in ".png", ".asf":
        (top / "p1" / f"0{suffix}").rename(top / "p1" / f"renamed{suffix}")
    shutil.rmtree(top / "p1" / ".aam")
    with LabelSet.open(top / "p1") as labels:
        assert (labels.marks(2), labels.scheme, list(labels.keyframes())) == (marks, NAMED, [0])


def test_marks_move_between_the_table_and_the_label_as_it_comes_and_goes(labels, folder):
    marks = Marks("=blurred, twice\nover", excluded=True)
    undo = [labels.apply(Edit(marks={4: marks}))]
    assert "'=blurred" in (folder / "aam-images.csv").read_text(encoding="utf-8-sig")
    for shape, in_table in (truth(4), False), (None, True):
        undo.append(labels.apply(Edit(labels={4: shape})))
        assert ("4.png" in (folder / "aam-images.csv").read_text(encoding="utf-8-sig")) == in_table
        with LabelSet.open(folder, read_only=True) as other:
            assert other.marks(4) == marks
    labels.apply(Edit.joined(undo[::-1]))
    assert labels.marks(4) == Marks()


def test_putting_back_an_earlier_version_keeps_todays_marks(labels):
    labels.apply(Edit(labels={0: shifted(truth(0))}))
    labels.apply(Edit(marks={0: Marks(excluded=True)}, reviews={0: Review(unusual=True)}))
    [first] = labels.versions(0)
    labels.apply(restore(labels, 0, first))
    assert same_place(labels.label(0), truth(0))
    assert labels.marks(0).excluded


def test_a_version_from_under_a_reordering_that_was_undone_comes_back_in_todays_order(labels):
    undo = [labels.apply(change_scheme(labels, editing.reverse_path(labels.label(0), 1)))]
    undo.append(labels.apply(Edit(labels={0: shifted(labels.label(0), 5)})))
    labels.apply(Edit.joined(undo[::-1]))
    labels.apply(restore(labels, 0, labels.versions(0)[0]))
    assert same_place(labels.label(0), shifted(truth(0), 5))


def test_a_label_that_was_away_during_a_reordering_is_read_in_todays_order(labels, folder, tmp_path):
    labels.apply(Edit(labels={0: shifted(truth(0))}))
    labels.close()
    (folder / "0.asf").rename(tmp_path / "0.asf")
    change = editing.reverse_path(truth(0), 1)
    edit(folder, lambda labels: change_scheme(labels, change))
    (tmp_path / "0.asf").rename(folder / "0.asf")
    with LabelSet.open(folder) as again:
        assert same_place(again.label(0), change.apply(shifted(truth(0))))


def test_a_part_finds_its_studys_files_and_writes_to_them(top):
    edit(top, Edit(scheme=NAMED))
    edit(top / "p1", lambda labels: set_attributes(labels, [0, 1], {"person": "Ann"}))
    edit(
        top / "p2", lambda labels: change_scheme(labels, editing.describe_points(labels.label(0), [0], "", name="tip"))
    )
    assert set(files_in(top, "aam-*")) == {"aam-project.json", "aam-images.csv"}
    with LabelSet.open(top) as labels:
        assert [labels.scheme.point_name(point) for point in (0, 1)] == ["tip", "p1"]
        assert [example.group for example in labels.examples()] == ["Ann", "Ann", "", ""]


def test_renumbering_one_part_leaves_the_study_right(top):
    edit(top, Edit(scheme=NAMED))
    [notice] = edit(top / "p1", lambda labels: change_scheme(labels, editing.reverse_path(labels.label(0), 1)))
    assert "a scheme of its own" in notice
    with LabelSet.open(top) as labels:
        assert labels.scheme == NAMED
        assert all(same_place(labels.label(index), truth(index % 3)) for index in labels.labelled)


def test_a_part_that_has_its_own_project_follows_the_studys_renumbering(top):
    for part in "p1", "p2":
        edit(top / part, Edit(scheme=NAMED, drafts={2: truth(2)}))
    edit(top, lambda labels: change_scheme(labels, editing.reverse_path(labels.label(0), 1)))
    for part in "p1", "p2":
        with LabelSet.open(top / part) as labels:
            assert labels.scheme.point_name(6) == "p8"
            assert np.allclose(labels.label(1).points[6], truth(1).points[8], atol=1e-4)


def test_a_video_in_a_downloads_folder_says_nothing_of_the_folders_below(tmp_path):
    edit(make_clip(tmp_path, 4, labelled=[0]), Edit(scheme=NAMED))
    with LabelSet.open(make_folder(tmp_path / "scans", labelled=[])) as labels:
        assert (tmp_path / "aam-project.json").exists() and labels.scheme is None


def test_two_videos_in_a_folder_may_have_other_schemes(tmp_path):
    clip = make_clip(tmp_path, 4, labelled=[0])
    other = shutil.copy(clip, tmp_path / "other.mp4")
    edit(clip, Edit(scheme=NAMED))
    small = editing.delete_points(truth(0), [0, 1]).after
    edit(other, Edit(labels={0: small}))
    for path, scheme in (clip, NAMED), (other, small.scheme):
        with LabelSet.open(path) as labels:
            assert labels.scheme == scheme


def test_a_table_as_a_spreadsheet_saves_it_is_followed_and_only_changed_cells_are_written(labels, folder):
    table = folder / "aam-images.csv"
    table.write_bytes(
        "My study\r\nImage;Species;Scale;Excluded\r\n0.PNG;Sparus é;0,05;FALSE\r\n.\\1;Boops;;x\r\n;;;\r\n".encode(
            "utf-16"
        )
    )
    assert labels.reread() == [0, 1]
    assert (labels.frame(0).attributes, labels.frame(0).scale) == ({"Species": "Sparus é"}, (0.05, 0.05))
    assert list(labels.keyframes()) == [0, 2]
    undo = labels.apply(set_scale(labels, [0, 1], 0.25))
    table.write_text(table.read_text(encoding="utf-8-sig").replace("Boops", "Mullus"), encoding="utf-8")
    labels.apply(undo)
    labels.reread()
    assert [(labels.frame(i).scale, labels.frame(i).attributes["Species"]) for i in (0, 1)] == [
        ((0.05, 0.05), "Sparus é"),
        (None, "Mullus"),
    ]


def test_a_whole_video_has_one_row_which_a_frame_can_overrule(tmp_path):
    with LabelSet.open(make_clip(tmp_path, 5, labelled=[0])) as labels:
        labels.apply(set_scale(labels, [2], 3))
        labels.apply(set_scale(labels, range(5), 0.5))
        labels.apply(set_scale(labels, [4], 2))
        assert [labels.frame(index).scale[0] for index in range(5)] == [0.5] * 4 + [2]
    assert (tmp_path / "aam-images.csv").read_text(encoding="utf-8-sig").split() == [
        "image,frame,scale",
        "clip.mp4,,0.5",
        "clip.mp4,4,2.0",
    ]


def test_a_table_that_cannot_be_read_is_named_and_never_written_over(labels, folder):
    (folder / "aam-images.csv").write_text("image,sex\n0.png,f\n0.png,m\n")
    labels.reread()
    assert "line 3: 0.png has a row already" in labels.notices[0]
    with pytest.raises(StorageError, match="Mend it"):
        labels.apply(set_attributes(labels, [1], {"sex": "m"}))
    (folder / "aam-images.csv").write_text("image,sex\n0.png,f\n")
    labels.save()
    assert (folder / "aam-images.csv").read_text(encoding="utf-8-sig").split() == ["image,sex", "0.png,f", "1.png,m"]


@pytest.mark.parametrize(
    ("old", "new", "access"),
    [
        ('"scheme": {', '<<<<<<< HEAD\n"scheme": {', Access.DAMAGED_PROJECT),
        ('"version": 1', '"version": 9', Access.NEWER),
    ],
)
def test_a_project_that_cannot_be_read_is_left_alone(folder, old, new, access):
    edit(folder, Edit(scheme=NAMED))
    path = folder / "aam-project.json"
    path.write_text(path.read_text().replace(old, new))
    with LabelSet.open(folder) as labels:
        assert (labels.access, labels.labelled) == (access, [0, 1, 2])
        assert "aam-project.json" in labels.notices[0]


@given(name=st.text(), note=st.text(), ids=st.permutations(range(5, 14)))
def test_any_text_stays_text_in_a_header_and_a_project(name, note, ids):
    header = LabelNote(tuple(ids), excluded=True, text=note)
    content = format_asf(truth(0), SIZE, "0.png", header)
    assert parse_asf(content, "").note == header
    assert content.count(b"\n") == format_asf(truth(0), SIZE, "0.png").count(b"\n")
    scheme = replace(NAMED, landmarks=(Landmark(name), *NAMED.landmarks[1:]))
    file = ProjectFile(Project(scheme, tuple(ids), (Track(name=note), Track(key_for(name), name)), {"x": [name]}), True)
    assert parse_project(format_project(file), "") == file
    assert len(json.loads(format_project(file))["scheme"]["points"]) == 9


@pytest.mark.parametrize(("held", "wanted"), [("p1", "."), (".", "p1"), ("p1/clip.mp4", "."), ("p1", "p1/clip.mp4")])
def test_the_lock_covers_nested_sets_both_ways_but_not_neighbours(top, held, wanted):
    make_clip(top / "p1", 4, labelled=[0])
    with LabelSet.open(top / held), LabelSet.open(top / wanted) as nested:
        assert nested.access is Access.NESTED
    with LabelSet.open(top / wanted) as free:
        assert free.writable
    with LabelSet.open(top / "p1") as one, LabelSet.open(top / "p2") as other:
        assert one.writable and other.writable


@pytest.mark.skipif(os.name != "posix", reason="modes and flock")
def test_a_group_writable_folder_gets_a_group_writable_workspace(folder):
    folder.chmod(0o775)
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(drafts={4: truth(4)}))
        assert all(path.stat().st_mode & stat.S_IWGRP for path in [folder / ".aam", *folder.glob(".aam/*")])


@pytest.mark.skipif(os.name != "posix", reason="modes and flock")
def test_a_share_without_locks_can_be_edited_by_one_window_at_a_time(top, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr("fcntl.flock", refuse)
    with LabelSet.open(top) as labels, LabelSet.open(top) as second, LabelSet.open(top / "p1") as nested:
        labels.apply(Edit(marks={0: Marks(excluded=True)}))
        assert (second.access, nested.access) == (Access.LOCKED, Access.NESTED)
    assert edit(top, Edit(marks={1: Marks(excluded=True)})) == []
    assert trained(top) == ["p2/0.png", "p2/1.png"]


@pytest.mark.parametrize("suffixes", [[""], ["-wal"], ["", "-wal"]])
@pytest.mark.parametrize("edits_on", [True, False])
def test_a_workspace_replaced_by_a_sync_client_loses_nothing(labels, folder, tmp_path, suffixes, edits_on):
    older = {
        suffix: shutil.copy(folder / f".aam/workspace.sqlite{suffix}", tmp_path / f"old{suffix}") for suffix in suffixes
    }
    labels.apply(Edit(drafts={4: truth(4)}, labels={0: truth(8)}))
    for suffix, copy in older.items():
        copy.replace(folder / f".aam/workspace.sqlite{suffix}")
    if edits_on:
        labels.apply(Edit(drafts={5: truth(5)}))
    labels.close()
    with LabelSet.open(folder) as again:
        assert [bool(again.instance(index).draft) for index in (4, 5)] == [True, edits_on]
        assert len(again.versions(0)) == 1
    assert "sync client" in labels.notices[0]
