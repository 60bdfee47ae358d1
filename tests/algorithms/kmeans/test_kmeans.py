from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from clustering import analyse
from clustering.algorithms import ALGORITHMS
from clustering.algorithms.kmeans.initialisation import INITIALISERS
from clustering.algorithms.kmeans.lloyd import run_lloyd_iterations
from clustering.spaces.euclidean import EuclideanSpace
from clustering.spaces.metrics import METRICS
from tests.oracles import (
    NUMERIC_DISTANCES,
    are_same_partition,
    compute_distance_matrix,
    compute_haversine,
    generate_rows,
)

ALGORITHMS_WITH_K = [key for key, algorithm in ALGORITHMS.items() if algorithm.accepts_k]
SEEDS = st.integers(0, 10**6)


def compute_errors(result, values, distance):
    """Compute each row's squared error from each cluster's optimal centre, independently."""
    labels = np.array(result.labels) - 1
    clusters = [np.flatnonzero(labels == label) for label in range(result.k)]
    matrix = compute_distance_matrix(values, distance)
    if distance == "euclidean":
        return cdist(values, [values[rows].mean(axis=0) for rows in clusters]) ** 2
    if distance == "great-circle":
        return compute_haversine(values, result.centres) ** 2
    if distance in ("pearson", "spearman", "cosine"):
        similarities = 1 - matrix
        cosines = [
            similarities[rows].sum(0) / np.sqrt(similarities[np.ix_(rows, rows)].sum())
            for rows in clusters
        ]
        return 2 * (1 - np.array(cosines).T)
    for rows, medoid in zip(clusters, result.model.centres, strict=True):
        errors = (matrix[:, rows] ** 2).sum(axis=1)
        assert errors[medoid] == pytest.approx(errors[rows].min())
    return matrix[:, result.model.centres] ** 2


def run_reference_lloyd(values, centres):
    history = []
    while True:
        squared = cdist(values, centres) ** 2
        labels = squared.argmin(axis=1)
        history.append(squared.min(axis=1).sum())
        means = np.array([values[labels == label].mean(axis=0) for label in range(len(centres))])
        if np.array_equal(means, centres):
            return labels, history
        centres = means


@given(
    row_count=st.integers(20, 400), column_count=st.integers(1, 20), k=st.integers(1, 6), seed=SEEDS
)
@example(row_count=300, column_count=48, k=5, seed=0)
@example(row_count=5_000, column_count=301, k=4, seed=1)
def test_sse_history_matches_reference_lloyd(row_count, column_count, k, seed):
    values = np.random.default_rng(seed).normal(size=(row_count, column_count))
    expected_labels, expected_history = run_reference_lloyd(values, values[:k])
    state, history = run_lloyd_iterations(EuclideanSpace(values).assign_rows(values[:k].copy()))
    np.testing.assert_allclose(history, expected_history, rtol=1e-10)
    np.testing.assert_array_equal(state.labels, expected_labels)


def test_parallel_assignment_matches_scikit_learn():
    values, _ = make_blobs(60_000, 12, centers=8, cluster_std=3, random_state=0)
    expected = KMeans(8, init=values[:8], n_init=1, tol=0).fit(values)
    state, history = run_lloyd_iterations(EuclideanSpace(values).assign_rows(values[:8].copy()))
    np.testing.assert_array_equal(state.labels, expected.labels_)
    assert history[-1] == pytest.approx(expected.inertia_)


@pytest.mark.parametrize(("start", "escape"), list(product(INITIALISERS, [True, False])))
@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
@settings(max_examples=6)
@given(row_count=st.integers(10, 120), k=st.integers(1, 8), seed=SEEDS)
@example(row_count=108, k=3, seed=5)
def test_sse_decreases_until_convergence(distance, start, escape, row_count, k, seed):
    values = generate_rows(distance, row_count, seed)
    options = {"start": start, "escape": escape, "k": k, "seed": seed, "scale": "none"}
    result = analyse(values, algorithm="kmeans", distance=distance, **options)
    assert sorted(set(result.labels)) == list(range(1, k + 1))
    assert (np.diff(result.sse_history) <= 1e-12 * result.sse).all()
    errors = compute_errors(result, values, distance)
    residuals = errors[np.arange(row_count), np.array(result.labels) - 1]
    assert result.sse == result.sse_history[-1] == pytest.approx(residuals.sum())
    np.testing.assert_allclose(residuals, errors.min(axis=1), rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS_WITH_K)
