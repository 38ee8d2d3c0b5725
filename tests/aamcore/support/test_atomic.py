import errno

import pytest

from aamcore.support import atomic
from aamcore.support.errors import StorageError


def test_a_failed_write_leaves_the_old_content_and_no_litter(tmp_path):
    target = tmp_path / "label.asf"
    atomic.write_bytes(target, b"old")
    with pytest.raises(StorageError, match="No space"), atomic.replacing(target) as scratch:
        scratch.write_bytes(b"ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_link_and_the_permissions_survive(tmp_path):
    target, link = tmp_path / "label.asf", tmp_path / "link.asf"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    atomic.write_bytes(link, b"new")
    assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o640)
