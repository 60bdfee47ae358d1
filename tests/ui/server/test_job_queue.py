import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from clustering.ui.server import job_queue
from clustering.ui.server.job_queue import JobQueue, retain_job_slot

TIMEOUT_SECONDS = 60


@pytest.fixture
def queue(monkeypatch):
    monkeypatch.setattr(job_queue, "_POLL_SECONDS", 0.01)
    return JobQueue()


def run_job(queue, report_position, job=lambda: None):
    with retain_job_slot(report_position), queue.acquire_slot("session"):
        job()


def test_jobs_run_one_at_a_time_in_arrival_order(queue):
    order = []
    with ThreadPoolExecutor(6) as pool, queue.acquire_slot("session"):
        for index in range(6):
            is_waiting = threading.Event()
            pool.submit(
                run_job,
                queue,
                lambda _, event=is_waiting: event.set(),
                lambda index=index: order.append(index),
            )
            assert is_waiting.wait(TIMEOUT_SECONDS)
        assert order == []
    assert order == [*range(6)]


def test_a_waiting_job_reports_its_position_and_finally_zero(queue):
    positions, is_waiting = [], threading.Event()

    def report_position(position):
        positions.append(position)
        is_waiting.set()

    with ThreadPoolExecutor(1) as pool, queue.acquire_slot("session"):
        pool.submit(run_job, queue, report_position)
        assert is_waiting.wait(TIMEOUT_SECONDS)
    assert (set(positions[:-1]), positions[-1]) == ({1}, 0)


def test_a_job_that_does_not_wait_reports_nothing(queue):
    positions = []
    run_job(queue, positions.append)
    assert positions == []


def test_a_cancelled_wait_leaves_the_queue(queue):
    def cancel_wait(_):
        raise InterruptedError

    with ThreadPoolExecutor(1) as pool, queue.acquire_slot("session"):
        future = pool.submit(run_job, queue, cancel_wait)
        assert isinstance(future.exception(TIMEOUT_SECONDS), InterruptedError)
    assert queue._threads == []


def test_a_retained_slot_is_released_only_at_the_outer_exit(queue):
    with retain_job_slot(None):
        run_job(queue, None)
        assert queue._threads == [threading.current_thread()]
    assert queue._threads == []
