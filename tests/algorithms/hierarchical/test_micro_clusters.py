"""Approximate trees of tables with more than TREE_ROWS rows."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage, linkage
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs

from clustering import analyse
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.runtime import limits
from tests.oracles import are_same_partition, get_notice_codes, list_node_members


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_micro_clusters_are_used_above_the_row_limit(method, distance, monkeypatch):
    monkeypatch.setattr(limits, "TREE_ROWS", 200)
    values, expected_labels = make_blobs(1_000, 8, centers=5, random_state=0)
    result = analyse(values, linkage=method, distance=distance, k=5)
    assert is_valid_linkage(result.tree)
    merge_sizes = [len(rows) for rows in list_node_members(result.tree)[1_000:]]
    assert merge_sizes == result.tree[:, 3].tolist()
    assert are_same_partition(result.labels, expected_labels)
    assert "tree-sampled" in get_notice_codes(result)


@pytest.mark.parametrize("method", ["ward", "average", "centroid", "complete", "single"])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_micro_clusters_are_weighted_by_size(method, distance, monkeypatch):
    """Micro-clusters of 40 distinct rows are lossless, so the last 39 merges must be exact."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 20)).repeat(rng.integers(10, 60, 40), axis=0)
    expected = linkage(pdist(values, {"manhattan": "cityblock"}.get(distance, distance)), method)
    monkeypatch.setattr(limits, "TREE_ROWS", 400)
    tree = analyse(values, distance=distance, linkage=method, scale="none").tree
    np.testing.assert_allclose(tree[-39:, 2:], expected[-39:, 2:])


def test_outliers_keep_a_separate_cluster(monkeypatch):
    monkeypatch.setattr(limits, "TREE_ROWS", 100)
    values, expected_labels = make_blobs([10_000, 10_000, 2], 20, random_state=0)
    assert are_same_partition(
        analyse(values, linkage="average", k=3, scale="none").labels, expected_labels
    )
