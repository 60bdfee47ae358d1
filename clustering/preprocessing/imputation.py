"""Missing values: a fitted filter for incomplete rows, and a fitted imputer for the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from clustering.core import Floats, Notice, Role
from clustering.core.formatting import format_count, format_list, truncate_text
from clustering.core.row_index import Exclusions
from clustering.core.settings import Choice
from clustering.preprocessing.schema import ColumnSchema

IMPUTATION_STRATEGIES = {
    "fill": Choice(
        "Fill in", "Puts the column's middle value, or its commonest answer, in each gap."
    ),
    "zero": Choice("Count as zero", "Takes an empty cell to mean none, or no."),
    "drop": Choice("Leave the row out", "Groups only the rows that have no gaps."),
}


def has_missing(values: Floats) -> bool:
    """The maximum propagates NaN, and needs no temporary mask."""
    return bool(np.isnan(values.max(initial=0)))


def measure_missing(values: Floats) -> Floats:
    """Return each row's fraction of missing values, or an empty array if there are none."""
    return np.isnan(values).mean(axis=1) if has_missing(values) else np.empty(0)


@dataclass(frozen=True)
class MissingValueFilter:
    strategy: str
    # Half the median training row's fraction, so that a sparse table keeps its rows.
    min_present_fraction: float

    @classmethod
    def fit(cls, missing: Floats, strategy: str) -> Self:
        return cls(strategy, float(1 - np.median(missing)) / 2 if len(missing) else 0.5)

    def find_exclusions(self, missing: Floats) -> Exclusions:
        if self.strategy == "zero" or not len(missing):
            return {}
        reason, is_excluded = "too few values", 1 - missing < self.min_present_fraction
        if self.strategy == "drop":
            reason, is_excluded = "gaps", missing > 0
        incomplete = np.flatnonzero(is_excluded & (missing < 1))
        return {"no values": np.flatnonzero(missing == 1), reason: incomplete}


@dataclass(frozen=True, eq=False)
class Imputer:
    strategy: str
    schema: ColumnSchema
    # Statistics are computed on demand: every column's median would cost a third of k-means' time.
    encode_training_column: Callable[[str], Floats]

    def transform(self, values: Floats) -> tuple[Floats, Notice]:
        is_missing = np.isnan(values)
        indices = np.flatnonzero(is_missing.any(axis=0))
        names = [self.schema.used[index] for index in indices]
        fill_values = np.zeros(values.shape[1])
        fill_values[indices] = [self._compute_fill_value(name) for name in names]
        columns = format_list([truncate_text(name) for name in names[:3]], 3, len(names))
        method = "zero" if self.strategy == "zero" else "the column's middle or commonest value"
        text = f"Filled {format_count(int(is_missing.sum()), 'gap')} with {method}, in {columns}."
        return np.where(is_missing, fill_values, values), Notice("gaps-filled", text)

    def _compute_fill_value(self, name: str) -> float:
        role = self.schema.roles[name].role
        column = np.empty(0) if self.strategy == "zero" else self.encode_training_column(name)
        if not len(present := column[~np.isnan(column)]):
            # No category has the index −1, so its one-hot columns are all zero.
            return -1 if role is Role.CATEGORY else 0
        if role in (Role.CATEGORY, Role.BINARY):
            return float(np.bincount(present.astype(np.int64)).argmax())
        return float(np.median(present))
