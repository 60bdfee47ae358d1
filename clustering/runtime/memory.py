"""The memory limit, memory usage and allocator of this process."""

import ctypes
import gc
import os
import platform
from pathlib import Path

import psutil
import pyarrow as pa

# A container's memory limit (cgroup v2 and v1), which psutil's total ignores.
_CGROUP_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def get_host_memory() -> int:
    """Return the memory limit in bytes. GROUPFINDER_MEMORY_MB overrides it."""
    if (megabytes := os.environ.get("GROUPFINDER_MEMORY_MB", "")).isdecimal():
        return int(megabytes) * 1024 * 1024
    texts = [Path(path).read_text().strip() for path in _CGROUP_FILES if os.access(path, os.R_OK)]
    return min([psutil.virtual_memory().total, *(int(text) for text in texts if text.isdecimal())])


def get_resident_bytes() -> int:
    return psutil.Process().memory_info().rss


def release_free_memory() -> None:
    """Return freed memory to the operating system. Arrow and glibc both retain it otherwise."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def configure_allocator() -> None:
    """For a server: by default, each thread's arena retains tens of megabytes of freed memory."""
    if _GLIBC:
        pa.set_memory_pool(pa.system_memory_pool())
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 8 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 16 << 20)
