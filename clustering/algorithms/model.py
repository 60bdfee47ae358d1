"""Fitted cluster models, which predict the clusters of new points."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from clustering.core import NO_CLUSTER, Floats, Ints, Notice, Split
from clustering.core.row_index import sample_rows
from clustering.runtime import limits
from clustering.spaces.base import Centres, Space

# A point beyond this multiple of its nearest cluster's radius gets no cluster.
_MAX_RADIUS_RATIO = 1.25


class Prediction(NamedTuple):
    labels: Ints
    # The nearest cluster and the distance from its centre, also where the label is NO_CLUSTER.
    nearest_labels: Ints
    distances: Floats


@dataclass(frozen=True, eq=False)
class ClusterModel:
    """Predicts by the nearest labelled point, which suits clusters of any shape."""

    labels: Ints
    sse: float
    centres: Centres
    sse_history: tuple[float, ...] | None = None
    # How many values at the end of `sse_history` come from local search, not from iterations.
    local_search_steps: int = 0
    splits: tuple[Split, ...] | None = None
    notices: tuple[Notice, ...] = ()

    def predict(self, training_space: Space, points: Floats) -> Prediction:
        """The model does not hold its training space, so that it is small enough to cache."""
        space = type(training_space)(np.vstack([training_space.points, points]))
        new_rows = np.arange(len(training_space), len(space))
        members = np.flatnonzero(self.labels != NO_CLUSTER)
        centres = space.fit_centres_without_noise(self.labels)[0]
        nearest = self._assign_labels(space, centres, members, new_rows)
        labels = np.concatenate([np.maximum(self.labels, 0), nearest])
        distances = space.convert_to_distances(space.compute_squared_residuals(centres, labels))
        # The quantile is a lower bound, since a cluster of one or two points has almost no radius.
        radii = np.full(len(centres), np.quantile(distances[members], 0.9))
        np.maximum.at(radii, labels[members], distances[members])
        is_inside = distances[new_rows] <= _MAX_RADIUS_RATIO * radii[nearest] + 1e-9
        return Prediction(np.where(is_inside, nearest, NO_CLUSTER), nearest, distances[new_rows])

    def _assign_labels(self, space: Space, centres: Centres, members: Ints, rows: Ints) -> Ints:
        sample = members[sample_rows(len(members), limits.DEFAULT_TREE_ROWS)]
        return self.labels[space.find_nearest_rows(rows, sample)[0]]

    def relabel_by_size(self) -> Self:
        """Give label 0 to the largest cluster. Ties are ordered by their first row."""
        sizes = np.bincount(self.labels + 1)[1:]
        # NO_CLUSTER indexes the last element of `first_rows` and of `new_labels`.
        first_rows = np.full(len(sizes) + 1, len(self.labels))
        np.minimum.at(first_rows, self.labels, np.arange(len(self.labels)))
        order = np.lexsort((first_rows[:-1], -sizes))
        new_labels = np.append(np.argsort(order), NO_CLUSTER)

        def relabel_split(split: Split) -> Split:
            sides = (new_labels[list(side)].tolist() for side in (split.first, split.second))
            return Split(*sorted(tuple(sorted(side)) for side in sides))

        splits = self.splits and tuple(map(relabel_split, self.splits))
        labels = new_labels[self.labels]
        return replace(self, labels=labels, centres=self.centres[order], splits=splits)


class CentroidModel(ClusterModel):
    """Predicts by the nearest centre."""

    def _assign_labels(self, space: Space, centres: Centres, members: Ints, rows: Ints) -> Ints:
        return space.assign_rows(centres).labels[rows]
