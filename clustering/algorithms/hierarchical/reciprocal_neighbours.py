"""Rounds that merge all reciprocal nearest neighbours at once, which a reducible linkage allows.

A single merge reads two columns of the condensed matrix, with a cache miss at every cell. A round
reads the matrix row by row instead, and shrinks it.
"""

from functools import partial

import numpy as np

from clustering.algorithms.hierarchical import linkage_builder
from clustering.algorithms.hierarchical.generic_linkage import (
    compute_lance_williams_distance,
    find_first_minimum,
)
from clustering.algorithms.hierarchical.linkage_builder import UNKNOWN, LinkageBuilder
from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_kernel
from clustering.runtime.parallel import map_parallel, split_row_ranges
from clustering.spaces.base import Space

# A smaller matrix fits the CPU cache, and a round with fewer merges costs more than it saves.
_MIN_SLOTS, _MIN_MERGED_FRACTION = 400, 0.03
_MIN_ROWS_TO_ORDER, _LANDMARK_COUNT = 2_000, 64

# The rule and all slot sizes before a round; then by pair, the slots, height and weight fraction.
_Round = tuple[int, Floats, Ints, Ints, Floats, Floats]
# One thread's row range, and its output: each slot's nearest neighbour and the distance to it.
_Band = tuple[int, int, Ints, Floats]


