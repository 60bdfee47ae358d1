"""A linkage matrix built from batches of merges, which need not arrive in height order."""

import numpy as np

from clustering.core import Floats, Ints

# The index of a neighbour that has not been computed, or is stale.
UNKNOWN = -1


class LinkageBuilder:
    """Holds the current clusters in slots, which are compacted after each batch."""

    def __init__(self, order: Ints, sizes: Floats | None = None) -> None:
        """`order` is the leaf in each slot, and `sizes` the number of rows that it represents."""
        self._leaf_count = self._next_node = len(order)
        self.sizes = np.ones(len(order)) if sizes is None else sizes.copy()
        self._nodes, self._heights = order.copy(), np.zeros(len(order))
        self._batches: list[Floats] = []

    def __len__(self) -> int:
        return len(self.sizes)

    def merge_slots(self, first: Ints, second: Ints, heights: Floats) -> Ints:
        """Merge each `second` slot into its `first` slot, and return the remaining slots. The
        merges of a slot that is repeated in `first` are chained in height order."""
        order = np.lexsort((heights, first))
        first, second = first[order], second[order]
        # Rounding must not put a merge below its children, or sorting would put it before them.
        child_heights = np.maximum(self._heights[first], self._heights[second])
        heights = np.maximum(heights[order], child_heights)
        new_nodes = self._next_node + np.arange(len(first))
        is_chain_start = np.diff(first, prepend=-1) != 0
        totals = self.sizes[second].cumsum()
        offsets = np.maximum.accumulate(np.where(is_chain_start, totals - self.sizes[second], 0))
        sizes = self.sizes[first] + totals - offsets
        left_nodes = np.where(is_chain_start, self._nodes[first], new_nodes - 1)
        self._batches.append(np.column_stack([left_nodes, self._nodes[second], heights, sizes]))
        self._next_node += len(first)

        chain_ends = np.roll(is_chain_start, -1)
        slots = first[chain_ends]
        self._nodes[slots], self.sizes[slots] = new_nodes[chain_ends], sizes[chain_ends]
        self._heights[slots] = heights[chain_ends]
        remaining = np.delete(np.arange(len(self)), second)
        self._nodes, self.sizes = self._nodes[remaining], self.sizes[remaining]
        self._heights = self._heights[remaining]
        return remaining

    def build_matrix(self, final_merges: Floats) -> Floats:
        """Return the linkage matrix, given the children and heights that merge the last slots."""
        children, sizes = final_merges[:, :2].astype(np.int64), self.sizes.tolist()
        for left, right in children.tolist():
            sizes.append(sizes[left] + sizes[right])
        nodes = np.concatenate([self._nodes, self._next_node + np.arange(len(children))])
        child_heights = np.concatenate([self._heights, np.zeros(len(children))])[children]
        heights = np.maximum(final_merges[:, 2], child_heights.max(axis=1, initial=0))
        # The running maximum keeps `final_merges` in order, even if their heights have inversions.
        sort_keys = [*(batch[:, 2] for batch in self._batches), np.maximum.accumulate(heights)]
        order = np.argsort(np.concatenate(sort_keys), kind="stable")
        merges = np.column_stack([nodes[children], heights, sizes[len(self) :]])
        merges = np.vstack([*self._batches, merges])
        merges = merges[order]
        node_ids = np.arange(2 * self._leaf_count - 1)
        node_ids[self._leaf_count + order] = np.arange(self._leaf_count, len(node_ids))
        merges[:, :2] = np.sort(node_ids[merges[:, :2].astype(np.int64)], axis=1)
        return merges


def find_reciprocal_pairs(neighbours: Ints) -> tuple[Ints, Ints]:
    """Return the lower and the higher slot of each pair of reciprocal nearest neighbours."""
    slots = np.arange(len(neighbours))
    first = np.flatnonzero((neighbours[neighbours] == slots) & (slots < neighbours))
    return first, neighbours[first]


def remap_neighbours(neighbours: Ints, first: Ints, remaining: Ints) -> Ints:
    """Renumber `neighbours` after `merge_slots`. A neighbour that was merged becomes UNKNOWN."""
    new_slots = np.full(len(neighbours) + 1, UNKNOWN)
    new_slots[remaining] = np.arange(len(remaining))
    new_slots[first] = UNKNOWN
    return new_slots[neighbours[remaining]]
