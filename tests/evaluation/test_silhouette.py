import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples
from sklearn.metrics.pairwise import haversine_distances

from clustering.evaluation.silhouette import compute_silhouettes
from clustering.runtime import limits
from clustering.spaces.euclidean import EuclideanSpace
from clustering.spaces.metrics import METRICS
from tests.oracles import get_notice_codes

REFERENCE_METRICS = {
    "euclidean": lambda values: cdist(values, values),
    "manhattan": lambda values: cdist(values, values, "cityblock"),
    "pearson": lambda values: cdist(values, values, "correlation"),
    "cosine": lambda values: cdist(values, values, "cosine"),
    "tanimoto": lambda values: cdist(values != 0, values != 0, "jaccard"),
    "great-circle": lambda values: haversine_distances(np.radians(values)),
    "given": lambda values: values,
}


@given(st.sampled_from(list(REFERENCE_METRICS)), st.integers(2, 6), st.integers(0, 999))
def test_silhouettes_match_scikit_learn(distance, k, seed):
    rng = np.random.default_rng(seed)
    values = rng.uniform(-80, 80, (25, 2 if distance == "great-circle" else 8))
    if distance == "tanimoto":
        values = values.clip(min=0)
    if distance == "given":
        values = cdist(values, values, "chebyshev")
    labels = np.r_[np.arange(k), rng.integers(k - 1, size=25 - k)]
    distances = REFERENCE_METRICS[distance](values)
    np.fill_diagonal(distances, 0)

    silhouettes = compute_silhouettes(METRICS[distance].build_space(values), labels)

    expected = silhouette_samples(distances, labels, metric="precomputed")
    assert silhouettes.scores == pytest.approx(expected, abs=1e-9)
    for row, neighbour in enumerate(silhouettes.neighbour_labels):
        means = {j: distances[row, labels == j].mean() for j in range(k) if j != labels[row]}
        assert means[neighbour] == pytest.approx(min(means.values()))
    assert silhouettes.notices == ()


def test_sampled_silhouettes_include_every_cluster(monkeypatch):
    monkeypatch.setattr(limits, "SILHOUETTE_PAIRS", 600_000)
    labels = np.repeat([0, 1, 2], [1500, 497, 3])
    values = np.random.default_rng(0).normal(size=(2000, 3)) + 4.0 * labels[:, None]
    silhouettes = compute_silhouettes(EuclideanSpace(values), labels)
    assert silhouettes.scores == pytest.approx(silhouette_samples(values, labels), abs=0.08)
    assert (silhouettes.neighbour_labels[labels != 1] == 1).all()
    assert get_notice_codes(silhouettes) == ["fit-sampled"]


@pytest.mark.parametrize(
    ("values", "labels", "expected_neighbours"),
    [
        ([1, 4, 5], [0, 0, 0], [0, 0, 0]),
        ([1, 4, 5], [0, 1, 2], [1, 2, 1]),
        ([7, 7, 7, 7], [0, 0, 1, 1], [1, 1, 0, 0]),
    ],
)
def test_undefined_silhouettes_are_zero(values, labels, expected_neighbours):
    silhouettes = compute_silhouettes(
        EuclideanSpace(np.array(values, float)[:, None]), np.array(labels)
    )
    assert not silhouettes.scores.any()
    assert silhouettes.neighbour_labels.tolist() == expected_neighbours
