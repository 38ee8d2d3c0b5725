"""Read-only label files under Windows' rule, which is simulated: such a file can be neither replaced nor deleted."""

import errno
import os
import stat
from pathlib import Path

import pytest

from aamcore.formats import read_shape
from aamcore.labelset import Edit, LabelSet
from aamcore.support import atomic
from aamcore.support.errors import StorageError
from tests.aamcore.labelset.sets import make_folder, same_place, shifted, truth


def is_read_only(path):
    return Path(path).is_file() and not Path(path).stat().st_mode & stat.S_IWUSR


@pytest.fixture
def in_use(monkeypatch):
    """The names of files that another program holds open."""
    names = set()

    def as_on_windows(call):
        def guarded(*paths, **options):
            if is_read_only(paths[-1]) or Path(paths[-1]).name in names:
                raise PermissionError(errno.EACCES, "Access is denied", os.fspath(paths[-1]))
            return call(*paths, **options)

        return guarded

    for name in "replace", "unlink":
        monkeypatch.setattr(os, name, as_on_windows(getattr(os, name)))
    return names


def test_a_read_only_label_is_saved_and_deleted_as_on_other_systems(tmp_path, in_use):
    folder = make_folder(tmp_path / "set")
    for name in "0.asf", "1.asf":
        (folder / name).chmod(0o444)
    with LabelSet.open(folder) as labels:
        labels.apply(Edit(labels={0: shifted(truth(0)), 1: None}))
    assert same_place(read_shape(folder / "0.asf"), shifted(truth(0))) and is_read_only(folder / "0.asf")
    assert sorted(path.name for path in folder.glob("*.asf")) == ["0.asf", "2.asf"]


def test_a_refused_write_leaves_the_file_as_it_was_and_no_scratch_file(tmp_path, in_use):
    target = tmp_path / "0.asf"
    target.write_bytes(b"old")
    target.chmod(0o444)
    in_use.add(target.name)
    with pytest.raises(StorageError, match="Access is denied"):
        atomic.write_bytes(target, b"new")
    assert (list(tmp_path.iterdir()), target.read_bytes(), is_read_only(target)) == ([target], b"old", True)
