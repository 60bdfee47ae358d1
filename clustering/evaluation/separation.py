"""Connected components of clusters, where neighbours are connected unless a dip separates them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from clustering.core import Floats, Ints
from clustering.evaluation.density_dip import MIN_CLUSTER_SIZE, DensityDip, measure_density_dip
from clustering.evaluation.sampling import EvaluationSample
from clustering.spaces.base import ALL_ROWS, Rows
from clustering.spaces.euclidean import EuclideanSpace

# Every merge compares all pairs of clusters, so the smallest beyond this count are not tested.
_MAX_TESTED_CLUSTERS = 100
_NEIGHBOUR_COUNT = 3

Component = tuple[int, ...]
Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Separation:
    """A pair of components is identified by the labels of their two closest clusters."""

    component_count: int
    merged_pairs: list[Pair]
    # Merged without a test, since one of the two clusters was too small.
    untested_pairs: list[Pair]
    dips: dict[Pair, DensityDip]


def measure_neighbour_dips(sample: EvaluationSample, members: list[Ints]) -> Iterator[DensityDip]:
    """Yield the closest pair first. `members` has each cluster's indices in `sample.points`."""
    if not all(map(len, members)):
        yield DensityDip()
        return
    distances = _compute_centroid_distances(sample, members)
    for a, b in _find_neighbours(distances, [(index,) for index in range(len(members))]).values():
        yield measure_density_dip(sample, members[a], members[b])


def find_components(sample: EvaluationSample, labels: Ints) -> Separation:
    """Merge the neighbours with the least significant dip, until every dip is significant.

    Pairwise tests are not enough: a third cluster can occupy the dip between two others, and
    fragments of true clusters can be too small to show the dip between their unions.
    `labels` has one label per row of `sample.points`.
    """
    tested_labels, members, untested_pairs = _merge_small_clusters(sample, labels)
    distances = _compute_centroid_distances(sample, members)

    @cache
    def measure_dip(*sides: Component) -> DensityDip:
        indices = (np.concatenate([members[cluster] for cluster in side]) for side in sides)
        return measure_density_dip(sample, *indices)

    components: list[Component] = [(cluster,) for cluster in range(len(members))]
    merged_pairs = []
    while True:
        neighbours = _find_neighbours(distances, components)
        dips = {pair: measure_dip(*sides) for sides, pair in neighbours.items()}
        connected = [pair for pair in dips if not dips[pair].is_significant(strict=len(dips) == 1)]
        if not connected:
            break
        a, b = max(connected, key=lambda pair: dips[pair].p_value)
        merged_pairs.append((tested_labels[a], tested_labels[b]))
        union = tuple(sorted(components[a] + components[b]))
        components = [union if component[0] in union else component for component in components]
    dips = {(tested_labels[a], tested_labels[b]): dip for (a, b), dip in dips.items()}
    return Separation(len(set(components)), merged_pairs, untested_pairs, dips)


def _merge_small_clusters(
    sample: EvaluationSample, labels: Ints
) -> tuple[list[int], list[Ints], list[Pair]]:
    """Merge each into the nearest large cluster. Return the labels, members and merged pairs."""
    unique_labels, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    members = np.split(np.argsort(clusters, kind="stable"), sizes.cumsum()[:-1])
    large_count = np.clip(np.count_nonzero(sizes >= MIN_CLUSTER_SIZE), 1, _MAX_TESTED_CLUSTERS)
    large = np.sort(np.argsort(-sizes, kind="stable")[:large_count])
    targets = large[_compute_centroid_distances(sample, members, large).argmin(axis=1)]
    targets[large] = large
    pairs = np.sort(np.column_stack([unique_labels, unique_labels[targets]]), axis=1).tolist()
    members = [np.flatnonzero(targets[clusters] == cluster) for cluster in large]
    return unique_labels[large].tolist(), members, [(a, b) for a, b in pairs if a != b]


def _compute_centroid_distances(
    sample: EvaluationSample, members: list[Ints], targets: Rows = ALL_ROWS
) -> Floats:
    centroids = np.array([sample.points[indices].mean(axis=0) for indices in members])
    return EuclideanSpace(centroids).compute_squared_distances(ALL_ROWS, targets)


def _find_neighbours(
    distances: Floats, components: list[Component]
) -> dict[tuple[Component, Component], Pair]:
    """Map pairs of neighbouring components to their two closest clusters, closest pair first."""
    neighbours: dict[tuple[Component, Component], Pair] = {}
    degrees = dict.fromkeys(components, 0)
    rows, columns = np.triu_indices(len(distances), 1)
    order = np.argsort(distances[rows, columns], kind="stable")
    for a, b in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        first, second = sorted((components[a], components[b]))
        needs_neighbour = min(degrees[first], degrees[second]) < _NEIGHBOUR_COUNT
        if needs_neighbour and first != second and (first, second) not in neighbours:
            neighbours[first, second] = a, b
            degrees[first] += 1
            degrees[second] += 1
    return neighbours
