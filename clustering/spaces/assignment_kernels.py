"""Compiled k-means loops for spaces in which a cluster has a mean."""

import numpy as np

from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_fastmath_kernel, compile_kernel

# Rows are searched in transposed tiles, so that the loops vectorise at any column count.
_TILE_ROWS = 64
# From this column count, a single row fills the vector registers and transposing is slower.
_MIN_UNTILED_COLUMNS = 48
_MAX_TRANSFER_PASSES = 10
# A row is not transferred if its second-nearest centre has this multiple of its squared residual.
_MAX_TRANSFER_RATIO = 3.0


@compile_fastmath_kernel
def compute_squared_distance(first: Floats, i: int, second: Floats, j: int) -> float:
    total = 0.0
    for column in range(first.shape[1]):
        difference = first[i, column] - second[j, column]
        total += difference * difference
    return total


@compile_fastmath_kernel
def sum_values(values: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total


@compile_kernel
def compute_squared_residuals(points: Floats, centres: Floats, labels: Ints) -> Floats:
    squared = np.empty(len(points))
    for i in range(len(points)):
        squared[i] = compute_squared_distance(points, i, centres, labels[i])
    return squared


@compile_kernel
def sum_by_cluster(points: Floats, labels: Ints, k: int) -> Floats:
    sums = np.zeros((k, points.shape[1]))
    for i in range(len(points)):
        for column in range(points.shape[1]):
            sums[labels[i], column] += points[i, column]
    return sums


@compile_kernel
def compute_means(sums: Floats, sizes: Ints) -> Floats:
    means = np.empty(sums.shape)
    for label in range(len(sums)):
        for column in range(sums.shape[1]):
            means[label, column] = sums[label, column] / max(sizes[label], 1)
    return means


@compile_kernel
def merge_means(means: Floats, sizes: Ints, targets: Ints) -> Floats:
    """Return the size-weighted mean of each set of clusters that share a merge target."""
    merged, count = np.zeros(means.shape), 0
    for target in range(len(means)):
        if targets[target] != target:
            continue
        size = 0.0
        for label in range(len(means)):
            if targets[label] == target:
                size += max(sizes[label], 1)
                for column in range(means.shape[1]):
                    difference = means[label, column] - merged[count, column]
                    merged[count, column] += difference * (max(sizes[label], 1) / size)
        count += 1
    return merged[:count]


@compile_kernel
def reassign_rows(
    points: Floats,
    previous_centres: Floats,
    centres: Floats,
    is_initial: bool,
    start: int,
    stop: int,
    labels: Ints,
    residuals: Floats,
    second_labels: Ints,
    bounds: Floats,
    sums: Floats,
    sizes: Ints,
) -> tuple[int, float]:
    """Reassign rows `start:stop` after the centres moved (Hamerly, SDM 2010).

    `bounds` are lower bounds on the distance to the second-nearest centre. Unlike Hamerly's upper
    bounds, the squared `residuals` stay exact, which gives every iteration's true SSE. `sums` and
    `sizes` cover this row range only. Returns the count of changed labels, and the range's SSE.
    """
    column_count = centres.shape[1]
    shifts, max_other_shifts, squared_radii = _measure_centre_shifts(previous_centres, centres)
    search_rows, search_count = np.empty(stop - start, np.int64), 0
    for i in range(start, stop):
        search_rows[search_count] = i
        if is_initial:
            labels[i] = -1
            search_count += 1
            continue
        label = labels[i]
        if shifts[label] > 0:
            residuals[i] = compute_squared_distance(points, i, centres, label)
        bounds[i] = max(bounds[i] - max_other_shifts[label], 0.0)
        search_count += residuals[i] > max(bounds[i] * bounds[i], squared_radii[label])

    changed_count = 0
    tile = np.zeros((0 if column_count >= _MIN_UNTILED_COLUMNS else column_count, _TILE_ROWS))
    squared, nearest = np.empty((3, _TILE_ROWS)), np.empty((2, _TILE_ROWS), np.int64)
    for tile_start in range(0, search_count, _TILE_ROWS):
        rows = search_rows[tile_start : min(tile_start + _TILE_ROWS, search_count)]
        for column in range(len(tile)):
            for j in range(len(rows)):
                tile[column, j] = points[rows[j], column]
        _find_two_nearest_centres(points, rows, tile, centres, squared, nearest)
        for j in range(len(rows)):
            i = rows[j]
            old_label, new_label = labels[i], nearest[0, j]
            residuals[i], bounds[i] = squared[0, j], np.sqrt(squared[1, j])
            labels[i], second_labels[i] = new_label, nearest[1, j]
            if new_label == old_label:
                continue
            changed_count += 1
            sizes[new_label] += 1
            for column in range(column_count):
                sums[new_label, column] += points[i, column]
            if old_label >= 0:
                sizes[old_label] -= 1
                for column in range(column_count):
                    sums[old_label, column] -= points[i, column]
    return changed_count, sum_values(residuals[start:stop])


@compile_kernel
def _measure_centre_shifts(previous: Floats, centres: Floats) -> tuple[Floats, Floats, Floats]:
    """Return, for each centre, its shift, the largest shift of any other centre, and the squared
    radius within which it is always the nearest."""
    k = len(centres)
    shifts, max_other_shifts, squared_radii = np.empty(k), np.zeros(k), np.empty(k)
    for i in range(k):
        shifts[i] = np.sqrt(compute_squared_distance(previous, i, centres, i))
        squared_radii[i] = np.inf
        for j in range(i):
            squared_radius = 0.25 * compute_squared_distance(centres, i, centres, j)
            squared_radii[i] = min(squared_radii[i], squared_radius)
            squared_radii[j] = min(squared_radii[j], squared_radius)
            max_other_shifts[i] = max(max_other_shifts[i], shifts[j])
            max_other_shifts[j] = max(max_other_shifts[j], shifts[i])
    return shifts, max_other_shifts, squared_radii


@compile_fastmath_kernel
def _find_two_nearest_centres(
    points: Floats, rows: Ints, tile: Floats, centres: Floats, squared: Floats, labels: Ints
) -> None:
    """Fill rows 0 and 1 of `squared` and `labels` with the nearest and second-nearest centres.
    `tile` holds `points[rows]` transposed, or is empty."""
    first_squared, second_squared, totals = squared[0], squared[1], squared[2]
    first_labels, second_labels = labels[0], labels[1]
    for j in range(len(totals)):
        first_squared[j] = second_squared[j] = np.inf
        first_labels[j] = second_labels[j] = 0
    for label in range(len(centres)):
        for j in range(len(totals)):
            totals[j] = 0.0
        if not len(tile):
            for j in range(len(rows)):
                totals[j] = compute_squared_distance(points, rows[j], centres, label)
        for column in range(len(tile)):
            coordinate = centres[label, column]
            for j in range(len(totals)):
                difference = tile[column, j] - coordinate
                totals[j] += difference * difference
        for j in range(len(totals)):
            total, low, high = totals[j], first_squared[j], second_squared[j]
            first_label, second_label = first_labels[j], second_labels[j]
            second_label = label if total < high else second_label
            second_labels[j] = first_label if total < low else second_label
            first_labels[j] = label if total < low else first_label
            high = total if total < high else high
            second_squared[j] = low if total < low else high
            first_squared[j] = total if total < low else low


@compile_kernel
def transfer_rows(
    points: Floats,
    labels: Ints,
    residuals: Floats,
    second_labels: Ints,
    bounds: Floats,
    means: Floats,
    sizes: Floats,
) -> None:
    """Update `means` and `sizes` as if rows moved to `second_labels` wherever that lowers the SSE.

    A row biases its cluster's mean towards itself, so Lloyd's algorithm misses these transfers
    (Hartigan and Wong, 1979).
    """
    boundary, count = np.empty((len(points), 3), np.int64), 0
    for i in range(len(points)):
        boundary[count, 0], boundary[count, 1], boundary[count, 2] = i, labels[i], second_labels[i]
        count += bounds[i] * bounds[i] < _MAX_TRANSFER_RATIO * residuals[i]
    for _ in range(_MAX_TRANSFER_PASSES):
        transfer_count = 0
        for j in range(count):
            i, old, new = boundary[j, 0], boundary[j, 1], boundary[j, 2]
            reduced_size, increased_size = sizes[old] - 1, sizes[new] + 1
            gain = compute_squared_distance(points, i, means, old) * sizes[old] * increased_size
            cost = compute_squared_distance(points, i, means, new) * sizes[new] * reduced_size
            if cost < gain and reduced_size > 0:
                transfer_count += 1
                boundary[j, 1], boundary[j, 2] = new, old
                sizes[old], sizes[new] = reduced_size, increased_size
                for column in range(points.shape[1]):
                    means[old, column] -= (points[i, column] - means[old, column]) / reduced_size
                    means[new, column] += (points[i, column] - means[new, column]) / increased_size
        if transfer_count == 0:
            break
