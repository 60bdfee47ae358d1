"""The first or last rows of a grid, with the statistics for header and footer detection."""

import re
from functools import cached_property

import numpy as np

from clustering.core import Ints
from clustering.sources.tables.cell_parser import CellType, Mask, parse_cells
from clustering.sources.tables.grid import Grid, flatten_columns

MAX_HEADER_ROWS = 6
_MAX_COLUMNS = 100
_ANNOTATION = re.compile(
    r"(?:sources?|notes?|quelle|fuente|fonte|copyright|last updated)\b|[*#©†(\[`]|.*:(?: |$)", re.I
)


class RowWindow:
    """Rows `start` to `stop` of a grid's first columns. Arrays are indexed by row, then column."""

    def __init__(self, grid: Grid, start: int, stop: int) -> None:
        columns = grid.cells.slice(start, stop - start).columns[:_MAX_COLUMNS]
        cells = flatten_columns(columns)
        parsed = parse_cells(cells, len(columns))
        raw_texts = np.array(cells.to_pylist(), dtype=object).reshape(len(columns), -1).T
        self.texts: np.ndarray = np.frompyfunc(str.strip, 1, 1)(raw_texts)
        self.lengths = grid.row_lengths[start:stop]
        self.types = parsed.types.T
        self.types[_find_prose_rows(raw_texts, self.types, self.lengths), 1:] = CellType.BLANK
        self.is_filled: Mask = self.types != CellType.BLANK
        self.values = np.where(self.is_filled, parsed.point_values.T, np.nan)
        # The number of non-blank cells in each row. `lengths` also counts the blank ones.
        self.widths: Ints = self.is_filled.sum(axis=1)

    @cached_property
    def first_column(self) -> int:
        """The table's first column, after any blank margin."""
        return int(self.is_filled[self.widths >= min(2, self.widths.max())].any(axis=0).argmax())

    @cached_property
    def is_numeric(self) -> Mask:
        """The columns of numbers or dates, in which a text cell indicates a header."""
        rows = np.flatnonzero(self.widths >= min(2, self.widths.max()))
        body = self.types[rows[min(len(rows) // 2, max(MAX_HEADER_ROWS, len(rows) - 50)) :]]
        number_counts = (body >= CellType.DATE).sum(axis=0)
        return (number_counts > 0) & (number_counts >= (body == CellType.TEXT).sum(axis=0))

    @cached_property
    def is_label(self) -> Mask:
        """The non-numeric columns that are filled in over a third of the non-empty rows."""
        return ~self.is_numeric & (self.is_filled.sum(axis=0) > np.count_nonzero(self.widths) / 3)

    @cached_property
    def text_counts(self) -> Ints:
        """Each row's number of text cells in the numeric columns."""
        return (self.types[:, self.is_numeric] == CellType.TEXT).sum(axis=1)

    @cached_property
    def number_counts(self) -> Ints:
        return (self.types[:, self.is_numeric] >= CellType.DATE).sum(axis=1)

    def list_filled_rows(self, start: int) -> list[int]:
        return (start + np.flatnonzero(self.widths[start:])).tolist()

    def is_annotation(self, row: int) -> bool:
        """Return whether `row` starts like "Source: census" while most data rows do not."""
        column = self.is_filled[row].argmax()
        sample = self.texts[self.widths == self.widths.max(), column][-5:]
        match_count = sum(bool(_ANNOTATION.match(text)) for text in sample)
        return bool(_ANNOTATION.match(self.texts[row, column])) and match_count <= len(sample) / 2


def _find_prose_rows(raw_texts: np.ndarray, types: np.ndarray, lengths: Ints) -> list[int]:
    """Find titles and notes that were split into cells because they contain the separator."""
    is_blank = np.pad((types == CellType.BLANK).all(axis=1), 1)
    modal_length = np.bincount(lengths[lengths > 1], minlength=1).argmax()
    rows = []
    for row in np.flatnonzero((lengths != modal_length) & (lengths > 1)):
        first, *rest = raw_texts[row, : lengths[row]]
        is_isolated = is_blank[row] or is_blank[row + 2] or _ANNOTATION.match(first)
        is_prose = all(cell[:1] == " " for cell in rest) and types[row, 0] == CellType.TEXT
        if first.partition(" ")[0] == "#" or (is_prose and is_isolated):
            rows.append(int(row))
    return rows
