import pytest

from tests.benchmarks.fuzz import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS)
def test_a_little_fuzzing_raises_only_our_own_errors(target):
    tried, accepted, faults = fuzz(target, runs=100)
    assert 0 < accepted < tried
    assert not [fault for fault in faults if not fault.startswith("took")]
