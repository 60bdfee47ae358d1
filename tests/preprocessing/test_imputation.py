"""Imputation of missing values, and exclusion of incomplete rows."""

import numpy as np
import pandas as pd
import pytest

from clustering import analyse
from tests.oracles import are_same_partition
from tests.preprocessing.synthetic_data import ROW_COUNT, TRUE_LABELS, create_rng


def test_each_strategy_imputes_or_excludes_incomplete_rows(numeric_table):
    numeric_table.loc[3, "spend"] = np.nan
    numeric_table.loc[4, ["spend", "income"]] = np.nan
    numeric_table.loc[5] = np.nan
    imputed, dropped = analyse(numeric_table), analyse(numeric_table, gaps="drop")
    exclusions = imputed.prepared.features.rows.exclusions
    excluded_rows = {reason: rows.tolist() for reason, rows in exclusions.items()}
    assert excluded_rows == {"no values": [5], "too few values": [4]}
    assert imputed.prepared.features.values[3, 1] == numeric_table["spend"].median()
    assert "Filled 1 gap " in imputed.notices[-1].text
    assert [row for row, label in enumerate(dropped.labels) if label is None] == [3, 4, 5]
    assert analyse(numeric_table, gaps="zero").prepared.features.values[3, 1] == 0


def test_coordinate_used_as_a_feature_is_imputed_with_the_median(numeric_table):
    numeric_table["latitude"], numeric_table["longitude"] = create_rng().uniform(
        -60, 0, (2, ROW_COUNT)
    )
    numeric_table["longitude"] = numeric_table["longitude"].mask(numeric_table.index == 3)
    result = analyse(numeric_table, columns=["longitude", "spend"])
    assert result.prepared.features.values[3, 0] == numeric_table["longitude"].median()


@pytest.mark.parametrize("true_value", ["x", 1.0])
def test_missing_checkbox_values_mean_false(true_value):
    flags = np.eye(3)[TRUE_LABELS].repeat(2, axis=1)
    result = analyse(pd.DataFrame(flags).map(lambda flag: true_value if flag else np.nan), k=3)
    assert are_same_partition(result.labels, TRUE_LABELS)
