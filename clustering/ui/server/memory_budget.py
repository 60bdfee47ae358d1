"""The memory that all sessions share.

Data is accepted only while enough memory remains to process it. Results are evicted when a job
needs their memory, since they can be recomputed. A connected session's data is never evicted.
"""

import threading
from collections import Counter
from typing import Protocol
from weakref import WeakSet

from clustering.core import GroupfinderError
from clustering.runtime import limits, memory


class MemoryConsumer(Protocol):
    session_id: str

    def count_data_bytes(self) -> int: ...
    def count_result_bytes(self) -> int: ...
    def evict_results(self) -> None: ...


class MemoryBudget:
    def __init__(self) -> None:
        self._consumers: WeakSet[MemoryConsumer] = WeakSet()
        # Bytes reserved for uploads that no page has read yet, by session ID and file ID.
        self._uploads: dict[tuple[str, str], int] = {}
        self._lock = threading.RLock()

    def register_consumer(self, consumer: MemoryConsumer) -> None:
        with self._lock:
            self._consumers.add(consumer)

    def unregister_session(self, session_id: str) -> None:
        with self._lock:
            self.release_upload_memory(session_id)
            self._consumers -= {item for item in self._consumers if item.session_id == session_id}

    def has_memory_for(self, session_id: str, size: int) -> bool:
        """The session's current data is not counted, since the new `size` bytes replace it."""
        usage = self._count_bytes_by_session()
        # Capped, so that any file within the readers' limits fits on an idle server.
        required = usage.total() - usage[session_id] + min(size, 0.9 * limits.DATA_BYTES)
        return size <= limits.NEGLIGIBLE_BYTES or required <= limits.DATA_BYTES

    def reserve_upload_memory(self, session_id: str, file_id: str, size: int) -> bool:
        """Return False if the session's pending uploads exceed the file size limit or budget."""
        required = int(size * limits.MEMORY_PER_FILE_BYTE)
        max_total = (limits.FILE_BYTES + limits.MB) * limits.MEMORY_PER_FILE_BYTE
        with self._lock:
            pending = (reserved for key, reserved in self._uploads.items() if key[0] == session_id)
            total = required + sum(pending)
            if is_accepted := total <= max_total and self.has_memory_for(session_id, total):
                self._uploads[session_id, file_id] = required
        return is_accepted

    def release_upload_memory(self, session_id: str, file_id: str | None = None) -> None:
        """Without `file_id`, release all the session's reservations."""
        with self._lock:
            for key in list(self._uploads):
                if key[0] == session_id and file_id in (None, key[1]):
                    del self._uploads[key]

    def is_blocking_others(self, session_id: str) -> bool:
        """Whether the session holds significant data while over half the budget is in use."""
        usage = self._count_bytes_by_session()
        return usage[session_id] > limits.NEGLIGIBLE_BYTES and usage.total() > limits.DATA_BYTES / 2

    def evict_other_results(self, session_id: str) -> None:
        """Evict other sessions' results, largest first, until the heaviest job fits in memory."""
        with self._lock:
            others = [item for item in self._consumers if item.session_id != session_id]
        max_resident_bytes = limits.MEMORY_BYTES - limits.JOB_BYTES - limits.RESERVED_BYTES
        for consumer in sorted(others, key=lambda item: -item.count_result_bytes()):
            is_negligible = consumer.count_result_bytes() < limits.NEGLIGIBLE_BYTES
            if is_negligible or memory.get_resident_bytes() <= max_resident_bytes:
                return
            consumer.evict_results()
            memory.release_free_memory()

    def _count_bytes_by_session(self) -> Counter[str]:
        usage: Counter[str] = Counter()
        with self._lock:
            for (session_id, _), size in self._uploads.items():
                usage[session_id] += size
            for consumer in self._consumers:
                usage[consumer.session_id] += consumer.count_data_bytes()
        return usage


BUDGET = MemoryBudget()


def create_memory_error() -> GroupfinderError:
    problem = "The server has too little memory free for data this large."
    remedy = "Try again in a minute or two, or use fewer rows."
    return GroupfinderError("no-memory", problem, remedy)
