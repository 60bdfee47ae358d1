"""Micro-clusters: a summary of a table that has too many rows for an exact tree."""

from typing import NamedTuple

import numpy as np

from clustering.algorithms.hierarchical.generic_linkage import AVERAGE, CENTROID
from clustering.core import Floats, Ints
from clustering.spaces.assignment_kernels import compute_squared_residuals, sum_by_cluster
from clustering.spaces.base import Space
from clustering.spaces.euclidean import EuclideanSpace


class MicroClusters(NamedTuple):
    seeds: Ints  # the row of each seed point, ascending
    labels: Ints
    seed_distances: Floats  # by row; undefined for the seed points themselves
    sizes: Floats

    @classmethod
    def fit(cls, space: Space, count: int) -> "MicroClusters":
        """Sample three quarters of the seed points uniformly. The others are the rows farthest from
        those, so that rare clusters and outliers get micro-clusters of their own."""
        rows, far_count = np.arange(len(space)), count // 4
        random_seeds = np.random.default_rng(0).choice(rows, count - far_count, replace=False)
        nearest, distances = space.find_nearest_rows(rows, random_seeds)
        distances[random_seeds] = -1
        far_seeds = np.argpartition(-distances, far_count)[:far_count]
        far_nearest, far_distances = space.find_nearest_rows(rows, far_seeds)
        nearest = np.where(far_distances < distances, far_nearest, nearest)
        distances, seeds = np.minimum(distances, far_distances), np.union1d(random_seeds, far_seeds)
        nearest[seeds] = seeds
        labels = seeds.searchsorted(nearest)
        return cls(seeds, labels, distances, np.bincount(labels).astype(np.float64))

    def compute_squared_pdist(self, space: Space, rule: int) -> Floats:
        """Return the condensed matrix of the centres or, for AVERAGE, the mean over row pairs."""
        if not isinstance(space, EuclideanSpace):
            return space.take_rows(self.seeds).compute_squared_pdist()
        means = sum_by_cluster(space.points, self.labels, len(self.sizes)) / self.sizes[:, None]
        if rule == CENTROID:
            means = space.project_centres(means)
        condensed = EuclideanSpace(means).compute_squared_pdist()
        if rule == AVERAGE:
            residuals = compute_squared_residuals(space.points, means, self.labels)
            variances, stop = np.bincount(self.labels, residuals) / self.sizes, 0
            for slot in range(len(variances) - 1):
                start, stop = stop, stop + len(variances) - slot - 1
                condensed[start:stop] += variances[slot] + variances[slot + 1 :]
        return condensed