@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_reported_sse_and_sizes_match_labels(algorithm, distance):
    values = generate_rows(distance, 70, 11)
    result = analyse(values, algorithm=algorithm, distance=distance, k=4, scale="none")
    residuals = compute_errors(result, values, distance)[np.arange(70), np.array(result.labels) - 1]
    assert result.sse == pytest.approx(residuals.sum())
    sizes = np.bincount(result.labels)[1:].tolist()
    assert sizes == sorted(sizes, reverse=True) == [cluster.size for cluster in result.clusters]


@pytest.mark.parametrize("algorithm", ALGORITHMS_WITH_K)
def test_geographic_centre_is_a_local_minimum(algorithm):
    locations = np.random.default_rng(0).uniform([0, -100], [75, 20], (200, 2))
    result = analyse(locations, algorithm=algorithm, distance="great-circle", k=1)
    perturbed_centres = result.centres + 0.01 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    assert (compute_haversine(locations, perturbed_centres) ** 2).sum(axis=0).min() > result.sse


def test_local_search_extends_lloyd_history_and_recovers_true_clusters():
    grid = [(x, y) for x in range(0, 50, 10) for y in range(0, 50, 10)]
    values, true_labels = make_blobs(5_000, centers=grid, random_state=0)
    options = {"algorithm": "kmeans", "start": "random", "k": 25, "scale": "none"}
    baseline, improved = analyse(values, escape=False, **options), analyse(values, **options)
    assert improved.sse_history[: -improved.model.local_search_steps] == baseline.sse_history
    assert are_same_partition(improved.labels, true_labels)
    assert not are_same_partition(baseline.labels, true_labels)


def test_seed_determines_sse_history():
    values = generate_rows("euclidean", 100, 0)
    runs = [analyse(values, algorithm="kmeans", k=5, seed=seed).sse_history for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize("distance", NUMERIC_DISTANCES)
def test_centres_of_empty_clusters_are_relocated(distance):
    space = METRICS[distance].build_space(generate_rows(distance, 40, 0))
    # Six identical centres leave five clusters empty.
    centres = space.get_row_centres(np.zeros(6, np.int64))
    state, history = run_lloyd_iterations(space.assign_rows(centres))
    assert np.bincount(state.labels, minlength=6).all()
    assert history == sorted(history, reverse=True)
    assert history[-1] == pytest.approx(space.fit_centres(state.labels, 6)[1])


def test_medoid_of_large_cluster_matches_exhaustive_search():
    values = np.random.default_rng(0).normal(size=(3_000, 4))
    result = analyse(values, algorithm="kmeans", distance="manhattan", k=1, scale="none")
    expected = (compute_distance_matrix(values, "manhattan") ** 2).sum(axis=1).min()
    assert result.sse == pytest.approx(expected)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_sampled_local_search_preserves_small_cluster(distance):
    grid = [(x, y) for x in range(0, 60, 15) for y in range(0, 45, 15)]
    values, true_labels = make_blobs([2_000] * 12 + [4], centers=[*grid, (-90, 15)], random_state=0)
    options = {"algorithm": "kmeans", "start": "random", "k": 13, "scale": "none"}
    results = [analyse(values, distance=distance, seed=seed, **options) for seed in range(5)]
    assert max(result.model.local_search_steps for result in results) == 1
    for result in results:
        assert result.sse_history == sorted(result.sse_history, reverse=True)
        assert are_same_partition(result.labels, true_labels)