def order_rows(space: Space) -> Ints:
    """Return an order in which similar rows are adjacent, which shortens the column reads."""
    rows = np.arange(len(space))
    if len(space) < _MIN_ROWS_TO_ORDER:
        return rows
    landmarks = rows[:: len(space) // _LANDMARK_COUNT]
    distances = space.compute_squared_distances(landmarks, landmarks)
    # Rank the landmarks along a nearest neighbour tour.
    ranks, current = np.zeros(len(space), np.int64), 0
    for rank in range(len(landmarks)):
        ranks[landmarks[current]], distances[:, current] = rank, np.inf
        current = int(distances[current].argmin())
    return np.argsort(ranks[space.find_nearest_rows(rows, landmarks)[0]], kind="stable")


def run_merge_rounds(matrix: Floats, builder: LinkageBuilder, rule: int, by_size: bool) -> Floats:
    """Shrink the condensed `matrix` of the builder's slots in place, and return what remains."""
    if (n := len(builder)) <= 2 * _MIN_SLOTS:
        return matrix
    first = second = np.empty(0, np.int64)
    slots, neighbours, distances = np.arange(n), np.full(n, UNKNOWN), np.zeros(n)
    # Each row keeps its start offset as it shrinks, so that threads can rewrite rows independently.
    starts = slots * n - slots * (slots + 1) // 2
    while True:
        sizes, heights = builder.sizes.copy(), distances[first]
        weights = sizes if by_size else np.ones(len(sizes))
        fractions = weights[first] / (weights[first] + weights[second])
        merges = (rule, sizes, first, second, heights, fractions)
        _merge_rows(matrix, starts, merges)
        remaining = builder.merge_slots(first, second, heights)
        neighbours = linkage_builder.remap_neighbours(neighbours, first, remaining)
        starts, distances = starts[remaining], distances[remaining]
        distances[neighbours == UNKNOWN] = np.inf
        merge_band = partial(_merge_columns, matrix, starts, merges, remaining, builder.sizes)
        _run_in_bands(merge_band, neighbours, distances)
        first, second = linkage_builder.find_reciprocal_pairs(neighbours)
        if len(builder) <= _MIN_SLOTS or len(first) < _MIN_MERGED_FRACTION * len(builder):
            return matrix[: _compact_rows(matrix, starts)]


def _run_in_bands(merge_band: partial[None], neighbours: Ints, distances: Floats) -> None:
    """Run bands of equal cell count in parallel, and reduce their outputs into the arguments."""
    n = len(distances)
    count = len(split_row_ranges(n, n**2))
    edges = [round((n - 1) * (1 - (1 - band / count) ** 0.5)) for band in range(count + 1)]
    outputs = [(neighbours, distances), *((neighbours.copy(), distances.copy()) for _ in edges[2:])]
    map_parallel(merge_band, [(edges[i], edges[i + 1], *outputs[i]) for i in range(count)])
    for band_neighbours, band_distances in outputs[1:]:
        np.copyto(neighbours, band_neighbours, where=band_distances < distances)
        np.minimum(distances, band_distances, out=distances)


@compile_kernel
def _merge_rows(matrix: Floats, starts: Ints, merges: _Round) -> None:
    """Overwrite the row of each pair's first slot with the distances from the merged cluster."""
    rule, sizes, first, second, heights, fractions = merges
    n = len(sizes)
    buffer = np.empty(n)
    for index in range(len(first)):
        a, b = first[index], second[index]
        for other in range(a + 1, b):
            buffer[other] = matrix[starts[other] + b - other - 1]
        buffer[b] = 0.0
        _copy_values(matrix[starts[b] : starts[b] + n - b - 1], buffer[b + 1 :])
        pair = heights[index], fractions[index], sizes[a], sizes[b]
        to_a, to_b = matrix[starts[a] : starts[a] + n - a - 1], buffer[a + 1 :]
        later_sizes = sizes[a + 1 :]
        for i in range(len(to_a)):
            to_a[i] = compute_lance_williams_distance(rule, pair, to_a[i], to_b[i], later_sizes[i])


@compile_kernel
def _merge_columns(
    matrix: Floats, starts: Ints, merges: _Round, remaining: Ints, new_sizes: Floats, band: _Band
) -> None:
    """Rewrite the band's rows with one column per remaining slot, and update the band's output."""
    rule, sizes, first, second, heights, fractions = merges
    start, stop, neighbours, distances = band
    buffer, next_pair = np.empty(len(sizes)), 0
    for slot in range(start, stop):
        old_slot, size, row = remaining[slot], new_sizes[slot], matrix[starts[slot] :]
        while next_pair < len(first) and first[next_pair] <= old_slot:
            next_pair += 1
        # The copy reads the row sequentially. Unsigned indices skip numba's negative index check.
        _copy_values(row[: len(sizes) - old_slot - 1], buffer[old_slot + 1 :])
        for index in range(np.uint64(next_pair), np.uint64(len(first))):
            a, b = np.uint64(first[index]), np.uint64(second[index])
            pair = heights[index], fractions[index], sizes[a], sizes[b]
            buffer[a] = compute_lance_williams_distance(rule, pair, buffer[a], buffer[b], size)
        later_slots = remaining[slot + 1 :]
        for i in range(len(later_slots)):
            row[i] = buffer[np.uint64(later_slots[i])]
        _update_neighbours(row[: len(later_slots)], slot, neighbours[slot:], distances[slot:])


@compile_kernel
def _update_neighbours(row: Floats, slot: int, neighbours: Ints, distances: Floats) -> None:
    """`row` holds the distances from `slot` to each later slot. The outputs begin at `slot`."""
    later_neighbours, later_distances = neighbours[1:], distances[1:]
    # Branchless, so that it vectorises.
    for i in range(len(row)):
        distance, minimum, neighbour = row[i], later_distances[i], later_neighbours[i]
        later_neighbours[i] = slot if distance < minimum else neighbour
        later_distances[i] = distance if distance < minimum else minimum
    index = find_first_minimum(row)
    if row[index] < distances[0]:
        neighbours[0], distances[0] = slot + 1 + index, row[index]


@compile_kernel
def _compact_rows(matrix: Floats, starts: Ints) -> int:
    """Make the rows contiguous again, and return their total length."""
    cell_count = 0
    for slot in range(len(starts)):
        length = len(starts) - slot - 1
        _copy_values(matrix[starts[slot] : starts[slot] + length], matrix[cell_count:])
        cell_count += length
    return cell_count


@compile_kernel
def _copy_values(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]
