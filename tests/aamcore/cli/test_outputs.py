import pytest

from aamcore.cli.outputs import Outputs
from aamcore.support import atomic
from aamcore.support.errors import OccupiedError


def test_what_a_killed_command_wrote_may_be_replaced_unless_it_was_changed_since(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic, "observers", [])
    killed = Outputs()
    for name in "ab":
        atomic.write_bytes(killed.claim(tmp_path / name), b"result")
    (tmp_path / "b").write_bytes(b"edited")
    again = Outputs()
    atomic.write_bytes(again.claim(tmp_path / "a"), b"new")
    with pytest.raises(OccupiedError):
        again.claim(tmp_path / "b")
    again.record()
    assert sorted(path.name for path in tmp_path.iterdir()) == [".aam-output", "a", "b"]
