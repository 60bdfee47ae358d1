"""Precomputed distance matrices as input."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from clustering import analyse
from tests.preprocessing.synthetic_data import ROW_COUNT


def test_lower_triangle_equals_the_full_distance_matrix(numeric_table):
    full_matrix = squareform(pdist(numeric_table))
    lower = np.where(np.tri(ROW_COUNT, dtype=bool), full_matrix, np.nan)
    np.testing.assert_array_equal(analyse(lower).tree, analyse(full_matrix).tree)
