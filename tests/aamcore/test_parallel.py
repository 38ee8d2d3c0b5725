from itertools import count, islice

import pytest

from aamcore.errors import AamError
from aamcore.parallel import in_parallel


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
