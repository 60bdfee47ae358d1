"""Initial centres for k-means."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustering.core import Floats, Ints
from clustering.core.settings import Choice
from clustering.runtime.jit import compile_fastmath_kernel
from clustering.spaces.assignment_kernels import sum_values
from clustering.spaces.base import ALL_ROWS, Centres, Space

_BLOCK_ROWS = 128


@dataclass(frozen=True)
class Initialiser(Choice):
    initialise_centres: Callable[[Space, int, np.random.Generator], Centres]


def initialise_kmeans_plus_plus(space: Space, k: int, rng: np.random.Generator) -> Centres:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007), with 2 + ln k candidates per centre."""
    draws = rng.random((k + 1, 2 + int(math.log(k))))
    rows, residuals = np.empty(k, np.int64), np.full(len(space), np.inf)
    candidates = (draws[k, :1] * len(space)).astype(np.int64)
    for index in range(k):
        best, next_candidates = _select_candidate(
            space.compute_squared_distances(candidates, ALL_ROWS), residuals, draws[index]
        )
        rows[index], candidates = candidates[best], next_candidates
    return space.get_row_centres(rows)


@compile_fastmath_kernel
def _select_candidate(squared: Floats, residuals: Floats, draws: Floats) -> tuple[int, Ints]:
    """Update `residuals` with the best row of `squared`. Return its index and new candidates."""
    best, min_sse = 0, np.inf
    for j in range(len(squared)):
        sse = 0.0
        for i in range(len(residuals)):
            sse += squared[j, i] if squared[j, i] < residuals[i] else residuals[i]
        if sse < min_sse:
            best, min_sse = j, sse
    for i in range(len(residuals)):
        residuals[i] = squared[best, i] if squared[best, i] < residuals[i] else residuals[i]
    candidates = np.empty(len(draws), np.int64)
    for j in range(len(draws)):
        candidates[j] = _search_cumulative_sum(residuals, draws[j] * min_sse)
    return best, candidates


@compile_fastmath_kernel
def _search_cumulative_sum(weights: Floats, threshold: float) -> int:
    """Return the first index at which the cumulative sum of `weights` exceeds `threshold`."""
    start = 0
    while start + _BLOCK_ROWS < len(weights):
        block_sum = sum_values(weights[start : start + _BLOCK_ROWS])
        if threshold < block_sum:
            break
        threshold, start = threshold - block_sum, start + _BLOCK_ROWS
    for index in range(start, len(weights)):
        threshold -= weights[index]
        if threshold < 0:
            return index
    return len(weights) - 1


INITIALISERS = {
    "k-means++": Initialiser(
        "Spread out (k-means++)",
        "Starts from rows that lie far apart.",
        initialise_kmeans_plus_plus,
    ),
    "random": Initialiser(
        "Random (the textbook's)",
        "Starts from random points within each column's range.",
        lambda space, k, rng: space.project_centres(space.draw_uniform_points(k, rng)),
    ),
}
