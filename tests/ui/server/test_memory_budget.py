from dataclasses import dataclass

import pytest

from clustering.runtime import limits, memory
from clustering.runtime.limits import MB
from clustering.ui.server.memory_budget import MemoryBudget


@dataclass(eq=False)
class FakeConsumer:
    session_id: str
    data_bytes: int = 0
    result_bytes: int = 0

    def count_data_bytes(self):
        return self.data_bytes

    def count_result_bytes(self):
        return self.result_bytes

    def evict_results(self):
        self.result_bytes = 0


@pytest.fixture
def budget(monkeypatch):
    monkeypatch.setattr(limits, "DATA_BYTES", 6 * MB)
    monkeypatch.setattr(limits, "FILE_BYTES", 4 * MB)
    return MemoryBudget()


def test_only_other_sessions_data_counts_against_new_data(budget):
    consumer = FakeConsumer("first", data_bytes=5 * MB)
    budget.register_consumer(consumer)
    assert budget.has_memory_for("first", 5 * MB)
    assert not budget.has_memory_for("second", 5 * MB)
    assert budget.has_memory_for("second", limits.NEGLIGIBLE_BYTES)
    budget.unregister_session("first")
    assert budget.has_memory_for("second", 5 * MB)


def test_pending_uploads_count_against_the_budget(budget):
    assert budget.reserve_upload_memory("first", "a", 2 * MB)
    assert not budget.reserve_upload_memory("second", "b", 2 * MB)
    assert budget.reserve_upload_memory("first", "c", 2 * MB)
    assert not budget.reserve_upload_memory("first", "d", 2 * MB)
    budget.release_upload_memory("first", "a")
    assert not budget.reserve_upload_memory("second", "b", 2 * MB)
    budget.release_upload_memory("first")
    assert budget.reserve_upload_memory("second", "b", 2 * MB)


def test_other_sessions_results_are_evicted_largest_first_until_a_job_fits(budget, monkeypatch):
    sizes = {"small": 10 * MB, "large": 20 * MB, "current": 30 * MB}
    consumers = [FakeConsumer(name, result_bytes=size) for name, size in sizes.items()]
    for consumer in consumers:
        budget.register_consumer(consumer)
    monkeypatch.setattr(limits, "MEMORY_BYTES", limits.JOB_BYTES + limits.RESERVED_BYTES + 45 * MB)
    monkeypatch.setattr(
        memory, "get_resident_bytes", lambda: sum(consumer.result_bytes for consumer in consumers)
    )
    budget.evict_other_results("current")
    assert [consumer.result_bytes for consumer in consumers] == [10 * MB, 0, 30 * MB]
