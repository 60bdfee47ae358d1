"""Cluster stability (Hennig, 2007), on subsamples in place of bootstrap samples."""

from collections.abc import Callable

import numpy as np

from clustering.core import NO_CLUSTER, Floats, Ints, Notice
from clustering.evaluation.agreement import compute_jaccard_overlaps
from clustering.runtime import limits

_ROWS_PER_CLUSTER = 10
# The expected fraction of the rows that a bootstrap sample contains at least once.
_SAMPLE_FRACTION = 1 - 1 / np.e


def measure_stability(labels: Ints, fit_resample: Callable[[Ints, int], Ints]) -> Floats:
    """Return each cluster's mean Jaccard similarity to its best match, or NaN if never sampled.

    `fit_resample(rows, seed)` labels at least k rows, of which fewer than k may be distinct.
    """
    cluster_count, labels = int(labels.max()) + 1, _label_noise(labels)
    n, k = len(labels), int(labels.max()) + 1
    if k == 1:
        return np.ones(1)
    rng = np.random.default_rng(0)
    totals, rounds = np.zeros(k), np.zeros(k)
    for seed in range(limits.STABILITY_ROUNDS):
        rows = np.sort(rng.choice(n, _get_resample_size(n, k), replace=False))
        new_labels = _label_noise(fit_resample(rows, seed))
        old_labels, _, overlaps = compute_jaccard_overlaps(labels[rows], new_labels)
        np.maximum.at(best_overlaps := np.zeros(k), old_labels, overlaps)
        totals += best_overlaps
        rounds += np.bincount(labels[rows], minlength=k) > 0
    return np.divide(totals, rounds, out=np.full(k, np.nan), where=rounds > 0)[:cluster_count]


def get_stability_notices(row_count: int, k: int) -> tuple[Notice, ...]:
    size = _get_resample_size(row_count, k)
    is_capped = k > 1 and size < round(_SAMPLE_FRACTION * row_count)
    text = f"Stability was measured on samples of {size:,} of the {row_count:,} rows."
    return (Notice("stability-sampled", text),) if is_capped else ()


def _get_resample_size(n: int, k: int) -> int:
    max_rows = max(limits.STABILITY_ROWS, _ROWS_PER_CLUSTER * k)
    return max(k, min(round(_SAMPLE_FRACTION * n), max_rows))


def _label_noise(labels: Ints) -> Ints:
    """Noise points count as one more cluster."""
    return np.where(labels == NO_CLUSTER, labels.max() + 1, labels)
