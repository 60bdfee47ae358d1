"""Small inputs that have broken other tools, through every algorithm and distance they reach."""

import json

import numpy as np
import pandas as pd
import pytest

from clustering import GroupfinderError, analyse
from clustering.algorithms import ALGORITHMS
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.exports.formats import FORMATS
from clustering.exports.json_output import serialise_analysis
from clustering.exports.text import format_tree
from clustering.figures.dendrogram import plot_dendrogram
from clustering.figures.scatter import plot_scatter
from clustering.figures.tree_layout import compute_tree_layout
from clustering.projection import PROJECTIONS
from clustering.sources.loading import read_files
from clustering.spaces.base import ALL_ROWS
from tests.oracles import NUMERIC_DISTANCES, are_same_partition, generate_rows, get_notice_codes

METHODS = {
    **{name: {"linkage": name} for name in LINKAGES},
    "kmeans": {"algorithm": "kmeans"},
    "textbook-kmeans": {"start": "random", "escape": False},
    "bisecting": {"algorithm": "bisecting"},
}
parametrize_methods = pytest.mark.parametrize("method_options", METHODS.values(), ids=METHODS)


def read_text(text):
    return read_files([("table.tsv", text.encode())])


def generate_repeated_rows(distance, rows):
    values = generate_rows(distance, max(rows) + 1, 0)
    return values[np.ix_(rows, rows)] if distance == "given" else values[rows]


def get_leaf_labels(result):
    layout = compute_tree_layout(result.tree, result.partition.labels, 300)
    return plot_dendrogram(result, result.tree, layout, 1.0).layout.yaxis.ticktext


def assert_finite(result):
    assert (
        json.loads(json.dumps(serialise_analysis(result, ["mds", "verdict"]), allow_nan=False))["k"]
        == result.k
    )


@parametrize_methods
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "gower"])
def test_three_values_give_three_clusters(method_options, distance):
    assert analyse(read_text("1\n4\n5\n"), k=3, distance=distance, **method_options).labels == [
        1,
        2,
        3,
    ]


@parametrize_methods
@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_k_is_at_most_the_distinct_row_count(method_options, distance):
    rows = [*range(9), *range(8)]
    result = analyse(
        generate_repeated_rows(distance, rows), k=10, distance=distance, **method_options
    )
    assert result.k == 9
    assert are_same_partition(result.labels, rows)
    assert "fewer-groups" in get_notice_codes(result)
    assert result.sse == pytest.approx(0, abs=1e-12)


@parametrize_methods
@pytest.mark.parametrize("distance", ["pearson", "cosine", "spearman", "tanimoto"])
def test_rows_at_distance_zero_count_as_one(method_options, distance):
    values = np.array([[1, 2, 0, 7], [9, 0, 3, 1]]).repeat(3, axis=0) * [
        [1],
        [0.1],
        [7],
        [1],
        [3],
        [0.3],
    ]
    result = analyse(values, k=4, distance=distance, scale="none", **method_options)
    assert result.labels == [1, 1, 1, 2, 2, 2]


@parametrize_methods
@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_identical_rows_give_one_cluster(method_options, distance):
    result = analyse(generate_repeated_rows(distance, [0] * 4), distance=distance, **method_options)
    assert result.labels == [1] * 4
    assert "fewer-groups" in get_notice_codes(result)
    assert_finite(result)


def test_bisecting_skips_a_cluster_of_identical_rows():
    result = analyse([0] * 50 + [100, 101, 103], algorithm="bisecting", k=4)
    assert result.labels == [1] * 50 + [2, 3, 4]


