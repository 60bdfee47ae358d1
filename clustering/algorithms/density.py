"""HDBSCAN (Campello, Moulavi and Sander, 2013): clusters are dense regions of any shape."""

import numpy as np

from clustering.algorithms.base import AlgorithmSpec, FitContext
from clustering.algorithms.model import ClusterModel
from clustering.core import Ints, Notice
from clustering.core.row_index import sample_rows
from clustering.runtime import limits
from clustering.spaces.base import ALL_ROWS, Space
from clustering.spaces.distinct_rows import count_distinct_rows
from clustering.spaces.euclidean import EuclideanSpace

_MAX_MIN_SAMPLES = 15
# With more columns, every pairwise distance is computed.
_MAX_KD_TREE_COLUMNS = 4


def _fit_model(context: FitContext) -> ClusterModel:
    space, n, notices = context.space, len(context.space), []
    uses_index = isinstance(space, EuclideanSpace) and space.points.shape[1] <= _MAX_KD_TREE_COLUMNS
    sample = sample_rows(n, limits.DENSITY_INDEXED_ROWS if uses_index else limits.DENSITY_ROWS)
    min_size = (context.settings.min_size or 0) * n // context.total_rows * len(sample) // n
    labels = np.empty(n, np.int64)
    labels[sample] = _run_hdbscan(space.take_rows(sample), min_size, uses_index)
    if len(sample) < n:
        others = np.setdiff1d(np.arange(n), sample, assume_unique=True)
        labels[others] = labels[space.find_nearest_rows(others, sample)[0]]
        text = f"Dense areas were found in {len(sample):,} of the {n:,} rows; "
        notices.append(Notice("density-sampled", text + "the rest follow their nearest."))
    centres, sse = space.fit_centres_without_noise(labels)
    return ClusterModel(labels, sse, centres, notices=tuple(notices))


def _run_hdbscan(space: Space, min_size: int, uses_index: bool) -> Ints:
    from hdbscan import HDBSCAN

    size = int(np.clip(min_size, 2, len(space)))
    if count_distinct_rows(space, 2) > 1:
        for allow_single_cluster in (False, True):
            estimator = HDBSCAN(
                size,
                min_samples=min(size, _MAX_MIN_SAMPLES, len(space) - 1),
                metric="euclidean" if uses_index else "precomputed",
                allow_single_cluster=allow_single_cluster,
                approx_min_span_tree=False,
                core_dist_n_jobs=1,
            )
            values = space.points
            if not uses_index:
                values = np.sqrt(space.compute_squared_distances(ALL_ROWS, ALL_ROWS))
            # Identical points have infinite density.
            with np.errstate(divide="ignore", invalid="ignore"):
                labels = estimator.fit_predict(values)
            if labels.max() >= 0:
                return labels.astype(np.int64)
    return np.zeros(len(space), np.int64)


SPEC = AlgorithmSpec(
    "Density (HDBSCAN)",
    "Finds crowded areas of any shape, and leaves stray rows in no group.",
    _fit_model,
    options=("min_size",),
    implied_by=("min_size",),
    choose_defaults=lambda n: {"min_size": min(max(n // 50, min(5, max(2, n // 3))), 1_000)},
    accepts_k=False,
)
