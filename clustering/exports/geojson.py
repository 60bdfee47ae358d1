"""Locations and their clusters as GeoJSON (RFC 7946)."""

import io
import json
from typing import Any

import numpy as np
import pandas as pd

from clustering.core import Floats, GroupfinderError
from clustering.exports.delimited import list_row_chunks
from clustering.exports.tables import build_export_table
from clustering.pipeline import Analysis
from clustering.pipeline.geographic_summary import has_locations, summarise_locations
from clustering.preprocessing.coordinate_encoder import are_valid_coordinates
from clustering.runtime import limits

# A feature's geometry and cluster properties take about as many bytes as this many cells.
_OVERHEAD_CELLS = 8


def encode_geojson(analysis: Analysis) -> bytes:
    """Encode one feature per row. A row without valid coordinates has a null geometry.

    Cluster centres and extents go in the foreign member "groups", so that every feature is a row.
    """
    table, areas = analysis.dataset.table, summarise_locations(analysis).areas
    if not supports_geojson(analysis):
        max_rows = limits.EXPORT_GEOJSON_CELLS // (table.shape[1] + _OVERHEAD_CELLS)
        problem = f"{len(table):,} places are too many for GeoJSON: the limit is {max_rows:,}."
        raise GroupfinderError("too-large", problem, "Save them as CSV instead.")
    degrees = table[analysis.prepared.schema.coordinate_columns].to_numpy()
    rows, content = build_export_table(analysis, use_raw_cells=False), io.BytesIO()
    clusters = _encode_json(_convert_to_records(areas))
    content.write(b'{"type": "FeatureCollection", "groups": %b, "features": [' % clusters)
    for chunk in list_row_chunks(rows):
        features = _build_features(degrees[chunk], rows.iloc[chunk])
        content.write(b", " * bool(chunk.start) + _encode_json(features)[1:-1])
    content.write(b"]}")
    return content.getvalue()


def supports_geojson(analysis: Analysis) -> bool:
    row_count, column_count = analysis.dataset.table.shape
    cell_count = row_count * (column_count + _OVERHEAD_CELLS)
    return has_locations(analysis) and cell_count <= limits.EXPORT_GEOJSON_CELLS


def _encode_json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode()


def _build_features(degrees: Floats, rows: pd.DataFrame) -> list[dict[str, Any]]:
    longitudes = np.where(degrees[:, 1] > 180, (degrees[:, 1] - 360).round(10), degrees[:, 1])
    pairs = np.column_stack([longitudes, degrees[:, 0]]).tolist()
    geometries = [
        {"type": "Point", "coordinates": pair} if is_valid else None
        for pair, is_valid in zip(pairs, are_valid_coordinates(degrees), strict=True)
    ]
    return [
        {"type": "Feature", "geometry": geometry, "properties": record}
        for geometry, record in zip(geometries, _convert_to_records(rows), strict=True)
    ]


def _convert_to_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
