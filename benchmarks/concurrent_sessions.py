"""Twenty concurrent sessions on a server that is killed if its resident memory exceeds 1 GB."""

import itertools
import secrets
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import psutil

from benchmarks.timing import format_seconds, print_header, print_row
from clustering.runtime import limits
from support.dashboard_server import start_streamlit_server
from support.protocol_client import ProtocolClient
from support.session_simulation import (
    QUEUE_ALERT,
    Outcome,
    find_markers,
    generate_marked_table,
    set_cluster_count,
    simulate_session,
)

MEMORY_MB = 1024
# The table size for each uploading client. One more client uses a sample dataset.
ROW_COUNTS = (
    *(100, 200, 400, 600, 1_000, 1_500, 2_000, 2_500, 3_000, 3_000),
    *(5_000, 8_000, 8_000, 20_000, 50_000, 100_000, 200_000, 400_000, 800_000),
)
DISCONNECTED_SESSION_TTL_SECONDS = 20
# Short enough that a setting changes while the previous change is still being computed.
CHANGE_INTERVAL_SECONDS = 0.2


@dataclass(frozen=True)
class SessionRecord:
    row_count: int
    outcome: Outcome
    was_queued: bool


@dataclass
class LoadReport:
    # Pairs of elapsed seconds and the server's resident megabytes.
    memory_samples: list[tuple[float, int]] = field(default_factory=list)
    sessions: list[SessionRecord] = field(default_factory=list)
    idle_latencies: list[float] = field(default_factory=list)
    loaded_latencies: list[float] = field(default_factory=list)
    initial_megabytes: int = 0
    final_megabytes: int = 0

    def get_peak_megabytes(self, start=0.0, end=float("inf")):
        return max(size for seconds, size in self.memory_samples if start <= seconds < end)


def run_upload_sessions(url, row_count, seed, deadline):
    """Run sessions one after another until `deadline`, at least once. Abandon every third."""
    rng, records = np.random.default_rng(seed), []
    for session_index in itertools.count(seed):
        with ProtocolClient(url) as client:
            table = generate_marked_table(secrets.randbits(48), row_count, rng)
            wait_after_change = partial(client.receive_messages, CHANGE_INTERVAL_SECONDS)
            outcome = simulate_session(client, table, session_index % 3 == 1, wait_after_change)
        records.append(SessionRecord(row_count, outcome, client.has_received_alert(QUEUE_ALERT)))
        if time.monotonic() >= deadline:
            break
        # Simulated think time.
        time.sleep(rng.uniform(2, 8))
    return records


def measure_sample_latencies(url, deadline):
    """Change k on the default sample until `deadline`, at least five times. Return the seconds."""
    latencies = []
    with ProtocolClient(url) as client:
        client.switch_page("")
        while time.monotonic() < deadline or len(latencies) < 5:
            start = time.perf_counter()
            set_cluster_count(client, 2 + len(latencies) % 30)
            latencies.append(time.perf_counter() - start)
            time.sleep(0.5)
    assert not find_markers(client.received_bytes), "The sample session received uploaded data."
    return latencies


def enforce_memory_limit(process, memory_samples, stop_event):
    """Emulate a container's limit. Unlike that limit, resident memory includes library files."""
    start = time.monotonic()
    while not stop_event.wait(0.01):
        megabytes = process.memory_info().rss >> 20
        memory_samples.append((time.monotonic() - start, megabytes))
        if megabytes > MEMORY_MB:
            process.kill()
            raise MemoryError(f"The server used {megabytes} MB. The limit is {MEMORY_MB} MB.")


def run_load(duration_seconds):
    report, stop_event = LoadReport(), threading.Event()
    environment = {
        "GROUPFINDER_MEMORY_MB": MEMORY_MB,
        "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": DISCONNECTED_SESSION_TTL_SECONDS,
    }
    with (
        start_streamlit_server(**environment) as server,
        ThreadPoolExecutor(len(ROW_COUNTS) + 2) as pool,
    ):
        process = psutil.Process(server.pid)
        monitor = pool.submit(enforce_memory_limit, process, report.memory_samples, stop_event)
        try:
            # A warm-up, so that the initial memory includes the libraries and kernels.
            run_upload_sessions(server.url, 1_000, seed=0, deadline=0)
            report.idle_latencies = measure_sample_latencies(server.url, deadline=0)
            report.initial_megabytes = report.memory_samples[-1][1]
            report.memory_samples.clear()
            deadline = time.monotonic() + duration_seconds
            futures = [
                pool.submit(run_upload_sessions, server.url, row_count, seed, deadline)
                for seed, row_count in enumerate(ROW_COUNTS)
            ]
            report.loaded_latencies = measure_sample_latencies(server.url, deadline)
            for future in futures:
                report.sessions += future.result()
            # Until all sessions and retained downloads have expired.
            time.sleep(max(DISCONNECTED_SESSION_TTL_SECONDS, limits.FETCH_SECONDS) + 2)
            report.final_megabytes = report.memory_samples[-1][1]
        finally:
            stop_event.set()
            monitor.result()
    return report


def print_outcomes(report, duration_seconds):
    title = f"20 visitors for {duration_seconds} s: visits"
    print_header(title, "Answered", "Left", "Refused", "Told to wait")
    for low, high in itertools.pairwise((0, 3_000, 50_000, 200_000, max(ROW_COUNTS))):
        sessions = [session for session in report.sessions if low < session.row_count <= high]
        outcomes = [session.outcome for session in sessions]
        counts = map(outcomes.count, (Outcome.COMPLETED, Outcome.ABANDONED, Outcome.REJECTED))
        print_row(f"Up to {high:,} rows", *counts, sum(session.was_queued for session in sessions))


def print_memory(report, duration_seconds):
    boundaries = report.memory_samples[0][0] + np.linspace(0, duration_seconds, 5)
    quarters = itertools.pairwise(boundaries)
    peaks = ", ".join(str(report.get_peak_megabytes(start, end)) for start, end in quarters)
    print_header(
        "Server's memory, MB", "Before", "Peak of each quarter", "Peak", "After all have left"
    )
    overall_peak = report.get_peak_megabytes()
    print_row("", report.initial_megabytes, peaks, overall_peak, report.final_megabytes)


def print_latencies(report):
    print_header("A new k on a sample", "Median", "Slowest")
    scenarios = {"Alone": report.idle_latencies, "In the crowd": report.loaded_latencies}
    for label, seconds in scenarios.items():
        print_row(label, format_seconds(statistics.median(seconds)), format_seconds(max(seconds)))


def main():
    duration_seconds = int(sys.argv[1]) if sys.argv[1:] else 240
    report = run_load(duration_seconds)
    print_outcomes(report, duration_seconds)
    print_memory(report, duration_seconds)
    print_latencies(report)


if __name__ == "__main__":
    main()
