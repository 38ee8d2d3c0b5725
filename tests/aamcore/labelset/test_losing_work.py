import errno
import os
import random
import shutil
import sqlite3
import stat
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from aamcore.formats import read_shape, write_shape
from aamcore.labelset import Access, ChangedOutside, Edit, LabelSet, Marks, change_scheme
from aamcore.shapes import editing
from aamcore.support.errors import StorageError
from tests.aamcore.labelset.sets import SIZE, files_in, forbid_writing, no_room, proposed, same_place, shifted, truth

WORKSPACE = ".aam/workspace.sqlite"


def drop_a_point(labels):
    return change_scheme(labels, editing.delete_points(labels.label(0), [0]))


def sizes(labels):
    return {labels.scheme.size, *(labels.label(index).scheme.size for index in range(3))}


@pytest.fixture
def crashes(labels, folder, tmp_path, monkeypatch):
    """Copies of the set as a kill would leave it, before each call to the disk during a change of scheme."""
    copies = []

    def copying_first(call):
        def wrapped(*arguments):
            copies.append(shutil.copytree(folder, tmp_path / f"crash {len(copies)}"))
            return call(*arguments)

        return wrapped

    labels.stage(drop_a_point(labels))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copying_first(Path.replace))
        patch.setattr(os, "fsync", copying_first(os.fsync))
        copying_first(labels.save)()
    return copies


def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(crashes):
    half_written = [copy for copy in crashes if len({read_shape(copy / f"{i}.asf").scheme.size for i in range(3)}) > 1]
    assert len(half_written) == 2
    for copy in crashes:
        expected = 9 if copy == crashes[0] else 8
        left = files_in(copy)
        with LabelSet.open(copy, read_only=True) as labels:
            assert sizes(labels) == {expected}
        assert files_in(copy) == left
        with LabelSet.open(copy) as labels:
            assert sizes(labels) == {expected}
        assert [read_shape(path).scheme.size for path in copy.glob("*.asf")] == [expected] * 3


def test_a_file_changed_after_the_kill_wins_and_the_edit_is_in_its_history(crashes):
    write_shape(crashes[1] / "1.asf", truth(7), "1.png", SIZE)
    with LabelSet.open(crashes[1]) as labels:
        assert same_place(labels.label(1), truth(7))
        assert len(labels.versions(1)) == 2


def test_a_full_disk_is_an_error_and_the_edit_waits_in_memory(labels, folder):
    before = files_in(folder, "*.asf")
    with no_room(), pytest.raises(StorageError, match="could not be written"):
        labels.apply(Edit(labels={0: truth(8)}, proposals={4: proposed(4)}, marks={1: Marks("kept")}))
    assert files_in(folder, "*.asf") == before
    assert (labels.label(0), labels.proposal(4).shape) == (truth(8), proposed(4).shape)
    labels.save()
    with LabelSet.open(folder, read_only=True) as other:
        assert (other.marks(1).note, other.proposal(4).shape) == ("kept", proposed(4).shape)
    assert same_place(read_shape(folder / "0.asf"), truth(8))


def test_a_disk_that_fills_among_the_files_changes_none_of_them(labels, folder, monkeypatch):
    before, write, room = files_in(folder, "*.asf"), Path.write_bytes, iter([True, True])

    def write_while_there_is_room(path, content):
        if not next(room, False):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_while_there_is_room)
        with pytest.raises(StorageError, match="No space left"):
            labels.apply(drop_a_point(labels))
        labels.close()
        assert files_in(folder, "*.asf") == before
        with LabelSet.open(folder) as still_full:
            assert (sizes(still_full), still_full.store.unwritten) == ({8}, 4)  # with the project file
    LabelSet.open(folder).close()
    assert [read_shape(path).scheme.size for path in folder.glob("*.asf")] == [8] * 3


def test_a_second_opening_sees_the_first_but_cannot_write(labels, folder):
    labels.apply(Edit(marks={0: Marks("first")}))
    with LabelSet.open(folder) as second:
        assert (second.access, second.marks(0).note) == (Access.LOCKED, "first")
        with pytest.raises(StorageError, match="another window"):
            second.apply(Edit(labels={0: None}))
    labels.apply(Edit(labels={3: truth(3)}))
    labels.close()
    with LabelSet.open(folder) as third:
        assert (third.writable, third.labelled) == (True, [0, 1, 2, 3])


def test_outside_changes_are_picked_up_and_what_they_replaced_is_kept(labels, folder):
    original = (folder / "0.asf").read_bytes()
    write_shape(folder / "0.asf", truth(7), "0.png", SIZE)
    write_shape(folder / "4.asf", truth(4), "4.png", SIZE)
    (folder / "1.asf").unlink()
    (folder / "2.asf").touch()
    assert labels.reread(labels.changed_outside()) == [0, 1, 4]
    assert labels.labelled == [0, 2, 4]
    assert same_place(labels.label(0), truth(7))
    assert [version.content for version in labels.versions(0)] == [original]
    assert labels.changed_outside() == []


