from itertools import product

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from clustering import analyse
from tests.oracles import are_same_partition, generate_rows


def compute_sse(values):
    return ((values - values.mean(axis=0)) ** 2).sum()


def compute_max_gain(values):
    """Return the largest SSE decrease of any two-way split, by exhaustive search."""
    masks = [np.array([False, *bits]) for bits in product([False, True], repeat=len(values) - 1)]
    split_errors = [compute_sse(values[mask]) + compute_sse(values[~mask]) for mask in masks[1:]]
    return max((compute_sse(values) - error for error in split_errors), default=0)


def fit_bisecting(values, k):
    return analyse(values, algorithm="bisecting", k=k, scale="none")


@pytest.mark.parametrize("seed", range(8))
def test_each_split_maximises_sse_decrease(seed):
    values = np.random.default_rng(seed).normal(size=(11, 2))
    history = fit_bisecting(values, 5).sse_history
    assert history[0] == pytest.approx(compute_sse(values))
    for k in range(1, 5):
        labels = np.array(fit_bisecting(values, k).labels)
        gain = max(compute_max_gain(values[labels == label]) for label in range(1, k + 1))
        assert history[k - 1] - history[k] == pytest.approx(gain)


def test_splits_list_final_labels_of_each_side():
    values = generate_rows("euclidean", 90, 0)
    result = fit_bisecting(values, 6)
    labels, history = result.partition.labels, result.sse_history
    leaves = {tuple(range(6))}
    for step, split in enumerate(result.model.splits, start=1):
        leaves.remove(tuple(sorted(split.first + split.second)))
        leaves |= {split.first, split.second}
        expected = sum(compute_sse(values[np.isin(labels, leaf)]) for leaf in leaves)
        assert history[step] == pytest.approx(expected)
    assert len(leaves) == 6


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_sampled_trials_recover_large_clusters(distance):
    values, true_labels = make_blobs(9_000, centers=[(0, 0), (30, 0), (100, 0)], random_state=0)
    result = analyse(values, algorithm="bisecting", distance=distance, k=3, scale="none")
    assert are_same_partition(result.labels, true_labels)


def test_single_distinct_row_outside_sample_is_separated():
    values = np.zeros((50_000, 1))
    values[12_345] = 1
    assert fit_bisecting(values, 2).labels.index(2) == 12_345
