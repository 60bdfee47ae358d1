"""Exact linkage matrices, against SciPy and brute force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import squareform
from scipy.stats import zscore
from sklearn.datasets import make_blobs

from clustering import analyse
from clustering.algorithms.hierarchical import kd_tree_linkage
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.runtime import limits
from tests.oracles import (
    DISTANCE_FUNCTIONS,
    assert_greedy,
    compute_distance_matrix,
    generate_rows,
    get_notice_codes,
    list_node_members,
)

SEEDS = st.integers(0, 10**6)
TIE_FREE_METRICS = ["euclidean", "manhattan", "pearson", "cosine", "great-circle", "given"]


def build_linkage_matrix(values, distance, method):
    return analyse(values, distance=distance, linkage=method, scale="none").tree


def assert_same_tree(actual, expected):
    np.testing.assert_array_equal(actual[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    np.testing.assert_allclose(actual[:, 2], expected[:, 2], rtol=1e-8)


@pytest.mark.parametrize("method", LINKAGES)
@given(row_count=st.integers(2, 200), column_count=st.integers(1, 8), seed=SEEDS)
def test_euclidean_trees_match_scipy(method, row_count, column_count, seed):
    values = np.random.default_rng(seed).normal(size=(row_count, column_count))
    expected = linkage(values, "median" if method == "midpoint" else method)
    assert_same_tree(build_linkage_matrix(values, "euclidean", method), expected)


@pytest.mark.parametrize("method", ["average", "complete", "single", "weighted"])
@pytest.mark.parametrize("distance", TIE_FREE_METRICS)
@settings(max_examples=10)
@given(row_count=st.integers(3, 150), seed=SEEDS)
def test_trees_match_scipy_for_any_metric(distance, method, row_count, seed):
    values = generate_rows(distance, row_count, seed)
    expected = linkage(squareform(compute_distance_matrix(values, distance), checks=False), method)
    assert_same_tree(build_linkage_matrix(values, distance, method), expected)


@pytest.mark.parametrize("method", ["ward", "centroid"])
@pytest.mark.parametrize("distance", ["manhattan", "given"])
def test_ward_and_centroid_match_scipy_for_medoid_metrics(distance, method):
    values = generate_rows(distance, 80, 3)
    expected = linkage(squareform(compute_distance_matrix(values, distance), checks=False), method)
    assert_same_tree(build_linkage_matrix(values, distance, method), expected)


def test_pearson_ward_equals_ward_on_standardised_rows():
    values = generate_rows("pearson", 80, 4)
    expected = linkage(zscore(values, axis=1) / np.sqrt(values.shape[1]), "ward")
    expected[:, 2] = expected[:, 2] ** 2 / 2
    assert_same_tree(build_linkage_matrix(values, "pearson", "ward"), expected)


@pytest.mark.parametrize("method", ["average", "complete", "single"])
@pytest.mark.parametrize("distance", ["spearman", "tanimoto"])
def test_each_merge_joins_a_closest_pair_despite_ties(distance, method):
    values = np.random.default_rng(5).integers(0, 3, (25, 8)).astype(float)
    matrix = compute_distance_matrix(values, distance)
    aggregate = {"average": np.mean, "complete": np.max, "single": np.min}[method]
    assert_greedy(
        build_linkage_matrix(values, distance, method),
        [[row] for row in range(len(values))],
        lambda a, b: aggregate(matrix[np.ix_(a, b)]),
        lambda a, b: a + b,
    )


@pytest.mark.parametrize("distance", ["pearson", "spearman", "cosine", "manhattan", "tanimoto"])
@pytest.mark.parametrize("seed", range(2))
def test_midpoint_linkage_uses_the_mean_of_two_vectors(distance, seed):
    values = generate_rows(distance, 16, seed)
    assert_greedy(
        build_linkage_matrix(values, distance, "midpoint"),
        list(values),
        lambda a, b: DISTANCE_FUNCTIONS[distance](a[None], b[None])[0, 0],
        lambda a, b: (a + b) / 2,
    )


def test_great_circle_centroid_linkage_uses_spherical_centres():
    values = generate_rows("great-circle", 20, 0)
    lat, lon = np.radians(values).T
    vectors = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    assert_greedy(
        build_linkage_matrix(values, "great-circle", "centroid"),
        list(vectors),
        lambda a, b: 6371 * np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b),
        lambda a, b: a + b,
    )


@pytest.mark.parametrize("method", ["centroid", "midpoint"])
def test_opposite_rows_give_finite_heights(method):
    values = np.array([[1, 2, 3], [3, 2, 1], [5, 5, 5], [7, 7, 7], [2, 4, 6]], float)
    for rows in ([0, 1], [0, 1, 2], [0, 1, 2, 3, 4]):
        assert np.isfinite(build_linkage_matrix(values[rows], "pearson", method)).all()


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single", "weighted"])
@pytest.mark.parametrize("column_count", [2, 12, 20])
def test_large_trees_match_scipy_on_every_code_path(method, column_count):
    rng = np.random.default_rng(column_count)
    values = rng.normal(size=(2_500, column_count)) * rng.choice([0.05, 1, 5], (2_500, 1))
    assert_same_tree(build_linkage_matrix(values, "euclidean", method), linkage(values, method))


def assert_correct_heights(tree, values, method):
    """Ties allow several valid trees, so compare each height with its children's distance."""
    assert is_valid_linkage(tree)
    assert (np.diff(tree[:, 2]) >= 0).all()
    members = list_node_members(tree)
    assert [len(rows) for rows in members[len(values) :]] == tree[:, 3].tolist()
    for left, right, height, _ in tree:
        a, b = values[members[int(left)]], values[members[int(right)]]
        ward = np.linalg.norm(a.mean(0) - b.mean(0)) * np.sqrt(2 / (1 / len(a) + 1 / len(b)))
        distances = DISTANCE_FUNCTIONS["euclidean"](a, b)
        expected = {"ward": ward, "single": distances.min(), "average": distances.mean()}[method]
        assert height == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("method", ["ward", "single", "average"])
