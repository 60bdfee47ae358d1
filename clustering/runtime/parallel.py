"""Parallel execution on a shared thread pool."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_JOBS = 8
# numba's threading layer aborts the process when two sessions use it concurrently; a pool does not.
_POOL = ThreadPoolExecutor(min(max((os.cpu_count() or 2) - 1, 1), _MAX_JOBS - 1))
# With fewer operations, dispatching to a thread costs more time than it saves.
_MIN_JOB_OPERATIONS = 250_000


def split_row_ranges(row_count: int, operation_count: int) -> list[tuple[int, int]]:
    """Return (start, stop) pairs by operation count, so no result depends on the core count."""
    job_count = 1
    while job_count < _MAX_JOBS and operation_count >= 2 * job_count**2 * _MIN_JOB_OPERATIONS:
        job_count *= 2
    return [
        (row_count * i // job_count, row_count * (i + 1) // job_count) for i in range(job_count)
    ]


def map_parallel(function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """Run the first job on this thread and the rest on the pool. Return the results in order."""
    first, *rest = jobs
    if not rest:
        return [function(first)]
    futures = [_POOL.submit(function, job) for job in rest]
    results, indices = [function(first)], range(len(rest))
    # Running unstarted jobs here keeps a busy pool, or a nested call, from blocking this thread.
    reclaimed = {i: function(rest[i]) for i in reversed(indices) if futures[i].cancel()}
    return results + [reclaimed[i] if i in reclaimed else futures[i].result() for i in indices]
