"""Contingency tables of the clusters against a column that was not used for clustering."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from clustering.core import Ints, Role
from clustering.core.formatting import format_number
from clustering.evaluation.agreement import compute_adjusted_rand
from clustering.interpretation.profiles import tabulate_by_cluster
from clustering.pipeline.analysis import Analysis
from clustering.runtime import limits

_QUARTILES = [0, 0.25, 0.5, 0.75, 1]
_MAX_UNBINNED_VALUES = 12


@dataclass(frozen=True, eq=False)
class CrossTable:
    """`counts` has one row per cluster and one column per item of `values`."""

    values: list[str]
    counts: Ints

    @property
    def agreement(self) -> float:
        return compute_adjusted_rand(self.counts)

    @property
    def accuracies(self) -> tuple[float, float]:
        """The accuracy of predicting the modal value: per cluster, and over all rows."""
        total = max(self.counts.sum(), 1)
        return self.counts.max(axis=1).sum() / total, self.counts.sum(axis=0).max() / total


def list_unused_columns(analysis: Analysis) -> list[str]:
    """Return the unused columns that can be cross-tabulated, categorical columns first."""
    table, schema = analysis.dataset.table, analysis.prepared.schema
    excluded = {*schema.used, schema.name_column}
    names = [name for name in schema.roles if name not in excluded]
    names.sort(key=lambda name: schema.roles[name].role is not Role.CATEGORY)
    max_categories = min(limits.CATEGORY_VALUES, len(table) - 1)
    return [
        name
        for name in names[: limits.SHOWN_COLUMNS]
        if (unique_count := table[name].nunique()) > 1
        and (unique_count <= max_categories or schema.roles[name].role is Role.NUMERIC)
    ]


def build_cross_table(analysis: Analysis, name: str) -> CrossTable:
    """A numeric column with many distinct values is binned at its quartiles."""
    column, labels = analysis.dataset.table[name], analysis.partition.row_labels
    is_numeric = analysis.prepared.schema.roles[name].role is Role.NUMERIC and column.dtype != "str"
    if not is_numeric or column.nunique() <= _MAX_UNBINNED_VALUES:
        return CrossTable(*tabulate_by_cluster(column, labels))
    bins, edges = pd.qcut(column, _QUARTILES, labels=False, retbins=True, duplicates="drop")
    indices, counts = tabulate_by_cluster(bins.astype(np.float64), labels)
    ranges = [f"{format_number(low)} to {format_number(high)}" for low, high in pairwise(edges)]
    return CrossTable([ranges[int(index)] for index in indices], counts)
