"""Tables whose columns already have types: DataFrames and Parquet files."""

import numpy as np
import pandas as pd
import pyarrow as pa

from clustering.core import Dataset, GroupfinderError, Notice, Reading
from clustering.core.formatting import format_count, format_list, truncate_text
from clustering.sources.tables import grid
from clustering.sources.tables.cell_parser import EXACT_INTEGER_LIMIT
from clustering.sources.tables.table_region import ROW_NAME_HEADER, make_names_unique
from clustering.sources.tables.type_inference import infer_column_types


def convert_dataframe(frame: pd.DataFrame, title: str) -> Dataset:
    """Convert any DataFrame. Its non-numeric columns are parsed like the cells of a text file."""
    grid.check_shape(*frame.shape)
    has_default_names = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    names = ["" if has_default_names else _format_label(label) for label in frame.columns]
    index, table = frame.index, frame.reset_index(drop=True)
    if has_index := any(index.names) or not index.equals(pd.RangeIndex(len(frame))):
        levels = index.set_names(range(index.nlevels)).to_frame(index=False)
        table = pd.concat([levels, table], axis=1)
        names = [_format_label(name) or ROW_NAME_HEADER for name in index.names] + names
    names, notices = make_names_unique(names)
    table.columns = pd.Index(names, dtype="str")

    has_row_names = has_index and index.names[0] is None
    is_numeric = np.array([dtype.kind in "iuf" for dtype in table.dtypes], dtype=bool)
    is_numeric[:1] &= not has_row_names
    integers = table.loc[:, [dtype.kind in "iu" for dtype in table.dtypes]]
    is_inexact = (np.abs(_convert_to_floats(integers)) >= EXACT_INTEGER_LIMIT).any(axis=0)
    is_numeric &= ~table.columns.isin(integers.columns[is_inexact])

    numbers, numeric_names = _convert_to_floats(table.loc[:, is_numeric]), table.columns[is_numeric]
    if (is_infinite := np.isinf(numbers)).any():
        numbers = np.where(is_infinite, np.nan, numbers)
        count = format_count(int(is_infinite.sum()), "infinite value")
        columns = format_list(list(map(truncate_text, numeric_names[is_infinite.any(axis=0)])))
        notices.append(Notice("infinite-values", f"Read as gaps: {count} in {columns}."))
    typed = pd.DataFrame(numbers, columns=numeric_names, copy=False)
    if not is_numeric.all():
        texts = {name: _format_column(column) for name, column in table.loc[:, ~is_numeric].items()}
        if len(table):
            rows = np.arange(1, len(table) + 1)
            region = grid.TableRegion(pa.table(texts), rows, Reading(), has_row_names=has_row_names)
            inferred, _, inference_notices = infer_column_types(region)
            notices += inference_notices
        else:
            inferred = pd.DataFrame(columns=list(texts), dtype="str")
        typed = pd.concat([typed, inferred], axis=1)[names]
    return Dataset(title, typed, tuple(notices))


def read_parquet(content: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        metadata = file.metadata
        grid.check_shape(metadata.num_rows, metadata.num_columns)
        row_groups = map(metadata.row_group, range(metadata.num_row_groups))
        grid.check_unpacked_size(sum(row_group.total_byte_size for row_group in row_groups))
        # Dictionary encoding stores a repeated string once, so the metadata understates the size.
        batches, size = [], 0
        batch_rows = max(1_000, grid.BLOCK_CELLS // max(10, metadata.num_columns))
        for batch in file.iter_batches(batch_rows):
            batches.append(batch)
            grid.check_unpacked_size(size := size + batch.nbytes)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        table.validate(full=True)
        frame = table.to_pandas(integer_object_nulls=True)
    except GroupfinderError:
        raise
    except Exception as error:  # A corrupt file can raise in Arrow, Thrift, json or pandas.
        problem = "This Parquet file is damaged or incomplete."
        raise GroupfinderError("damaged", problem, "Export it again.") from error
    if frame.empty:
        raise grid.make_empty_error()
    return frame


def _format_label(label: object) -> str:
    levels = label if isinstance(label, tuple) else (label,)
    texts = [" ".join(str(level).split()) for level in levels if level is not None]
    return " / ".join(filter(None, texts))


def _convert_to_floats(table: pd.DataFrame) -> np.ndarray:
    return table.to_numpy(dtype=np.float64, na_value=np.nan)


def _format_column(column: pd.Series) -> pa.Array:
    texts = column.map(_format_value, na_action="ignore") if column.dtype == object else column
    return pa.array(texts.astype("str").where(column.notna(), "")).cast(pa.string())


def _format_value(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
