"""A scripted dashboard session that checks its results, for the load test and benchmark.

Each session uploads a synthetic table with known clusters. The file name and every row name carry
a marker that is unique to the table, so data sent to the wrong session is detected.
"""

import io
import re
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clustering.runtime import limits

NO_MEMORY_ALERT = "too little memory"
QUEUE_ALERT = "Waiting"
_MARKER_PATTERN = re.compile(rb"session[0-9a-f]{12}")


class Outcome(Enum):
    COMPLETED = auto()
    ABANDONED = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class MarkedTable:
    marker: str
    true_labels: np.ndarray
    csv_content: bytes

    @property
    def k(self):
        return int(self.true_labels.max()) + 1


def generate_marked_table(table_id, row_count, rng):
    """Generate 3 to 6 well-separated clusters. `table_id` is a unique integer below 2**48."""
    marker, k = f"session{table_id:012x}", int(rng.integers(3, 7))
    labels = np.arange(row_count) % k
    # With 20 columns, the default linkage needs a distance matrix: the most memory-intensive job.
    column_count = 20 if limits.LIGHT_ROWS < row_count <= limits.DEFAULT_TREE_ROWS else 10
    offsets = 12 * (np.arange(column_count) % k == np.arange(k)[:, None])
    centres = offsets + rng.random(column_count)
    values = (centres[labels] + rng.normal(size=(row_count, column_count))).round(3)
    row_numbers = pa.array(np.arange(row_count)).cast(pa.string())
    columns = {"Name": pc.binary_join_element_wise(marker, row_numbers, " ")}
    columns |= {f"m{index}": column for index, column in enumerate(values.T)}
    buffer = io.BytesIO()
    pa.csv.write_csv(pa.table(columns), buffer, pa.csv.WriteOptions(quoting_style="none"))
    return MarkedTable(marker, labels, buffer.getvalue())


def find_markers(content):
    return {marker.decode() for marker in _MARKER_PATTERN.findall(content)}


def upload_table(client, table):
    """Return whether the server accepted `table`."""
    client.switch_page("data")
    client.upload_file(f"{table.marker}.csv", table.csv_content)
    return not client.has_received_alert(NO_MEMORY_ALERT)


def simulate_session(client, table, should_abandon, wait_after_change):
    """Upload `table`, change settings during runs, and check the export. Return the Outcome.

    `wait_after_change()` is called between setting changes. With `should_abandon`, the session ends
    without waiting for its result.
    """
    outcome = _run_steps(client, table, should_abandon, wait_after_change)
    foreign_markers = find_markers(client.received_bytes) - {table.marker}
    assert not foreign_markers, f"{table.marker} received the data of {foreign_markers}."
    return outcome


def _run_steps(client, table, should_abandon, wait_after_change):
    if not upload_table(client, table):
        return Outcome.REJECTED
    client.switch_page("")
    assert client.get_heading().startswith(table.marker)
    # Created first, because an interrupted run may not have sent the widget.
    wrong_k_state = client.create_number_state("Number of groups", table.k + 5)
    true_k_state = client.create_number_state("Number of groups", table.k)
    for state in (client.create_selectbox_state("Algorithm", "Bisecting k-means"), wrong_k_state):
        client.request_rerun(state)
        wait_after_change()
    if should_abandon:
        return Outcome.ABANDONED
    client.request_rerun(true_k_state)
    client.wait_for_run_end(f": {table.k} groups")
    assert client.get_widget("selectbox", "Algorithm").raw_value == "Bisecting k-means"
    _check_export(client.download_file("CSV"), table)
    return Outcome.COMPLETED


def _check_export(content, table):
    assert find_markers(content) == {table.marker}
    options = pa.csv.ConvertOptions(include_columns=["Group"])
    labels = pa.csv.read_csv(io.BytesIO(content), convert_options=options)["Group"].to_numpy()
    label_pairs = set(labels * table.k + table.true_labels)
    message = f"The exported clusters of {table.marker} differ from its true clusters."
    assert len(set(labels)) == len(label_pairs) == table.k, message


def set_cluster_count(client, k):
    client.request_rerun(client.create_number_state("Number of groups", k))
    client.wait_for_run_end(f": {k} groups")
