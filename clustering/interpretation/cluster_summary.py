"""The summary of a cluster that every view displays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clustering.core import Floats, Ints

_MAX_REPRESENTATIVES, _MAX_OUTLIERS = 5, 3


@dataclass(frozen=True)
class ClusterSummary:
    number: int
    size: int
    # The names of the rows nearest to the centre, and of the farthest among the other rows.
    representatives: tuple[str, ...]
    outliers: tuple[str, ...]
    # The sample index of each representative.
    representative_indices: tuple[int, ...]
    # The mean and the maximum distance from the centre.
    mean_radius: float
    radius: float
    name: str = ""
    colour_index: int = 0
    description: str = ""

    @property
    def title(self) -> str:
        return f"{self.number}. {self.name}"


def summarise_clusters(
    labels: Ints, centre_distances: Floats, get_names: Callable[[Ints], list[str]]
) -> list[ClusterSummary]:
    """`name`, `colour_index` and `description` keep their defaults."""
    # Noise points sort first, and are dropped.
    members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels + 1).cumsum()[:-1])[1:]
    ranked = [rows[np.argsort(centre_distances[rows], kind="stable")] for rows in members]
    representatives = [rows[:_MAX_REPRESENTATIVES] for rows in ranked]
    outliers = [rows[_MAX_REPRESENTATIVES:][::-1][:_MAX_OUTLIERS] for rows in ranked]
    named_rows = np.concatenate(representatives + outliers)
    names = dict(zip(named_rows.tolist(), get_names(named_rows), strict=True))
    return [
        ClusterSummary(
            number=label + 1,
            size=len(rows),
            representatives=tuple(names[row] for row in representatives[label]),
            outliers=tuple(names[row] for row in outliers[label]),
            representative_indices=tuple(representatives[label].tolist()),
            mean_radius=float(centre_distances[rows].mean()),
            radius=float(centre_distances[rows[-1]]),
        )
        for label, rows in enumerate(ranked)
    ]
