"""Euclidean space, in which a cluster's centre is its mean."""

from typing import Any

import numpy as np

from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_fastmath_kernel, vector_range
from clustering.runtime.parallel import map_parallel, split_row_ranges
from clustering.spaces import assignment_kernels as kernels
from clustering.spaces.assignment_kernels import compute_squared_distance, reassign_rows
from clustering.spaces.base import Assignment, Centres, Rows, Space

# |a|² + |b|² − 2ab suffers cancellation. Below this fraction of |a|², compute |a − b|² directly.
_CANCELLATION_RATIO = 1e-4
# With more columns, a k-d tree prunes too little to be faster than a matrix product.
_MAX_KD_TREE_COLUMNS = 6


class EuclideanSpace(Space):
    def compute_squared_distances(self, rows: Rows, others: Rows) -> Floats:
        return _compute_squared_matrix(self.points[rows], self.points[others])

    def compute_squared_centre_pairs(self, centres: Centres) -> Floats:
        return _compute_squared_matrix(centres, centres)

    def find_nearest_rows(self, rows: Ints, others: Ints) -> tuple[Ints, Floats]:
        if self.points.shape[1] > _MAX_KD_TREE_COLUMNS:
            return super().find_nearest_rows(rows, others)
        from scipy.spatial import KDTree

        distances, indices = KDTree(self.points[others]).query(self.points[rows])
        return others[indices], self.convert_to_distances(distances**2)

    def get_row_centres(self, rows: Ints) -> Centres:
        return self.points[rows]

    def project_centres(self, points: Floats) -> Centres:
        return points

    def compute_squared_residuals(self, centres: Centres, labels: Ints) -> Floats:
        return kernels.compute_squared_residuals(self.points, centres, labels)

    def assign_rows(self, centres: Centres) -> Assignment:
        return MeanAssignment(self, centres)

    def merge_centres(self, state: Assignment, targets: Ints) -> Centres:
        return self.project_centres(kernels.merge_means(state.centres, state.sizes, targets))

    def compute_centres(self, labels: Ints, k: int) -> Floats:
        sizes = np.bincount(labels, minlength=k)
        return self.project_centres(kernels.sum_by_cluster(self.points, labels, k) / sizes[:, None])


class MeanAssignment(Assignment):
    """Keeps a lower bound on each row's second-nearest centre, so most rows are never searched."""

    def __init__(self, space: EuclideanSpace, centres: Floats) -> None:
        n, column_count = space.points.shape
        self.space, self.centres = space, centres
        self.labels, self.squared_residuals = np.empty(n, np.int64), np.empty(n)
        # The per-row arguments of the kernels: labels, residuals, second_labels and bounds.
        self._arrays = (self.labels, self.squared_residuals, np.empty(n, np.int64), np.empty(n))
        # One job for each row range, ending in that range's cluster sums and sizes.
        self._jobs: list[tuple[Any, ...]] = [
            (*row_range, *self._arrays, np.zeros(centres.shape), np.zeros(len(centres), np.int64))
            for row_range in split_row_ranges(n, n * (column_count + 8))
        ]
        self.sums, self.sizes = self._jobs[0][-2:]
        self._move_centres(centres, is_initial=True)

    def run_iteration(self) -> int:
        means = kernels.compute_means(self.sums, self.sizes)
        return self._move_centres(self.space.project_centres(means))

    def refine_labels(self) -> None:
        means, sizes = kernels.compute_means(self.sums, self.sizes), self.sizes.astype(np.float64)
        kernels.transfer_rows(self.space.points, *self._arrays, means, sizes)
        self._move_centres(self.space.project_centres(means))

    def compute_cluster_errors(self) -> tuple[Centres, list[float]]:
        """Use the cluster sums, which saves two passes over the rows."""
        centres = self.space.project_centres(means := kernels.compute_means(self.sums, self.sizes))
        gains = self.sizes * ((self.centres - means) ** 2 - (centres - means) ** 2).sum(axis=1)
        errors = np.bincount(self.labels, self.squared_residuals, len(centres)) - gains
        return centres, np.maximum(errors, 0.0).tolist()

    def _move_centres(self, centres: Floats, is_initial: bool = False) -> int:
        arguments, self.centres = (self.space.points, self.centres, centres, is_initial), centres
        if len(self._jobs) == 1:
            changed_count, self.sse = reassign_rows(*arguments, *self._jobs[0])
            return changed_count
        results = map_parallel(lambda job: reassign_rows(*arguments, *job), self._jobs)
        self.sums, self.sizes = (np.sum([job[i] for job in self._jobs], 0) for i in (-2, -1))
        changed_count, self.sse = map(sum, zip(*results, strict=True))
        return changed_count


def _compute_squared_matrix(first: Floats, second: Floats) -> Floats:
    products = first @ second.T
    _convert_products_to_squared(products, first, second)
    return products


@compile_fastmath_kernel
def _convert_products_to_squared(products: Floats, first: Floats, second: Floats) -> None:
    origin, squared_norms = np.zeros((1, first.shape[1])), np.empty(len(second))
    for j in range(len(second)):
        squared_norms[j] = compute_squared_distance(second, j, origin, 0)
    for i in range(len(first)):
        squared_norm = compute_squared_distance(first, i, origin, 0)
        row, inexact_count = products[i], 0
        for j in vector_range(len(row)):
            row[j] = squared_norm + squared_norms[j] - 2.0 * row[j]
            inexact_count += np.sum(row[j] < _CANCELLATION_RATIO * squared_norm)
        for j in range(len(row)):
            if inexact_count == 0:
                break
            if row[j] < _CANCELLATION_RATIO * squared_norm:
                row[j] = compute_squared_distance(first, i, second, j)
                inexact_count -= 1
