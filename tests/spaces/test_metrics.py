import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import squareform

from clustering import analyse
from clustering.spaces.base import ALL_ROWS
from clustering.spaces.metrics import METRICS
from tests.oracles import (
    NUMERIC_DISTANCES,
    compute_distance_matrix,
    compute_haversine,
    generate_rows,
)


def compute_actual_distances(distance, values):
    return METRICS[distance].build_space(values).compute_distances(ALL_ROWS, ALL_ROWS)


@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
@given(row_count=st.integers(2, 300), seed=st.integers(0, 10**6))
def test_distances_match_scipy(distance, row_count, seed):
    values = generate_rows(distance, row_count, seed)
    space = METRICS[distance].build_space(values)
    expected = compute_distance_matrix(values, distance)
    actual = space.compute_distances(ALL_ROWS, ALL_ROWS)
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-12)
    condensed = space.convert_to_distances(space.compute_squared_pdist())
    np.testing.assert_allclose(condensed, squareform(expected, checks=False), 1e-9, 1e-12)


def test_spearman_gives_tied_values_their_mean_rank():
    values = np.random.default_rng(0).integers(0, 3, (20, 15)).astype(float)
    actual = compute_actual_distances("spearman", values)
    np.testing.assert_allclose(actual, compute_distance_matrix(values, "spearman"), atol=1e-12)


@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_diagonal_is_exactly_zero(distance):
    actual = compute_actual_distances(distance, generate_rows(distance, 200, 1))
    assert not actual.diagonal().any()


def test_close_rows_with_large_offset_avoid_cancellation():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 5)) * 1e-3 + np.repeat([0, 1e6], 20)[:, None]
    actual = compute_actual_distances("euclidean", values)
    np.testing.assert_allclose(actual, compute_distance_matrix(values, "euclidean"), rtol=1e-6)


def test_great_circle_is_accurate_for_close_and_antipodal_locations():
    locations = np.array([[45.5, -122.6], [45.500009, -122.6], [-45.5, 57.4], [90, 0], [90, 77]])
    actual = compute_actual_distances("great-circle", locations)
    np.testing.assert_allclose(
        actual, compute_haversine(locations, locations), rtol=1e-6, atol=1e-9
    )


def test_gower_matches_its_definition():
    table = pd.DataFrame(
        {
            "age": [20, 30, 60, 20],
            "pet": ["cat", "dog", "cat", "cat"],
            "car": ["yes", "no", "no", "yes"],
        }
    )
    space = analyse(table, distance="gower", columns=["age", "pet", "car"]).prepared.space
    actual = space.compute_distances(ALL_ROWS, ALL_ROWS)
    np.testing.assert_allclose(actual[0], [0, (10 / 40 + 1 + 1) / 3, (40 / 40 + 0 + 1) / 3, 0])
