"""The generic linkage algorithm of Müllner (2011), which also supports non-monotonic linkages.

Each slot keeps a lower bound on the distance to its nearest later slot, recomputed only when it is
the minimum and is stale. See "Modern hierarchical, agglomerative clustering algorithms".
"""

from typing import NamedTuple

import numpy as np

from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_kernel

# Lance-Williams update rules. With PRECOMPUTED, the caller supplies the updated distances.
SINGLE, COMPLETE, AVERAGE, WARD, CENTROID, PRECOMPUTED = range(6)


class MergeState(NamedTuple):
    """The current clusters. Each occupies the slot of its first row."""

    condensed: Floats  # condensed[offsets[i] + j] for i < j; infinite once slot j is inactive
    offsets: Ints
    weights: Floats
    neighbours: Ints
    bounds: Floats
    queue: Ints  # a tournament tree, whose node 1 holds the slot with the minimum bound
    active: Ints
    nodes: Ints
    sizes: Floats
    merges: Floats


def create_merge_state(condensed: Floats, sizes: Floats, weights: Floats) -> MergeState:
    """Merging overwrites the `condensed` matrix."""
    n = len(weights)
    slots, leaf_count = np.arange(n), 1 << (n - 1).bit_length()
    # Padding with the last slot is safe: it has no later slot, so its bound stays infinite.
    queue = np.full(2 * leaf_count, n - 1)
    queue[leaf_count : leaf_count + n] = slots
    return MergeState(
        condensed=condensed,
        offsets=slots * n - (slots + 1) * (slots + 2) // 2,
        weights=weights.copy(),
        neighbours=np.zeros(n, np.int64),
        bounds=np.full(n, np.inf),
        queue=queue,
        active=slots.copy(),
        nodes=slots.copy(),
        sizes=sizes.copy(),
        merges=np.empty((n - 1, 4)),
    )


@compile_kernel
def merge_clusters(
    state: MergeState, start: int, stop: int, rule: int, by_size: bool, on_sphere: bool, row: Floats
) -> None:
    """Run steps `start` to `stop`. For PRECOMPUTED, `row` holds the merged cluster's distances."""
    condensed, offsets, weights, neighbours, bounds, queue, active, nodes, sizes, merges = state
    n = len(sizes)
    for step in range(start, stop):
        a, b = find_closest_pair(state, step)
        height, size, weight = bounds[a], sizes[a] + sizes[b], weights[a] + weights[b]
        fraction = weights[a] / weight if weight > 0 else 0.5
        norm = np.sqrt(max(1 - fraction * (1 - fraction) * height, 0.0)) if on_sphere else 1.0
        pair = height, fraction, sizes[a], sizes[b]

        active_count = 0
        for index in range(n - step):
            other = active[index]
            active[active_count] = other
            active_count += other != b
            if other == a or other == b:  # noqa: SIM109
                continue
            index_a = offsets[min(a, other)] + max(a, other)
            index_b = offsets[min(b, other)] + max(b, other)
            if rule == PRECOMPUTED:
                distance = row[other]
            else:
                to_a, to_b = condensed[index_a], condensed[index_b]
                distance = compute_lance_williams_distance(rule, pair, to_a, to_b, sizes[other])
            if on_sphere:
                distance = _project_to_sphere(distance, norm)
            condensed[index_a], condensed[index_b] = distance, np.inf
            if other < a and distance <= bounds[other]:
                neighbours[other] = a
                if distance < bounds[other]:
                    _set_bound(bounds, queue, other, distance)

        merges[step, 0], merges[step, 1] = min(nodes[a], nodes[b]), max(nodes[a], nodes[b])
        merges[step, 2], merges[step, 3] = height, size
        nodes[a], sizes[a] = n + step, size
        weights[a] = weight * norm if by_size else weight * norm / 2
        condensed[offsets[a] + b] = np.inf
        _set_bound(bounds, queue, b, np.inf)
        _update_neighbour(state, a)


@compile_kernel
def compute_lance_williams_distance(
    rule: int, pair: tuple[float, float, float, float], to_a: float, to_b: float, size: float
) -> float:
    """Return the distance from a cluster of `size` to the union of clusters a and b (Lance and
    Williams, 1967). `pair` is their distance, a's fraction of their weight, and their sizes."""
    height, fraction, size_a, size_b = pair
    if rule == SINGLE:
        return min(to_a, to_b)
    if rule == COMPLETE:
        return max(to_a, to_b)
    if rule == WARD:
        total = (size_a + size) * to_a + (size_b + size) * to_b - size * height
        return total / (size_a + size_b + size)
    mean = to_b + fraction * (to_a - to_b)
    return mean if rule == AVERAGE else max(mean - fraction * (1 - fraction) * height, 0.0)


@compile_kernel
def find_closest_pair(state: MergeState, step: int) -> tuple[int, int]:
    if step == 0:
        for slot in range(len(state.sizes) - 1):
            _update_neighbour(state, slot)
    while True:
        slot = state.queue[1]
        neighbour = state.neighbours[slot]
        if state.condensed[state.offsets[slot] + neighbour] <= state.bounds[slot]:
            return slot, neighbour
        _update_neighbour(state, slot)


@compile_kernel
def _update_neighbour(state: MergeState, slot: int) -> None:
    offset = state.offsets[slot]
    row = state.condensed[offset + slot + 1 : offset + len(state.sizes)]
    index = find_first_minimum(row)
    state.neighbours[slot] = slot + 1 + index
    _set_bound(state.bounds, state.queue, slot, row[index])


@compile_kernel
def find_first_minimum(distances: Floats) -> int:
    """An argmin that vectorises: non-negative floats sort as their int64 bit patterns do."""
    bits = distances.view(np.int64)
    minimum, first_index = bits[0], len(bits)
    for index in range(len(bits)):
        minimum = min(minimum, bits[index])
    for index in range(len(bits)):
        first_index = min(first_index, index if bits[index] == minimum else len(bits))
    return first_index


@compile_kernel
def _set_bound(bounds: Floats, queue: Ints, slot: int, bound: float) -> None:
    bounds[slot] = bound
    node = (len(queue) // 2 + slot) // 2
    while node:
        left, right = queue[2 * node], queue[2 * node + 1]
        queue[node] = left if bounds[left] <= bounds[right] else right
        node //= 2


@compile_kernel
def _project_to_sphere(squared_distance: float, norm: float) -> float:
    """Convert a squared distance from a mean of length `norm` to one from its unit vector."""
    if norm < 1e-6:  # Opposite rows cancel, so the mean counts as orthogonal to every row.
        return 2.0
    return min(max((squared_distance - (1 - norm) ** 2) / norm, 0.0), 4.0)
