"""Excel output: sheets for the rows, the cluster profiles and the method."""

import io
from typing import Any

import pandas as pd

from clustering.core import GroupfinderError
from clustering.core.formatting import deduplicate_names
from clustering.exports.method_summary import describe_method
from clustering.exports.tables import Result, build_export_table, get_analysis
from clustering.figures.tables import build_profile_table
from clustering.runtime import limits

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_LENGTH = 1_048_575, 16_384, 32_767
# Cells that match are written as numbers. One with a currency or per cent sign remains text.
_UNITLESS_NUMBER = r"\s*[-+−]?[\d.,' \u00a0\u202f]*\d[.,]?(?:[eE][-+]?\d+)?\s*"
_MAX_COLUMN_WIDTH = 50
_RESULT_COLUMN_COUNT = 5


def encode_workbook(result: Result) -> bytes:
    analysis = get_analysis(result)
    _check_size(result.dataset.table)
    profiles = build_profile_table(analysis, _MAX_COLUMNS - 3)
    descriptions = [*(cluster.description for cluster in analysis.clusters), ""]
    profiles.insert(2, deduplicate_names([*profiles, "Description"])[-1], descriptions)
    method = pd.DataFrame(describe_method(analysis).items(), columns=["What", "How"])
    rows = build_export_table(result)
    for name, numbers in result.dataset.table.select_dtypes("float").items():
        if rows[name].dtype.kind != "f":
            raw_cells = rows[name].astype("str")
            is_number = raw_cells.str.fullmatch(_UNITLESS_NUMBER) & numbers.notna()
            rows[name] = raw_cells.astype(object).mask(is_number, numbers)
    return _encode_sheets({"Rows": rows, "Groups": profiles, "Method": method})


def encode_sheet(table: pd.DataFrame) -> bytes:
    _check_size(table)
    return _encode_sheets({"Table": table})


def _encode_sheets(sheets: dict[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    # User data must never be written to the server's disk, not even as temporary files.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        for title, table in sheets.items():
            _write_sheet(workbook.add_worksheet(title), table, workbook.add_format({"bold": True}))
    return content.getvalue()


def _write_sheet(sheet: Any, table: pd.DataFrame, header_format: Any) -> None:
    """Use `write_string`, since `write` would convert some text to formulas and hyperlinks."""
    sheet.freeze_panes(1, 0)
    for index, (header, column) in enumerate(table.items()):
        sheet.write_string(0, index, header, header_format)
        cells = column.dropna()
        for row, cell in zip((cells.index + 1).tolist(), cells.tolist(), strict=True):
            if not isinstance(cell, str):
                sheet.write_number(row, index, cell)
            elif cell:
                sheet.write_string(row, index, cell[:_MAX_CELL_LENGTH])
        lengths = [len(cell) for cell in (header, *cells[:50]) if isinstance(cell, str)]
        sheet.set_column(index, index, min(max(8, *lengths) + 2, _MAX_COLUMN_WIDTH))


def fits_workbook(table: pd.DataFrame) -> bool:
    row_count, column_count = len(table), table.shape[1] + _RESULT_COLUMN_COUNT
    fits_sheet = row_count <= _MAX_ROWS and column_count <= _MAX_COLUMNS
    return fits_sheet and row_count * column_count <= limits.EXPORT_WORKBOOK_CELLS


def _check_size(table: pd.DataFrame) -> None:
    if not fits_workbook(table):
        size = f"{len(table):,} rows and {table.shape[1]:,} columns"
        problem = f"A table of {size} is too large for a workbook."
        raise GroupfinderError("too-large", problem, "Save it as CSV instead.")
