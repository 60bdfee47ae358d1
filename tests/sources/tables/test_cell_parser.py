"""Number formats, units and missing-value markers."""

import numpy as np
import pytest

from tests.sources.tables.helpers import get_columns, get_notice_codes, read_column


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["0,435", "1,435"], ";", [0.435, 1.435]),
        (["1,435", "12,000.5"], ";", [1435, 12000.5]),
        (["1.435", "12.000,5"], ",", [1435, 12000.5]),
        (["1.234.567", "1.234", "12"], ";", [1234567, 1234, 12]),
        (["1,435", "987"], ",", [1435, 987]),
        (["$2,801", "$85"], ";", [2801, 85]),
        (["1,5", "2.5"], ";", [1.5, 2.5]),
        (["1 234,5", "1\u00a0234", "1\u202f234\u202f567"], ";", [1234.5, 1234, 1234567]),
        (["1'234.50", "1’234", "12,34,567"], ";", [1234.5, 1234, 1234567]),
        (["$54,790,058,957", "-$5", "$-5", "US$ 7", " $ -  "], ",", [54790058957, -5, -5, 7, 0]),
        (["12,50 €", "EUR 3", "5 kr", "1.200,00 zł"], ";", [12.5, 3, 5, 1200]),
        (["76.9%", "5 %", "-0.5%"], ",", [76.9, 5, -0.5]),
        (["(1,234.5)", "($12)", "$ (3)", "7-", "−2", "+3"], ",", [-1234.5, -12, -3, -7, -2, 3]),
        (["1e3", "1.5E-2", ".5", "5.", "１２"], ",", [1000, 0.015, 0.5, 5, 12]),
        (["1,5E-02", "2,0"], ";", [0.015, 2]),
        (["01.5", "02"], ",", [1.5, 2]),
        (["1", "NA", "n/a", "-", "..", "#DIV/0!", "None", "2"], ",", [1, *[None] * 6, 2]),
        (["", "NA"], ",", [None, None]),
    ],
)
def test_number_formats_are_parsed(cells, separator, expected):
    dataset = read_column(cells, separator)
    assert dataset.table["value"].dtype == np.float64
    assert get_columns(dataset)["value"] == expected
    assert dataset.notices == ()


@pytest.mark.parametrize(
    "cells",
    [
        ["02134", "10001"],
        ["00", "10"],
        ["9007199254740993", "12"],
        ["US", "NA", "NO"],
        ["NA", "EU", "APAC"],
        ["2024-01-31", "31.01.2024", "1/2/24", "12:30"],
        ["yes", "no", "TRUE", "None", "-"],
        ["<b>", "{{", "=1+1", "a\\b", "`x`", "O'Neil", "'s", "$x$", "![x](y)"],
        ["1-2", "3-4", "5+"],
        ["two\nlines", "a,b;c\td"],
    ],
)
def test_text_is_unchanged(cells):
    dataset = read_column(cells)
    assert dataset.table["value"].dtype == "str"
    assert get_columns(dataset)["value"] == cells


def test_missing_markers_in_a_text_column():
    assert get_columns(read_column(["YES", "NO", "NA", "", "\\N"]))["value"] == [
        "YES",
        "NO",
        *[None] * 3,
    ]


def test_invisible_differences_are_normalised():
    assert set(read_column(["é b", "e\u0301 b", " é\u00a0b ", "é b\0"] * 20).table["value"]) == {
        "é b"
    }


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0.8 km", "1,207.5 km", "", "12km", "7"], [0.8, 1207.5, None, 12, 7]),
        (["-3,5 °C", "12,25 °C", "n/a"], [-3.5, 12.25, None]),
        (["1 day", "14 days", "3 days"], [1, 14, 3]),
        (["85 m²", "120 m²", "64 m²"], [85, 120, 64]),
        (["12 kg", "500 g", "3 kg"], ["12 kg", "500 g", "3 kg"]),
        (["5 m", "7 ms", "3 m"], ["5 m", "7 ms", "3 m"]),
        (["1 High St", "7 High St", "9 High St"], ["1 High St", "7 High St", "9 High St"]),
        (["2", "3", "4", "3", "1 - Poor"], ["2", "3", "4", "3", "1 - Poor"]),
    ],
)
def test_only_a_common_unit_is_stripped(cells, expected):
    dataset = read_column(cells)
    assert (get_columns(dataset)["value"], get_notice_codes(dataset)) == (expected, [])
