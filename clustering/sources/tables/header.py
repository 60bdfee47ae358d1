"""Detecting the titles above a table, and its header rows."""

import re

import numpy as np

from clustering.core import Floats
from clustering.sources.tables.cell_parser import CellType
from clustering.sources.tables.row_window import MAX_HEADER_ROWS, RowWindow

# Text that is data, not a column name: a leading digit, a URL or an email address.
_DATA_TEXT = re.compile(r"\d|\w+://|\S+@\S+\.")


def find_table_start(head: RowWindow) -> int:
    """Return the index of the first header row, or of the first data row if there is no header."""
    rows, widths = head.list_filled_rows(0), head.widths
    if not rows or widths.max() == 1:
        # In a single column, the header is the last leading text cell, if it follows a blank row.
        count = next((index for index, row in enumerate(rows) if not head.text_counts[row]), 0)
        if count > 1 and not widths[rows[count - 1] - 1]:
            return rows[count - 1]
        return rows[0] if rows else 0
    median_width = np.median(widths[widths > 1])
    for row in rows[:-1]:
        if _is_preamble(head, row, median_width):
            continue
        if _is_header(head, row):
            return _find_header_start(head, row)
        # Without a header, skip only the rows that cannot be data with missing values.
        return next(first for first in rows if first == row or not _is_title(head, first))
    return next((row for row in rows if widths[row] > 1), 0)


def count_header_rows(head: RowWindow, start: int) -> int:
    if not (rows := head.list_filled_rows(start)):
        return 0
    last = rows[0]
    if len(rows) > 2 and _find_header_start(head, rows[1]) <= last and _is_header(head, rows[1]):
        last = rows[1]
    elif not _is_header(head, last):
        return 0
    for row in head.list_filled_rows(last + 1)[:-1][:MAX_HEADER_ROWS]:
        if not _is_subheader(head, row):
            break
        last = row
    return last + 1 - start


def _is_title(head: RowWindow, row: int) -> bool:
    if head.widths[row] == 1:
        return not head.number_counts[row]
    return bool(head.widths[row] == 2 and head.is_annotation(row))


def _is_preamble(head: RowWindow, row: int, median_width: float) -> bool:
    """Detect a title or export metadata. A sparse first data row also matches."""
    widths, lengths, number_counts = head.widths, head.lengths, head.number_counts
    if widths[row] == 1:
        # Over row names and one numeric column, the header may name only the numeric column.
        is_indented = head.is_filled[row, head.first_column + 1 :].any()
        is_short = lengths[row] == 1 and head.is_label[0]
        return not (median_width == 2 and (is_indented or is_short) and number_counts[row + 1])
    # A title such as "Sales in 2024", split at its spaces, directly above the header.
    rows_below = head.list_filled_rows(row + 1)
    below = rows_below[0]
    if head.text_counts[below] > 1 and not number_counts[below] and widths[below] >= median_width:
        is_irregular = lengths[row] > lengths[below] or number_counts[row]
        if is_irregular and len(set(head.texts[below, head.is_numeric])) == head.is_numeric.sum():
            return True
    # A later header, which is wider than every row above it or follows a blank row.
    for below in rows_below[:-1][:50]:
        max_width = widths[row:below].max()
        if max_width > 2 and max_width >= median_width:
            break
        follows_blank = not widths[below - 1] and below - row < 15
        if widths[below] >= median_width and (widths[below] > max_width or follows_blank):
            if head.is_numeric.any():
                return _is_header(head, below) and not _is_subheader(head, below, strict=True)
            has_first_cell = head.is_filled[row, head.first_column]
            return bool(max_width < median_width and (follows_blank or has_first_cell))
    return bool(widths[row] <= median_width / 2 and not _is_header(head, row))


def _find_header_start(head: RowWindow, row: int) -> int:
    """Extend the header at `row` upwards over rows whose labels span several columns."""
    while row and 1 < head.widths[above := row - 1] < head.widths[row]:
        extends_right = head.is_filled[above, head.first_column + 2 :].any()
        is_data = head.number_counts[above] and not _are_years(head.values[above])
        if not extends_right or is_data or head.is_annotation(above):
            break
        # A header that lacks only the name of the first column is complete.
        value_count = head.is_filled[row, head.first_column + 1 :].sum()
        if head.widths[above] >= value_count and not head.text_counts[row]:
            break
        row = above
    return row


