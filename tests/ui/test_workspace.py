import gc
import weakref

import numpy as np
import pytest

from clustering.core import GroupfinderError, Settings
from clustering.exports.formats import build_export
from clustering.runtime import limits
from clustering.sources.loading import convert_to_dataset
from clustering.sources.samples import load_sample
from clustering.ui.server.job_queue import HEAVY_QUEUE, JobQueue
from clustering.ui.server.memory_budget import BUDGET
from clustering.ui.workspace import PendingInput, Workspace


def create_dataset(row_count, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(row_count, 5)) + 9 * rng.integers(3, size=(row_count, 1))
    return convert_to_dataset(values)


def create_workspace(session_id, source=None):
    workspace = Workspace("main", load_sample("shoppers"), session_id)
    if source:
        workspace.accept_input(PendingInput(source))
    return workspace


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(BUDGET, "_consumers", weakref.WeakSet())
    monkeypatch.setattr(BUDGET, "_uploads", {})
    monkeypatch.setattr(limits, "DATA_BYTES", 6 * limits.MB)


def test_large_data_is_rejected_while_another_session_uses_the_budget():
    first = create_workspace("first", create_dataset(100_000))
    second = create_workspace("second", create_dataset(100_000, 1))
    assert (first.error, second.error.code) == (None, "no-memory")
    assert second.analysis.source.title.startswith("Shoppers")
    assert len(first.analysis.labels) == 100_000
    assert create_workspace("third", create_dataset(1_000)).error is None
    assert BUDGET.is_blocking_others("first")
    assert not BUDGET.is_blocking_others("second")
    BUDGET.unregister_session("first")
    second.accept_input(PendingInput(create_dataset(100_000, 1)))
    assert second.error is None


def test_the_only_session_can_replace_its_data_with_more_than_the_budget():
    workspace = create_workspace("only", create_dataset(100_000))
    workspace.accept_input(PendingInput(create_dataset(200_000)))
    assert len(workspace.analysis.labels) == 200_000


def test_new_rows_and_pushed_sources_count_against_the_budget():
    other = create_workspace("other", create_dataset(100_000))
    workspace = create_workspace("current", create_dataset(50_000))
    assert workspace.push_source(create_dataset(49_000), Settings()).code == "no-memory"
    content = create_dataset(50_000).table.to_csv(index=False).encode()
    workspace.set_new_rows(PendingInput(files=[("new.csv", content)]))
    with pytest.raises(GroupfinderError, match="too little memory"):
        workspace.predict_new_rows()
    assert (workspace.new_rows, other.error, workspace.error) == (None, None, None)


def test_a_small_source_is_a_heavy_job_if_transposing_makes_it_large(monkeypatch):
    queues = []
    monkeypatch.setattr(JobQueue, "_wait_for_slot", lambda queue: queues.append(queue))
    monkeypatch.setattr(limits, "LIGHT_ROWS", 100)
    workspace = create_workspace("session", load_sample("feeds"))
    changes = {"word_share": (0.0, 1.0), "words": "counts", "transpose": True, "seed": 5}
    workspace.accept_input(workspace.accepted.replace_settings(**changes))
    queues.clear()
    assert len(workspace.analysis.source.table) < 100 < len(workspace.analysis.labels)
    assert set(queues) == {HEAVY_QUEUE}


def test_results_are_evicted_for_another_sessions_job_and_recomputed_identically(monkeypatch):
    workspace = create_workspace("idle", create_dataset(100_000))
    workspace.rename_cluster(1, "Mine")
    expected = workspace.analysis.labels, workspace.analysis.group_names
    space = weakref.ref(workspace.analysis.prepared.space)
    monkeypatch.setattr(limits, "MEMORY_BYTES", 10**15)
    with HEAVY_QUEUE.acquire_slot("busy"):
        assert space() is not None
    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    with HEAVY_QUEUE.acquire_slot("idle"):
        assert space() is not None
    with HEAVY_QUEUE.acquire_slot("busy"):
        assert space() is None
    assert (workspace.analysis.labels, workspace.analysis.group_names) == expected
    assert expected[1][0] == "Mine"


def test_results_of_private_data_are_freed_with_the_workspace():
    workspace = create_workspace("session", create_dataset(300))
    model = weakref.ref(workspace.analysis.model)
    features = weakref.ref(workspace.analysis.prepared.features)
    del workspace
    gc.collect()
    assert (model(), features()) == (None, None)


def test_queued_changes_survive_an_interrupted_script_run(monkeypatch):
    class Rerun(BaseException):
        pass

    def raise_rerun(_):
        raise Rerun

    workspace = create_workspace("session")
    workspace.queue_input(PendingInput(create_dataset(3_000)))
    workspace.queue_changes(algorithm="bisecting")
    with monkeypatch.context() as patch, pytest.raises(Rerun):
        patch.setattr(JobQueue, "_wait_for_slot", raise_rerun)
        workspace.apply_pending_changes()
    workspace.queue_changes(k=7)
    assert workspace.apply_pending_changes() is None
    analysis, settings = workspace.analysis, workspace.analysis.settings
    assert (len(analysis.labels), settings.algorithm, settings.k) == (3_000, "bisecting", 7)


@pytest.mark.parametrize(("memory_bytes", "is_kept"), [(10**12, True), (limits.MB, False)])
def test_an_export_evicts_results_only_if_memory_is_low(memory_bytes, is_kept, monkeypatch):
    workspace = create_workspace("session", create_dataset(5_000))
    workspace.analysis = analysis = workspace.analysis.renamed({1: "Mine"})
    expected = build_export(analysis, ".csv")
    space = weakref.ref(analysis.prepared.space)
    monkeypatch.setattr(limits, "MEMORY_BYTES", memory_bytes)
    monkeypatch.setattr(limits, "RESERVED_BYTES", 1_000)
    assert build_export(analysis, ".csv") == expected
    assert (space() is not None, workspace.count_result_bytes() > 0) == (is_kept, is_kept)
    assert b"Mine" in expected
    assert build_export(analysis, ".csv") == expected


def test_a_cluster_name_survives_a_change_of_columns():
    workspace = create_workspace("session")
    workspace.rename_cluster(1, "Mine")
    columns = tuple(workspace.analysis.columns[1:])
    workspace.accept_input(workspace.accepted.replace_settings(columns=columns))
    assert "Mine" in workspace.analysis.group_names


def test_a_file_named_like_a_sample_has_no_query():
    workspace = Workspace("main", load_sample("countries"), "session")
    assert workspace.build_query() == {"sample": ["countries"]}
    workspace.accept_input(PendingInput(files=[("sample:countries", b"x,y\n1,2\n3,4\n5,9\n")]))
    assert (workspace.error, workspace.build_query()) == (None, None)
    assert not workspace.is_default_sample
