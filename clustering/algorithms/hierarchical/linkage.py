"""Agglomerative trees, as SciPy linkage matrices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustering.algorithms.base import Tree
from clustering.algorithms.hierarchical import generic_linkage as generic
from clustering.algorithms.hierarchical import kd_tree_linkage, reciprocal_neighbours
from clustering.algorithms.hierarchical.linkage_builder import LinkageBuilder
from clustering.algorithms.hierarchical.micro_clusters import MicroClusters
from clustering.algorithms.hierarchical.tree_cut import get_monotonic_heights
from clustering.core import Floats, Notice
from clustering.runtime import limits
from clustering.spaces.base import ALL_ROWS, Space
from clustering.spaces.euclidean import EuclideanSpace
from clustering.spaces.metrics import Metric


@dataclass(frozen=True)
class Linkage:
    label: str
    help: str
    rule: int
    # Whether the Lance-Williams update weights the two merged clusters by their sizes.
    by_size: bool = True
    # Whether a merged cluster is represented by the unweighted mean of its two feature vectors.
    uses_midpoints: bool = False


LINKAGES = {
    "ward": Linkage("Ward", "Joins the groups that stay most compact together.", generic.WARD),
    "average": Linkage(
        "Average", "Joins the groups whose rows are closest on average.", generic.AVERAGE
    ),
    "complete": Linkage(
        "Complete", "Joins the groups whose farthest rows are closest.", generic.COMPLETE
    ),
    "single": Linkage(
        "Single",
        "Joins the groups whose nearest rows are closest, so it follows chains.",
        generic.SINGLE,
    ),
    "weighted": Linkage(
        "Weighted",
        "Like average, but the two halves of a group count equally, whatever their size.",
        generic.AVERAGE,
        by_size=False,
    ),
    "centroid": Linkage(
        "Centroid", "Joins the groups whose centres are closest.", generic.CENTROID
    ),
    "midpoint": Linkage(
        "Midpoint",
        "The textbook's way: replaces the closest two with the plain average of the two.",
        generic.CENTROID,
        by_size=False,
        uses_midpoints=True,
    ),
}


def build_tree(
    space: Space, linkage: Linkage, metric: Metric, compute_values: Callable[[], Floats]
) -> Tree:
    """`compute_values` returns the feature matrix that `space` was built from."""
    if (merges := _link_with_kd_tree(space, linkage)) is not None:
        return Tree(merges)
    if len(space) > limits.TREE_ROWS:
        return _link_micro_clusters(space, linkage, metric, compute_values)
    if not linkage.uses_midpoints:
        return Tree(compute_linkage(space, linkage))
    if metric.compute_midpoint_weights is None:
        return Tree(_link_midpoints(metric, compute_values()))
    return Tree(compute_linkage(space, linkage, metric.compute_midpoint_weights(compute_values())))


def compute_linkage(space: Space, linkage: Linkage, weights: Floats | None = None) -> Floats:
    """Build the linkage matrix from the pairwise distances alone."""
    order = reciprocal_neighbours.order_rows(space) if weights is None else np.arange(len(space))
    squared = space.take_rows(order).compute_squared_pdist()
    return _link_condensed(space, linkage, squared, LinkageBuilder(order), weights)


def _link_condensed(
    space: Space,
    linkage: Linkage,
    condensed: Floats,
    builder: LinkageBuilder,
    weights: Floats | None = None,
) -> Floats:
    """`condensed` holds the squared distances between the slots of `builder`."""
    rule, by_size = linkage.rule, linkage.by_size
    if rule == generic.AVERAGE:
        condensed = space.convert_to_distances(condensed)
    # Only a centroid can be closer to a third cluster than both of its children were.
    is_reducible = rule != generic.CENTROID
    if is_reducible:
        condensed = reciprocal_neighbours.run_merge_rounds(condensed, builder, rule, by_size)
    if weights is None:
        weights = builder.sizes if by_size else np.ones(len(builder))
    state = generic.create_merge_state(condensed, builder.sizes, weights)
    on_sphere = space.on_sphere and not is_reducible
    generic.merge_clusters(state, 0, len(builder) - 1, rule, by_size, on_sphere, np.empty(0))
    merges = builder.build_matrix(state.merges)
    if rule == generic.WARD:
        merges[:, 2] = space.convert_to_ward_heights(merges[:, 2])
    elif rule != generic.AVERAGE:
        merges[:, 2] = space.convert_to_distances(merges[:, 2])
    if is_reducible:
        merges[:, 2] = get_monotonic_heights(merges)
    return merges


def _link_with_kd_tree(space: Space, linkage: Linkage) -> Floats | None:
    """Return None if a k-d tree does not apply, or leaves more than TREE_ROWS clusters."""
    if not (isinstance(space, EuclideanSpace) and kd_tree_linkage.is_applicable(space.points)):
        return None
    if linkage.rule == generic.SINGLE:
        merges = kd_tree_linkage.compute_single_linkage(space.points)
        space.convert_to_distances(merges[:, 2])
        return merges
    if linkage.rule == generic.WARD:
        builder = LinkageBuilder(np.arange(len(space)))
        centres = kd_tree_linkage.run_ward_rounds(space.points, builder)
        if len(builder) <= limits.TREE_ROWS:
            condensed = EuclideanSpace(centres).compute_squared_pdist()
            kd_tree_linkage.apply_ward_weights(condensed, builder.sizes)
            return _link_condensed(space, linkage, condensed, builder)
    return None


def _link_micro_clusters(
    space: Space, linkage: Linkage, metric: Metric, compute_values: Callable[[], Floats]
) -> Tree:
    n, count = len(space), min(limits.TREE_ROWS, limits.MICRO_CLUSTERS)
    seeds, labels, seed_distances, sizes = clusters = MicroClusters.fit(space, count)
    if linkage.by_size and linkage.rule not in (generic.SINGLE, generic.COMPLETE):
        condensed = clusters.compute_squared_pdist(space, linkage.rule)
        if linkage.rule == generic.WARD:
            kd_tree_linkage.apply_ward_weights(condensed, sizes)
        merges = _link_condensed(space, linkage, condensed, LinkageBuilder(np.arange(count), sizes))
    else:
        seed_space = space.take_rows(seeds)
        merges = build_tree(seed_space, linkage, metric, lambda: compute_values()[seeds]).merges
    # A row must merge with its seed point no higher than the seed point's own first merge.
    max_heights = np.empty(2 * count - 1)
    max_heights[merges[:, :2].astype(np.int64)] = merges[:, 2:3]
    members, builder = np.delete(np.arange(n), seeds), LinkageBuilder(np.arange(n))
    heights = np.minimum(seed_distances[members], max_heights[labels[members]])
    builder.merge_slots(seeds[labels[members]], members, heights)
    text = (
        f"The {n:,} rows are too many for an exact tree. They were gathered into {count:,} small "
        "groups of neighbours, and the tree joins those."
    )
    return Tree(builder.build_matrix(merges), (Notice("tree-sampled", text),))


def _link_midpoints(metric: Metric, values: Floats) -> Floats:
    """Recompute each midpoint's distances, for a metric that has no Lance-Williams update."""
    vectors, ones = np.array(values, order="C"), np.ones(len(values))
    space = metric.build_space(vectors.copy())
    state = generic.create_merge_state(space.compute_squared_pdist(), ones, ones)
    for step in range(len(space) - 1):
        a, b = generic.find_closest_pair(state, step)
        vectors[a] = (vectors[a] + vectors[b]) / 2
        space.points[a] = metric.embed_rows(vectors[a : a + 1])[0]
        row = space.compute_squared_distances(slice(a, a + 1), ALL_ROWS)[0]
        generic.merge_clusters(state, step, step + 1, generic.PRECOMPUTED, False, False, row)
    space.convert_to_distances(state.merges[:, 2])
    return state.merges
