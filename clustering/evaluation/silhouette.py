"""Silhouette scores (Rousseeuw, 1987)."""

from dataclasses import dataclass

import numpy as np

from clustering.core import Floats, Ints, Notice
from clustering.runtime import limits
from clustering.spaces.base import Space

_MIN_ROWS_PER_CLUSTER = 10
_BLOCK_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Silhouettes:
    scores: Floats
    # Each row's nearest other cluster by mean distance, or 0 if there is only one cluster.
    neighbour_labels: Ints
    notices: tuple[Notice, ...]


def compute_silhouettes(space: Space, labels: Ints) -> Silhouettes:
    """Above `limits.SILHOUETTE_PAIRS`, score every row against a sample of each cluster."""
    n, sample = len(space), _sample_by_cluster(labels)
    sizes = np.bincount(labels[sample])
    starts = sizes.cumsum() - sizes
    in_sample = np.zeros(n, bool)
    in_sample[sample] = True
    scores, neighbours = np.empty(n), np.empty(n, np.int64)
    step = max(1, _BLOCK_CELLS // len(sample))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        sums = np.add.reduceat(space.compute_distances(rows, sample), starts, axis=1)
        scores[rows], neighbours[rows] = score_rows(sums, sizes, labels[rows], in_sample[rows])
    text = f"Each row's fit was measured against a sample of {len(sample):,} of the {n:,} rows."
    notices = (Notice("fit-sampled", text),) if len(sample) < n else ()
    return Silhouettes(scores, neighbours, notices)


def score_rows(
    distance_sums: Floats, sizes: Ints, labels: Ints, includes_self: np.ndarray | bool = True
) -> tuple[Floats, Ints]:
    """Return silhouettes and neighbour labels, from sums over `sizes` members of each cluster."""
    if len(sizes) == 1:
        return np.zeros(len(labels)), labels
    rows, peer_counts = np.arange(len(labels)), sizes[labels] - includes_self
    within = distance_sums[rows, labels] / np.maximum(peer_counts, 1)
    means = distance_sums / sizes
    means[rows, labels] = np.inf
    neighbours = means.argmin(axis=1)
    between = means[rows, neighbours]
    scale = np.maximum(within, between)
    is_defined = (peer_counts > 0) & (scale > 0)
    return np.divide(between - within, scale, out=np.zeros(len(rows)), where=is_defined), neighbours


def _sample_by_cluster(labels: Ints) -> Ints:
    """Return rows sorted by label. Clusters get equal quotas, since only their means are used."""
    n, sizes = len(labels), np.bincount(labels)
    if n * n <= limits.SILHOUETTE_PAIRS:
        return np.argsort(labels, kind="stable")
    quota = max(_MIN_ROWS_PER_CLUSTER, limits.SILHOUETTE_PAIRS // n // len(sizes))
    shuffled = np.random.default_rng(0).permutation(n)
    rows = shuffled[np.argsort(labels[shuffled], kind="stable")]
    return rows[np.arange(n) - np.repeat(sizes.cumsum() - sizes, sizes) < quota]
