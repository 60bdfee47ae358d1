import runpy

import numpy as np
import pandas as pd
import pytest

import clustering
from clustering import Dataset, GroupfinderError, Settings, analyse, load
from clustering.pipeline import Analysis
from clustering.pipeline.cache import ResultCache, StageCache
from clustering.runtime import limits
from clustering.sources.loading import convert_to_dataset
from tests.oracles import generate_rows, get_notice_codes


@pytest.fixture
def stage_calls(monkeypatch):
    """The names of the costly stages that were computed, in order."""
    calls, get_result = [], ResultCache.get_result

    def record_misses(cache, key, compute):
        is_costly = key[1] in ("tree", "projection")
        return get_result(cache, key, lambda: calls.extend(key[1:2] * is_costly) or compute())

    monkeypatch.setattr(ResultCache, "get_result", record_misses)
    return calls


def test_a_stage_runs_only_when_needed_and_again_only_when_its_input_changes(stage_calls):
    first = Analysis(
        convert_to_dataset(generate_rows("euclidean", 40, 0)), Settings(k=3), StageCache()
    )
    assert len(first.labels) == 40
    assert stage_calls == ["tree"]
    for variant in (first, first.but(k=5), first.but(algorithm="kmeans"), first.but()):
        assert len(variant.labels) == len(variant.mds)
    assert stage_calls == ["tree", "projection"]
    assert first.but(linkage="single").tree is not first.tree
    assert first.but(linkage="single").prepared.projection is first.prepared.projection
    assert first.but(distance="cosine").prepared.projection is not first.prepared.projection


