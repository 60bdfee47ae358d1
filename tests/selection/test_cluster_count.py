import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import load_wine
from sklearn.metrics import silhouette_score

import clustering
from clustering.selection.cluster_count import select_k, sweep_k
from clustering.spaces.euclidean import EuclideanSpace
from support.evaluation_datasets import generate_blobs
from tests.oracles import get_notice_codes


def test_curves_match_scipy_and_scikit_learn():
    values = generate_blobs(9 * np.eye(3), 20)
    sweep, tree = sweep_k(EuclideanSpace(values)), linkage(values, "ward")
    assert sweep.k_values == tuple(range(1, 13))
    for k, sse, silhouette in zip(sweep.k_values, sweep.sse, sweep.silhouettes, strict=True):
        labels = fcluster(tree, k, "maxclust")
        means = pd.DataFrame(values).groupby(labels).transform("mean").to_numpy()
        assert sse == pytest.approx(((values - means) ** 2).sum())
        assert silhouette == pytest.approx(silhouette_score(values, labels) if k > 1 else 0)
    assert sweep.best_k == 3
    assert sweep.runner_up_k == sweep.k_values[np.argsort(sweep.silhouettes)[-2]]
    assert sweep.notices == ()


@given(st.integers(2, 10), st.integers(0, 999))
def test_separated_clusters_are_counted(k, seed):
    space = EuclideanSpace(generate_blobs(7 * np.eye(k), 30, seed))
    assert select_k(space) == sweep_k(space).best_k == k


def test_density_dips_override_a_silhouette_that_prefers_superclusters():
    sweep = sweep_k(EuclideanSpace(generate_blobs([[0, 0], [0, 8], [100, 0], [100, 8]], 50)))
    assert (sweep.best_k, sweep.runner_up_k, sweep.is_by_density_dips) == (4, 2, True)


def test_silhouette_selects_k_for_clusters_too_small_for_the_dip_test():
    assert select_k(EuclideanSpace(generate_blobs(12 * np.eye(4), 3))) == 4


@pytest.mark.parametrize(
    ("values", "ks", "best", "runner_up"),
    [
        ([1, 2], (1, 2), 2, None),
        ([3, 3, 3], (1,), 1, None),
        ([1, 4, 5], (1, 2), 2, None),
        ([0] * 10 + [5] * 10 + [11] * 10, (1, 2, 3), 3, 2),
    ],
)
def test_k_never_exceeds_the_distinct_row_count(values, ks, best, runner_up):
    sweep = sweep_k(EuclideanSpace(np.array(values, float)[:, None]))
    assert (sweep.k_values, sweep.best_k, sweep.runner_up_k) == (ks, best, runner_up)


def test_one_distinct_row_outside_the_sample_gives_two_clusters():
    values = np.zeros((200_000, 1))
    values[7] = 1
    assert select_k(EuclideanSpace(values)) == 2


def test_million_rows_are_sampled_and_the_sse_is_extrapolated():
    sweep = sweep_k(EuclideanSpace(generate_blobs([[0, 0], [0, 8], [8, 0], [8, 8]], 250_000)))
    assert sweep.best_k == 4
    assert sweep.sse[3] == pytest.approx(2_000_000, rel=0.1)
    assert get_notice_codes(sweep) == ["k-sampled"]


@pytest.mark.parametrize(
    ("name", "expected_ks"), [("s1", {15}), ("unbalance", {8}), ("iris", {2, 3})]
)
@pytest.mark.parametrize("seed", range(3))
def test_k_of_reference_datasets_is_independent_of_row_order(reference, name, expected_ks, seed):
    table = pd.read_csv(reference / f"benchmarks/{name}.tsv", sep="\t").drop(columns="label")
    assert clustering.analyse(table.sample(frac=1, random_state=seed)).k in expected_ks


def test_wine_dataset_has_three_clusters():
    assert clustering.analyse(load_wine().data).k == 3
