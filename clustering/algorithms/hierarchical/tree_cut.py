"""Queries on a linkage matrix: cuts, heights and the leaf order."""

from typing import NamedTuple

import numpy as np

from clustering.core import NO_CLUSTER, Floats, Ints
from clustering.runtime.jit import compile_kernel, disable_jit

# The label of a node whose rows belong to several clusters.
MIXED = -2
_MAX_INTERPRETED_ROWS = 2_000


def cut_tree(tree: Floats, k: int) -> Ints:
    """Undo the last k − 1 merges. Unlike a cut by height, this always gives k clusters."""
    n = len(tree) + 1
    roots = np.arange(2 * n - 1)
    roots[tree[: n - k, :2].astype(np.int64)] = np.arange(n, 2 * n - k)[:, None]
    for _ in range(n.bit_length()):
        roots = roots[roots]
    return np.unique(roots[:n], return_inverse=True)[1]


def get_monotonic_heights(tree: Floats) -> Floats:
    """Return the merge heights, with each inversion raised to the preceding maximum."""
    return np.maximum.accumulate(tree[:, 2])


def count_clusters_at_height(tree: Floats, height: float) -> int:
    return 1 + int((get_monotonic_heights(tree) > height).sum())


def find_cut_height(tree: Floats, k: int) -> float:
    """Return the midpoint of the height interval in which a cut gives k clusters."""
    heights = get_monotonic_heights(tree)
    edges = np.concatenate([[0.0], heights, [heights[-1] * 1.06]])
    return float(edges[-k - 1] + edges[-k]) / 2


class Nodes(NamedTuple):
    """`children` is indexed by merge, and the other arrays by node."""

    children: Ints  # the child that contains the lower cluster label comes first
    sizes: Ints
    labels: Ints  # the label that all its rows share, ignoring NO_CLUSTER, or else MIXED
    starts: Ints  # the position of its first row in the leaf order


def index_nodes(tree: Floats, row_labels: Ints) -> Nodes:
    n = len(row_labels)
    sizes = np.concatenate([np.ones(n), tree[:, 3]]).astype(np.int64)
    labels = np.concatenate([row_labels, np.empty(n - 1, np.int64)])
    nodes = Nodes(tree[:, :2].astype(np.int64, order="C"), sizes, labels, np.zeros_like(sizes))
    with disable_jit(n <= _MAX_INTERPRETED_ROWS):
        _fill_index(*nodes, labels.copy())
    return nodes


@compile_kernel
def _fill_index(children: Ints, sizes: Ints, labels: Ints, starts: Ints, min_labels: Ints) -> None:
    n = len(children) + 1
    for merge in range(n - 1):
        left, right = children[merge, 0], children[merge, 1]
        if min_labels[right] < min_labels[left]:
            children[merge, 0], children[merge, 1] = right, left
        min_labels[n + merge] = min(min_labels[left], min_labels[right])
        a, b = labels[left], labels[right]
        labels[n + merge] = b if a == NO_CLUSTER else a if b in (a, NO_CLUSTER) else MIXED
    for merge in range(n - 2, -1, -1):
        left, right = children[merge, 0], children[merge, 1]
        starts[left], starts[right] = starts[n + merge], starts[n + merge] + sizes[left]
