"""The count of rows that a metric can distinguish, which is the upper bound on k."""

import numpy as np

from clustering.spaces.base import ALL_ROWS, Space

# The squared distance that rounding can leave between the unit vectors of proportional rows.
_DIRECTION_TOLERANCE = 1e-24


def count_distinct_rows(space: Space, max_count: int) -> int:
    """Return the count of distinct rows, capped at `max_count`."""
    # A small sample nearly always reaches the cap.
    sample_rows = np.arange(0, len(space), len(space) // (2 * max_count + 30) + 1)
    if _count_farthest_points(space.take_rows(sample_rows), max_count) == max_count:
        return max_count
    return _count_farthest_points(space, max_count)


def _count_farthest_points(space: Space, max_count: int) -> int:
    """Count the steps of a farthest-first traversal, until only duplicate rows remain."""
    tolerance = _DIRECTION_TOLERANCE if space.on_sphere else 0.0
    residuals = np.full(len(space), np.inf)
    for count in range(max_count):
        i = int(residuals.argmax())
        if residuals[i] <= tolerance:
            return count
        row = slice(i, i + 1)
        np.minimum(residuals, space.compute_squared_distances(row, ALL_ROWS)[0], out=residuals)
    return max_count
