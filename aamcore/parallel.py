"""Work on many items with all the cores."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from aamcore.errors import AamError

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result | AamError]:
    """Each item's result in order, or the `AamError` that it raised, so that one bad file does not stop the rest.

    Only a few items are ahead of the reader. The first runs alone, and so builds a model's lazy parts once.
    """
    from threadpoolctl import threadpool_limits

    def attempt(item: Item) -> Result | AamError:
        try:
            return function(item)
        except AamError as error:
            return error

    waiting = iter(items)
    for first in waiting:
        yield attempt(first)
        break
    threads = cores()
    running: deque[Future[Result | AamError]] = deque()
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        try:
            for item in waiting:
                running.append(pool.submit(attempt, item))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
