"""The feature matrix, and the interface of the fitted encoders that produce it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from clustering.core import Dataset, Floats, GroupfinderError, Notice
from clustering.core.row_index import RowIndex
from clustering.preprocessing.row_names import format_row_list
from clustering.preprocessing.schema import ColumnSchema

if TYPE_CHECKING:
    from clustering.preprocessing.text.term_matrix import TermMatrix


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """`values` has one row per sample, in the input's units.

    NaN occurs only in new rows, in the one-hot columns of a category unseen in training.
    """

    values: Floats
    rows: RowIndex
    # Per feature: its source column and, if it is one-hot, its category.
    columns: tuple[str, ...]
    categories: tuple[str | None, ...]
    notices: tuple[Notice, ...] = ()
    # For texts: the term counts of every dataset row.
    terms: "TermMatrix | None" = None


class Encoder(Protocol):
    def transform(self, dataset: Dataset) -> FeatureMatrix:
        """`dataset` has the training columns. All statistics come from the training rows."""


def report_exclusions(dataset: Dataset, schema: ColumnSchema, rows: RowIndex) -> tuple[Notice, ...]:
    """Return a notice per reason, or raise if fewer than two training rows remain."""
    texts = [
        f"Left out for having {reason}: {format_row_list(dataset.table, schema, positions)}."
        for reason, positions in rows.exclusions.items()
    ]
    if len(rows.positions) < 2:
        problem = " ".join(["Fewer than two rows can be grouped.", *texts])
        remedy = "Check the columns that are used, or bring more rows."
        raise GroupfinderError("too-few-rows", problem, remedy)
    return tuple(Notice("rows-left-out", text) for text in texts)
