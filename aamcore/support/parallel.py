"""Work on many items with all the cores, and keep BLAS from fighting for them."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ContextDecorator
from functools import cache
from typing import Any, TypeVar

from aamcore.support.errors import AamError

Item = TypeVar("Item")
Result = TypeVar("Result")


class _SerialBlas(ContextDecorator):
    """While any thread is inside, BLAS uses one core. On our small matrices its own threads only spin and wait."""

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = _blas().limit(limits=1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


serial_blas = _SerialBlas()


@cache
def _blas() -> Any:
    import numpy  # noqa: F401 - a library must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result | AamError]:
    """Each item's result in order, or the `AamError` that it raised, so that one bad file does not stop the rest.

    Only a few items are ahead of the reader. The first runs alone, and so builds a model's lazy parts once.
    """

    def attempt(item: Item) -> Result | AamError:
        try:
            return function(item)
        except AamError as error:
            return error

    waiting = iter(items)
    for first in waiting:
        yield attempt(first)
        break
    yield from all_in_parallel(attempt, waiting)


def all_in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result]:
    """Each item's result in order, a few ahead of the reader. Close it if you stop early, which ends its threads."""
    threads = cores()
    running: deque[Future[Result]] = deque()
    with serial_blas, ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                running.append(pool.submit(function, item))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
