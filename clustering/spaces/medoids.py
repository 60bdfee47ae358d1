"""Spaces without a mean, in which a cluster's centre is its most central row (the medoid)."""

from typing import Self

import numpy as np

from clustering.core import Floats, Ints
from clustering.runtime import limits
from clustering.runtime.jit import compile_fastmath_kernel, compile_kernel
from clustering.runtime.parallel import map_parallel, split_row_ranges
from clustering.spaces.base import Assignment, Centres, Rows, Space

_BLOCK_CELLS, _CPU_CACHE_ROWS = 1_000_000, 32


class MedoidSpace(Space):
    def get_row_centres(self, rows: Ints) -> Centres:
        return rows

    def map_subset_centres(self, centres: Centres, rows: Ints) -> Centres:
        return rows[centres]

    def project_centres(self, points: Floats) -> Centres:
        return np.array([_compute_distance_keys(self.points, point).argmin() for point in points])

    def compute_squared_centre_pairs(self, centres: Centres) -> Floats:
        return self.compute_squared_distances(centres, centres)

    def merge_centres(self, state: Assignment, targets: Ints) -> Centres:
        return state.centres[targets == np.arange(len(targets))]

    def compute_centres(self, labels: Ints, k: int) -> Centres:
        return np.array([self.find_medoid(np.flatnonzero(labels == j))[0] for j in range(k)])

    def compute_squared_residuals(self, centres: Centres, labels: Ints) -> Floats:
        squared = np.empty(len(self))
        for j in range(len(centres)):
            members = np.flatnonzero(labels == j)
            squared[members] = self.compute_squared_distances(centres[j : j + 1], members)[0]
        return squared

    def assign_rows(self, centres: Centres) -> Assignment:
        return MedoidAssignment(self, centres)

    def find_medoid(self, members: Ints) -> tuple[int, float]:
        """Return the member that minimises the sum of squared distances, and that sum."""
        candidates = members
        max_count = max(limits.MEDOID_CANDIDATES, limits.MEDOID_PAIRS // len(members))
        if len(members) > max_count:
            points = self.points[members]
            distance_keys = _compute_distance_keys(points, points.mean(axis=0))
            candidates = members[np.argpartition(distance_keys, max_count)[:max_count]]
        errors = np.zeros(len(candidates))
        for block in _split_blocks(len(members), len(candidates)):
            errors += self.compute_squared_distances(candidates, members[block]).sum(axis=1)
        return int(candidates[errors.argmin()]), float(errors.min())


class ManhattanSpace(MedoidSpace):
    def compute_squared_distances(self, rows: Rows, others: Rows) -> Floats:
        first, second = self.points[rows], self.points[others]
        squared = np.empty((len(first), len(second)))
        row_ranges = split_row_ranges(len(second), len(first) * second.size // 2)
        map_parallel(lambda bounds: _fill_manhattan(first, second, *bounds, squared), row_ranges)
        return squared


class TanimotoSpace(MedoidSpace):
    """Each point is a vector of 0s and 1s."""

    def compute_squared_distances(self, rows: Rows, others: Rows) -> Floats:
        first, second = self.points[rows], self.points[others]
        overlaps = first @ second.T
        _convert_overlaps(overlaps, np.einsum("ij->i", first), np.einsum("ij->i", second))
        return overlaps


class PrecomputedSpace(MedoidSpace):
    """Each point is a row of a precomputed distance matrix."""

    def take_rows(self, rows: Ints) -> Self:
        return type(self)(self.points[np.ix_(rows, rows)])

    def compute_squared_distances(self, rows: Rows, others: Rows) -> Floats:
        return np.ascontiguousarray(self.points[rows][:, others]) ** 2


class MedoidAssignment(Assignment):
    space: MedoidSpace

    def __init__(self, space: MedoidSpace, centres: Ints) -> None:
        self.space, self.centres = space, centres.copy()
        self._assign_rows()
        self._stale_labels = np.arange(len(centres))

    def run_iteration(self) -> int:
        for label in self._stale_labels:
            members = np.flatnonzero(self.labels == label)
            medoid, error = self.space.find_medoid(members)
            # The tolerance stops rounding error from alternating between two equivalent medoids.
            if error < self.squared_residuals[members].sum() * (1 - 1e-12):
                self.centres[label] = medoid
        previous_labels = self.labels
        self._assign_rows()
        is_changed = previous_labels != self.labels
        self._stale_labels = np.union1d(previous_labels[is_changed], self.labels[is_changed])
        return int(is_changed.sum())

    def _assign_rows(self) -> None:
        n = len(self.space)
        self.labels, self.squared_residuals = np.empty(n, np.int64), np.empty(n)
        for block in _split_blocks(n, len(self.centres)):
            squared = self.space.compute_squared_distances(self.centres, block)
            self.labels[block] = squared.argmin(axis=0)
            self.squared_residuals[block] = squared.min(axis=0)
        self.sizes = np.bincount(self.labels, minlength=len(self.centres))
        self.sse = float(self.squared_residuals.sum())


def _split_blocks(row_count: int, column_count: int) -> list[slice]:
    step = max(1, _BLOCK_CELLS // column_count)
    return [slice(start, start + step) for start in range(0, row_count, step)]


def _compute_distance_keys(points: Floats, point: Floats) -> Floats:
    """Return sort keys: the squared Euclidean distances from `point`, minus a constant."""
    return np.einsum("ij,ij->i", points, points) - 2 * (points @ point)


@compile_kernel
def _convert_overlaps(overlaps: Floats, first_counts: Floats, second_counts: Floats) -> None:
    """Replace intersection sizes with squared Tanimoto distances, 0 for two all-zero rows."""
    for i in range(len(first_counts)):
        row = overlaps[i]
        for j in range(len(row)):
            union_size = first_counts[i] + second_counts[j] - row[j]
            row[j] = ((union_size - row[j]) / max(union_size, 1.0)) ** 2


@compile_fastmath_kernel
def _fill_manhattan(first: Floats, second: Floats, start: int, stop: int, squared: Floats) -> None:
    for block_start in range(start, stop, _CPU_CACHE_ROWS):
        for i in range(len(first)):
            for j in range(block_start, min(block_start + _CPU_CACHE_ROWS, stop)):
                distance = 0.0
                for column in range(first.shape[1]):
                    distance += abs(first[i, column] - second[j, column])
                squared[i, j] = distance * distance
