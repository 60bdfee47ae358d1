"""Correctness under concurrent sessions. benchmarks/concurrent_sessions.py measures the load."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from clustering.runtime import limits
from support.dashboard_server import start_streamlit_server
from support.polling import wait_until
from support.protocol_client import ProtocolClient
from support.session_simulation import (
    NO_MEMORY_ALERT,
    QUEUE_ALERT,
    Outcome,
    find_markers,
    generate_marked_table,
    set_cluster_count,
    simulate_session,
    upload_table,
)

MEMORY_MB = 1024
# A table of this size takes more than 10% of the data budget.
LARGE_ROW_COUNT = 120_000
# The row count and outcome of each session. All tables fit in the data budget at once, so no
# interleaving justifies a rejection.
SESSIONS = [
    (100, Outcome.COMPLETED),
    (400, Outcome.COMPLETED),
    (400, Outcome.ABANDONED),
    (1_500, Outcome.COMPLETED),
    (1_500, Outcome.COMPLETED),
    (1_500, Outcome.ABANDONED),
    (5_000, Outcome.ABANDONED),
    (5_000, Outcome.COMPLETED),
    (8_000, Outcome.COMPLETED),
    (LARGE_ROW_COUNT, Outcome.ABANDONED),
    (LARGE_ROW_COUNT, Outcome.COMPLETED),
]


@pytest.fixture
def server_url():
    with start_streamlit_server(
        GROUPFINDER_MEMORY_MB=MEMORY_MB,
        STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL=6,
        # Sends tracebacks to stderr, which pytest captures.
        STREAMLIT_LOGGER_ENABLE_RICH=False,
    ) as server:
        yield server.url


def run_upload_session(url, seed, row_count, expected_outcome):
    table = generate_marked_table(seed, row_count, np.random.default_rng(seed))
    should_abandon = expected_outcome is Outcome.ABANDONED
    with ProtocolClient(url) as client:
        outcome = simulate_session(client, table, should_abandon, client.wait_for_run_start)
    assert outcome is expected_outcome
    if row_count <= limits.TINY_ROWS:
        assert not client.has_received_alert(QUEUE_ALERT)


def run_sample_session(url):
    with ProtocolClient(url) as client:
        client.switch_page("")
        for k in range(4, 24):
            set_cluster_count(client, k)
    assert not find_markers(client.received_bytes)
    assert not client.has_received_alert(QUEUE_ALERT)


def is_data_budget_free(client):
    """Probe with an upload that needs 90% of the budget. If admitted, it fails to parse."""
    client.alerts.clear()
    client.upload_file("probe.png", b"\x89PNG\r\n\x1a\n" + bytes(90 * limits.MB))
    is_admitted = client.has_received_alert("not a table")
    assert is_admitted != client.has_received_alert(NO_MEMORY_ALERT), client.alerts
    return is_admitted


def test_concurrent_sessions_are_isolated_correct_and_released(server_url):
    """simulate_session asserts that a session gets only its own data, and the true clusters."""
    with ThreadPoolExecutor(len(SESSIONS) + 1) as pool:
        futures = [
            pool.submit(run_upload_session, server_url, seed, *session)
            for seed, session in enumerate(SESSIONS)
        ]
        futures.append(pool.submit(run_sample_session, server_url))
    for future in futures:
        future.result()

    with ProtocolClient(server_url) as probe_client:
        probe_client.switch_page("data")
        wait_until(lambda: is_data_budget_free(probe_client), "all large tables are released")


def test_the_last_session_to_disconnect_is_released(server_url):
    """Streamlit itself evicts an expired session only when another session disconnects."""
    table = generate_marked_table(0, LARGE_ROW_COUNT, np.random.default_rng(0))
    with ProtocolClient(server_url) as probe_client:
        probe_client.switch_page("data")
        with ProtocolClient(server_url) as client:
            assert upload_table(client, table)
            assert not is_data_budget_free(probe_client)
        wait_until(lambda: is_data_budget_free(probe_client), "the table is released")

        with ProtocolClient(server_url, client.session_id) as reconnected_client:
            reconnected_client.switch_page("data")
        assert reconnected_client.session_id != client.session_id
        assert not find_markers(reconnected_client.received_bytes)
