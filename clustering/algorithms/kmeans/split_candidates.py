"""Approximate 2-means from many initialisations at once, by matrix products.

Every space is treated as Euclidean here, which is accurate enough to rank initialisations.
"""

import numpy as np

from clustering.core import Floats, Ints
from clustering.runtime.jit import compile_fastmath_kernel

_TRIAL_COUNT, _MAX_ITERATIONS = 32, 4


def find_split_candidates(points: Floats, max_count: int, rng: np.random.Generator) -> list[Ints]:
    """Return the labels of the best distinct splits. Empty if `points` are all identical."""
    n = len(points)
    centred, squared_norms = np.empty(points.shape, np.float32), np.empty(n, np.float32)
    _standardise_points(points, centred, squared_norms)
    # Each initial hyperplane bisects a row drawn by squared norm and a row drawn uniformly.
    cumulative = squared_norms.cumsum(dtype=np.float64)
    first = cumulative[:-1].searchsorted(rng.random(_TRIAL_COUNT) * cumulative[-1])
    second = (rng.random(_TRIAL_COUNT) * n).astype(np.int64)
    normals = centred[first] - centred[second]
    offsets = (squared_norms[first] - squared_norms[second]) / 2
    labels, gains = np.empty((_TRIAL_COUNT, n), np.float32), np.zeros(_TRIAL_COUNT)
    for _ in range(_MAX_ITERATIONS):
        np.greater(normals @ centred.T, offsets[:, None], out=labels)
        # The centred points sum to zero, so the sum of one side determines both centres.
        normals, sizes = labels @ centred, labels.sum(axis=1)
        previous, gains = gains, np.vecdot(normals, normals) / np.maximum(sizes * (n - sizes), 1)
        offsets = gains * (n / 2 - sizes)
        if (gains == previous).all():
            break
    splits: dict[str, Ints] = {}
    for trial in (-gains).argsort().tolist():
        if 0 < sizes[trial] < n and len(splits) < max_count:
            splits.setdefault(f"{gains[trial]:.4g}", labels[trial].astype(np.int64))
    return list(splits.values())


@compile_fastmath_kernel
def _standardise_points(points: Floats, centred: np.ndarray, squared_norms: np.ndarray) -> None:
    """Fill `centred` and `squared_norms`: subtract the mean, and scale to fit float32's range."""
    n, column_count = points.shape
    mean, sum_of_squares = np.zeros(column_count), 0.0
    for i in range(n):
        for column in range(column_count):
            difference = points[i, column] - points[0, column]
            mean[column] += difference
            sum_of_squares += difference * difference
    for column in range(column_count):
        mean[column] = points[0, column] + mean[column] / n
    scale = 1 / np.sqrt(sum_of_squares / n) if sum_of_squares > 0 else 0.0
    for i in range(n):
        squared_norm = 0.0
        for column in range(column_count):
            difference = (points[i, column] - mean[column]) * scale
            centred[i, column] = difference
            squared_norm += difference * difference
        squared_norms[i] = squared_norm
