import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from clustering.evaluation.stability import get_stability_notices, measure_stability
from clustering.runtime.limits import STABILITY_ROWS


@given(st.integers(2, 6), st.integers(6, 40), st.integers(0, 999))
def test_stability_is_the_mean_best_jaccard_similarity(k, n, seed):
    rng = np.random.default_rng(seed)
    labels, scores = np.arange(n) % k, [[] for _ in range(k)]

    def fit_resample(rows, seed):
        assert len(set(rows)) == len(rows) >= k
        new_labels = rng.integers(k, size=len(rows))
        for label in set(labels[rows]):
            members = set(rows[labels[rows] == label])
            matches = [set(rows[new_labels == new_label]) for new_label in range(k)]
            scores[label].append(
                max(len(members & match) / len(members | match) for match in matches)
            )
        return new_labels

    stability = measure_stability(labels, fit_resample)
    assert stability == pytest.approx([np.mean(score) for score in scores])


def test_separated_cluster_is_stable_and_halves_of_a_gaussian_are_not():
    values = np.random.default_rng(0).normal(size=(300, 8))
    values[:100, 0] += 20

    def fit_resample(rows, seed):
        return KMeans(3, init=values[[0, 100 + seed, 200 + seed]]).fit_predict(values[rows])

    labels = fit_resample(np.arange(300), 50)
    stability = measure_stability(labels, fit_resample)
    assert stability[labels[0]] == 1
    assert (np.delete(stability, labels[0]) < 0.6).all()


@pytest.mark.parametrize("labels", [[0, 0], [0, 1], [0, 1, 2, 3, 4]])
def test_single_cluster_and_singletons_have_stability_one(labels):
    labels = np.array(labels)
    assert (measure_stability(labels, lambda rows, seed: labels[rows]) == 1).all()


def test_resample_size_is_capped_and_an_unsampled_cluster_gets_nan():
    labels = np.r_[np.arange(999_999) % 2, 2]

    def fit_resample(rows, seed):
        assert len(rows) == STABILITY_ROWS
        return labels[rows]

    np.testing.assert_equal(measure_stability(labels, fit_resample), [1, 1, np.nan])
    notices = get_stability_notices(len(labels), 3)
    assert [notice.code for notice in notices] == ["stability-sampled"]
    assert get_stability_notices(1000, 3) == ()
