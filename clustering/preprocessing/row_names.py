"""Display names of rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustering.core import Ints
from clustering.core.formatting import format_list, truncate_text
from clustering.preprocessing.schema import ColumnSchema

_MAX_TEXT_LENGTH = 120


def get_row_names(table: pd.DataFrame, schema: ColumnSchema, rows: Ints | None = None) -> list[str]:
    rows = np.arange(len(table)) if rows is None else rows
    cells = [""] * len(rows)
    if (column := schema.name_column) in table:
        cells = convert_to_text(table[column].iloc[rows]).fillna("").tolist()
    if column in schema.used:
        cells = [truncate_text(cell[: 2 * _MAX_TEXT_LENGTH], _MAX_TEXT_LENGTH) for cell in cells]
    return [cell or f"Row {row + 1}" for row, cell in zip(rows.tolist(), cells, strict=True)]


def format_row_list(table: pd.DataFrame, schema: ColumnSchema, rows: Ints) -> str:
    """Name the first five of `rows`, for a notice."""
    names = get_row_names(table, schema, rows[:5])
    return format_list([truncate_text(name) for name in names], 5, len(rows))


def convert_to_text(column: pd.Series) -> pd.Series:
    """Format integers without a fraction: 7, not 7.0."""
    if column.dtype != np.float64:
        return column
    values = column.to_numpy()
    is_integer = (values == np.rint(values)) & (np.abs(values) < 1e15)
    # Arrow is many times faster than pandas here, but formats large integral floats as 1e+10.
    floats = pa.array(values, from_pandas=True).cast(pa.string())
    integers = pa.array(np.where(is_integer, values, 0).astype(np.int64)).cast(pa.string())
    return pd.Series(pc.if_else(is_integer, integers, floats), column.index, "str", column.name)
