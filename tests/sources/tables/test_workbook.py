"""Excel and OpenDocument workbooks."""

import datetime

import pandas as pd

from clustering.core import Reading
from clustering.runtime import limits
from clustering.sources.tables import list_sheets, read_table
from tests.sources.tables.helpers import (
    SHEET_ROWS,
    build_workbook,
    build_zip,
    get_error_code,
    get_notice_codes,
    save_workbook,
)

ODS_TEMPLATE = """<?xml version="1.0" encoding="UTF-8"?>
<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><office:body><office:spreadsheet>
<table:table table:name="Data">{}</table:table>
</office:spreadsheet></office:body></office:document-content>"""


def build_ods(*rows):
    """Each row is (row repeat count, value type, value, column repeat count)."""
    xml = "".join(
        f'<table:table-row table:number-rows-repeated="{row_span}"><table:table-cell '
        f'table:number-columns-repeated="{column_span}"'
        + (f' office:value-type="{value_type}" office:value="{value}"' if value_type else "")
        + "/></table:table-row>"
        for row_span, value_type, value, column_span in rows
    )
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": ODS_TEMPLATE.format(xml),
        }
    )


def test_a_cover_sheet_is_skipped_and_any_sheet_can_be_requested():
    content = save_workbook(
        build_workbook(Blank=[], About=[["Staff"], ["by Ann"]], Data=SHEET_ROWS)
    )
    dataset = read_table(content, "staff.xlsx")
    assert dataset.table.to_dict("list") == {"name": ["Ann", "Bob"], "age": [31, 45.5]}
    assert dataset.reading.sheet == "Data"
    assert dataset.sheets == list_sheets(content) == ("Blank", "About", "Data")
    assert get_notice_codes(dataset) == ["sheet-chosen"]
    assert list(read_table(content, "staff.xlsx", Reading(sheet="About")).table) == ["Staff"]
    assert get_error_code(content, sheet="Blank") == "empty"
    assert get_error_code(content, sheet="Other") == "no-such-sheet"
    assert list_sheets(b"a,b\n1,2") == list_sheets(content[:200]) == ()


def test_cells_match_their_displayed_values():
    day, timestamp = datetime.date(2024, 1, 31), datetime.datetime(2024, 2, 1, 9, 30)
    rows = [
        [],
        [None, "when", "ok", "zip", "share", "sign", 2020, "typed"],
        [None, day, True, "02134", 0.769, 5, 1.234, "1,5"],
        [None, timestamp, False, "10001", 0.07, 6, "#DIV/0!", "2,25"],
    ]
    workbook = build_workbook(Data=rows)
    for row in 3, 4:
        workbook["Data"][f"E{row}"].number_format = "0.0%"
        workbook["Data"][f"F{row}"].number_format = '0"%"'
    dataset = read_table(save_workbook(workbook), "a.xlsx")
    assert dataset.table.fillna(-1).to_dict("list") == {
        "when": ["2024-01-31", "2024-02-01 09:30:00"],
        "ok": ["TRUE", "FALSE"],
        "zip": ["02134", "10001"],
        "share": [76.9, 7],
        "sign": [5, 6],
        "2020": [1.234, -1],
        "typed": [1.5, 2.25],
    }
    assert dataset.reading.skip_rows == 1


def test_ods_percentages_are_scaled_and_repeated_empty_rows_are_ignored():
    content = build_ods((1, "", 0, 1), (2, "percentage", 0.769, 2), (1_048_000, "", 0, 16_384))
    assert read_table(content, "a.ods").table.to_numpy().tolist() == [[76.9, 76.9]] * 2


def test_small_files_that_exceed_a_limit_once_unpacked_are_rejected(monkeypatch):
    workbook = build_workbook(Data=SHEET_ROWS)
    workbook["Data"]["XFD1048576"] = 1
    assert get_error_code(save_workbook(workbook)) == "too-large"
    assert get_error_code(build_ods((1_000_000, "float", 1, 1_000))) == "too-large"
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    assert get_error_code(save_workbook(build_workbook(Data=[["x" * 30_000]] * 100))) == "too-large"
    assert get_error_code(build_zip({"xl/workbook.xml": " " * 2 * limits.MB})) == "too-large"
    assert get_error_code(pd.DataFrame({"a": ["x" * 30_000] * 100}).to_parquet()) == "too-large"


def test_formatted_empty_cells_do_not_count_towards_the_limit():
    workbook = build_workbook(Data=SHEET_ROWS)
    workbook["Data"]["XFD1048576"].number_format = "0.00"
    assert read_table(save_workbook(workbook), "a.xlsx").table.shape == (2, 2)
