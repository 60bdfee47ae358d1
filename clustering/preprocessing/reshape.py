"""Transposing a table, and pivoting a long one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from clustering.core import Dataset, Floats, GroupfinderError, Notice, Role, Settings
from clustering.core.formatting import deduplicate_names, format_count
from clustering.preprocessing.role_inference import extract_numeric_values, list_numeric_columns
from clustering.preprocessing.row_names import convert_to_text, get_row_names
from clustering.preprocessing.schema import ColumnSchema, check_column_names
from clustering.runtime import limits


def transpose_dataset(dataset: Dataset, schema: ColumnSchema) -> Dataset:
    """The used numeric columns become the rows."""
    table, numeric = dataset.table, list_numeric_columns(dataset.table)
    transposable = {*numeric, *schema.list_columns(Role.NUMERIC)}
    names = [name for name in schema.used if name in transposable]
    if len(names) < 2:
        rows = format_count(len(names), "row")
        problem = f"Swapping rows and columns would leave {rows} of numbers."
        raise GroupfinderError("cannot-transpose", problem, "Keep the table as it is.")
    _check_size(len(names), len(table))
    values = extract_numeric_values(table, names, numeric).T
    return _build_dataset(dataset, names, get_row_names(table, schema), values)


def pivot_dataset(dataset: Dataset, names: Sequence[str]) -> Dataset:
    """`names` are the columns that hold the row, the item and, optionally, the value."""
    table = dataset.table
    check_column_names(table, names)
    if len(set(names)) != len(names) or len(names) not in (2, 3):
        raise GroupfinderError(
            "cannot-pivot",
            f"pivot={tuple(names)} is invalid: pivoting takes two or three different columns.",
            "Name the column of rows, the column of items and, if there is one, that of values.",
        )
    if names[2:] and names[2] not in list_numeric_columns(table):
        problem = f"The values must be numbers, and “{names[2]}” holds text."
        raise GroupfinderError("cannot-pivot", problem, "Choose another column of values, or none.")
    rows, row_names = pd.factorize(convert_to_text(table[names[0]]))
    items, item_names = pd.factorize(convert_to_text(table[names[1]]))
    _check_size(len(row_names), len(item_names))
    values = table[names[2]].to_numpy() if names[2:] else np.ones(len(table))
    is_complete = (rows >= 0) & (items >= 0) & ~np.isnan(values)
    cells, size = (rows * len(item_names) + items)[is_complete], len(row_names) * len(item_names)
    counts = np.bincount(cells, minlength=size)
    means = np.bincount(cells, values[is_complete], size) / np.maximum(counts, 1)
    notices = list(dataset.notices)
    if names[2:]:
        means[counts == 0] = np.nan
        if duplicate_count := int((counts > 1).sum()):
            pairs = format_count(duplicate_count, "pair")
            text = f"Averaged the values of {pairs} that stood on several lines."
            notices.append(Notice("pivot-averaged", text))
    if skipped_count := int((~is_complete).sum()):
        text = f"Skipped {format_count(skipped_count, 'line')} with a gap."
        notices.append(Notice("pivot-skipped", text))
    matrix = means.reshape(len(row_names), len(item_names))
    pivoted = _build_dataset(dataset, row_names.tolist(), item_names.tolist(), matrix, names[0])
    # Every cell comes from one column, so all have the same unit.
    defaults = replace(pivoted.defaults, scale="none")
    return replace(pivoted, notices=tuple(notices), defaults=defaults)


def suggest_pivot(table: pd.DataFrame) -> tuple[str, ...] | None:
    """Return the pivot columns, if the table looks like records of row, item and value."""
    if not 2 <= len(table.columns) <= 5 or len(table) < 6:
        return None
    numeric, keys = list_numeric_columns(table), table.columns[:2].tolist()
    for name in keys:
        is_label = name not in numeric or name.lower().endswith(("id", "no", "number"))
        if not is_label or not 1 < table[name].nunique() <= 0.75 * len(table):
            return None
    value_columns = [name for name in table.columns[2:3] if name in numeric]
    return (*keys, *value_columns) if table.duplicated(keys).mean() <= 0.3 else None


def _check_size(row_count: int, column_count: int) -> None:
    if column_count > limits.TABLE_COLUMNS or row_count * column_count > limits.TABLE_CELLS:
        size = f"{format_count(row_count, 'row')} and {format_count(column_count, 'column')}"
        limit = f"{limits.TABLE_COLUMNS:,} columns and {limits.TABLE_CELLS:,} cells"
        problem, remedy = f"That would make a table of {size}.", f"Keep it within {limit}."
        raise GroupfinderError("too-large", problem, remedy)


def _build_dataset(
    source: Dataset, ids: list[str], headers: list[str], values: Floats, id_header: str = "Name"
) -> Dataset:
    id_header, *headers = deduplicate_names([id_header, *headers])
    table = pd.DataFrame(values, columns=headers)
    table.insert(0, id_header, pd.array(ids, dtype="str"))
    # The headers come from cells, so they must not be read as IDs, dates or coordinates.
    roles = {id_header: Role.NAME} | dict.fromkeys(headers, Role.NUMERIC)
    distance = source.defaults.distance if source.defaults.distance != "great-circle" else None
    return source.derive_dataset(table, Settings(roles=roles, distance=distance), pd.Index(ids))
