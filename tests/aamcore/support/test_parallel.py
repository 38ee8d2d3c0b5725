from itertools import count, islice

import numpy  # noqa: F401 - loads BLAS
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from aamcore.support.errors import AamError
from aamcore.support.parallel import in_parallel, serial_blas


def test_results_keep_their_order_and_an_error_takes_its_items_place():
    def double(number):
        if number == 3:
            raise AamError("three")
        return 2 * number

    assert [str(result) for result in in_parallel(double, range(6))] == ["0", "2", "4", "three", "8", "10"]


def test_it_reads_only_a_little_ahead():
    source = count()
    assert list(islice(in_parallel(abs, source), 5)) == [0, 1, 2, 3, 4]
    assert next(source) < 1000


def test_a_bug_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda number: 1 / number, [1, 0]))


def test_blas_is_serial_inside_and_is_given_back_as_it_was():
    def threads():
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    with threadpool_limits(2, "blas"):
        before = threads()
        with serial_blas:
            with serial_blas:
                pass
            assert threads() == 1
        assert threads() == before