CHANGES = {
    "algorithm": "bisecting",
    "distance": "manhattan",
    "k": 4,
    "scale": "range",
    "seed": 5,
    "start": "random",
    "escape": False,
    "mds": "classical",
    "columns": ("Age", "Visits a month"),
    "roles": {"Age": "left out"},
    "gaps": "drop",
    "transpose": True,
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_shared_cache_never_gives_the_result_of_other_settings(name):
    shoppers = load("sample:shoppers")
    change = {name: CHANGES[name]}
    original = Analysis(shoppers, Settings(algorithm="kmeans", k=7), StageCache())
    before = (original.sse_history, original.stress)
    cached, uncached = (
        original.but(**change),
        analyse(shoppers, **{"algorithm": "kmeans", "k": 7} | change),
    )
    assert (cached.sse_history, cached.stress) == (uncached.sse_history, uncached.stress) != before


def test_the_digest_covers_every_cell_and_header():
    table = pd.DataFrame({"x": np.zeros(600_000), "name": "a"})
    others = [table.copy(), table.copy(), table.rename(columns={"x": "y"})]
    others[0].loc[333_333, "x"] = 1
    others[1].loc[333_333, "name"] = "b"
    digests = [Dataset("Table", frame).digest for frame in (table, table.copy(), *others)]
    assert digests[0] == digests[1]
    assert len(set(digests)) == 4


def test_shared_results_are_bounded_in_bytes_and_large_ones_stay_in_their_session():
    shared, computed = ResultCache(70_000), []

    def request_result(cache, name, cell_count=1_000):
        cache.get_result(
            ("digest", "stage", name), lambda: computed.append(name) or np.zeros(cell_count)
        )

    for name in [*range(9), 8, 1, 0]:
        request_result(StageCache(shared), name)
    assert computed == [*range(9), 0]
    first_session, second_session = StageCache(shared), StageCache(shared)
    for cache in (first_session, first_session, second_session):
        request_result(cache, "large", 5_000)
    assert computed.count("large") == 2


def test_centres_are_in_the_inputs_units():
    table = pd.DataFrame({"mass": [10, 30, 5000, 5200], "length": [0.1, 0.3, 9, 9.4]})
    result = analyse(table, k=2)
    assert result.settings.scale == "standard"
    np.testing.assert_allclose(result.centres, [[20, 0.2], [5100, 9.2]])


def test_the_input_array_is_copied():
    values = generate_rows("manhattan", 20, 0)
    original = values.copy()
    options = {"distance": "manhattan", "linkage": "midpoint", "scale": "none"}
    expected, deferred = analyse(values, **options).tree, analyse(values, **options)
    np.testing.assert_array_equal(values, original)
    values[:] = 0
    np.testing.assert_array_equal(deferred.tree, expected)


def test_inapplicable_attributes_are_none():
    values = generate_rows("euclidean", 20, 0)
    tree, kmeans = analyse(values, k="auto"), analyse(values, algorithm="kmeans", linkage="single")
    assert (tree.sse_history, tree.settings.seed, tree.settings.linkage) == (None, None, "ward")
    assert (kmeans.tree, kmeans.settings.linkage, kmeans.settings.seed) == (None, None, 0)


@pytest.mark.parametrize(
    ("settings", "pattern"),
    [
        ({"algorithm": "magic"}, "hierarchical, kmeans"),
        ({"distance": "taxi"}, "'taxi'.*manhattan"),
        ({"k": 0}, "k=0 .*from 1 up"),
        ({"k": 2.5}, "2.5"),
        ({"word_share": (0.6, 0.2)}, r"word_share=\(0.6, 0.2\) .*low < high"),
        ({"roles": {"Column 1": "key"}}, "'key'.*measure"),
        ({"escape": "no"}, "escape='no'"),
        ({"seed": -1}, "from 0 up"),
        ({"columns": ["Nope"]}, "Nope.*Column 1"),
        ({"distance": "great-circle"}, "latitude"),
        ({"distance": "given"}, "square"),
    ],
)
def test_an_invalid_setting_is_named_with_the_valid_values(settings, pattern):
    with pytest.raises(GroupfinderError, match=pattern):
        analyse(generate_rows("euclidean", 10, 0), **settings)


@pytest.mark.parametrize(
    "data", ["text", [[1, 2], [3]], np.zeros((2, 2, 2)), [], [[1e200], [1]], [[np.inf], [1], [2]]]
)
def test_non_tabular_input_is_rejected(data):
    with pytest.raises(GroupfinderError):
        analyse(data)


def test_the_package_docstring_example_runs():
    import doctest

    assert doctest.testmod(clustering) == (0, 3)


def test_the_default_is_kmeans_above_the_tree_row_limit(monkeypatch):
    monkeypatch.setattr(limits, "DEFAULT_TREE_ROWS", 20)
    assert analyse(generate_rows("euclidean", 20, 0)).settings.algorithm == "hierarchical"
    assert analyse(generate_rows("euclidean", 21, 0)).settings.algorithm == "kmeans"


def test_limits_scale_with_host_memory(monkeypatch):
    def get_tree_row_limit(megabytes):
        monkeypatch.setenv("GROUPFINDER_MEMORY_MB", str(megabytes))
        return runpy.run_path(limits.__file__)["TREE_ROWS"]

    assert 8_000 <= get_tree_row_limit(1024) < get_tree_row_limit(4096)
    assert 4 * get_tree_row_limit(1024) ** 2 < 0.3 * 2**30


def test_an_unknown_keyword_is_invalid_input():
    values = generate_rows("euclidean", 10, 0)
    with pytest.raises(GroupfinderError, match=r"'clusters'.*algorithm"):
        analyse(values, clusters=3)
    with pytest.raises(GroupfinderError, match="'clusters'"):
        analyse(values).but(clusters=3)


def test_but_accepts_the_same_values_as_analyse():
    countries = load("sample:countries")
    options = {"k": "auto", "columns": list(countries.table)[2:4]}
    changed, expected = analyse(countries, k=7).but(**options), analyse(countries, **options)
    assert (changed.settings, changed.labels) == (expected.settings, expected.labels)
    assert changed.clustering.is_k_automatic


def test_names_follow_row_ids_and_not_positions():
    rng = np.random.default_rng(0)
    low, high = rng.normal(size=(2, 12, 4)) + np.array([0, 50])[:, None, None]
    table = pd.DataFrame(np.hstack([low, high]), columns=list("abcdefgh"))
    result = analyse(table, transpose=True, k=2, columns=list("abcefg")).renamed({1: "Low"})
    changed = result.but(columns=list("efghab"))
    names = dict(zip(changed.names, changed.labels, strict=True))
    assert changed.group_names[names["a"] - 1] == "Low"


def test_a_notice_reports_that_k_was_chosen_on_a_sample(monkeypatch):
    monkeypatch.setattr(limits, "CHOOSE_K_ROWS", 30)
    values = generate_rows("euclidean", 31, 0)
    assert "k-sampled" in get_notice_codes(analyse(values))
    assert "k-sampled" not in get_notice_codes(analyse(values, k=2))
    assert "k-sampled" not in get_notice_codes(analyse(values[:30]))
