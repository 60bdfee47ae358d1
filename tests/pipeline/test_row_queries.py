import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform

from clustering import analyse, load
from clustering.pipeline.row_queries import build_subset, find_neighbours, search_rows
from support.evaluation_datasets import generate_grid_blobs


def test_search_finds_rows_by_name_and_neighbours_match_scipy():
    countries = analyse(load("sample:countries"))
    matches = search_rows(countries, " niger")
    assert countries.prepared.get_sample_names(matches) == ["Niger", "Nigeria"]
    sample_index = search_rows(countries, "Norway")[0]
    values = countries.prepared.compute_scaled_values()
    distances = cdist(values[[sample_index]], values)[0]
    neighbours, neighbour_distances = find_neighbours(countries, sample_index)
    assert neighbours.tolist() == distances.argsort()[1:11].tolist()
    np.testing.assert_allclose(neighbour_distances, distances[neighbours])


@pytest.mark.parametrize("as_distances", [False, True])
def test_subset_is_clustered_independently_and_keeps_its_row_names(as_distances):
    blobs = generate_grid_blobs()
    analysis = analyse(squareform(pdist(blobs)) if as_distances else blobs, scale="none", k=2)
    indices = np.flatnonzero(analysis.partition.labels == 0)
    subset = analyse(build_subset(analysis, indices), k=2)
    assert subset.names == analysis.prepared.get_sample_names(indices)
    np.testing.assert_allclose(subset.tree, analyse(blobs[indices], scale="none").tree)
