"""Latitude and longitude as features. Rows without valid coordinates are excluded."""

from dataclasses import dataclass, replace

import numpy as np

from clustering.core import Dataset, Floats, Settings
from clustering.core.row_index import exclude_rows
from clustering.preprocessing.features import FeatureMatrix, report_exclusions
from clustering.preprocessing.schema import ColumnSchema


@dataclass(frozen=True)
class CoordinateEncoder:
    columns: tuple[str, ...]

    def transform(self, dataset: Dataset) -> FeatureMatrix:
        degrees = dataset.table[list(self.columns)].to_numpy(np.float64)
        is_missing = np.isnan(degrees).any(axis=1)
        exclusions = {
            "no coordinates": np.flatnonzero(is_missing),
            "impossible coordinates": np.flatnonzero(~is_missing & ~are_valid_coordinates(degrees)),
        }
        rows = exclude_rows(dataset.row_ids, exclusions)
        values = degrees[rows.positions] if rows.exclusions else degrees
        return FeatureMatrix(values, rows, self.columns, (None, None))


def fit_coordinate_encoder(
    dataset: Dataset, schema: ColumnSchema, settings: Settings
) -> tuple[CoordinateEncoder, FeatureMatrix]:
    encoder = CoordinateEncoder(schema.used)
    features = encoder.transform(dataset)
    return encoder, replace(features, notices=report_exclusions(dataset, schema, features.rows))


def are_valid_coordinates(degrees: Floats) -> np.ndarray:
    latitude, longitude = degrees.T
    return (np.abs(latitude) <= 90) & (longitude >= -180) & (longitude <= 360)
