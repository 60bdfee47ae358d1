"""A k-d tree of cluster centres, for nearest neighbours by Ward's cost, 2d² / (1/size + 1/size).

SciPy's can neither weight distances by size nor skip the query's own component, as Borůvka must.
"""

import numpy as np

from clustering.algorithms.hierarchical.linkage_builder import UNKNOWN
from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_fastmath_kernel
from clustering.runtime.parallel import map_parallel, split_row_ranges

_LEAF_SIZE = 128
_WORK_PER_QUERY = 1_000

_Arrays = tuple[np.ndarray, ...]


class KDTree:
    """Between singletons, the cost is the squared distance. Ties go to the lowest `priorities`."""

    def __init__(self, centres: Floats, sizes: Floats, priorities: Floats) -> None:
        from scipy import spatial

        # SciPy splits at medians, so halving its row order recursively gives compact nodes.
        self._order = order = spatial.KDTree(centres, _LEAF_SIZE // 2, compact_nodes=False).indices
        edges = np.array([0, len(order)])
        while edges[-1] - edges[-2] > _LEAF_SIZE:
            edges = np.sort(np.concatenate([edges, (edges[:-1] + edges[1:]) // 2]))
        self._leaf_edges = edges
        points, inverse_sizes = centres[order], 1 / sizes[order]
        self._clusters = (np.ascontiguousarray(points.T), inverse_sizes, priorities[order])
        low, high = (self._reduce_by_node(ufunc, points) for ufunc in (np.minimum, np.maximum))
        self._nodes = (edges, low, high, self._reduce_by_node(np.maximum, inverse_sizes))
        self._positions = np.empty_like(order)
        self._positions[order] = np.arange(len(order))

    def find_neighbours(
        self, queries: Ints, components: Ints | None = None, max_costs: Floats | None = None
    ) -> tuple[Ints, Floats]:
        """Return each query's nearest cluster in another component, and the cost of merging them.

        Only each component's minimum is guaranteed, if it is below `max_costs[component]`. Other
        queries may get UNKNOWN, and a lower bound. By default, each cluster is a component.
        """
        order, n = self._order, len(self._order)
        components = order if components is None else components[order]
        limits = np.full(n, np.inf) if max_costs is None else max_costs
        low, high = (self._reduce_by_node(ufunc, components) for ufunc in (np.minimum, np.maximum))
        # The component of each node, or −1 if it contains several.
        tree = (*self._clusters, components), (*self._nodes, np.where(low == high, high, -1))
        neighbours, costs = output = np.empty(n, np.int64), np.empty(n)
        positions = self._positions[queries]
        sorted_positions = np.sort(positions)
        map_parallel(
            lambda span: _search_tree(*tree, sorted_positions[slice(*span)], limits.copy(), output),
            split_row_ranges(len(queries), len(queries) * _WORK_PER_QUERY),
        )
        matches = neighbours[positions]
        return np.where(matches == positions, UNKNOWN, order[matches]), costs[positions]

    def _reduce_by_node(self, ufunc: np.ufunc, values: np.ndarray) -> np.ndarray:
        """Node 0 is the root, and node i has the children 2i + 1 and 2i + 2."""
        levels = [ufunc.reduceat(values, self._leaf_edges[:-1])]
        while len(levels[0]) > 1:
            levels.insert(0, ufunc(levels[0][::2], levels[0][1::2]))
        return np.concatenate(levels)


@compile_fastmath_kernel
def _search_tree(
    clusters: _Arrays, nodes: _Arrays, queries: Ints, max_costs: Floats, output: _Arrays
) -> None:
    """Depth-first search. A node's bounding box and maximum inverse size bound its costs below."""
    columns, inverse_sizes, priorities, components = clusters
    leaf_edges, low, high, max_inverse_sizes, node_components = nodes
    neighbours, costs = output
    first_leaf, point = len(leaf_edges) - 2, np.empty(len(columns))
    leaf_costs, stack, bounds = np.empty(_LEAF_SIZE), np.empty(64, np.int64), np.empty(64)
    for query in queries:
        for column in range(len(point)):
            point[column] = columns[column, query]
        component, inverse_size = components[query], inverse_sizes[query]
        best, min_cost = query, max_costs[component]
        stack[0], bounds[0], top = 0, 0.0, 1
        while top:
            top -= 1
            node = stack[top]
            if bounds[top] > min_cost or node_components[node] == component:
                continue
            if node < first_leaf:
                for child in range(2 * node + 1, 2 * node + 3):
                    total = 0.0
                    for column in range(len(point)):
                        x = point[column]
                        total += (x - min(max(x, low[child, column]), high[child, column])) ** 2
                    stack[top] = child
                    bounds[top] = 2 * total / (inverse_size + max_inverse_sizes[child])
                    top += 1
                # Visit the nearer child first.
                if bounds[top - 1] > bounds[top - 2]:
                    stack[top - 2], stack[top - 1] = stack[top - 1], stack[top - 2]
                    bounds[top - 2], bounds[top - 1] = bounds[top - 1], bounds[top - 2]
                continue
            # Unsigned indices skip numba's negative index check, so that the loops vectorise.
            start = np.uint64(leaf_edges[node - first_leaf])
            size = np.uint64(leaf_edges[node - first_leaf + 1]) - start
            for i in range(size):
                leaf_costs[i] = 0.0
            for column in range(len(point)):
                x = point[column]
                for i in range(size):
                    leaf_costs[i] += (columns[column, start + i] - x) ** 2
            match_count = 0
            for i in range(size):
                leaf_costs[i] = 2 * leaf_costs[i] / (inverse_size + inverse_sizes[start + i])
                match_count += (leaf_costs[i] <= min_cost) & (components[start + i] != component)
            if match_count:
                for i in range(size):
                    other, cost = np.int64(start + i), leaf_costs[i]
                    is_match = cost <= min_cost and components[other] != component
                    if is_match and (cost < min_cost or priorities[other] < priorities[best]):
                        best, min_cost = other, cost
        neighbours[query], costs[query], max_costs[component] = best, min_cost, min_cost