@pytest.mark.parametrize("grid_size", [1, 2, 12, 60])
def test_large_trees_with_duplicates_and_ties_have_correct_heights(method, grid_size):
    values = np.random.default_rng(0).integers(0, grid_size, (2_000, 2)).astype(float)
    tree = build_linkage_matrix(values, "euclidean", method)
    assert_correct_heights(tree, values, method)
    assert (tree[:, 2] == 0).sum() == 2_000 - len(np.unique(values, axis=0))


@pytest.mark.parametrize("method", ["ward", "single"])
def test_great_circle_kd_tree_is_exact_above_the_row_limit(method, monkeypatch):
    coordinates = generate_rows("great-circle", 2_000, 0)
    monkeypatch.setattr(kd_tree_linkage, "MIN_ROWS", 10**6)
    expected = build_linkage_matrix(coordinates, "great-circle", method)
    monkeypatch.undo()
    monkeypatch.setattr(limits, "TREE_ROWS", 1_000)
    assert_same_tree(build_linkage_matrix(coordinates, "great-circle", method), expected)


def test_ward_on_a_full_grid_is_exact_above_the_row_limit(monkeypatch):
    monkeypatch.setattr(limits, "TREE_ROWS", 1_000)
    values = np.indices((70, 70), float).reshape(2, -1).T
    result = analyse(values, linkage="ward", distance="euclidean", scale="none")
    assert "tree-sampled" not in get_notice_codes(result)
    assert_correct_heights(result.tree, values, "ward")


def test_ward_on_twelve_columns_is_exact_up_to_the_kd_tree_limit(monkeypatch):
    monkeypatch.setattr(limits, "TREE_ROWS", 1_000)
    values, _ = make_blobs(2_000, 12, centers=5, random_state=0)
    assert_same_tree(build_linkage_matrix(values, "euclidean", "ward"), linkage(values, "ward"))
    monkeypatch.setattr(limits, "KD_TREE_ROWS", 1_999)
    assert "tree-sampled" in get_notice_codes(analyse(values, linkage="ward"))
