"""The k-d tree search and Borůvka's algorithm, against brute force and SciPy."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, linkage

from clustering.algorithms.hierarchical import kd_tree_linkage
from clustering.algorithms.hierarchical.kd_tree import KDTree
from tests.oracles import DISTANCE_FUNCTIONS

SEEDS = st.integers(0, 10**6)


@given(
    row_count=st.integers(2, 700),
    column_count=st.integers(1, 16),
    grid_size=st.integers(2, 50),
    seed=SEEDS,
)
def test_find_neighbours_returns_the_minimum_ward_cost(row_count, column_count, grid_size, seed):
    rng = np.random.default_rng(seed)
    centres = rng.integers(grid_size, size=(row_count, column_count)).astype(float)
    sizes = rng.choice([1.0, 2.0, 300.0], row_count)
    queries = rng.permutation(row_count)[: row_count // 2]
    costs = 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    costs *= DISTANCE_FUNCTIONS["euclidean"](centres, centres) ** 2
    np.fill_diagonal(costs, np.inf)
    neighbours, min_costs = KDTree(centres, sizes, rng.random(row_count)).find_neighbours(queries)
    np.testing.assert_allclose(min_costs, costs[queries].min(axis=1))
    np.testing.assert_allclose(costs[queries, neighbours], min_costs)


@given(
    row_count=st.integers(1, 900),
    column_count=st.integers(1, 16),
    grid_size=st.integers(2, 500),
    seed=SEEDS,
)
@example(row_count=430, column_count=2, grid_size=30, seed=0)
@example(row_count=660, column_count=3, grid_size=20, seed=1)
def test_single_linkage_matches_scipy_cophenetic_distances(
    row_count, column_count, grid_size, seed
):
    rng = np.random.default_rng(seed)
    values = rng.integers(grid_size, size=(row_count + 1, column_count)).astype(float)
    values += 1e3 * rng.integers(4, size=(row_count + 1, 1))
    tree = kd_tree_linkage.compute_single_linkage(values)
    tree[:, 2] **= 0.5
    np.testing.assert_allclose(cophenet(tree), cophenet(linkage(values, "single")))
