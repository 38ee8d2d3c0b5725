import gc
import threading
import time
from types import SimpleNamespace

import pytest

from aamcore.support.errors import ModelError
from aamcore.support.parallel import all_in_parallel
from annotator.jobs import JobRunner, priority
from tests.annotator.events import settle


def until_stopped(progress):
    while True:
        progress.update(1, 2, "Waiting")
        time.sleep(0.002)


def test_the_work_leaves_the_gui_thread_and_its_result_returns_to_it(qtbot, jobs):
    seen = []
    jobs.run("Work", lambda _: threading.current_thread(), lambda on: seen.extend([on, threading.current_thread()]))
    settle(qtbot, jobs)
    assert seen[0] is not threading.main_thread()
    assert seen[1] is threading.main_thread()


def test_items_arrive_in_order_and_before_the_end(qtbot, jobs):
    seen = []
    jobs.stream(
        "Count",
        lambda _: range(500),
        seen.extend,
        on_done=lambda: seen.append("done"),
        on_end=lambda: seen.append("end"),
    )
    settle(qtbot, jobs)
    assert seen == [*range(500), "done", "end"]


def test_nothing_arrives_after_a_cancel_even_from_work_that_had_finished(qtbot, jobs):
    seen = []
    job = jobs.stream("Count", lambda _: range(5), seen.extend, on_end=lambda: seen.append("end"))
    time.sleep(0.05)
    job.cancel()
    qtbot.wait(80)
    assert seen == ["end"]


def test_esc_keeps_what_is_done_and_spares_quiet_jobs(jobs):
    seen, made = [], threading.Event()

    def work(progress):
        yield from range(3)
        made.set()
        until_stopped(progress)

    jobs.stream("Count", work, seen.extend)
    quiet = jobs.run("Background", until_stopped, quiet=True)
    assert made.wait(5)
    assert jobs.stop_newest().title == "Count"
    assert seen == [0, 1, 2]
    assert jobs.stop_newest() is None
    assert jobs.running == [quiet]


def test_a_job_replaces_the_last_with_its_key_and_never_runs_beside_it(qtbot, jobs):
    order, began = [], threading.Event()

    def stubborn(_):
        began.set()
        time.sleep(0.05)
        order.append("first left")

    jobs.run("First", stubborn, order.append, key="fit")
    assert began.wait(5)
    jobs.run("Second", lambda _: order.append("second ran"), key="fit")
    jobs.run("Third", lambda _: order.append("third ran"), key="fit")
    settle(qtbot, jobs)
    assert order == ["first left", "third ran"]


def test_a_users_error_is_reported_and_a_bug_reaches_the_exception_hook(qtbot, jobs):
    def refuse(_):
        raise ModelError("No labels.")

    with qtbot.waitSignal(jobs.failed) as failure:
        jobs.run("Training", refuse, pytest.fail)
    assert failure.args == ["Training", "No labels."]
    with qtbot.captureExceptions() as raised:
        jobs.run("Dividing", lambda _: 1 / 0, pytest.fail)
        settle(qtbot, jobs)
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]


def test_shutdown_leaves_no_thread(jobs):
    jobs.run("Endless", until_stopped)
    jobs.shutdown()
    assert "job: Endless" not in [thread.name for thread in threading.enumerate()]


def test_a_delayed_job_counts_as_running_and_can_be_cancelled_before_it_begins(qtbot):
    jobs, ran = JobRunner(), []
    late = jobs.run("Late", lambda progress: ran.append("late"), key="job", delay_ms=60_000)
    assert late.running
    jobs.run("Soon", lambda progress: ran.append("soon"), key="job", delay_ms=1)  # It waits for the other's thread.
    qtbot.waitUntil(lambda: not jobs.running)
    assert ran == ["soon"]


def test_a_cancelled_job_leaves_no_pool_waiting_for_the_garbage_collector(qtbot, jobs):
    def work(progress):
        results = all_in_parallel(abs, range(100))
        for _ in results:
            began.set()
            while True:
                progress.check()

    before, began = set(threading.enumerate()), threading.Event()
    gc.disable()
    try:
        job = jobs.run("Pooled", work)
        began.wait()
        job.cancel()
        qtbot.waitUntil(lambda: set(threading.enumerate()) <= before)
    finally:
        gc.enable()


def test_a_stream_pauses_at_its_checks_only_while_the_person_steps(monkeypatch):
    progress, pauses = priority.YieldingProgress(), []
    monkeypatch.setattr(progress._stop, "wait", pauses.append)
    for now, steps in (1e9, False), (1e9 + 1, True), (1e9 + 2, False):
        monkeypatch.setattr(priority, "time", SimpleNamespace(monotonic=lambda now=now: now))
        if steps:
            monkeypatch.setattr(priority, "_last_step", 0)  # so that it is put back
            priority.note_step()
        progress.check()
    assert [pause > 0 for pause in pauses] == [False, True, False]
