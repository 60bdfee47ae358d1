"""The metric-independent interface between algorithms and rows."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clustering.core import NO_CLUSTER, Floats, Ints
from clustering.runtime.jit import compile_kernel, vector_range

Rows = Ints | slice
# Points where clusters have a mean, row indices where they have a medoid.
Centres = NDArray[Any]

ALL_ROWS = slice(None)
_BLOCK_ROWS, _BLOCK_CELLS = 128, 2_000_000


class Space(ABC):
    """Rows under one metric. Its distances, the errors that the SSE sums and Ward's heights are all
    converted from `squared`: the squared chord on a sphere, and otherwise the squared distance."""

    on_sphere = False

    def __init__(self, points: Floats) -> None:
        self.points = np.ascontiguousarray(points)

    def __len__(self) -> int:
        return len(self.points)

    def take_rows(self, rows: Ints) -> Self:
        return type(self)(self.points.take(rows, axis=0))

    def convert_to_distances(self, squared: Floats) -> Floats:
        """Overwrites `squared`, which may take hundreds of megabytes."""
        return np.sqrt(squared, out=squared)

    def convert_to_errors(self, squared: Floats) -> Floats:
        return squared

    def convert_to_ward_heights(self, squared: Floats) -> Floats:
        return self.convert_to_distances(squared)

    def compute_distances(self, rows: Rows, others: Rows) -> Floats:
        return self.convert_to_distances(self.compute_squared_distances(rows, others))

    def compute_squared_pdist(self) -> Floats:
        """Return the condensed matrix, in the order of SciPy's `pdist`."""
        n = len(self)
        condensed = np.empty(n * (n - 1) // 2)
        for i in range(0, n - 1, _BLOCK_ROWS):
            block = self.compute_squared_distances(slice(i, i + _BLOCK_ROWS), slice(i, n))
            _pack_upper_triangle(block, condensed[i * n - i * (i + 1) // 2 :])
        return condensed

    def find_nearest_rows(self, rows: Ints, others: Ints) -> tuple[Ints, Floats]:
        """Return, for each of `rows`, the nearest of `others` and the distance to it."""
        nearest, squared = np.empty(len(rows), np.int64), np.empty(len(rows))
        step = max(1, _BLOCK_CELLS // len(others))
        for start in range(0, len(rows), step):
            block = self.compute_squared_distances(rows[start : start + step], others)
            columns = block.argmin(axis=1)
            nearest[start : start + step] = others[columns]
            squared[start : start + step] = block[np.arange(len(columns)), columns]
        return nearest, self.convert_to_distances(squared)

    def fit_centres(self, labels: Ints, k: int) -> tuple[Centres, float]:
        """Return each cluster's optimal centre, and the SSE about those centres."""
        centres = self.compute_centres(labels, k)
        errors = self.convert_to_errors(self.compute_squared_residuals(centres, labels))
        return centres, float(errors.sum())

    def fit_centres_without_noise(self, labels: Ints) -> tuple[Centres, float]:
        """As `fit_centres`, but `labels` may contain NO_CLUSTER and cover only the first rows."""
        members = np.flatnonzero(labels != NO_CLUSTER)
        centres, sse = self.take_rows(members).fit_centres(labels[members], int(labels.max()) + 1)
        return self.map_subset_centres(centres, members), sse

    def draw_uniform_points(self, count: int, rng: np.random.Generator) -> Floats:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        return rng.uniform(low, high, (count, len(low)))

    def map_subset_centres(self, centres: Centres, rows: Ints) -> Centres:
        """Convert centres of `self.take_rows(rows)` to centres of this space."""
        return centres

    @abstractmethod
    def compute_squared_distances(self, rows: Rows, others: Rows) -> Floats: ...

    @abstractmethod
    def compute_squared_centre_pairs(self, centres: Centres) -> Floats: ...

    @abstractmethod
    def compute_squared_residuals(self, centres: Centres, labels: Ints) -> Floats:
        """Return `squared` from each row to the centre of its cluster."""

    @abstractmethod
    def compute_centres(self, labels: Ints, k: int) -> Centres: ...

    @abstractmethod
    def get_row_centres(self, rows: Ints) -> Centres: ...

    @abstractmethod
    def project_centres(self, points: Floats) -> Centres: ...

    @abstractmethod
    def merge_centres(self, state: "Assignment", targets: Ints) -> Centres:
        """Approximate the merged centres. `targets` maps a cluster to itself or a larger one."""

    @abstractmethod
    def assign_rows(self, centres: Centres) -> "Assignment": ...


class Assignment(ABC):
    """Rows assigned to their nearest centres: the state of k-means between iterations."""

    space: Space
    centres: Centres
    labels: Ints
    sizes: Ints
    squared_residuals: Floats
    sse: float

    def compute_cluster_errors(self) -> tuple[Centres, list[float]]:
        """Return the optimal centres for the current labels, and each cluster's SSE about them."""
        space, k = self.space, len(self.centres)
        centres = space.compute_centres(self.labels, k)
        errors = space.convert_to_errors(space.compute_squared_residuals(centres, self.labels))
        return centres, np.bincount(self.labels, errors, k).tolist()

    @abstractmethod
    def run_iteration(self) -> int:
        """Update the centres, reassign the rows, and return the count of changed labels."""

    def refine_labels(self) -> None:
        """Apply single-row transfers that Lloyd's algorithm misses, if the space supports them."""
        return


@compile_kernel
def _pack_upper_triangle(block: Floats, condensed: Floats) -> None:
    offset = 0
    for i in range(block.shape[0]):
        row = block[i, i + 1 :]
        target = condensed[offset : offset + len(row)]
        for j in vector_range(len(row)):
            target[j] = row[j]
        offset += len(row)
