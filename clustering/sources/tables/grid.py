"""The intermediate records of table reading, and their size limits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa

from clustering.core import GroupfinderError, Ints, Notice, Reading
from clustering.runtime import limits

# The number of leading rows that are searched for titles and headers.
HEAD_ROWS = 200
# The approximate number of cells processed at a time, which bounds peak memory.
BLOCK_CELLS = 100_000

# String columns padded with "", and each row's cell count before padding.
PaddedRows = tuple[pa.Table, Ints]


@dataclass(frozen=True)
class Grid:
    """Every row of a file or sheet as padded text, including titles and notes."""

    cells: pa.Table
    row_lengths: Ints  # before padding
    reading: Reading
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableRegion:
    """The data rows of a grid, with column names, before type inference."""

    body: pa.Table
    row_numbers: Ints  # 1-based, as a spreadsheet displays them
    reading: Reading
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    has_row_names: bool = False  # in the first column


def make_size_error(limit: str) -> GroupfinderError:
    problem = f"The table is too large: it has more than {limit}."
    remedy = "Keep only the rows and columns that you need, and try again."
    return GroupfinderError("too-large", problem, remedy)


def make_empty_error() -> GroupfinderError:
    problem = "There is no table here: it is empty."
    return GroupfinderError("empty", problem, "Choose a file or sheet with rows in it.")


def check_shape(row_count: int, column_count: int) -> None:
    if column_count > limits.TABLE_COLUMNS:
        raise make_size_error(f"{limits.TABLE_COLUMNS:,} columns")
    if row_count > limits.TABLE_ROWS:
        raise make_size_error(f"{limits.TABLE_ROWS:,} rows")
    if row_count * column_count > limits.TABLE_CELLS:
        raise make_size_error(f"{limits.TABLE_CELLS:,} cells")


def check_unpacked_size(byte_count: int) -> None:
    if byte_count > limits.UNPACKED_BYTES:
        raise make_size_error(f"{limits.UNPACKED_BYTES // limits.MB} MB once unpacked")


def pad_rows(rows: Iterable[Sequence[str] | Sequence[bytes]]) -> PaddedRows:
    """Convert ragged rows to columns in batches, raising as soon as a size limit is exceeded."""
    rows = iter(rows)
    columns: list[list[pa.Array]] = []
    lengths: list[int] = []
    while batch := list(islice(rows, 50 + BLOCK_CELLS // len(columns) if columns else 10)):
        width = max(len(columns), *map(len, batch))
        check_shape(len(lengths) + len(batch) - HEAD_ROWS, width)
        columns += [[pa.repeat("", len(lengths))] for _ in range(width - len(columns))]
        for chunks, cells in zip_longest(columns, zip_longest(*batch, fillvalue="")):
            chunks.append(pa.array(cells or [""] * len(batch), pa.string()))
        lengths += map(len, batch)
    table = pa.table({str(i): pa.chunked_array(chunks) for i, chunks in enumerate(columns)})
    return table, np.array(lengths, dtype=np.int64)


def concatenate_rows(blocks: Sequence[PaddedRows]) -> PaddedRows:
    lengths = np.concatenate([block_lengths for _, block_lengths in blocks])
    check_shape(len(lengths) - HEAD_ROWS, int(lengths.max()))
    table = pa.concat_tables([cells for cells, _ in blocks], promote_options="default")
    padded = [column.fill_null("") if column.null_count else column for column in table.columns]
    return pa.table(padded, table.column_names), lengths


def flatten_columns(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Concatenate `columns`, so that a wide table needs as few Arrow calls as a tall one."""
    if len(columns) == 1:
        return columns[0]
    chunks = [chunk for column in columns for chunk in column.chunks]
    return pa.chunked_array([pa.chunked_array(chunks, pa.string()).combine_chunks()])
