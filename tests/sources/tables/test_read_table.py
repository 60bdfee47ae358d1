"""Reading options, size limits, unreadable files and the reference files."""

import gzip

import numpy as np
import pandas as pd
import pytest

from clustering.core import GroupfinderError, Reading
from clustering.runtime import limits
from clustering.sources.tables import read_table
from tests.sources.tables.helpers import (
    CLEAN,
    SHEET_ROWS,
    build_workbook,
    build_zip,
    get_error_code,
    read_text,
    save_workbook,
)


def test_detected_options_can_be_overridden():
    assert list(read_text(CLEAN, header_rows=0).table) == ["Column 1", "Column 2", "Column 3"]
    assert list(read_text(CLEAN, skip_rows=1, header_rows=1).table) == ["Ann", "31", "1.5"]
    assert len(read_text(CLEAN, skip_rows=2).table) == 2
    assert list(read_text(CLEAN, separator="none").table) == ["name,age,score"]
    assert read_table(b"n,v\n\x8e,1", "", Reading(encoding="mac-roman")).table["n"][0] == "é"


def test_invalid_options_are_rejected():
    content = "a,b\né,2\n".encode("cp1252")
    assert get_error_code(content, encoding="utf-8") == "wrong-encoding"
    assert get_error_code(content, encoding="rot13") == "bad-reading"
    assert get_error_code(content, separator="ab") == "bad-reading"
    assert get_error_code(content, skip_rows=-1) == "bad-reading"
    assert get_error_code(content, skip_rows=9) == "no-rows"
    assert get_error_code(content, header_rows=9) == "no-rows"


def test_raw_cells_are_unparsed():
    dataset = read_table(b"Prices\n\nitem;cost\ntea; 1,50 $\n\nmilk;n/a\njam;2\n", "prices.csv")
    assert dataset.read_raw_cells().to_dict("list") == {
        "item": ["tea", "milk", "jam"],
        "cost": [" 1,50 $", "n/a", "2"],
    }


@pytest.mark.parametrize("cell", ["1", '"1"'])
@pytest.mark.parametrize("limit", ["TABLE_ROWS", "TABLE_COLUMNS", "TABLE_CELLS", "FILE_BYTES"])
def test_size_limits_are_inclusive(monkeypatch, limit, cell):
    content = ("a,b,c\n" + f"{cell},5,2\n" * 500).encode()
    size = {"TABLE_ROWS": 500, "TABLE_COLUMNS": 3, "TABLE_CELLS": 1500, "FILE_BYTES": len(content)}
    monkeypatch.setattr(limits, limit, size[limit])
    assert read_table(content, "a.csv").table.shape == (500, 3)
    monkeypatch.setattr(limits, limit, size[limit] - 1)
    assert get_error_code(content) == "too-large"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b" \n\r\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"name,age\n", "no-rows"),
        (b"Staff\n\nname,age\n", "no-rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(50), "not-a-table"),
        (b"%PDF-1.4\n1 0 obj\n<< >>\nendobj\n", "not-a-table"),
        (b"<!DOCTYPE html><table><tr><td>1</td></tr></table>", "not-a-table"),
        (b'[{"a": 1},\n{"a": 2}]', "not-a-table"),
        (np.random.default_rng(0).bytes(5_000), "not-a-table"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0), "not-a-table"),
        (build_zip({"a.csv": "a,b\n1,2\n"}), "not-a-table"),
        (save_workbook(build_workbook(Data=SHEET_ROWS))[:-100], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged"),
        (pd.DataFrame({"a": [1]}).to_parquet()[:-20], "damaged"),
        (pd.DataFrame({"a": ["é"]}).to_parquet().replace("é".encode(), b"\xff\xff"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_content_is_rejected(content, code):
    assert get_error_code(content) == code


@pytest.mark.parametrize(
    ("path", "row_count", "numeric_count", "text_count", "header_rows"),
    [
        ("book/blogdata.txt", 99, 706, 1, 1),
        ("book/zebo.txt", 35, 500, 1, 1),
        ("book/testSet.txt", 80, 2, 0, 0),
        ("book/testSet2.txt", 60, 2, 0, 0),
        ("book/places.txt", 69, 2, 3, 0),
        ("book/portlandClubs.txt", 69, 0, 3, 0),
        ("tables/USArrests.csv", 50, 4, 1, 1),
        ("tables/eurodist.txt", 21, 21, 1, 0),
        ("tables/penguins.csv", 344, 5, 3, 1),
        ("tables/penguins_raw.csv", 344, 7, 10, 1),
        ("tables/mtcars.csv", 32, 11, 1, 1),
        ("tables/winequality-red.csv", 1599, 12, 0, 1),
        ("tables/Temp_Tunisie.csv", 16, 14, 2, 1),
        ("tables/ozone.txt", 112, 11, 3, 1),
        ("tables/world_bank.csv", 264, 60, 4, 1),
        ("tables/rc_two_cats.txt", 38, 29, 2, 3),
        ("tables/all_aml_train.gct", 7129, 38, 2, 1),
        ("tables/HouseVotes84.csv", 435, 1, 16, 1),
        ("tables/World_development_mesurement.xlsx", 2704, 24, 1, 1),
        ("tables/car_data_gbk.csv", 31, 4, 1, 1),
        ("tables/movie_rating.csv", 31, 1, 2, 1),
        ("geo/quakes.csv", 1000, 6, 0, 1),
        ("geo/earthquakes-23k.csv", 23412, 3, 1, 1),
        ("geo/zipcodes.csv", 42049, 2, 4, 1),
        ("geo/openflights_airports.dat", 7698, 5, 9, 0),
        ("benchmarks/birch1.tsv", 100_000, 3, 0, 1),
        ("benchmarks/u1060.tsv", 1060, 2, 0, 1),
        ("text/bbc_news.csv", 2225, 0, 3, 1),
    ],
)
def test_reference_files_have_the_expected_shape(
    reference, path, row_count, numeric_count, text_count, header_rows
):
    dataset = read_table((reference / path).read_bytes(), path)
    dtypes = list(map(str, dataset.table.dtypes))
    counts = len(dataset.table), dtypes.count("float64"), dtypes.count("str")
    assert counts == (row_count, numeric_count, text_count)
    assert dataset.reading.header_rows == header_rows


def test_reference_files_have_the_expected_values(reference):
    def load_table(path):
        return read_table((reference / path).read_bytes(), path).table

    assert load_table("tables/Temp_Tunisie.csv").set_index("Name").loc["Bizerte", "Janv"] == 12.3
    assert load_table("tables/ozone.txt")["maxO3"][0] == 87
    assert load_table("tables/World_development_mesurement.xlsx")["GDP"][0] == 54_790_058_957
    assert load_table("tables/world_bank.csv").select_dtypes("number").isna().all(axis=1).sum() == 6
    lines = (reference / "book/blogdata.txt").read_text().splitlines()[1:]
    expected = [line.split("\t")[0].strip() for line in lines]
    assert list(load_table("book/blogdata.txt")["Blog"]) == expected


@pytest.mark.parametrize("option", ["skip_rows", "header_rows"])
def test_a_negative_row_count_is_named_in_the_error(option):
    with pytest.raises(GroupfinderError, match=f"{option} is -2"):
        read_text(CLEAN, **{option: -2})
