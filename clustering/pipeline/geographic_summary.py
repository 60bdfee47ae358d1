"""The locations of the rows, and the geographic centre and extent of each cluster."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.core import NO_CLUSTER, Floats, GroupfinderError, Ints
from clustering.interpretation.cluster_summary import summarise_clusters
from clustering.pipeline.analysis import Analysis
from clustering.preprocessing.coordinate_encoder import are_valid_coordinates
from clustering.spaces.metrics import convert_to_degrees, convert_to_unit_vectors
from clustering.spaces.spherical import GeographicSpace


@dataclass(frozen=True, eq=False)
class GeographicSummary:
    """Covers the samples with valid coordinates, whichever columns were used for clustering."""

    sample_indices: Ints
    degrees: Floats
    labels: Ints
    # The latitude and longitude of each cluster; NaN if none of its rows has coordinates.
    centres: Floats
    # The size and radii of each cluster that has a centre.
    areas: pd.DataFrame


def has_locations(analysis: Analysis) -> bool:
    if not (columns := analysis.prepared.schema.coordinate_columns):
        return False
    is_valid = are_valid_coordinates(analysis.dataset.table[columns].to_numpy())
    return bool(is_valid[analysis.partition.row_labels != NO_CLUSTER].any())


def summarise_locations(analysis: Analysis) -> GeographicSummary:
    if not has_locations(analysis):
        problem = "No row in a group has a latitude and a longitude."
        raise GroupfinderError("no-places", problem, "Say which columns hold the coordinates.")
    prepared, partition = analysis.prepared, analysis.partition
    degrees = analysis.dataset.table[prepared.schema.coordinate_columns].to_numpy()
    degrees = degrees[partition.positions]
    samples = np.flatnonzero(are_valid_coordinates(degrees))
    labels = partition.labels[samples]
    members = samples[labels != NO_CLUSTER]
    located_labels, dense_labels = np.unique(partition.labels[members], return_inverse=True)
    space = GeographicSpace(convert_to_unit_vectors(degrees[members]))
    vectors = analysis.model.centres
    if not isinstance(prepared.space, GeographicSpace):
        vectors = space.fit_centres(dense_labels, len(located_labels))[0]
    distances = space.convert_to_distances(space.compute_squared_residuals(vectors, dense_labels))
    summaries = summarise_clusters(
        dense_labels, distances, lambda indices: prepared.get_sample_names(members[indices])
    )
    centres = np.full((analysis.k, 2), np.nan)
    centres[located_labels] = convert_to_degrees(vectors)
    columns = {
        "Group": located_labels + 1,
        "Group name": [analysis.clusters[label].name for label in located_labels],
        "Places": [summary.size for summary in summaries],
        "Most central place": [summary.representatives[0] for summary in summaries],
        "Mean km from centre": [round(summary.mean_radius, 3) for summary in summaries],
        "Greatest km from centre": [round(summary.radius, 3) for summary in summaries],
        "Latitude": centres[located_labels, 0].round(6),
        "Longitude": centres[located_labels, 1].round(6),
    }
    return GeographicSummary(samples, degrees[samples], labels, centres, pd.DataFrame(columns))
