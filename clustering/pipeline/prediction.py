"""New rows, transformed by the fitted stages and labelled by the fitted model."""

from dataclasses import dataclass

import numpy as np

from clustering.core import Dataset, Floats, Notice
from clustering.core.formatting import format_count
from clustering.core.row_index import Partition
from clustering.pipeline.analysis import Analysis
from clustering.preprocessing.row_names import get_row_names


@dataclass(frozen=True, eq=False)
class Placement:
    """Lists and arrays have one item per row of `dataset`."""

    analysis: Analysis
    dataset: Dataset
    partition: Partition
    names: list[str]
    # A cluster number from 1, also for a row that is too far from that cluster to be labelled.
    nearest: list[int | None]
    distances: Floats
    notices: list[Notice]

    @property
    def labels(self) -> list[int | None]:
        return self.partition.cluster_numbers

    @property
    def group_names(self) -> list[str]:
        return self.analysis.group_names


def predict_rows(analysis: Analysis, source: Dataset) -> Placement:
    prepared = analysis.prepared
    dataset, rows, points = prepared.transform(source)
    prediction = analysis.model.predict(prepared.space, points)
    partition = Partition(rows, prediction.labels, noise_reason="no group near")
    return Placement(
        analysis,
        dataset,
        partition,
        get_row_names(dataset.table, prepared.schema),
        Partition(rows, prediction.nearest_labels).cluster_numbers,
        rows.expand_values(prediction.distances, np.nan),
        _collect_notices(dataset, partition, prepared.schema.used),
    )


def _collect_notices(dataset: Dataset, partition: Partition, used: tuple[str, ...]) -> list[Notice]:
    notices, table = list(dataset.notices), dataset.table
    cells = table.loc[partition.positions, table.columns.isin(used)]
    if missing_count := int(cells.isna().to_numpy().sum()):
        text = f"Filled {format_count(missing_count, 'gap')} as they were filled in the rows that "
        notices.append(Notice("gaps-filled", text + "formed the groups."))
    for reason, rows in partition.exclusions.items():
        text = f"Not placed, for having {reason}: {format_count(len(rows), 'row')}."
        notices.append(Notice("rows-not-placed", text))
    return notices
