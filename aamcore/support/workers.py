"""Calls that run in other processes. A search holds Python's lock for nearly half its time, so threads gain little."""

from __future__ import annotations

import mmap
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ParamSpec, TypeVar, cast

from aamcore.support.parallel import cores

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SEARCHES_PER_WORKER = 24
"""Of a whole image. With fewer, a process does not earn the half second that it takes to start."""
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
_IDLE_SECONDS = 60
"""So that workers do not outlive a program that was killed."""
_ALIGNMENT = 64

_function: Callable[..., Any]
"""In a worker, what it was started for."""


@contextmanager
def offloaded(function: Callable[Arguments, Result], searches: int) -> Iterator[Callable[Arguments, Result]]:
    """A stand-in for `function`, for the threads of `in_parallel` to call. `searches` is the work in all.

    The first call runs here, so the workers get a model whose lazy parts are built. Then the function is pickled once,
    and the arguments and result at each call.
    """
    count = min(cores(), searches // SEARCHES_PER_WORKER)
    lock, has_run = threading.Lock(), False
    pool: Executor | None = None

    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        nonlocal has_run, pool
        with lock:
            if not has_run:
                result, has_run = function(*arguments, **options), True
                return result
            pool = pool or stack.enter_context(_workers(function, count))
        try:
            return cast(Result, pool.submit(_call, *arguments, **options).result())
        except BrokenExecutor as error:
            raise ChildProcessError("A worker process was killed, perhaps for want of memory.") from error

    with ExitStack() as stack:
        yield call if count > 1 else function


@contextmanager
def _workers(function: Callable[..., Any], count: int) -> Iterator[Executor]:
    """The arrays go through a file that every worker maps, so a large model is in memory once for them all.

    joblib would copy each array under 1 MB to every worker, or else hold a file open for each of some thousands.
    """
    import cloudpickle
    import loky  # unlike multiprocessing, it does not run the user's script again in each worker

    buffers: list[pickle.PickleBuffer] = []
    pickled, spans = cloudpickle.dumps(function, 5, buffers.append), []
    with TemporaryDirectory(prefix="aam-workers-") as folder:
        path = Path(folder, "arrays")
        with path.open("wb") as file:
            for buffer in (pickle.PickleBuffer(pickled), *buffers):
                start = file.seek(file.tell() + -file.tell() % _ALIGNMENT)
                spans.append(slice(start, start + file.write(buffer.raw())))
        start_up = {"initializer": _receive, "initargs": (path, spans), "env": _ONE_THREAD}
        with loky.ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, **start_up) as pool:
            yield pool


def _receive(path: Path, spans: list[slice]) -> None:
    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the program that started this one
    with path.open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    pickled, *buffers = (content[span] for span in spans)
    _function = pickle.loads(pickled, buffers=buffers)


def _call(*arguments: Any, **options: Any) -> Any:
    return _function(*arguments, **options)
