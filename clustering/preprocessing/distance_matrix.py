"""A table of pairwise distances, of which one triangle may be empty."""

import numpy as np
import pandas as pd

from clustering.core import Dataset, Settings
from clustering.core.row_index import exclude_rows
from clustering.preprocessing.features import FeatureMatrix
from clustering.preprocessing.schema import ColumnSchema
from clustering.preprocessing.table_encoder import check_magnitude


def find_matrix_columns(table: pd.DataFrame, numeric: list[str]) -> list[str]:
    """Return the columns that form a symmetric matrix with a zero diagonal, if there are such."""
    names = numeric[-len(table) :]
    if len(names) != len(table) or len(table.columns) > len(table) + 2 or len(table) < 3:
        return []
    values = table[names].to_numpy()
    if np.nan_to_num(values.diagonal()).any() or (values < 0).any():
        return []
    symmetric = np.fmax(values, values.T)
    np.fill_diagonal(symmetric, 0)
    is_consistent = np.isclose(values, symmetric, rtol=1e-6, atol=0) | np.isnan(values)
    return names if is_consistent.all() and not np.isnan(symmetric).any() else []


def encode_distance_matrix(
    dataset: Dataset, schema: ColumnSchema, settings: Settings
) -> tuple[None, FeatureMatrix]:
    """There is no encoder, since the matrix says nothing about new rows."""
    values = dataset.table[list(schema.used)].to_numpy(np.float64)
    check_magnitude(values := np.nan_to_num(np.fmax(values, values.T)))
    rows = exclude_rows(dataset.row_ids, {})
    return None, FeatureMatrix(values, rows, schema.used, (None,) * len(values))
