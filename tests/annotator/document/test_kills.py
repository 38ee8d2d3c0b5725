import os

import pytest

from tests.benchmarks import kills


@pytest.mark.skipif(os.name != "posix", reason="the child is forked, so that it starts quickly")
def test_a_killed_workbench_loses_no_gesture_that_had_ended(tmp_path):
    tally = kills.run(tmp_path, 5, longest=0.4)
    assert sum(count for what, count in tally.items() if what.startswith("killed")) == 5
