"""Pivoting a long table, and transposing a table."""

import numpy as np
import pandas as pd

from clustering import analyse
from clustering.preprocessing.reshape import suggest_pivot
from clustering.sources.loading import convert_to_dataset
from tests.oracles import get_notice_codes
from tests.preprocessing.synthetic_data import RATINGS


def test_long_table_is_detected_and_pivoted(numeric_table):
    pivot = suggest_pivot(convert_to_dataset(RATINGS).table)
    assert (pivot, suggest_pivot(numeric_table)) == (("who", "film", "stars"), None)
    result = analyse(RATINGS, pivot=pivot)
    expected = RATINGS.pivot_table("stars", "who", "film")
    np.testing.assert_array_equal(result.dataset.table[list(expected)], expected)
    assert result.names == list("abc")
    assert "pivot-averaged" in get_notice_codes(result)


def test_pivot_without_values_gives_a_binary_table():
    result = analyse(RATINGS, pivot=["who", "film"])
    assert result.settings.distance == "tanimoto"
    assert result.dataset.table["w"].tolist() == [0, 0, 1]


def test_transpose_deduplicates_column_names():
    table = pd.DataFrame(
        {"Name": ["id", "id", "Name"], "p": [1, 2, 9], "q": [2, 4, 7], "r": [9, 1, 1]}
    )
    result = analyse(table, transpose=True)
    assert (result.names, result.columns) == (list("pqr"), ["id", "id (2)", "Name (2)"])