def _is_header(head: RowWindow, row: int) -> bool:
    # Row numbers under a blank corner cell do not count as a numeric column.
    first_column = head.first_column + (not head.is_filled[row, head.first_column])
    if not head.is_numeric[first_column:].any():
        return not _resembles_rows_below(head, row)
    if head.text_counts[row] >= max(1, head.number_counts[row]):
        return True
    length, lengths_below = head.lengths[row], head.lengths[head.list_filled_rows(row + 1)]
    if not head.number_counts[row] and len(lengths_below) and (lengths_below > length).all():
        return bool(head.widths[row] == length == lengths_below[0] - 1)
    has_numbers = (head.types[row + 1 :] >= CellType.INTEGER).any(axis=0)
    return CellType.DATE in head.types[row, has_numbers] or _is_numeric_header(head, row)


def _resembles_rows_below(head: RowWindow, row: int) -> bool:
    below = head.texts[head.list_filled_rows(row + 1)]
    below = below[(below != head.texts[row]).any(axis=1)] if head.widths[row] > 1 else below
    pairs = zip(head.texts[row], below.T, strict=True)
    matches = [_resembles_column(text, column) for text, column in pairs if text]
    return 2 * sum(matches) >= len(matches)


def _resembles_column(text: str, column: np.ndarray) -> bool:
    is_data = (bool(_DATA_TEXT.match(cell)) for cell in column)
    return text in column or bool(_DATA_TEXT.match(text) and 2 * sum(is_data) > len(column))


def _is_numeric_header(head: RowWindow, row: int) -> bool:
    """Detect numbers that name columns: years, doses, wavelengths, question numbers."""
    is_number, rows = ~np.isnan(head.values[row]), head.list_filled_rows(row + 1)
    labels, body = head.values[row, is_number], head.values[rows][:, is_number]
    if not len(labels) or np.isnan(body).all():
        return False
    low, high, steps = np.nanmin(body), np.nanmax(body), np.diff(labels)
    is_rounder = (labels % 1 == 0).all() and (np.nan_to_num(body) % 1 != 0).any(axis=0).mean() > 0.5
    if _are_years(labels) and not _are_years(body[-1]):
        if len(labels) == 1:
            return bool(head.is_label.any() and (is_rounder or high < 1_000 or low > 3_000))
        if np.abs(steps).min() <= 10:
            return True
    is_one_cell_short = (head.lengths[rows] == head.lengths[row] + 1).all()
    lacks_corner = is_one_cell_short or not head.is_filled[row, head.first_column]
    if lacks_corner and head.is_label[head.first_column]:
        has_row_names = head.is_filled[rows, head.first_column].all()
        return bool(has_row_names and len(set(labels)) == len(labels))
    if len(labels) < 2 or not (steps > 0).all():
        return False
    is_enumeration = labels[0] in (0, 1) and (steps == 1).all()
    if head.text_counts[row] or (lacks_corner and is_enumeration):
        return True
    if len(labels) < 3:
        return False
    is_evenly_spaced = np.allclose(steps, steps[0])
    is_outlier = len(rows) > 1 and labels[0] - high > 2 * (high - low)
    if (np.diff(body) >= 0).all(axis=1).mean() > 0.5:
        # If most data rows increase too, an increasing row is no evidence of a header.
        return bool(is_evenly_spaced and is_outlier)
    is_atypical = is_rounder or (len(rows) >= 10 and labels[-1] > 2 * high)
    is_long = len(labels) >= (5 if is_enumeration else 8)
    return bool(is_outlier or is_long or (is_evenly_spaced and is_atypical))


def _are_years(values: Floats) -> bool:
    present = values[~np.isnan(values)]
    return bool(len(present) and ((present % 1 == 0) & (abs(present - 1950) <= 150)).all())


def _is_subheader(head: RowWindow, row: int, strict: bool = False) -> bool:
    """Detect units, a second row of names, or a horizontal rule under a header.

    If `strict`, match only a row that could not be a header by itself.
    """
    texts = head.texts[row, head.is_filled[row]]
    if all(re.fullmatch(r":?[-=]{3,}[-+:]*", text) for text in texts):
        return True
    lacks_label = head.is_label.any() and not head.is_filled[row, head.is_label].any()
    if count := head.number_counts[row]:
        return bool(not strict and lacks_label and count > 1 and _are_years(head.values[row]))
    units = head.texts[row, head.is_numeric & (head.types[row] == CellType.TEXT)]
    if len(units) and all(unit[0] + unit[-1] in ("()", "[]") for unit in units):
        return True
    if strict or not len(units):
        return bool(lacks_label and set(texts) == {"-"})
    has_id = head.is_filled[:, head.first_column]
    lacks_id = not has_id[row] and has_id[head.list_filled_rows(row + 1)].all()
    # "absent, absent" is a data row with missing values; "cm, kg" is a row of units.
    is_repeated = (head.texts[row + MAX_HEADER_ROWS :, head.is_numeric] == units[0]).any()
    is_short = len(units) > 1 and len(units[0]) <= 3
    return bool(lacks_label or lacks_id or (not is_repeated and (len(set(units)) > 2 or is_short)))
