"""Detecting the notes and totals below a table."""

import re

import numpy as np

from clustering.sources.tables.cell_parser import CellType
from clustering.sources.tables.row_window import RowWindow

# The number of trailing rows that are searched for notes and totals.
TAIL_ROWS = 80

_SUMMARY_LABEL = re.compile(
    r"(?i)(?:(?:grand |sub)?totals?|totale?|sum|summe|gesamt|insgesamt|totaal|итого|всего"
    r"|合计|合計|总计|(?P<average>average|mean|median|mittelwert|moyenne|promedio))(?: ?\(.*\))?:?"
)


def find_notes_start(tail: RowWindow) -> int:
    """Return the index after the last row that is not a note. `tail` must start at a data row."""
    start = len(tail.widths)
    if tail.widths.max() < 2:
        return start
    for row in reversed(tail.list_filled_rows(0)[1:]):
        is_sparse = tail.widths[row] == 1 or (tail.widths[row] == 2 and tail.is_numeric.any())
        if not is_sparse or (tail.number_counts[row] and not tail.is_annotation(row)):
            break
        if _is_note(tail, row):
            start = row
    return start


def is_summary_row(tail: RowWindow, row: int) -> bool:
    """Distinguish a row of totals or averages from a data row, such as a company named Total."""
    labels = tail.texts[row, tail.types[row] == CellType.TEXT]
    match = _SUMMARY_LABEL.fullmatch(labels[0]) if len(labels) and tail.number_counts[row] else None
    if not match or labels[0] in tail.texts[:row, list(tail.texts[row]).index(labels[0])]:
        return False
    values, above = tail.values[row], tail.values[:row]
    low, high = np.fmin.reduce(above, initial=np.inf), np.fmax.reduce(above, initial=-np.inf)
    is_in_range = ((low <= values) & (values < high))[~np.isnan(values)].all()
    return bool(match["average"] or not is_in_range or tail.widths[row] < tail.widths[:row].min())


def _is_note(tail: RowWindow, row: int) -> bool:
    """Distinguish a note from a last data row that has a name and only missing values."""
    if not (is_data := tail.widths[:row] > 1).any():
        return False
    column = tail.is_filled[row].argmax()
    max_text_length = max(map(len, tail.texts[:row, column][is_data]))
    is_short = tail.lengths[row] < tail.lengths[:row][is_data].min()
    return bool(
        tail.is_annotation(row)
        or not tail.widths[row - 1]
        or (tail.widths[row] == 1 and (tail.text_counts[row] or is_short))
        or len(tail.texts[row, column]) > max(30, 2 * max_text_length)
    )
