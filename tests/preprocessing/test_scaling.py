"""Column scalers, and the notices about dominant columns and rows."""

import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale, robust_scale

from clustering import analyse
from clustering.preprocessing.scaling import SCALERS
from tests.oracles import get_notice_codes


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("standard", lambda table: (table - table.mean()) / table.std()),
        ("robust", robust_scale),
        ("range", minmax_scale),
        ("log", lambda table: (np.log(table) - np.log(table).mean()) / np.log(table).std()),
    ],
)
def test_scalers_match_reference_implementations(numeric_table, scale, expected):
    np.testing.assert_allclose(
        SCALERS[scale].fit_transform(numeric_table.to_numpy()), expected(numeric_table), atol=1e-12
    )


@pytest.mark.parametrize("scale", SCALERS)
def test_scalers_preserve_order_within_columns(scale):
    values = np.array(
        [[-5, 0, 0, 3, 0.01], [-0.5, 0, 0.2, 3, 0.5], [0.5, 0, 1, 3, 2], [9, 4, 7, 3, 9]]
    )
    scaled = SCALERS[scale].fit_transform(values)
    np.testing.assert_array_equal(
        np.sign(np.diff(scaled, axis=0)), np.sign(np.diff(values, axis=0))
    )


def test_robust_scaler_falls_back_to_the_deviation_for_a_negligible_iqr():
    values = np.array([[1e-300], [1e-250], [1e-220], [1e-200], [0.5]])
    np.testing.assert_allclose(
        SCALERS["robust"].fit_transform(values)[-1], 0.5 / values.std(ddof=1)
    )


def test_dominant_column_or_outlier_is_reported(numeric_table):
    assert get_notice_codes(analyse(numeric_table)) == []
    assert "“income”" in analyse(numeric_table, scale="none").notices[0].text
    numeric_table.loc[17] *= 100
    (notice,) = analyse(numeric_table).notices
    assert notice.code == "outliers-dominate"
    assert "Row 18," in notice.text
