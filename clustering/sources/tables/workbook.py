"""Reading one sheet of an Excel or OpenDocument workbook into a grid."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING
from zipfile import ZipFile

from clustering.core import GroupfinderError, Notice, Reading
from clustering.core.formatting import format_list, truncate_text
from clustering.sources.tables import grid, workbook_inspection
from clustering.sources.tables.workbook_inspection import PercentCells

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_AMBIGUOUS_DECIMAL = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def list_worksheets(content: bytes) -> tuple[str, ...]:
    with _translate_errors():
        return _get_sheet_names(_open_workbook(content)[0])


def read_workbook(content: bytes, reading: Reading) -> grid.Grid:
    """Read the requested sheet, or else the first that holds numeric data, or else the largest."""
    with _translate_errors():
        workbook, inspect_sheet = _open_workbook(content)
        names = _get_sheet_names(workbook)
        if reading.sheet is not None and reading.sheet not in names:
            problem = f"This workbook has no sheet called “{truncate_text(reading.sheet)}”."
            remedy = f"Its sheets are {format_list(names, 10)}."
            raise GroupfinderError("no-such-sheet", problem, remedy)
        best = None
        for name in names if reading.sheet is None else [reading.sheet]:
            percent_cells = inspect_sheet(name)
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.end is None:
                continue
            workbook_inspection.check_cell_count((sheet.end[0] + 1) * (sheet.end[1] + 1))
            is_numeric, size = _has_numeric_rows(sheet), sheet.height * sheet.width
            if best is None or is_numeric or size > best[0]:
                best = size, sheet, percent_cells
            if is_numeric:
                break
        if best is None:
            raise grid.make_empty_error()
        _, sheet, percent_cells = best
        cells, lengths = grid.pad_rows(_format_rows(sheet, percent_cells))
    notices = []
    if reading.sheet is None and len(names) > 1:
        others = format_list([truncate_text(name) for name in names if name != sheet.name], 3)
        text = f"The sheet “{truncate_text(sheet.name)}” was read. The workbook also has {others}."
        notices.append(Notice("sheet-chosen", text))
    # Leading empty rows, which preserve the sheet's row numbers, are not short rows.
    lengths[:] = cells.num_columns
    return grid.Grid(cells, lengths, Reading(sheet=sheet.name), tuple(notices), names)


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except (GroupfinderError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A Rust panic in calamine is not an Exception.
        raise GroupfinderError(
            "damaged",
            "This file cannot be opened as a workbook. It may be damaged, have a password, or be "
            "another kind of document.",
            "Open it in your spreadsheet program and save it as .xlsx or CSV, with no password.",
        ) from error


def _open_workbook(content: bytes) -> tuple["CalamineWorkbook", Callable[[str], PercentCells]]:
    """Return the workbook, and a function to call with a sheet's name before loading that sheet."""
    from python_calamine import CalamineWorkbook

    if not content.startswith(b"PK"):
        return CalamineWorkbook.from_filelike(io.BytesIO(content)), lambda _: {}
    archive = ZipFile(io.BytesIO(content))
    members = [member for member in archive.infolist() if "/media/" not in member.filename]
    grid.check_unpacked_size(sum(member.file_size for member in members))
    if "xl/workbook.xml" in archive.namelist():
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return workbook, lambda name: workbook_inspection.inspect_xlsx_sheet(archive, name)
    if "content.xml" in archive.namelist():
        percent_cells = workbook_inspection.inspect_ods_sheets(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return workbook, lambda name: percent_cells[workbook.sheet_names.index(name)]
    problem = "This is a zip archive or a kind of document that cannot be read."
    remedy = "Unpack it or open it, save the table as .xlsx or CSV, and choose that file."
    raise GroupfinderError("not-a-table", problem, remedy)


def _get_sheet_names(workbook: "CalamineWorkbook") -> tuple[str, ...]:
    """Return the worksheets, with the hidden ones last."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return tuple(sheet.name for sheet in sheets)


def _has_numeric_rows(sheet: "CalamineSheet") -> bool:
    """Distinguish a data table from a cover sheet or a list of definitions."""
    rows = sheet.to_python(nrows=grid.HEAD_ROWS)
    numeric_count = sum(any(type(cell) in (int, float) for cell in row) for row in rows)
    return numeric_count >= max(2, len(rows) / 3)


def _format_rows(sheet: "CalamineSheet", percent_cells: PercentCells) -> Iterator[list[str]]:
    first_column = sheet.start[1] if sheet.start else 0
    for row_index, row in enumerate(sheet.iter_rows()):
        texts = [cell if type(cell) is str else _format_cell(cell) for cell in row]
        for column in percent_cells.get(row_index, ()):
            index = column - first_column
            if 0 <= index < len(row) and type(row[index]) in (int, float):
                texts[index] = _format_cell(float(Decimal(repr(row[index])) * 100)) + "%"
        yield texts


def _format_cell(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # Write 1.234 as 1.2340, so that the point cannot be parsed as a thousands separator.
        return f"{text}0" if text[-4:-3] == "." and _AMBIGUOUS_DECIMAL.fullmatch(text) else text
    return str(cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell)
