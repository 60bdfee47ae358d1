"""Caches of stage results."""

import dataclasses
import threading
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from cachetools import TTLCache

from clustering.core.dataset import get_table_bytes
from clustering.runtime import limits
from clustering.spaces.base import Space

Value = TypeVar("Value")
Key = tuple[Hashable, ...]
# The estimated size of a string, a number or a record's own fields.
_OBJECT_BYTES = 100
# A larger result is not stored, since it would evict most others.
_MAX_RESULT_FRACTION = 1 / 8


class ResultCache:
    """Bounded in bytes. Sessions can share one, since a key has a digest of all its input."""

    def __init__(self, max_bytes: int) -> None:
        self._results: TTLCache[Hashable, Any] = TTLCache(
            max_bytes, limits.CACHE_SECONDS, getsizeof=_count_bytes
        )
        self._lock = threading.Lock()

    def get_result(self, key: Key, compute: Callable[[], Value]) -> Value:
        with self._lock:
            if (cached := self._results.get(key)) is not None:
                return cached
        result = compute()
        if _count_bytes(result) <= self._results.maxsize * _MAX_RESULT_FRACTION:
            with self._lock:
                self._results[key] = result
        return result

    def count_bytes(self) -> int:
        with self._lock:
            return int(self._results.currsize)

    def clear_results(self) -> None:
        with self._lock:
            self._results.clear()


class StageCache:
    """A session's latest result of each stage, whatever its size, backed by a ResultCache."""

    def __init__(
        self,
        shared: ResultCache | None = None,
        acquire_job_slot: Callable[..., AbstractContextManager[None]] = lambda *_: nullcontext(),
    ) -> None:
        """A stage is computed within `acquire_job_slot(*datasets)`."""
        self.acquire_job_slot = acquire_job_slot
        self._private = ResultCache(limits.SESSION_CACHE_BYTES)
        self._backing = shared or self._private
        self._latest: dict[Hashable, tuple[Hashable, Any]] = {}

    def get_result(self, key: Key, compute: Callable[[], Value]) -> Value:
        """`key` is the source's digest, the stage's name, and the settings that it depends on."""
        stage = key[1]
        latest_key, result = self._latest.pop(stage, (None, None))
        if latest_key != key:
            # Released first, so that two results of one stage are never in memory together.
            del result
            result = self._backing.get_result(key, compute)
        self._latest[stage] = key, result
        return result

    def count_bytes(self) -> int:
        latest = sum(_count_bytes(result) for _, result in self._latest.copy().values())
        return max(latest, self._private.count_bytes())

    def clear_results(self) -> None:
        self._latest.clear()
        self._private.clear_results()


def _count_bytes(value: object) -> int:
    match value:
        case np.ndarray() | pd.Index():
            return value.nbytes
        case pd.DataFrame():
            return get_table_bytes(value)
        case Space():
            return value.points.nbytes
        case tuple() if len(value) <= 2:
            return _OBJECT_BYTES + sum(map(_count_bytes, value))
        case tuple() | list() | dict():
            return _OBJECT_BYTES * (len(value) + 1)
        case _ if hasattr(value, "nnz"):  # A sparse matrix, whose module is slow to import.
            return value.nnz * 12
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return sum(_count_bytes(getattr(value, f.name)) for f in dataclasses.fields(value))
    return _OBJECT_BYTES
