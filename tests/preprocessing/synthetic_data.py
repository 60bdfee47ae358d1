"""Synthetic tables: three known clusters, and ratings in long format."""

import numpy as np
import pandas as pd

ROW_COUNT = 60
TRUE_LABELS = np.repeat([0, 1, 2], ROW_COUNT // 3)
RATINGS = pd.DataFrame(
    {"who": list("aaabbbccca"), "film": list("xyzxyzxywx"), "stars": [5, 4, 1, 5, 5, 2, 1, 1, 3, 3]}
)


def create_rng():
    return np.random.default_rng(0)


def build_numeric_table():
    """Return three well separated clusters, in columns of very different scales."""
    noise = create_rng().normal(size=(ROW_COUNT, 3)) * 0.1
    values = (np.eye(3)[TRUE_LABELS] + noise + 2) * [1, 100, 10_000]
    return pd.DataFrame(values, columns=["visits", "spend", "income"])
