"""Cuts and monotonic heights of a linkage matrix."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_valid_linkage

from clustering import analyse
from clustering.algorithms.hierarchical.linkage import LINKAGES
from clustering.algorithms.hierarchical.tree_cut import (
    count_clusters_at_height,
    cut_tree,
    find_cut_height,
    get_monotonic_heights,
)
from tests.oracles import NUMERIC_DISTANCES, are_same_partition, generate_rows


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_every_cut_gives_exactly_k_clusters(distance, method):
    values = generate_rows(distance, 30, 7)
    tree = analyse(values, distance=distance, linkage=method, scale="none").tree
    assert is_valid_linkage(tree)
    assert [len(set(cut_tree(tree, k))) for k in range(1, 31)] == list(range(1, 31))


def test_cuts_by_count_and_by_height_match_scipy():
    values = generate_rows("euclidean", 60, 2)
    tree = analyse(values, distance="euclidean", linkage="average", scale="none").tree
    for k in range(1, 61):
        height = find_cut_height(tree, k)
        assert count_clusters_at_height(tree, height) == k
        assert are_same_partition(cut_tree(tree, k), fcluster(tree, height, "distance"))


def test_monotonic_heights_remove_an_inversion():
    values = np.array([[0, 0], [1, 0], [0.5, 0.9]])
    tree = analyse(values, distance="euclidean", linkage="centroid", scale="none").tree
    np.testing.assert_allclose(tree[:, 2], [1, 0.9])
    np.testing.assert_allclose(get_monotonic_heights(tree), [1, 1])
