"""Bisecting k-means: repeatedly apply the two-way split that lowers the total SSE most."""

from typing import NamedTuple

import numpy as np

from clustering.algorithms.base import AlgorithmSpec, FitContext
from clustering.algorithms.kmeans.initialisation import initialise_kmeans_plus_plus
from clustering.algorithms.kmeans.lloyd import run_lloyd_iterations, run_trial_iterations
from clustering.algorithms.kmeans.split_candidates import find_split_candidates
from clustering.algorithms.model import ClusterModel
from clustering.core import Ints, Split
from clustering.spaces.base import Centres, Space
from clustering.spaces.distinct_rows import count_distinct_rows
from clustering.spaces.medoids import MedoidSpace

# Trial splits run on a sample of this many rows or this many cells, whichever is larger.
_TRIAL_ROWS, _TRIAL_CELLS = 1_500, 80_000
# Candidates are ranked by their means, which is less reliable for medoids, so more are tried.
_MEAN_CANDIDATES, _MEDOID_CANDIDATES = 2, 8
# In a large cluster, the last iterations of a split move few rows and barely lower the SSE.
_LARGE_CLUSTER_TOLERANCE = 5e-6


class _Cluster(NamedTuple):
    rows: Ints
    sse: float
    centre: Centres


def _fit_model(context: FitContext) -> ClusterModel:
    """Requires at least k distinct rows. A seed gives the same first splits for every k."""
    space, rng = context.space, np.random.default_rng(context.settings.seed or 0)
    labels = np.zeros(len(space), np.int64)
    centre, sse = space.fit_centres(labels, 1)
    clusters = [_Cluster(np.arange(len(space)), sse, centre)]
    children: dict[int, list[_Cluster]] = {}
    history, parents = [sse], []
    while len(clusters) < context.k:
        parent, max_gain = -1, -np.inf
        for label, cluster in sorted(enumerate(clusters), key=lambda item: -item[1].sse):
            # A split gains at most its cluster's SSE, so the remaining clusters cannot do better.
            if cluster.sse <= max_gain:
                break
            if label not in children:
                children[label] = _split_cluster(space, cluster.rows, rng)
            gain = cluster.sse - sum(child.sse for child in children[label])
            if children[label] and gain > max_gain:
                parent, max_gain = label, gain
        clusters[parent], new_cluster = children.pop(parent)
        labels[new_cluster.rows] = len(clusters)
        clusters.append(new_cluster)
        parents.append(parent)
        history.append(sum(cluster.sse for cluster in clusters))
    centres = np.concatenate([cluster.centre for cluster in clusters])
    return ClusterModel(labels, history[-1], centres, tuple(history), splits=_list_splits(parents))


def _split_cluster(space: Space, rows: Ints, rng: np.random.Generator) -> list[_Cluster]:
    """Return the two child clusters, or an empty list if `rows` are all identical."""
    subset = space.take_rows(rows) if len(rows) < len(space) else space
    if count_distinct_rows(subset, 2) < 2:
        return []
    tolerance = _LARGE_CLUSTER_TOLERANCE if len(subset) > _TRIAL_ROWS else 0.0
    state, _ = run_lloyd_iterations(subset.assign_rows(_initialise_split(subset, rng)), tolerance)
    centres, errors = state.compute_cluster_errors()
    centres = space.map_subset_centres(centres, rows)
    return [_Cluster(rows[state.labels == j], errors[j], centres[j : j + 1]) for j in (0, 1)]


def _initialise_split(space: Space, rng: np.random.Generator) -> Centres:
    rows, sample = np.arange(len(space)), space
    sample_size = max(_TRIAL_ROWS, _TRIAL_CELLS // space.points.shape[1])
    if len(space) > sample_size:
        rows = np.sort(rng.choice(len(space), sample_size, replace=False))
        sample = space.take_rows(rows)
    max_count = _MEDOID_CANDIDATES if isinstance(space, MedoidSpace) else _MEAN_CANDIDATES
    candidates = find_split_candidates(sample.points, max_count, rng)
    if not candidates:  # The sample contains only identical rows.
        return initialise_kmeans_plus_plus(space, 2, rng)
    initial_centres = [sample.compute_centres(labels, 2) for labels in candidates]
    trials = [run_trial_iterations(sample, centres) for centres in initial_centres]
    return space.map_subset_centres(min(trials, key=lambda trial: trial.sse).centres, rows)


def _list_splits(parents: list[int]) -> tuple[Split, ...]:
    """Split i created cluster i + 1. Iterating in reverse collects each side's final labels."""
    leaves: dict[int, tuple[int, ...]] = {label: (label,) for label in range(len(parents) + 1)}
    splits = []
    for child, parent in reversed(list(enumerate(parents, start=1))):
        splits.append(Split(leaves[parent], leaves[child]))
        leaves[parent] += leaves[child]
    return tuple(reversed(splits))


SPEC = AlgorithmSpec(
    "Bisecting k-means",
    "Starts with one group and keeps making the split that helps most.",
    _fit_model,
    options=("seed",),
)