@parametrize_methods
@pytest.mark.parametrize(("distance", "value"), [("pearson", 0.1), ("spearman", 3), ("cosine", 0)])
def test_a_degenerate_row_is_at_distance_one_from_all_others(method_options, distance, value):
    table = pd.DataFrame(generate_rows(distance, 12, 0), index=[f"r{row}" for row in range(12)])
    table.loc["r5"] = value
    result = analyse(table, k=3, distance=distance, **method_options)
    np.testing.assert_allclose(
        np.delete(result.prepared.space.compute_distances(ALL_ROWS, ALL_ROWS)[5], 5), 1
    )
    assert [
        notice.text.endswith(": r5.") for notice in result.notices if notice.code == "blank-rows"
    ] == [True]
    assert_finite(result)


def test_two_zero_rows_are_at_tanimoto_distance_zero():
    result = analyse([[0, 0, 0], [0, 0, 0], [1, 0, 1], [1, 1, 1]], distance="tanimoto")
    np.testing.assert_allclose(
        result.prepared.space.compute_distances(ALL_ROWS, ALL_ROWS)[0], [0, 0, 1, 1]
    )


@pytest.mark.parametrize("method", PROJECTIONS)
def test_duplicate_rows_and_names_keep_their_leaf_point_and_label(method):
    result = analyse(
        read_text("Name\tx\ty\na\t1\t2\na\t1\t2\na\t9\t7\nb\t1\t2\nb\t8\t9\n"), k=2, mds=method
    )
    assert (result.names, result.labels) == (["a", "a", "a", "b", "b"], [1, 1, 2, 1, 2])
    assert sorted(get_leaf_labels(result)) == result.names
    assert sum(len(trace.x) for trace in plot_scatter(result).data) == 5
    assert_finite(result)


@parametrize_methods
@pytest.mark.parametrize("distance", [key for key in NUMERIC_DISTANCES if key != "given"])
def test_two_rows_are_enough(method_options, distance):
    result = analyse(generate_rows(distance, 2, 0), distance=distance, **method_options)
    assert result.labels == [1, 2]
    assert_finite(result)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Name\tx\ty\na\t1\t2\n", "one row"), ("Name\tx\ty\n", "no rows"), ("", "empty")],
)
def test_fewer_than_two_rows_raise_an_error(text, cause):
    with pytest.raises(GroupfinderError, match=cause):
        analyse(read_text(text))


@parametrize_methods
def test_two_rows_with_disjoint_missing_values_are_imputed(method_options):
    result = analyse(read_text("Name\tx\ty\tz\na\t1\t\t\nb\t\t2\t3\n"), **method_options)
    assert None not in result.labels
    assert "gaps-filled" in get_notice_codes(result)
    assert_finite(result)


@parametrize_methods
@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_a_large_offset_changes_nothing(method_options, scale, distance):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(45, 3)) * 0.02 + np.repeat([0.1, 0.4, 0.9], 15)[:, None]
    original, shifted = (
        analyse(values + offset, k=3, scale=scale, distance=distance, **method_options)
        for offset in (0, 1e9)
    )
    assert original.labels == shifted.labels == [1] * 15 + [2] * 15 + [3] * 15
    assert shifted.sse == pytest.approx(original.sse, rel=1e-4)


def test_a_chained_tree_is_plotted_and_exported_without_recursion():
    result = analyse(np.arange(5_000.0) ** 2, linkage="single", k=3)
    assert (result.tree[:, 3] == np.arange(2, 5_001)).all()
    assert len(get_leaf_labels(result)) == 300
    assert len(format_tree(result, result.tree).splitlines()) == 9_999
    assert FORMATS[".csv"].build(result).count(b"\n") == 5_001


@parametrize_methods
def test_locations_across_the_antimeridian_are_one_cluster(method_options):
    locations = pd.DataFrame({"lat": [10, 10.1, 10, 10.2], "lon": [179.9, -179.9, 20, 20.1]})
    result = analyse(locations, k=2, **method_options)
    assert result.labels == [1, 1, 2, 2]
    assert abs(result.centres[0, 1]) == pytest.approx(180, abs=0.01)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_antipodes_have_a_centre(algorithm):
    assert_finite(analyse([[0, 0], [0, 180]], distance="great-circle", algorithm=algorithm, k=1))
