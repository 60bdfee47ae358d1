"""Agreement between two labellings of the same rows."""

import numpy as np

from clustering.core import NO_CLUSTER, Floats, Ints

# The minimum adjusted Rand index for each description.
_AGREEMENT_LEVELS = (
    (1.0, "the same"),
    (0.9, "almost the same"),
    (0.65, "largely the same"),
    (0.3, "partly the same"),
    (0.05, "mostly different"),
    (-np.inf, "unrelated"),
)


def compute_adjusted_rand(counts: Ints) -> float:
    """Score a contingency table: 1 if identical, about 0 if random (Hubert and Arabie, 1985)."""
    totals = (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    shared_pairs, row_pairs, column_pairs, all_pairs = (np.sum(n * (n - 1.0)) / 2 for n in totals)
    expected = row_pairs * column_pairs / max(all_pairs, 1)
    maximum = (row_pairs + column_pairs) / 2
    return float((shared_pairs - expected) / (maximum - expected)) if maximum > expected else 1.0


def compute_jaccard_overlaps(first: Ints, second: Ints) -> tuple[Ints, Ints, Floats]:
    """Return the labels and the similarity of each pair of clusters that share a row."""
    # Sparse, since k can be in the thousands.
    is_labelled, width = (first != NO_CLUSTER) & (second != NO_CLUSTER), int(second.max()) + 1
    pairs, shared = np.unique(first[is_labelled] * width + second[is_labelled], return_counts=True)
    first_labels, second_labels = np.divmod(pairs, width)
    sizes = np.bincount(first + 1)[first_labels + 1] + np.bincount(second + 1)[second_labels + 1]
    return first_labels, second_labels, shared / (sizes - shared)


def describe_agreement(rand_index: float) -> str:
    return next(text for min_index, text in _AGREEMENT_LEVELS if rand_index >= min_index)


def match_labels(labels: Ints, target: Ints) -> tuple[Ints, Ints]:
    """Return the contingency table, and `labels` renumbered for maximum agreement with `target`."""
    counts = build_contingency_table(labels, target)
    return counts, find_best_matching(counts)[labels]


def build_contingency_table(labels: Ints, target: Ints, min_clusters: int = 0) -> Ints:
    """The table is square, and is padded with zeros to `min_clusters` rows."""
    k = max(min_clusters, int(labels.max(initial=0)) + 1, int(target.max(initial=0)) + 1)
    return np.bincount(labels * k + target, minlength=k * k).reshape(k, k)


def find_best_matching(counts: Ints) -> Ints:
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(counts, maximize=True)[1]
