"""Notices about rows that a metric cannot compare, and rows or columns that dominate it."""

from collections.abc import Callable

import numpy as np

from clustering.core import Floats, Ints, Notice
from clustering.core.formatting import truncate_text
from clustering.spaces.metrics import Metric, MetricFamily

# Fractions of the total variance.
_DOMINANT_COLUMN, _DOMINANT_ROWS = 0.8, 0.5
_ROWS_PER_OUTLIER, _MAX_OUTLIERS = 20, 5
_BLOCK_CELLS = 100_000


def diagnose_points(
    points: Floats, metric: Metric, columns: tuple[str, ...], format_rows: Callable[[Ints], str]
) -> tuple[Notice, ...]:
    notices = []
    if metric.degenerate_rows and len(degenerate := np.flatnonzero(points[:, -1])):
        text = f"{metric.label} distance cannot compare a row with {metric.degenerate_rows}, so it "
        text += f"counts as unrelated to the other rows: {format_rows(degenerate)}."
        notices.append(Notice("blank-rows", text))
    if metric.family is not MetricFamily.MAGNITUDE:
        return tuple(notices)
    by_row, by_column = _sum_squared_deviations(points)
    if len(by_column) > 1 and by_column.max() > _DOMINANT_COLUMN * by_column.sum():
        text = (
            f"“{truncate_text(columns[by_column.argmax()])}” varies far more than the other "
            "columns, so it decides the groups almost alone. "
            "Standard scaling gives each an equal say."
        )
        notices.append(Notice("column-dominates", text))
    count = min(_MAX_OUTLIERS, len(points) // _ROWS_PER_OUTLIER)
    rows = np.argpartition(-by_row, count)[:count]
    rows = rows[np.argsort(-by_row[rows])]
    if (is_enough := by_row[rows].cumsum() > _DOMINANT_ROWS * by_column.sum()).any():
        text = f"Most of the variation comes from {format_rows(rows[: is_enough.argmax() + 1])}, "
        text += "far from all the other rows. Check for a typing error, or try log scaling."
        notices.append(Notice("outliers-dominate", text))
    return tuple(notices)


def _sum_squared_deviations(points: Floats) -> tuple[Floats, Floats]:
    """Return the sums by row and by column, without a temporary copy of `points`."""
    mean, by_row, by_column = points.mean(axis=0), np.empty(len(points)), np.zeros(points.shape[1])
    step = max(1, _BLOCK_CELLS // points.shape[1])
    for start in range(0, len(points), step):
        squares = np.square(points[start : start + step] - mean)
        by_row[start : start + step] = squares.sum(axis=1)
        by_column += squares.sum(axis=0)
    return by_row, by_column
