"""Locating the table in a grid: its column names and its data rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustering.core import GroupfinderError, Ints, Notice, Reading
from clustering.core.formatting import deduplicate_names, format_count, format_list, truncate_text
from clustering.sources.tables import footer
from clustering.sources.tables.cell_parser import Mask, normalise_cells
from clustering.sources.tables.grid import (
    HEAD_ROWS,
    Grid,
    TableRegion,
    check_shape,
    flatten_columns,
    make_empty_error,
)
from clustering.sources.tables.header import count_header_rows, find_table_start
from clustering.sources.tables.row_window import RowWindow

ROW_NAME_HEADER = "Name"

_NON_YEAR_NUMBER = re.compile(r"(?!(?:18|19|20)\d\d$)-?[\d.,]+")


def locate_table(grid: Grid, options: Reading) -> TableRegion:
    filled_rows = np.flatnonzero(~_match_rows(grid.cells, [""] * grid.cells.num_columns))
    if not len(filled_rows):
        raise make_empty_error()
    start, height = _locate_header(grid, int(filled_rows[0]), options)
    if not len(rows := filled_rows[filled_rows >= start + height]):
        remedy = "Choose a file with rows of data, or check the rows to skip and the header rows."
        raise GroupfinderError("no-rows", "There are no rows below the header.", remedy)
    header = [_get_row_texts(grid, row) for row in range(start, start + height)]
    rows, summaries, notes = _split_footer(grid, rows)
    repeats = rows[_match_rows(grid.cells, header[-1])[rows]] if header else rows[:0]
    if len(repeats) == len(rows):
        repeats = rows[:0]
    elif len(repeats):
        rows = np.setdiff1d(rows, repeats)

    is_contiguous = rows[-1] - rows[0] + 1 == len(rows)
    body = grid.cells.slice(rows[0], len(rows)) if is_contiguous else grid.cells.take(rows)
    header_length = int(grid.row_lengths[start : start + height].max(initial=0))
    names = _join_header_rows(header, body.num_columns)
    # R writes no header cell for row names. A trailing separator gives an empty column instead.
    is_header_short = header_length > 0 and (grid.row_lengths[rows] == header_length + 1).all()
    if is_shifted := is_header_short and not _is_blank(body[header_length]):
        names, header_length = ["", *names[:-1]], header_length + 1
    length_notices = _check_lengths(grid, rows, names, header_length)

    columns = [index for index, name in enumerate(names) if name or not _is_blank(body[index])]
    names = [names[index] for index in columns]
    check_shape(len(rows), len(columns))
    if has_row_names := bool(height and not names[0] and any(names)):
        names[0] = ROW_NAME_HEADER if ROW_NAME_HEADER not in names else "Row name"
    names, name_notices = make_names_unique(names)

    titles = filled_rows[filled_rows < start] if options.skip_rows is None else rows[:0]
    notices = [
        *grid.notices,
        *_report_skipped_rows(grid, titles, "title-skipped", "above the table"),
        *_report_skipped_rows(grid, notes, "notes-skipped", "below the table"),
        *_report_skipped_rows(grid, summaries, "totals-skipped", "of totals or averages"),
        *_report_skipped_rows(grid, repeats, "header-repeated", "repeating the header"),
        *name_notices,
        *length_notices,
        *(_report_header(header) if options.header_rows is None else ()),
    ]
    if is_shifted and grid.reading.separator == ",":
        # Unquoted decimal commas produce the same row lengths.
        text = "The header is one cell short, so the first column was taken as the rows' names."
        notices.append(Notice("header-short", text))
    body = body.select(columns).rename_columns(names)
    reading = replace(grid.reading, decimal=options.decimal, skip_rows=start, header_rows=height)
    return TableRegion(body, rows + 1, reading, tuple(notices), grid.sheets, has_row_names)


def make_names_unique(names: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """Name each unnamed column after its position, and number the duplicates."""
    filled = [name or f"Column {index + 1}" for index, name in enumerate(names)]
    # If a later column has the generated name, both are numbered. Saved files depend on this.
    collisions = {filled[index] for index, name in enumerate(names) if not name} & set(names)
    reserved = [name for name in collisions if filled.index(name) < names.index(name)]
    unique = deduplicate_names(reserved + filled)[len(reserved) :]
    renamed = [truncate_text(new) for old, new in zip(filled, unique, strict=True) if new != old]
    text = f"Repeated column names were numbered: {format_list(renamed, 3)}."
    return unique, [Notice("names-repeated", text)] if renamed else []


def _locate_header(grid: Grid, first_filled_row: int, options: Reading) -> tuple[int, int]:
    """Return the number of rows to skip, and the number of header rows."""
    offset = first_filled_row if options.skip_rows is None else options.skip_rows
    if offset >= grid.cells.num_rows:
        return offset, 0
    head = RowWindow(grid, offset, offset + HEAD_ROWS)
    start = find_table_start(head) if options.skip_rows is None else 0
    count = options.header_rows
    return offset + start, count_header_rows(head, start) if count is None else count


def _split_footer(grid: Grid, rows: Ints) -> list[Ints]:
    """Split `rows` into data rows, summary rows and notes."""
    offset = int(max(rows[0], rows[-1] - footer.TAIL_ROWS))
    tail = RowWindow(grid, offset, rows[-1] + 1)
    notes_start = end = int(np.searchsorted(rows, offset + footer.find_notes_start(tail)))
    while end > 2 and (row := rows[end - 1] - offset) > 0 and footer.is_summary_row(tail, row):
        end -= 1
    return np.split(rows, [end, notes_start])


def _get_row_texts(grid: Grid, row: int) -> list[str]:
    return normalise_cells(flatten_columns(grid.cells.slice(row, 1).columns)).to_pylist()


def _match_rows(cells: pa.Table, texts: list[str]) -> Mask:
    """Find the rows that equal `texts`. The first column usually rules out most of them."""
    is_match = np.full(cells.num_rows, True)
    for column, text in enumerate(texts):
        if not len(candidates := np.flatnonzero(is_match)):
            break
        span = slice(candidates[0], candidates[-1] + 1)
        is_match[span] &= pc.equal(pc.utf8_trim_whitespace(cells[column][span]), text).to_numpy()
    return is_match


def _is_blank(column: pa.ChunkedArray) -> bool:
    if column[0].as_py().strip():
        return False
    return pc.all(pc.equal(pc.utf8_trim_whitespace(column), "")).as_py()


def _join_header_rows(header: list[list[str]], width: int) -> list[str]:
    """Return one name per column. Labels in upper rows are filled rightwards, like merged cells."""
    rows = [[" ".join(text.split()) for text in row] for row in header]
    rows = [row for row in rows if "".join(row).strip("-=:+")]
    widest = max(range(len(rows)), key=lambda index: sum(map(bool, rows[index])), default=0)
    for row in rows[:widest]:
        for column in range(1, width):
            if not row[column] and rows[widest][column]:
                row[column] = row[column - 1]
    return [" / ".join(dict.fromkeys(row[j] for row in rows if row[j])) for j in range(width)]


def _check_lengths(grid: Grid, rows: Ints, names: list[str], header_length: int) -> list[Notice]:
    """Raise for a row whose cells may be misaligned with the columns, and report short rows."""
    lengths = grid.row_lengths[rows]
    expected = header_length or int(np.bincount(lengths).argmax())
    named_width = max((index + 1 for index, name in enumerate(names) if name), default=expected)
    misaligned, short_rows = rows[lengths > expected], rows[lengths < named_width]
    if len(misaligned):
        unnamed = grid.cells.select(range(named_width, len(names)))
        misaligned = misaligned[~_match_rows(unnamed, [""] * unnamed.num_columns)[misaligned]]
    if grid.reading.separator == " ":
        misaligned = np.union1d(misaligned, short_rows)
    if len(misaligned):
        row = misaligned[0]
        actual = f"({_quote_row(grid, row)}) has {format_count(grid.row_lengths[row], 'cell')}"
        reference = "the header has" if header_length else "most rows have"
        raise GroupfinderError(
            "uneven-rows",
            f"Row {row + 1} {actual}, where {reference} {expected:,}.",
            "Put quotes around any cell that contains the separator and write NA for a gap, "
            "or choose another separator.",
        )
    if not len(short_rows):
        return []
    count = format_count(len(short_rows), "short row")
    example = f"row {short_rows[0] + 1} ({_quote_row(grid, short_rows[0])})"
    text = f"The missing cells of {count} were read as gaps at the end, first in {example}."
    return [Notice("short-rows", text)]


def _quote_row(grid: Grid, row: int) -> str:
    return f"“{truncate_text(', '.join(filter(None, _get_row_texts(grid, row))))}”"


def _report_skipped_rows(grid: Grid, rows: Ints, code: str, description: str) -> list[Notice]:
    if not len(rows):
        return []
    example = f"{'from ' if len(rows) > 1 else ''}row {rows[0] + 1}: {_quote_row(grid, rows[0])}"
    return [Notice(code, f"Left out {format_count(len(rows), 'row')} {description} ({example}).")]


def _report_header(header: list[list[str]]) -> list[Notice]:
    if not header:
        return [Notice("no-header", "The first row looks like data, so the columns were numbered.")]
    if len(header) > 1:
        text = f"The column names were put together from {len(header)} header rows."
        return [Notice("header-rows", text)]
    if 2 * sum(bool(_NON_YEAR_NUMBER.fullmatch(name)) for name in header[0]) > len(header[0]):
        return [Notice("header-of-numbers", "The first row of numbers was taken as the header.")]
    return []
