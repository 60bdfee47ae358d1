"""Queues that run jobs one at a time, so that the sessions' memory peaks do not add up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from clustering.core import Dataset
from clustering.runtime import limits, memory
from clustering.ui.server.memory_budget import BUDGET

_POLL_SECONDS = 0.5


class _JobState(threading.local):
    # The queue that this thread has joined, and the nesting depth of `retain_job_slot`.
    queue: "JobQueue | None" = None
    depth = 0
    report_position: Callable[[int], None] | None = None


_job = _JobState()


class JobQueue:
    """A first-in, first-out queue of threads, of which only the first runs."""

    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []
        self._condition = threading.Condition()

    @contextmanager
    def acquire_slot(self, session_id: str) -> Iterator[None]:
        """Reentrant. A thread holds at most one slot, and the heavy one also covers light jobs."""
        with retain_job_slot(_job.report_position):
            if _job.queue not in (self, HEAVY_QUEUE):
                release_job_slot()
                self._wait_for_slot()
                if self is HEAVY_QUEUE:
                    BUDGET.evict_other_results(session_id)
            yield

    def _wait_for_slot(self) -> None:
        thread, has_reported = threading.current_thread(), False
        with self._condition:
            self._threads.append(thread)
            _job.queue = self
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._threads[0] is thread, _POLL_SECONDS)
                position = self._threads.index(thread)
            if _job.report_position and (position or has_reported):
                _job.report_position(position)
                has_reported = True
            if not position:
                return

    def remove_current_thread(self) -> None:
        if self is HEAVY_QUEUE:
            memory.release_free_memory()
        with self._condition:
            self._threads.remove(threading.current_thread())
            self._condition.notify_all()


# Separate queues, so that a small table never waits for a large one.
LIGHT_QUEUE, HEAVY_QUEUE = JobQueue(), JobQueue()


def acquire_job_slot(session_id: str, *datasets: Dataset) -> AbstractContextManager[None]:
    for dataset in datasets:
        if max(dataset.table.shape) > limits.LIGHT_ROWS or dataset.table_bytes > limits.LIGHT_BYTES:
            return HEAVY_QUEUE.acquire_slot(session_id)
    is_tiny = all(len(dataset.table) <= limits.TINY_ROWS for dataset in datasets)
    return nullcontext() if is_tiny else LIGHT_QUEUE.acquire_slot(session_id)


def acquire_read_slot(session_id: str, file_bytes: int) -> AbstractContextManager[None]:
    queue = HEAVY_QUEUE if file_bytes > limits.LIGHT_BYTES else LIGHT_QUEUE
    return nullcontext() if file_bytes <= limits.TINY_BYTES else queue.acquire_slot(session_id)


@contextmanager
def retain_job_slot(report_position: Callable[[int], None] | None) -> Iterator[None]:
    """Keep any slot acquired inside until exit, so that a page waits once and not at each stage.

    During a wait, `report_position` periodically receives the number of jobs ahead, and finally 0.
    It may raise to cancel the wait.
    """
    outer_callback, _job.report_position = _job.report_position, report_position
    _job.depth += 1
    try:
        yield
    finally:
        _job.report_position = outer_callback
        _job.depth -= 1
        if not _job.depth:
            release_job_slot()


def release_job_slot() -> None:
    """Release this thread's slot, if it has one. Call this before blocking on the network."""
    queue, _job.queue = _job.queue, None
    if queue:
        queue.remove_current_thread()
