import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from clustering.projection.classical_mds import compute_classical_mds


@pytest.mark.parametrize("row_count", [30, 400])
@pytest.mark.parametrize("is_condensed", [False, True])
def test_components_equal_pca_in_ascending_order(row_count, is_condensed):
    values = np.random.default_rng(0).normal(size=(row_count, 5)) * [5, 4, 3, 2, 1]
    squared = pdist(values, "sqeuclidean")
    coordinates = compute_classical_mds(squared if is_condensed else squareform(squared), 3)
    expected = PCA(3, svd_solver="full").fit_transform(values)[:, ::-1]
    np.testing.assert_allclose(np.abs(coordinates), np.abs(expected), atol=1e-6)


def test_default_component_count_is_the_rank_of_the_data():
    values = np.random.default_rng(0).normal(size=(30, 4))
    coordinates = compute_classical_mds(squareform(pdist(values, "sqeuclidean")))
    assert coordinates.shape == values.shape
    np.testing.assert_allclose(pdist(coordinates), pdist(values))
