"""CSV and TSV output for spreadsheets, protected against formula injection."""

import codecs
import io
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustering.core.dataset import get_table_bytes
from clustering.preprocessing.row_names import convert_to_text

# A spreadsheet evaluates a cell with this prefix as a formula, unless the cell is a number.
_FORMULA_PREFIX = r"^(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"^[+-]?[$€£]?[\d.,]*\d[\d., ']*(?:[eE][+-]?\d+)? ?[%$€£]?$|^-+$"
_CHUNK_BYTES = 3_000_000


def encode_delimited(table: pd.DataFrame, separator: str) -> bytes:
    """Encode as UTF-8 with a byte order mark, without which Excel misreads non-ASCII text."""
    headers = _escape_cells(pa.array(table.columns.tolist(), pa.string()), separator)
    content = io.BytesIO()
    content.write(codecs.BOM_UTF8 + separator.join(headers.to_pylist()).encode() + b"\r\n")
    for chunk in list_row_chunks(table):
        columns = [_format_column(column, separator) for _, column in table.iloc[chunk].items()]
        lines = pc.binary_join_element_wise(*columns, separator, null_handling="replace")
        content.write("\r\n".join([*lines.to_pylist(), ""]).encode())
    return content.getvalue()


def list_row_chunks(table: pd.DataFrame) -> list[slice]:
    """Return row slices of about `_CHUNK_BYTES`, which bounds the memory used for encoding."""
    step = max(1, int(len(table) * _CHUNK_BYTES / get_table_bytes(table)))
    return [slice(start, start + step) for start in range(0, len(table), step)]


def _format_column(column: pd.Series, separator: str) -> pa.Array:
    if column.dtype.kind in "iu":
        return pa.array(column).cast(pa.string())
    cells = pa.array(convert_to_text(column)).cast(pa.string())
    # Numbers need no escaping, and a cast detects them much faster than the patterns do.
    with suppress(pa.ArrowInvalid):
        cells.cast(pa.float64())
        return cells
    return _escape_cells(cells, separator)


def _escape_cells(cells: pa.Array, separator: str) -> pa.Array:
    has_prefix = pc.match_substring_regex(cells, _FORMULA_PREFIX)
    is_formula = pc.and_not(has_prefix, pc.match_substring_regex(cells, _NUMBER))
    cells = pc.if_else(is_formula, pc.binary_join_element_wise("'", cells, ""), cells)
    # Semicolons are always quoted, since Excel treats them as the separator in some locales.
    needs_quotes = pc.match_substring_regex(cells, f'[{separator};\t"\r\n]')
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, cells)
