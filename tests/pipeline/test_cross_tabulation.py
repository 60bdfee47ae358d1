import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clustering import analyse, load
from clustering.pipeline.cross_tabulation import build_cross_table, list_unused_columns


def test_cross_table_of_an_unused_column_matches_pandas():
    shoppers = analyse(load("sample:shoppers"))
    labels = shoppers.partition.row_labels
    assert list_unused_columns(shoppers) == ["Comes by", "Main department"]
    cross_table, column = build_cross_table(shoppers, "Comes by"), shoppers.source.table["Comes by"]
    np.testing.assert_array_equal(cross_table.counts, pd.crosstab(labels, column))
    is_present = column.notna().to_numpy()
    assert cross_table.agreement == pytest.approx(
        adjusted_rand_score(column[is_present], labels[is_present])
    )
