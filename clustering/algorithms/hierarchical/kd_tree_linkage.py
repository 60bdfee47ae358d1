"""Ward and single linkage in low dimensions, without a distance matrix. Heights are squared."""

import numpy as np

from clustering.algorithms.hierarchical import linkage_builder
from clustering.algorithms.hierarchical.kd_tree import KDTree
from clustering.algorithms.hierarchical.linkage_builder import UNKNOWN, LinkageBuilder
from clustering.algorithms.hierarchical.minimum_spanning_tree import compute_boruvka_merges
from clustering.core import Floats, Ints
from clustering.runtime import limits
from clustering.runtime.jit import compile_kernel

# With fewer rows, a distance matrix is faster.
MIN_ROWS = 1_500
# Between these column counts, a query may visit every cluster but is still faster than the matrix.
_LOW_DIMENSION, _MAX_DIMENSION = 4, 16
_MIN_MERGED_FRACTION = 0.01


def is_applicable(points: Floats) -> bool:
    max_dimension = _MAX_DIMENSION if len(points) <= limits.KD_TREE_ROWS else _LOW_DIMENSION
    return len(points) >= MIN_ROWS and points.shape[1] <= max_dimension


def run_ward_rounds(points: Floats, builder: LinkageBuilder) -> Floats:
    """Merge reciprocal nearest neighbours until too few merge. Return the remaining centres."""
    centres = points[_merge_duplicates(points, builder)]
    neighbours, costs = np.full(len(builder), UNKNOWN), np.empty(len(builder))
    # Ties break randomly, or a grid would have no reciprocal pairs. A cluster keeps its priority
    # across rounds, or cached neighbours could form a cycle.
    priorities = np.random.default_rng(0).random(len(builder))
    while len(builder) > MIN_ROWS // 2:
        sizes, stale = builder.sizes, np.flatnonzero(neighbours == UNKNOWN)
        neighbours[stale], costs[stale] = KDTree(centres, sizes, priorities).find_neighbours(stale)
        first, second = linkage_builder.find_reciprocal_pairs(neighbours)
        if len(first) < _MIN_MERGED_FRACTION * len(builder):
            break
        fractions = (sizes[second] / (sizes[first] + sizes[second]))[:, None]
        centres[first] += fractions * (centres[second] - centres[first])
        remaining = builder.merge_slots(first, second, costs[first])
        neighbours = linkage_builder.remap_neighbours(neighbours, first, remaining)
        centres, costs, priorities = centres[remaining], costs[remaining], priorities[remaining]
    return centres


@compile_kernel
def apply_ward_weights(condensed: Floats, sizes: Floats) -> None:
    """Convert squared distances between centres to squared Ward heights, in place."""
    index = 0
    for i in range(len(sizes)):
        for j in range(i + 1, len(sizes)):
            condensed[index] *= 2 * sizes[i] * sizes[j] / (sizes[i] + sizes[j])
            index += 1


def compute_single_linkage(points: Floats) -> Floats:
    builder = LinkageBuilder(np.arange(len(points)))
    return builder.build_matrix(compute_boruvka_merges(points[_merge_duplicates(points, builder)]))


def _merge_duplicates(points: Floats, builder: LinkageBuilder) -> Ints:
    """A k-d tree cannot split identical rows, so they merge first. Return the remaining rows."""
    order = np.lexsort(points.T)
    is_copy = np.concatenate([[False], (points[order[1:]] == points[order[:-1]]).all(axis=1)])
    originals = order[np.maximum.accumulate(np.where(is_copy, 0, np.arange(len(order))))]
    return builder.merge_slots(originals[is_copy], order[is_copy], np.zeros(int(is_copy.sum())))
