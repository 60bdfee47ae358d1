"""Reading sheet sizes and percentage formats from a zipped workbook's XML.

calamine allocates a sheet's entire bounding box, and aborts the process if the allocation fails.
It also does not expose number formats.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from clustering.runtime import limits
from clustering.sources.tables.grid import check_unpacked_size, make_size_error

# Maps a row index to the indices of the columns that are formatted as percentages.
PercentCells = dict[int, list[int]]

_PERCENT_FORMAT_IDS = {"9", "10"}
_XLSX_CELL = re.compile(
    rb'<(?:\w+:)?c(?=[\s>])(?=(?:[^>]*?\sr=["\']([A-Za-z]+)(\d+))?)(?=(?:[^>]*?\ss=["\'](\d+))?)'
    rb'(?:[^>]*?\st=["\']s["\'][^>]*>\s*<(?:\w+:)?v>(\d+)|[^>]*+(?<!/)>(?!\s*</))'
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEAT = re.compile(rb'number-(?:rows|columns)-repeated=["\'](\d+)')


def check_cell_count(cell_count: int) -> None:
    if cell_count > limits.WORKBOOK_CELLS:
        raise make_size_error(
            f"{limits.WORKBOOK_CELLS:,} cells, the most for a workbook (a CSV file may have "
            f"{limits.TABLE_CELLS:,}), counting up to the last filled row and column"
        )


def inspect_xlsx_sheet(archive: ZipFile, sheet_name: str) -> PercentCells:
    """Return the sheet's percentage cells, or raise if it exceeds a size limit."""
    percent_styles = _find_percent_styles(archive)
    string_sizes = [
        len(string)
        for chunk in _read_chunks(archive, "xl/sharedStrings.xml", b"si>")
        for string in re.split(rb"<(?:\w+:)?si[\s/>]", chunk)[1:]
    ]
    percent_cells: PercentCells = {}
    height = width = cell_count = size = 0
    for chunk in _read_chunks(archive, _find_sheet_path(archive, sheet_name), b"row>"):
        if not (cells := _XLSX_CELL.findall(chunk)):
            continue
        column_names, rows, _, string_ids = zip(*cells, strict=True)
        column_numbers = {name: _parse_column_name(name) for name in set(column_names)}
        width = max(width, *column_numbers.values())
        height = max(height, *(int(row or 0) for row in set(rows)))
        check_cell_count(max(cell_count := cell_count + len(cells), height * width))
        check_unpacked_size(size := size + sum(string_sizes[int(i)] for i in string_ids if i))
        for name, row, style, _ in cells if percent_styles else ():
            if row and style in percent_styles:
                percent_cells.setdefault(int(row) - 1, []).append(column_numbers[name] - 1)
    return percent_cells


def inspect_ods_sheets(archive: ZipFile) -> list[PercentCells]:
    """Like `inspect_xlsx_sheet`, but for every sheet, because calamine loads them all at once."""
    sheets: list[PercentCells] = []
    previous_cell_count = cell_count = size = row = row_span = column = width = 0
    for chunk in _read_chunks(archive, "content.xml", b"</table:table-row>"):
        content_start = copy_count = 0
        for tag in _ODS_TAG.finditer(chunk):
            check_unpacked_size(size := size + copy_count * (tag.start() - content_start))
            name, attributes = tag.groups()
            span = int(match[1]) if (match := _ODS_REPEAT.search(attributes)) else 1
            copy_count, content_start = 0, tag.end()
            if name == b"table":
                sheets.append({})
                previous_cell_count, row, row_span, width = cell_count, 0, 0, 0
            elif name == b"table-row":
                row, row_span, column = row + row_span, span, 0
            else:
                column += span
                if b"office:value" in attributes:
                    width, copy_count = max(width, column), row_span * span
                    check_cell_count(cell_count := previous_cell_count + (row + row_span) * width)
                if b'value-type="percentage"' in attributes:
                    for index in range(row, row + row_span):
                        sheets[-1].setdefault(index, []).extend(range(column - span, column))
        check_unpacked_size(size := size + copy_count * (len(chunk) - content_start))
    return sheets


def _read_chunks(archive: ZipFile, path: str, boundary: bytes) -> Iterator[bytes]:
    """Yield an archive member in chunks of about 1 MB, split after `boundary`."""
    if path not in archive.namelist():
        return
    with archive.open(path) as member:
        pending: list[bytes] = []
        while block := member.read(limits.MB):
            before, separator, after = block.rpartition(boundary)
            if separator:
                yield b"".join([*pending, before, separator])
                pending = []
            pending.append(after)
        yield b"".join(pending)


def _find_elements(archive: ZipFile, path: str, query: str) -> list[ElementTree.Element]:
    if path not in archive.namelist():
        return []
    # An element tree takes about ten times the memory of its XML.
    check_unpacked_size(10 * archive.getinfo(path).file_size)
    return ElementTree.fromstring(archive.read(path)).findall(query)


def _find_sheet_path(archive: ZipFile, sheet_name: str) -> str:
    sheets = _find_elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
    attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == sheet_name)
    relation_id = next(value for key, value in attributes.items() if key.endswith("}id"))
    (relation,) = _find_elements(archive, "xl/_rels/workbook.xml.rels", f"*[@Id='{relation_id}']")
    return str(PurePosixPath("/xl", relation.attrib["Target"]))[1:]


def _find_percent_styles(archive: ZipFile) -> set[bytes]:
    format_ids = _PERCENT_FORMAT_IDS | {
        element.get("numFmtId")
        for element in _find_elements(archive, "xl/styles.xml", "{*}numFmts/*")
        # A quoted or escaped percent sign is a literal, which does not multiply by 100.
        if "%" in re.sub(r'"[^"]*"|[\\_].', "", element.get("formatCode", ""))
    }
    styles = _find_elements(archive, "xl/styles.xml", "{*}cellXfs/*")
    return {b"%d" % i for i, style in enumerate(styles) if style.get("numFmtId") in format_ids}


def _parse_column_name(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))
