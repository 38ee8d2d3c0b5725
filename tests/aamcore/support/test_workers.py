import os
import tempfile
from functools import partial

import numpy as np
import pytest

from aamcore.support import workers
from aamcore.support.errors import MediaError
from aamcore.support.parallel import in_parallel


@pytest.fixture(autouse=True)
def two_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def test_little_work_stays_here():
    with workers.offloaded(os.getpid, 2 * workers.SEARCHES_PER_WORKER - 1) as call:
        assert [call(), call()] == [os.getpid()] * 2


def test_workers_get_what_the_first_call_built_and_leave_nothing_behind(tmp_path):
    def look_up(parts, index):
        if index == 3:
            raise MediaError("three.png", "is empty.")
        table = parts.setdefault("table", np.asfortranarray(np.arange(12.0).reshape(6, 2) + os.getpid()))
        return table[index, 0], os.getpid()

    with workers.offloaded(partial(look_up, {"odd": np.zeros(3, np.uint8), "none": np.empty(0)}), 1000) as call:
        results = list(in_parallel(call, range(6)))
    assert str(results.pop(3)) == "three.png: is empty."
    values, processes = zip(*results, strict=True)
    assert [value - os.getpid() for value in values] == [0, 2, 4, 8, 10]
    assert processes[0] == os.getpid() not in processes[1:]
    assert not list(tmp_path.iterdir())


def test_a_worker_that_dies_is_a_plain_error():
    with workers.offloaded(lambda status: status and os._exit(status), 1000) as call:
        call(0)
        with pytest.raises(ChildProcessError, match="killed"):
            call(1)
