"""The default metric and scaling of each modality."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from clustering import analyse
from tests.preprocessing.synthetic_data import RATINGS, ROW_COUNT, build_numeric_table, create_rng


def test_modality_sets_the_default_metric_and_scaling():
    rng, numeric_table = create_rng(), build_numeric_table()
    responses = np.where(rng.random((ROW_COUNT, 6)) < 0.5, "yes", "no")
    tables = {
        ("euclidean", "standard"): numeric_table,
        ("euclidean", "none"): rng.normal(size=(ROW_COUNT, 3)),
        ("pearson", "none"): rng.poisson(0.7, (ROW_COUNT, 40)) * rng.integers(1, 9, 40),
        ("tanimoto", "none"): rng.integers(0, 2, (ROW_COUNT, 8)),
        ("gower", "none"): responses,
        ("given", "none"): squareform(pdist(numeric_table)),
    }
    for expected, table in tables.items():
        result = analyse(pd.DataFrame(table))
        assert (result.settings.distance, result.settings.scale) == expected
        assert "because" in result.explanation


def test_wide_and_pivoted_tables_are_not_scaled():
    genes = create_rng().lognormal(size=(20, 600)) * create_rng().uniform(1, 100, 600)
    assert analyse(genes[:, :100]).settings.scale == "standard"
    assert analyse(genes).settings.scale == "none"
    assert analyse(RATINGS, pivot=["who", "film", "stars"]).settings.scale == "none"
