"""Row identity. A sample index counts the rows that remain after exclusions, as a space does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.core.types import NO_CLUSTER, Ints
from clustering.runtime.cached_property import cached_property

# The positions of the excluded rows, by the reason for their exclusion.
Exclusions = dict[str, Ints]


@dataclass(frozen=True, eq=False)
class RowIndex:
    # One per dataset row.
    ids: pd.Index
    # The dataset row of each sample.
    positions: Ints
    exclusions: Exclusions

    def expand_values(self, values: np.ndarray, fill_value: float) -> np.ndarray:
        """Convert one value per sample to one per dataset row."""
        expanded = np.full((len(self.ids), *values.shape[1:]), fill_value)
        expanded[self.positions] = values
        return expanded


def exclude_rows(ids: pd.Index, exclusions: Exclusions) -> RowIndex:
    exclusions = {reason: rows for reason, rows in exclusions.items() if len(rows)}
    positions = np.arange(len(ids))
    if exclusions:
        positions = np.delete(positions, np.concatenate([*exclusions.values()]))
    return RowIndex(ids, positions, exclusions)


@dataclass(frozen=True, eq=False)
class Partition:
    """`labels` has a cluster label from 0, or NO_CLUSTER, for each sample of `rows`."""

    rows: RowIndex
    labels: Ints
    noise_reason: str = "too few neighbours"

    @property
    def positions(self) -> Ints:
        return self.rows.positions

    @cached_property
    def row_labels(self) -> Ints:
        return self.rows.expand_values(self.labels, NO_CLUSTER)

    @property
    def labels_by_id(self) -> pd.Series:
        return pd.Series(self.row_labels, self.rows.ids, copy=False)

    @cached_property
    def cluster_numbers(self) -> list[int | None]:
        """The labels for users: one per dataset row, from 1, and None for no cluster."""
        return [number or None for number in (self.row_labels + 1).tolist()]

    @cached_property
    def exclusions(self) -> Exclusions:
        """Every row without a cluster, noise points included."""
        noise = self.positions[self.labels == NO_CLUSTER]
        return self.rows.exclusions | ({self.noise_reason: noise} if len(noise) else {})


def align_labels(labels_by_id: pd.Series, ids: pd.Index) -> Ints:
    """Look up the label of each ID. An unknown ID gets NO_CLUSTER."""
    return labels_by_id.reindex(ids, fill_value=NO_CLUSTER).to_numpy()


def sample_rows(row_count: int, max_rows: int) -> Ints:
    """Return the sorted indices of a repeatable random sample."""
    if row_count <= max_rows:
        return np.arange(row_count)
    return np.sort(np.random.default_rng(0).choice(row_count, max_rows, replace=False))
