"""Single linkage as a minimum spanning tree, by Borůvka's algorithm."""

import numpy as np

from clustering.algorithms.hierarchical.kd_tree import KDTree
from clustering.algorithms.hierarchical.linkage_builder import UNKNOWN
from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_kernel


def compute_boruvka_merges(points: Floats) -> Floats:
    """Return the children and the squared height of each merge."""
    n = len(points)
    kd_tree, roots = KDTree(points, np.ones(n), np.arange(n, dtype=np.float64)), np.arange(n)
    neighbours, costs, batches = np.full(n, UNKNOWN), np.zeros(n), [np.empty((0, 3))]
    # A root is the lowest row of its component, so all are 0 once one component remains.
    while roots.any():
        # A neighbour in the row's own component is stale, but its cost remains a lower bound.
        neighbours[roots[neighbours] == roots] = UNKNOWN
        min_costs = _compute_min_costs(roots, neighbours, costs)
        queries = np.flatnonzero((neighbours == UNKNOWN) & (costs < min_costs[roots]))
        neighbours[queries], costs[queries] = kd_tree.find_neighbours(queries, roots, min_costs)
        min_costs = _compute_min_costs(roots, neighbours, costs)
        rows = np.flatnonzero((neighbours != UNKNOWN) & (costs == min_costs[roots]))
        # One edge per component: two tied edges could reach components that a shorter edge joins.
        rows = rows[np.unique(roots[rows], return_index=True)[1]]
        rows = rows[_union_components(roots, rows, neighbours[rows])[:, 0] != UNKNOWN]
        batches.append(np.column_stack([rows, neighbours[rows], costs[rows]]))
    edges = np.concatenate(batches)
    edges = edges[np.argsort(edges[:, 2], kind="stable")]
    children = _union_components(np.arange(n), *edges[:, :2].T.astype(np.int64, order="C"))
    return np.column_stack([children, edges[:, 2]])


def _compute_min_costs(roots: Ints, neighbours: Ints, costs: Floats) -> Floats:
    min_costs, is_known = np.full(len(roots), np.inf), neighbours != UNKNOWN
    np.minimum.at(min_costs, roots[is_known], costs[is_known])
    return min_costs


@compile_kernel
def _union_components(parents: Ints, first: Ints, second: Ints) -> Ints:
    """Union each `first` row with its `second` row, then point every parent at its root. Return
    the two child nodes of each merge; the first is UNKNOWN if the rows were already connected."""
    n = len(parents)
    nodes, children = np.arange(n), np.empty((len(first), 2), np.int64)
    for step in range(len(first)):
        a, b = _find_root(parents, first[step]), _find_root(parents, second[step])
        children[step, 0], children[step, 1] = nodes[a] if a != b else UNKNOWN, nodes[b]
        parents[max(a, b)], nodes[min(a, b)] = min(a, b), n + step
    for row in range(n):
        parents[row] = parents[parents[row]]
    return children


@compile_kernel
def _find_root(parents: Ints, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row
