import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.manifold import smacof

from clustering import analyse
from clustering.projection import PROJECTIONS
from clustering.runtime import limits
from tests.oracles import (
    NUMERIC_DISTANCES,
    compute_distance_matrix,
    generate_rows,
    get_notice_codes,
)


def compute_stress(points, distances):
    return np.sqrt(((pdist(points) - distances) ** 2).sum() / (distances**2).sum())


@pytest.mark.parametrize("method", PROJECTIONS)
@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_reported_stress_matches_the_coordinates(distance, method):
    values = generate_rows(distance, 40, 0)
    analysis = analyse(values, distance=distance, mds=method, scale="none")
    distances = squareform(compute_distance_matrix(values, distance), checks=False)
    assert analysis.stress == pytest.approx(compute_stress(analysis.mds, distances))


@pytest.mark.parametrize("row_count", [30, 400])
def test_classical_mds_of_euclidean_distances_equals_pca(row_count):
    values = generate_rows("euclidean", row_count, 1)
    coordinates = analyse(values, mds="classical", scale="none").mds
    expected = PCA(2, svd_solver="full").fit_transform(values)
    np.testing.assert_allclose(np.abs(coordinates), np.abs(expected), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_metric_mds_stress_is_no_worse_than_smacof(seed):
    values = np.random.default_rng(seed).normal(size=(150, 6)) * [3, 2, 1, 1, 1, 1]
    distances = pdist(values)
    initial_points = PCA(2).fit_transform(values)
    expected, _ = smacof(
        squareform(distances), init=initial_points, n_init=1, max_iter=1000, eps=1e-9
    )
    assert analyse(values, scale="none").stress <= compute_stress(expected, distances) * 1.002


@pytest.mark.parametrize("method", PROJECTIONS)
@pytest.mark.parametrize(
    ("row_count", "column_count"), [(2, 1), (3, 2), (50, 1), (200, 1), (200, 2)]
)
def test_planar_data_is_projected_exactly(method, row_count, column_count):
    values = np.random.default_rng(0).normal(size=(row_count, column_count))
    assert compute_stress(analyse(values, mds=method, scale="none").mds, pdist(values)) < 1e-6


@pytest.mark.parametrize("method", PROJECTIONS)
def test_out_of_sample_stress_is_close_to_the_exact_stress(method, monkeypatch):
    values = np.random.default_rng(0).normal(size=(1_200, 5)) * [4, 3, 1, 1, 1]
    exact = analyse(values, mds=method, scale="none")
    assert not exact.prepared.projection.notices
    monkeypatch.setattr(limits, "MDS_ROWS", 400)
    sampled = analyse(values, mds=method, scale="none")
    assert get_notice_codes(sampled.prepared.projection) == ["mds-sampled"]
    assert compute_stress(sampled.mds, pdist(values)) < exact.stress * 1.05