@pytest.mark.parametrize("index", [0, 4])
def test_an_edit_never_overwrites_an_outside_change_that_it_has_not_seen(labels, folder, index):
    write_shape(folder / f"{index}.asf", truth(7), f"{index}.png", SIZE)
    before = files_in(folder, "*.asf")
    with pytest.raises(ChangedOutside, match=f"{index}.asf"):
        labels.apply(Edit(labels={1: None, index: shifted(truth(0))}))
    assert files_in(folder, "*.asf") == before
    assert same_place(labels.label(index), truth(7))


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_workspace_never_keeps_the_labels_from_opening_or_being_edited(labels, folder, seed):
    labels.apply(Edit(proposals={4: proposed(4)}, drafts={5: truth(5)}, labels={0: truth(8)}))
    labels.close()
    content, rng = bytearray((folder / WORKSPACE).read_bytes()), random.Random(seed)
    start = 4096 * seed
    content[start : start + 4096] = rng.randbytes(4096)
    (folder / WORKSPACE).write_bytes(content)
    for read_only in True, False:
        with LabelSet.open(folder, read_only) as again:
            assert again.labelled == [0, 1, 2]
            again.proposal(4), again.versions(0)
            if not read_only:
                again.apply(Edit(labels={3: truth(3)}, proposals={4: proposed(4)}, marks={0: Marks("after")}))
                assert bool(again.notices) == bool(list(folder.glob(".aam/damaged-*.sqlite")))
    with LabelSet.open(folder) as again:
        assert (again.labelled, again.marks(0).note) == ([0, 1, 2, 3], "after")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE work SET value = '{\"draft\": 3}'",
        "UPDATE settings SET value = '[[['",
        "INSERT INTO journal VALUES (1, CAST('0.asf' AS BLOB), NULL, x'7801')",
        "CREATE TRIGGER surprise AFTER INSERT ON history BEGIN DELETE FROM work; END",
    ],
)
def test_a_workspace_with_nonsense_in_it_is_set_aside(labels, folder, statement):
    labels.apply(Edit(drafts={5: truth(5)}))
    labels.close()
    with closing(sqlite3.connect(folder / WORKSPACE)) as database, database:
        database.execute(statement)
    with LabelSet.open(folder) as again:
        [aside] = folder.glob(".aam/damaged-*.sqlite")
        assert aside.name in again.notices[0]
        assert (again.writable, again.labelled) == (True, [0, 1, 2])


def test_a_workspace_removed_while_open_is_written_again(labels, folder):
    labels.apply(Edit(drafts={5: truth(5)}))
    shutil.rmtree(folder / ".aam")
    labels.apply(Edit(labels={3: truth(3)}))
    with LabelSet.open(folder, read_only=True) as other:
        assert (other.snapshot.draft(5), other.labelled) == (truth(5), [0, 1, 2, 3])


def test_a_newer_workspace_is_left_alone(labels, folder):
    labels.close()
    with closing(sqlite3.connect(folder / WORKSPACE)) as database:
        database.execute("PRAGMA user_version = 99")
    before = files_in(folder)
    with LabelSet.open(folder) as again:
        assert (again.access, again.labelled) == (Access.NEWER, [0, 1, 2])
    assert files_in(folder) == before


def test_a_journal_from_elsewhere_writes_nothing_but_labels_of_the_set(labels, folder, tmp_path):
    labels.close()
    names = [b"../outside.asf", os.fsencode(tmp_path / "absolute.asf"), b"script.py"]
    with closing(sqlite3.connect(folder / WORKSPACE)) as database, database:
        database.executemany("INSERT INTO journal VALUES (NULL, ?, NULL, ?)", [(n, zlib.compress(b"x")) for n in names])
    before = set(files_in(tmp_path))
    LabelSet.open(folder).close()
    assert set(files_in(tmp_path)) == before


def test_a_folder_that_cannot_be_written_opens_and_keeps_its_labels_elsewhere(labels, folder, tmp_path, monkeypatch):
    labels.apply(Edit(marks={0: Marks("comes along")}))
    labels.close()
    forbid_writing(monkeypatch, folder)
    before, elsewhere = files_in(folder), tmp_path / "elsewhere"
    with LabelSet.open(folder) as viewed:
        assert (viewed.access, len(viewed.examples())) == (Access.UNWRITABLE, 3)
        with pytest.raises(StorageError, match="cannot be written"):
            viewed.apply(Edit(labels={3: truth(3)}))
        with pytest.raises(StorageError, match="holds other labels"):
            viewed.move_labels(tmp_path)
        viewed.move_labels(elsewhere)
    with LabelSet.open(folder) as moved:
        moved.apply(Edit(labels={0: None, 3: truth(3)}))
    with LabelSet.open(folder) as moved:
        assert (moved.labelled, moved.marks(0).note) == ([1, 2, 3], "comes along")
    assert set(files_in(elsewhere, "*.asf")) == {"1.asf", "2.asf", "3.asf"}
    assert files_in(folder) == before
    elsewhere.rename(tmp_path / "unplugged")
    with LabelSet.open(folder) as viewed:
        assert viewed.notices == [f"This set's labels were kept in {elsewhere}, which is not there now."]


def test_labels_are_saved_on_a_share_that_has_no_modes_and_cannot_flush_a_folder(folder, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument")

    flush = os.fsync
    monkeypatch.setattr(os, "chmod", refuse)
    monkeypatch.setattr(os, "fsync", lambda file: refuse() if stat.S_ISDIR(os.fstat(file).st_mode) else flush(file))
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(labels={0: truth(5)}))
    assert same_place(read_shape(folder / "0.asf"), truth(5))
