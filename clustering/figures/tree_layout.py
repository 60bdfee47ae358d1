"""The coordinates of a dendrogram's nodes. Nothing recurses, since a tree's depth can be n."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from clustering.algorithms.hierarchical.tree_cut import get_monotonic_heights, index_nodes
from clustering.core import Floats, Ints


@dataclass(frozen=True)
class TreeLayout:
    # The sample indices in drawing order.
    order: Ints
    # From `index_nodes`, and indexed by node: samples first, then merges, as in a linkage matrix.
    starts: Ints
    sizes: Ints
    labels: Ints
    # The drawn leaves, in order: samples, or collapsed subtrees.
    leaves: list[int]
    # The children of each drawn merge. The root is the last key.
    children: dict[int, list[int]]
    # Each drawn node's height, and its position on the leaf axis.
    coordinates: dict[int, tuple[float, float]]

    def get_node_rows(self, node: int) -> Ints:
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def compute_segments(self) -> dict[int, list[tuple[float, float]]]:
        """Return the endpoints of each label's line segments, with NaN after each segment."""
        segments: dict[int, list[tuple[float, float]]] = defaultdict(list)
        separator = (np.nan, np.nan)
        for node, pair in self.children.items():
            corners = [(self.coordinates[node][0], self.coordinates[child][1]) for child in pair]
            segments[self.labels[node]] += [*corners, separator]
            for child, corner in zip(pair, corners, strict=True):
                segments[self.labels[child]] += [self.coordinates[child], corner, separator]
        return segments


def compute_tree_layout(
    tree: Floats, sample_labels: Ints, max_leaves: int, root: int | None = None
) -> TreeLayout:
    """Lay out the highest merges under the merge `root`, and collapse the others into leaves."""
    n = len(tree) + 1
    pairs, sizes, labels, starts = index_nodes(tree, sample_labels)
    root = 2 * n - 2 if root is None else root
    offsets = starts[n : root + 1] - starts[root]
    merges = n + np.flatnonzero((offsets >= 0) & (offsets < sizes[root]))
    children = {node: pairs[node - n].tolist() for node in merges[-(max_leaves - 1) :].tolist()}
    leaves = [child for pair in children.values() for child in pair if child not in children]
    leaves.sort(key=lambda leaf: starts[leaf])
    coordinates = {leaf: (0.0, float(index)) for index, leaf in enumerate(leaves)}
    heights = get_monotonic_heights(tree)
    for node, (first, second) in children.items():
        midpoint = (coordinates[first][1] + coordinates[second][1]) / 2
        coordinates[node] = (float(heights[node - n]), midpoint)
    return TreeLayout(np.argsort(starts[:n]), starts, sizes, labels, leaves, children, coordinates)
