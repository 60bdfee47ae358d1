import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import clustering
from clustering.evaluation.verdict import evaluate_separation
from support.evaluation_datasets import NULL_MODELS, analyse_reference_datasets, generate_blobs
from tests.oracles import get_notice_codes


def compute_verdict(data, labels=None, **settings):
    analysis = clustering.analyse(data, **settings)
    labels = analysis.partition.labels if labels is None else labels
    return evaluate_separation(analysis.prepared.space, labels, analysis.prepared.features)


@pytest.mark.parametrize("name", [name for name in NULL_MODELS if name != "Stretched, cosine"])
@pytest.mark.parametrize("k", [2, 3, 5])
def test_data_without_clusters_is_none(name, k):
    model = NULL_MODELS[name]
    shape = min(model.row_range[1], 250), min(model.column_range[0] + k - 2, model.column_range[1])
    data = model.draw_data(np.random.default_rng(k), shape)
    assert compute_verdict(data, k=k, **model.settings).level == "none"


def test_antipodal_halves_of_an_elongated_cluster_are_weak_under_cosine():
    values = np.random.default_rng(0).normal(size=(500, 4)) * [8, 1, 1, 1]
    assert compute_verdict(values, k=2, distance="cosine").level == "weak"
    values[:, 0] = np.tile([-5, 5], 250) + values[:, 0] / 8
    assert compute_verdict(values, k=2, distance="cosine", scale="none").level == "clear"


@pytest.mark.parametrize("k", [2, 3, 4])
def test_arcs_of_a_uniform_circle_are_none(k):
    values = np.random.default_rng(0).normal(size=(3000, 3))
    assert compute_verdict(values, k=k, distance="pearson", algorithm="kmeans").level == "none"


@given(st.integers(2, 8), st.integers(0, 999))
def test_separated_clusters_are_clear(k, seed):
    verdict = compute_verdict(generate_blobs(6 * np.eye(k), 40, seed), k=k)
    assert (verdict.level, verdict.overlapping_pairs, verdict.notices) == ("clear", (), ())


@pytest.mark.parametrize("distance", ["manhattan", "pearson", "spearman", "cosine", "gower"])
def test_separated_clusters_are_clear_under_every_metric(distance):
    values = generate_blobs(4 * np.repeat(np.eye(3), 4, axis=1), 40)
    assert compute_verdict(values, k=3, distance=distance).level == "clear"


def test_separated_clusters_are_clear_in_every_modality():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(3), 50)
    probabilities = np.where(np.arange(30) % 3 == labels[:, None], 0.8, 0.05)
    is_present = rng.random((150, 30)) < probabilities
    codes = np.where(rng.random((150, 8)) < 0.9, labels[:, None], rng.integers(3, size=(150, 8)))
    points = generate_blobs([[0, 180], [0, 170], [10, 175]], 50)
    tables = {
        "tanimoto": is_present.astype(float),
        "gower": pd.DataFrame(np.array(["red", "green", "blue"])[codes], columns=list("abcdefgh")),
        "great-circle": pd.DataFrame(points, columns=["latitude", "longitude"]),
        "given": cdist(points, points),
    }
    levels = {key: compute_verdict(table, k=3, distance=key).level for key, table in tables.items()}
    assert levels == dict.fromkeys(tables, "clear")


def test_oversplit_clusters_are_weak_and_overlap_only_within_a_true_cluster():
    values = generate_blobs([[0, 0], [9, 9]], 150)
    labels = clustering.analyse(values, k=5).partition.labels
    verdict = compute_verdict(values, labels)
    assert verdict.level == "weak"
    assert len(verdict.overlapping_pairs) == 3
    first_blob = labels[:150]
    for a, b in verdict.overlapping_pairs:
        assert a < b and (a in first_blob) == (b in first_blob)


def test_overlapping_clusters_are_weak():
    values = generate_blobs([[0, 0], [3.5, 0], [0, 12]], 600)
    verdict = compute_verdict(values, np.repeat([0, 1, 2], 600), scale="none")
    assert (verdict.level, verdict.overlapping_pairs) == ("weak", ((0, 1),))


def test_singleton_beside_separated_clusters_is_weak():
    values = np.vstack([generate_blobs([[0, 0], [9, 9]], 50), [[40, 40]]])
    verdict = compute_verdict(values, k=3)
    assert (verdict.level, verdict.overlapping_pairs) == ("weak", ((1, 2),))


def test_duplicate_rows_add_no_evidence():
    values = np.random.default_rng(0).random((30, 2))
    verdict = compute_verdict(np.tile(values, (20, 1)), k=3)
    assert (verdict.level, get_notice_codes(verdict)) == ("none", ["verdict-rows-left-out"])


def test_four_separated_rows_are_weak():
    assert compute_verdict(generate_blobs([[0, 0], [9, 9]], 2), k=2).level == "weak"


@pytest.mark.parametrize(
    ("values", "k"),
    [
        ([[1, 2], [3, 5]], 2),
        ([[1, 2], [3, 5]], 1),
        (generate_blobs([[0, 0]], 300), 300),
        ([[1, 1]] * 40, 2),
    ],
)
def test_untestable_clusterings_are_none(values, k):
    assert compute_verdict(np.array(values, float), k=k).level == "none"


@given(
    st.sampled_from(["euclidean", "manhattan", "pearson", "cosine", "tanimoto", "gower"]),
    st.integers(2, 40),
    st.integers(1, 6),
    st.integers(0, 999),
)
def test_random_labels_are_never_clear_and_the_verdict_is_deterministic(
    distance, row_count, k, seed
):
    rng = np.random.default_rng(seed)
    values = np.vstack([np.eye(3)[0], 1 - np.eye(3)[0], rng.integers(3, size=(row_count - 2, 3))])
    labels = rng.permutation(row_count) % k
    verdict = compute_verdict(values, labels, distance=distance)
    assert verdict.level != "clear"
    assert verdict == compute_verdict(values, labels, distance=distance)
    assert not any(character.isdigit() for character in verdict.reason)


def test_million_rows_are_sampled():
    verdict = compute_verdict(generate_blobs([[0, 0], [6, 6]], 500_000), np.repeat([0, 1], 500_000))
    assert (verdict.level, get_notice_codes(verdict)) == ("clear", ["verdict-sampled"])


def test_verdict_is_correct_with_twenty_thousand_columns():
    values = np.random.default_rng(0).normal(size=(40, 20_000))
    assert compute_verdict(values, k=2, scale="none").level == "none"
    values[:20, :2000] += 1
    assert compute_verdict(values, k=2, scale="none").level == "clear"


def test_reference_datasets_with_classes_are_never_none(reference):
    analyses = analyse_reference_datasets(reference)
    levels = {name: analysis.verdict for name, _, analysis in analyses}
    assert len(levels) == 8
    assert "none" not in levels.values(), levels
    assert levels["S1"] == levels["Unbalance"] == "clear"
