"""Property tests: random tables survive a round trip, and corrupt input never crashes."""

import csv
import io
import random
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustering.core import GroupfinderError, Reading
from clustering.sources.tables import SEPARATORS, delimited, read_table

WORDS = ["Ann", "Lee, Bo", "O'Neil", 'the "A" team', "a;b", "<b>", "{{x", "C:\\x", "Zoë", "北京"]
seeds = st.integers(0, 2**32)


def generate_table(rng):
    row_count = rng.randint(4, 30)
    columns = {"name": [f"{rng.choice(WORDS)} {row}" for row in range(row_count)]}
    for index in range(rng.randint(1, 6)):
        magnitude = 10 ** rng.randint(1, 8)
        values = [rng.randint(-magnitude, magnitude) / 100 for _ in range(row_count)]
        columns[f"measure {index}"] = values
        if index:
            values[rng.randrange(row_count)] = np.nan
    if rng.random() < 0.5:
        columns["kind"] = rng.choices(["red", "dark\nblue", "None"], k=row_count)
    if rng.random() < 0.5:
        columns["zip"] = [f"{rng.randrange(9999):05}" for _ in range(row_count)]
    return pd.DataFrame({name: columns[name] for name in rng.sample(list(columns), len(columns))})


def write_text(table, rng):
    separator = rng.choice(",;\t|")
    symbols = rng.choice([",.", ".,", " ,", "'."])
    template = rng.choice(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:,.2f} €", "{:.2f}%", "{:.10e}"])
    missing = rng.choice(["", "NA", "n/a", "#N/A", "-", "NULL"])

    def format_cell(cell):
        if isinstance(cell, str):
            return cell
        text = template.format(cell).translate(str.maketrans(",.", symbols))
        return missing if np.isnan(cell) else text

    rows = [list(table), *([format_cell(cell) for cell in row] for row in table.to_numpy())]
    if rng.random() < 0.3:
        rows.insert(rng.randint(2, len(rows)), [])
    rows = rng.choice([[], [["Report"]], [["Report for 2024"], []], [["By", "Ann"], []]]) + rows
    rows += rng.choice([[], [["Source: survey"]], [[], ["Figures are rounded"]]])
    if rng.random() < 0.5:
        margin, width = [""] * rng.randint(0, 1), len(table.columns) + rng.randint(0, 2)
        rows = [margin + row + [""] * (width - len(row)) for row in rows]
    csv.writer(
        text := io.StringIO(),
        delimiter=separator,
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(rows)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


def write_workbook(table, rng):
    engine, row, column = rng.choice(["openpyxl", "odf"]), rng.randint(0, 3), rng.randint(0, 2)
    table.to_excel(file := io.BytesIO(), index=False, engine=engine, startrow=row, startcol=column)
    return file.getvalue()


def write_parquet(table, rng):
    return table.to_parquet(compression=rng.choice([None, "snappy"]))


def assert_round_trip(serialise, seed):
    rng = random.Random(seed)
    table = generate_table(rng)
    content = serialise(table, rng)
    dataset = read_table(content, "table")
    pd.testing.assert_frame_equal(dataset.table, table, check_exact=True)
    assert read_table(content, "table", dataset.reading).table.equals(table)


def assert_read_or_rejected(content, reading):
    try:
        table = read_table(content, "file", reading).table
    except GroupfinderError as error:
        assert error.problem and error.remedy
        return
    assert len(table) and table.index.equals(pd.RangeIndex(len(table)))
    assert table.columns.is_unique and all(isinstance(name, str) and name for name in table)
    assert set(map(str, table.dtypes)) <= {"float64", "str"}
    assert not np.isinf(table.select_dtypes("number").to_numpy()).any()


@settings(max_examples=100)
@given(seeds)
def test_text_round_trips(seed):
    assert_round_trip(write_text, seed)


@settings(max_examples=100)
@given(seeds, st.integers(1, 200))
def test_text_round_trips_for_any_margin_size(seed, margin_bytes):
    with patch.object(delimited, "_MARGIN_BYTES", margin_bytes):
        assert_round_trip(write_text, seed)


def test_a_long_table_between_a_title_and_a_note_keeps_its_rows():
    table = pd.DataFrame({"name": [f"Lee, {n}" for n in range(9_000)], "size": np.arange(9_000.0)})
    content = f"Report\n\n{table.to_csv(index=False)}\nSource: survey\n".encode()
    dataset = read_table(content, "table")
    pd.testing.assert_frame_equal(dataset.table, table)
    assert dataset.reading.skip_rows == 2
    assert [notice.code for notice in dataset.notices] == ["title-skipped", "notes-skipped"]


@pytest.mark.parametrize("serialise", [write_workbook, write_parquet])
@settings(max_examples=12)
@given(seeds)
def test_binary_formats_round_trip(serialise, seed):
    assert_round_trip(serialise, seed)


@pytest.mark.parametrize("serialise", [write_text, write_workbook, write_parquet])
@settings(max_examples=20)
@given(seeds)
def test_corrupt_files_are_read_or_rejected(serialise, seed):
    rng = random.Random(seed)
    content = bytearray(serialise(generate_table(rng), rng))
    for _ in range(rng.randint(1, 4)):
        content[rng.randrange(len(content))] = rng.randrange(256)
    assert_read_or_rejected(bytes(content), Reading())


def generate_random_input(rng):
    tokens = [*',,,;\t| "\n\n\n\r.-%$', "1", "25", "2020", "007", "1e999", "a", "Total", "NA", "é"]
    content = "".join(rng.choices(rng.sample(tokens, 10), k=rng.randint(1, 40))).encode()
    row_counts = [None, None, None, 0, 1, 2]
    separator = rng.choice([None] * 9 + list(SEPARATORS))
    skip_rows, header_rows = rng.choice(row_counts), rng.choice(row_counts)
    return content, Reading(separator=separator, skip_rows=skip_rows, header_rows=header_rows)


@settings(max_examples=200)
@given(seeds)
def test_random_text_is_read_or_rejected(seed):
    assert_read_or_rejected(*generate_random_input(random.Random(seed)))
