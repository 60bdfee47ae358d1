"""Sample tables, file builders and accessors for the table reader tests."""

import io
import zipfile

import openpyxl
import pytest

from clustering.core import GroupfinderError, Reading
from clustering.sources.tables import read_table

PEOPLE = {"name": ["Ann", "Bob", "Cy"], "age": [31, 45, 28], "score": [1.5, 2.25, 3]}
HEADER = "name,age,score\n"
ROWS = "Ann,31,1.5\nBob,45,2.25\nCy,28,3\n"
CLEAN = HEADER + ROWS
SHEET_ROWS = [["name", "age"], ["Ann", 31], ["Bob", 45.5]]


def read_text(text, encoding="utf-8", **options):
    """Read `text`, and assert that the reported options reproduce the table."""
    content = text.encode(encoding)
    dataset = read_table(content, "table.csv", Reading(**options))
    reread = read_table(content, "table.csv", dataset.reading)
    assert reread.table.equals(dataset.table)
    assert reread.reading == dataset.reading
    return dataset


def get_columns(dataset):
    return dataset.table.astype(object).where(dataset.table.notna(), None).to_dict("list")


def get_notice_codes(dataset):
    return [notice.code for notice in dataset.notices]


def read_column(cells, separator=","):
    rows = [f'row{index}{separator}"{cell}"' for index, cell in enumerate(cells)]
    return read_text("\n".join([f"name{separator}value", *rows]))


def get_error_code(content, **options):
    with pytest.raises(GroupfinderError) as error:
        read_table(content, "file", Reading(**options))
    return error.value.code


def save_workbook(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def build_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def build_zip(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
