"""The exportable tables of an analysis or a prediction."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustering.core import NO_CLUSTER, Dataset, GroupfinderError
from clustering.core.formatting import deduplicate_names
from clustering.figures.tables import build_profile_table
from clustering.pipeline import Analysis, Placement
from clustering.runtime import limits, memory
from clustering.spaces.base import ALL_ROWS

Result = Analysis | Placement
# Peak memory as a multiple of the table: the raw cells, the file, and the server's send buffers.
_EXPORT_MEMORY_FACTOR = 5


@dataclass(frozen=True)
class Table:
    label: str
    build: Callable[[Analysis], pd.DataFrame]


def get_analysis(result: Result) -> Analysis:
    return result.analysis if isinstance(result, Placement) else result


def build_display_table(analysis: Analysis) -> pd.DataFrame:
    """Return parsed values, which sort numerically, with the cluster columns after the row name."""
    columns = analysis.dataset.table.columns
    table = _append_columns(analysis.dataset.table, _build_cluster_columns(analysis))
    index = int(analysis.prepared.schema.name_column == columns[0])
    return table[[*columns[:index], *table.columns[len(columns) :], *columns[index:]]]


def build_export_table(result: Result, use_raw_cells: bool = True) -> pd.DataFrame:
    """Return the input table, with raw or parsed cells, then the result columns."""
    dataset, columns = result.dataset, _build_result_columns(result)
    if not use_raw_cells:
        return _append_columns(dataset.table, columns)
    required_bytes = _EXPORT_MEMORY_FACTOR * dataset.table_bytes
    free_bytes = limits.MEMORY_BYTES - limits.RESERVED_BYTES - memory.get_resident_bytes()
    if isinstance(result, Analysis) and required_bytes > max(limits.RESERVED_BYTES, free_bytes):
        result.evict_results()
        memory.release_free_memory()
    return _append_columns(read_raw_table(dataset), columns)


def _build_result_columns(result: Result) -> dict[str, Any]:
    if isinstance(result, Placement):
        nearest, distances = pd.array(result.nearest, "Int64"), result.distances.round(6)
        columns = {"Nearest group": nearest, "Distance from its centre": distances}
        return _build_cluster_columns(result) | columns
    partition = result.partition
    scores = partition.rows.expand_values(result.evaluation.silhouettes.scores.round(3), np.nan)
    scores[partition.row_labels == NO_CLUSTER] = np.nan
    return _build_cluster_columns(result) | {"Fit": scores}


def read_raw_table(dataset: Dataset) -> pd.DataFrame:
    if dataset.read_raw_cells is None:
        return dataset.table
    raw_cells = dataset.read_raw_cells()
    # Any further columns are coordinates that were parsed from text.
    return pd.concat([raw_cells, dataset.table.iloc[:, raw_cells.shape[1] :]], axis=1)


def _build_cluster_columns(result: Result) -> dict[str, Any]:
    labels, exclusions = result.partition.row_labels, result.partition.exclusions
    numbers = pd.arrays.IntegerArray(labels + 1, labels == NO_CLUSTER)
    names = pd.array(get_analysis(result).group_names, "str").take(labels, allow_fill=True)
    columns = {"Group": numbers, "Group name": names}
    if exclusions:
        reasons = np.full(len(labels), -1)
        for index, rows in enumerate(exclusions.values()):
            reasons[rows] = index
        columns["Why no group"] = pd.array(list(exclusions), "str").take(reasons, allow_fill=True)
    return columns


def _append_columns(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    # On a collision the new column is renamed, so that an input column "Group" keeps its header.
    headers = deduplicate_names([*table.columns, *columns])[table.shape[1] :]
    return pd.concat([table, pd.DataFrame(columns).set_axis(headers, axis=1)], axis=1)


def _build_coordinate_table(analysis: Analysis) -> pd.DataFrame:
    x, y = analysis.mds.T
    columns = {"Name": pd.array(analysis.names, "str"), "X": x, "Y": y}
    return pd.DataFrame(columns | _build_cluster_columns(analysis))


def _build_distance_table(analysis: Analysis) -> pd.DataFrame:
    if (n := len(analysis.prepared.space)) > limits.MATRIX_ROWS:
        problem = f"The distances between {n:,} rows would be too large a table."
        remedy = f"It can be made for up to {limits.MATRIX_ROWS:,} rows."
        raise GroupfinderError("too-large", problem, remedy)
    names = analysis.prepared.get_sample_names(np.arange(n))
    upper = np.triu(analysis.prepared.space.compute_distances(ALL_ROWS, ALL_ROWS))
    table = pd.DataFrame(upper + upper.T, columns=deduplicate_names(["Name", *names])[1:])
    table.insert(0, "Name", pd.array(names, "str"))
    return table


TABLES = {
    "rows": Table("Rows with their groups", build_export_table),
    "profiles": Table("Group profiles", build_profile_table),
    "mds": Table("MDS coordinates", _build_coordinate_table),
    "distances": Table("Distance matrix", _build_distance_table),
}
