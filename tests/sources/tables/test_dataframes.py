"""DataFrames and Parquet files."""

from decimal import Decimal

import numpy as np
import pandas as pd

from clustering.sources.tables import convert_dataframe, read_table
from tests.sources.tables.helpers import get_notice_codes


def convert_to_table(frame):
    return convert_dataframe(frame, "").table


def test_a_dataframe_and_its_parquet_file_give_float_and_string_columns():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], dtype="Int64"),
            "id": [2**60 + 1, 5],
            "ok": [True, False],
            "kind": pd.Categorical(["a", None]),
            "day": pd.to_datetime(["2024-01-31", None]),
            "price": [Decimal("1.50"), None],
            "typed": ["$5", "7"],
            "ratio": [np.inf, 0.5],
        },
        index=pd.Index(["x", "y"], name="who"),
    )
    for dataset in convert_dataframe(frame, "frame"), read_table(frame.to_parquet(), "a.parquet"):
        assert dataset.table.astype(object).fillna("missing").to_dict("list") == {
            "who": ["x", "y"],
            "count": [1, "missing"],
            "id": [str(2**60 + 1), "5"],
            "ok": ["True", "False"],
            "kind": ["a", "missing"],
            "day": ["2024-01-31", "missing"],
            "price": [1.5, "missing"],
            "typed": [5, 7],
            "ratio": ["missing", 0.5],
        }
        assert set(map(str, dataset.table.dtypes)) == {"str", "float64"}
        assert get_notice_codes(dataset) == ["infinite-values"]
    assert np.isinf(frame["ratio"].iloc[0])


def test_column_labels_and_the_index_become_unique_names():
    assert list(convert_to_table(pd.DataFrame(np.eye(2)))) == ["Column 1", "Column 2"]
    assert list(convert_to_table(pd.DataFrame(np.eye(3), columns=["a", "a", 7]))) == [
        "a",
        "a (2)",
        "7",
    ]
    filtered = convert_to_table(pd.DataFrame({"a": [1, 2, 3]}).iloc[[0, 2]])
    assert filtered.to_dict("list") == {"Name": ["0", "2"], "a": [1, 3]}
    assert convert_to_table(pd.DataFrame({"a": ["x"], "b": [1]}).iloc[:0]).shape == (0, 2)
