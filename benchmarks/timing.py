"""Time and memory measurement, and Markdown table output."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

_TIME_BUDGET_SECONDS = 2.0


def measure_best_times(
    *functions: Callable[[], Any], max_repeats: int = 9
) -> list[tuple[float, Any]]:
    """Return (seconds, return value) of each function's fastest call.

    Calls are interleaved, so background load affects all functions alike. A function is not
    repeated once its calls total `_TIME_BUDGET_SECONDS`.
    """
    best_runs: list[tuple[float, Any]] = [(float("inf"), None)] * len(functions)
    total_seconds = [0.0] * len(functions)
    for _ in range(max_repeats):
        for index, function in enumerate(functions):
            if total_seconds[index] < _TIME_BUDGET_SECONDS:
                start = time.perf_counter()
                result = function()
                seconds = time.perf_counter() - start
                total_seconds[index] += seconds
                best_runs[index] = min(best_runs[index], (seconds, result), key=lambda run: run[0])
    return best_runs


def measure_seconds(function: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def format_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def format_ratio(ratio: float, target: float | None = None) -> str:
    is_below_target = target is not None and ratio < target
    return f"**{ratio:.1f}×, missed**" if is_below_target else f"{ratio:.1f}×"


def get_peak_megabytes(pid: int | str = "self") -> int:
    """Return the peak resident memory of process `pid`. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024
