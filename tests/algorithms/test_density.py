import numpy as np
import pytest
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from clustering import analyse
from clustering.exports.tables import build_display_table
from clustering.runtime import limits
from tests.oracles import NUMERIC_DISTANCES, are_same_partition, generate_rows, get_notice_codes


@pytest.fixture
def moons():
    values, true_labels = make_moons(400, noise=0.04, random_state=0)
    return np.vstack([values, [[5, 5], [-4, 6], [6, -4]]]), true_labels


def test_non_convex_clusters_are_recovered_and_outliers_are_noise(moons):
    values, true_labels = moons
    result = analyse(values, algorithm="density", scale="none", min_size=20)
    assert are_same_partition(result.labels[:400], true_labels)
    assert result.labels[400:] == [None] * 3
    assert "rows-in-no-group" in get_notice_codes(result)
    assert build_display_table(result)["Why no group"].tolist()[400:] == ["too few neighbours"] * 3
    means = [values[np.array(result.labels) == label].mean(axis=0) for label in (1, 2)]
    np.testing.assert_allclose(result.centres, means)


@pytest.mark.parametrize(("distance", "column_count"), [("euclidean", 2), ("manhattan", 8)])
def test_labels_match_scikit_learn(distance, column_count):
    values, _ = make_blobs(500, column_count, centers=4, cluster_std=0.8, random_state=3)
    # scikit-learn includes the row itself in min_samples.
    expected = HDBSCAN(10, 11, metric=distance, copy=True).fit_predict(values)
    result = analyse(values, algorithm="density", distance=distance, scale="none", min_size=10)
    assert adjusted_rand_score(expected, result.partition.labels) > 0.99


@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
@pytest.mark.parametrize("row_count", [3, 60])
def test_every_metric_yields_a_cluster(distance, row_count):
    result = analyse(generate_rows(distance, row_count, 0), algorithm="density", distance=distance)
    assert len(result.clusters) == result.k == len(result.evaluation.stability) >= 1


def test_labels_are_extended_from_sample_above_row_limit(moons, monkeypatch):
    values, true_labels = moons
    monkeypatch.setattr(limits, "DENSITY_INDEXED_ROWS", 300)
    result = analyse(values[:400], algorithm="density", scale="none", min_size=20)
    assert adjusted_rand_score(true_labels, result.partition.labels) > 0.98
    assert "density-sampled" in get_notice_codes(result)


def test_uniform_data_has_verdict_none_despite_excluded_noise_points():
    values = np.random.default_rng(0).uniform(size=(600, 2))
    result = analyse(values, algorithm="density", min_size=8, k=3)
    assert result.k > 1
    assert result.verdict == "none"
    assert "setting-ignored" in get_notice_codes(result)
