"""The automatic choice of k for every algorithm, from the cuts of a Ward tree."""

from dataclasses import dataclass

import numpy as np

from clustering.algorithms.hierarchical.linkage import LINKAGES, compute_linkage
from clustering.algorithms.hierarchical.tree_cut import cut_tree
from clustering.core import Ints, Notice
from clustering.core.row_index import sample_rows
from clustering.evaluation.density_dip import measure_density_dip
from clustering.evaluation.sampling import draw_evaluation_sample
from clustering.evaluation.separation import measure_neighbour_dips
from clustering.evaluation.silhouette import score_rows
from clustering.preprocessing.features import FeatureMatrix
from clustering.runtime import limits
from clustering.spaces.base import ALL_ROWS, Space
from clustering.spaces.distinct_rows import count_distinct_rows

_ROWS_PER_CLUSTER = 5
_DIP_TEST_ROWS = 4_000
# On unimodal data the silhouette curve is nearly flat, and a smaller k is easier to use.
_SILHOUETTE_TOLERANCE = 0.03

# The labels for each k.
Cuts = dict[int, Ints]


@dataclass(frozen=True)
class KSweep:
    """Scores for each k from 1. The silhouette for k = 1 is 0."""

    k_values: tuple[int, ...]
    # Extrapolated to all rows if the tree is built on a sample.
    sse: tuple[float, ...]
    silhouettes: tuple[float, ...]
    best_k: int
    # The k with the highest silhouette, other than 1 and `best_k`.
    runner_up_k: int | None
    # If False, the silhouette of `best_k` is at or near the maximum.
    is_by_density_dips: bool
    notices: tuple[Notice, ...] = ()


def select_k(space: Space, features: FeatureMatrix | None = None) -> int:
    """Return `sweep_k(space, features).best` without computing the SSE curve."""
    rows, sample, cuts = _cut_ward_tree(space)
    return _find_best_k(space, features, rows, cuts, _score_cuts(sample, cuts))[0]


def sweep_k(space: Space, features: FeatureMatrix | None = None) -> KSweep:
    """Select the largest k whose clusters are separated by density dips, or else by silhouette.

    The silhouette alone prefers a few distant superclusters, and on text it keeps rising with k.
    """
    rows, sample, cuts = _cut_ward_tree(space)
    scores = _score_cuts(sample, cuts)
    best_k, is_by_dips = _find_best_k(space, features, rows, cuts, scores)
    runner_up = max((k for k in cuts if k not in (1, best_k)), key=scores.__getitem__, default=None)
    sse = [sample.fit_centres(labels, k)[1] * len(space) / len(rows) for k, labels in cuts.items()]
    curves = tuple(cuts), tuple(sse), tuple(scores.values())
    return KSweep(*curves, best_k, runner_up, is_by_dips, report_k_sampling(space))


def report_k_sampling(space: Space) -> tuple[Notice, ...]:
    size = _get_sample_size(space)
    text = f"The number of groups was chosen on a sample of {size:,} of {len(space):,} rows."
    return (Notice("k-sampled", text),) if size < len(space) else ()


def _get_sample_size(space: Space) -> int:
    row_budget = max(limits.CHOOSE_K_CELLS // space.points.shape[1], limits.CHOOSE_K_MIN_ROWS)
    return min(limits.CHOOSE_K_ROWS, row_budget)


def _cut_ward_tree(space: Space) -> tuple[Ints, Space, Cuts]:
    rows = sample_rows(len(space), _get_sample_size(space))
    sample, n = space.take_rows(rows), len(rows)
    max_k = min(max(n - 1, 2), max(5, n // _ROWS_PER_CLUSTER), limits.CHOOSE_K_CLUSTERS)
    tree = compute_linkage(sample, LINKAGES["ward"])
    # A sample of near-constant data can miss every row that differs.
    max_k = max(count_distinct_rows(sample, max_k), count_distinct_rows(space, 2))
    return rows, sample, {k: cut_tree(tree, k) for k in range(1, max_k + 1)}


def _score_cuts(sample: Space, cuts: Cuts) -> dict[int, float]:
    """Return each cut's mean silhouette. Cuts are nested, so distances are summed only once."""
    finest_labels = cuts[len(cuts)]
    finest_sums = sample.compute_distances(ALL_ROWS, ALL_ROWS) @ np.eye(len(cuts))[finest_labels]
    first_rows = np.unique(finest_labels, return_index=True)[1]
    scores = {}
    for k, labels in cuts.items():
        sums = finest_sums @ np.eye(k)[labels[first_rows]]
        scores[k] = float(score_rows(sums, np.bincount(labels), labels)[0].mean())
    return scores


def _find_best_k(
    space: Space, features: FeatureMatrix | None, rows: Ints, cuts: Cuts, scores: dict[int, float]
) -> tuple[int, bool]:
    """Return k, and whether density dips alone selected it. `rows` are the tree's leaves."""
    sample = draw_evaluation_sample(space, _DIP_TEST_ROWS, features)
    leaves = sample.rows
    if len(rows) < len(space):
        # Rows outside the tree join their nearest leaf, which adds power for small clusters.
        leaves = space.compute_squared_distances(sample.rows, rows).argmin(axis=1)
    peak_k = max(range(2, len(cuts) + 1), key=scores.__getitem__, default=1)
    for k in range(len(cuts), 1, -1):
        members = [np.flatnonzero(cuts[k][leaves] == label) for label in range(k)]
        # Small clusters cannot reach significance, so visible dips suffice at the silhouette peak.
        if k == peak_k and all(dip.is_visible for dip in measure_neighbour_dips(sample, members)):
            return k, False
        parents = cuts[k - 1][np.unique(cuts[k], return_index=True)[1]]
        a, b = np.flatnonzero(parents == np.bincount(parents).argmax())
        # The latest split is tested strictly, since the other dips are no evidence for it.
        if measure_density_dip(sample, members[a], members[b]).is_significant(strict=True) and all(
            dip.is_significant(strict=False) for dip in measure_neighbour_dips(sample, members)
        ):
            return k, True
    min_score = scores[peak_k] - _SILHOUETTE_TOLERANCE
    return min((k for k in scores if k > 1 and scores[k] > min_score), default=1), False
