"""Column types, the decimal mark, and the notices about them."""

import pytest

from tests.sources.tables.helpers import get_columns, get_notice_codes, read_column, read_text


def test_spelling_variants_are_kept_and_reported():
    cells = ["Male", "Female"] * 4 + ["male"]
    dataset = read_column(cells)
    assert get_columns(dataset)["value"] == cells
    assert get_notice_codes(dataset) == ["two-spellings"]
    assert "“Male” / “male” in value" in dataset.notices[0].text


def test_invalid_numbers_become_missing_and_are_reported():
    dataset = read_column(["1", "2", "about 3", "4", "inf"])
    assert get_columns(dataset)["value"] == [1, 2, None, 4, None]
    assert get_notice_codes(dataset) == ["stray-words"]
    assert "“about 3” (row 4, value)" in dataset.notices[0].text


def test_a_mixed_column_stays_text_and_is_reported():
    cells = ["1", "2", "3", "4", "5+", "5+", "5+"]
    dataset = read_column(cells)
    assert get_columns(dataset)["value"] == cells
    assert get_notice_codes(dataset) == ["mixed-column"]


@pytest.mark.parametrize(
    ("text", "detected", "decimal", "overridden"),
    [
        ("n\tv\na\t1,234\nb\t5", 1234, ",", 1.234),
        ("n;v\na;1,234\nb;5", 1.234, ".", 1234),
        ("n;v\na;1.234\nb;5", 1.234, ",", 1234),
        ("n;v;x;y\na;1.234;0,5;0.5\nb;5;1,5;1.5", 1.234, ",", 1234),
    ],
)
def test_an_ambiguous_decimal_mark_is_reported_and_can_be_overridden(
    text, detected, decimal, overridden
):
    dataset = read_text(text)
    assert dataset.table["v"][0] == detected
    assert get_notice_codes(dataset) == ["decimal-guessed"]
    assert "(row 2, v)" in dataset.notices[0].text
    assert read_text(text, decimal=decimal).table["v"][0] == overridden


def test_other_columns_resolve_an_ambiguous_decimal_mark():
    dataset = read_text("n;people;share\na;1.234;0,5\nb;12.500;0,25")
    assert get_columns(dataset)["people"] == [1234, 12500]
    assert dataset.notices == ()


def test_integer_row_names_stay_text():
    dataset = read_text('"","x"\n"1",2.5\n"2",3.5')
    assert get_columns(dataset) == {"Name": ["1", "2"], "x": [2.5, 3.5]}
