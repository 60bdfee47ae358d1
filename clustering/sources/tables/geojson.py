"""Reading GeoJSON (RFC 7946) as a table with one row per point."""

import codecs
import json
from typing import Any

import numpy as np
import pandas as pd

from clustering.core import GroupfinderError, Role, Settings
from clustering.core.formatting import deduplicate_names
from clustering.runtime import limits
from clustering.sources.tables.cell_parser import EXACT_INTEGER_LIMIT
from clustering.sources.tables.grid import check_shape, make_empty_error, make_size_error

# A brace alone is ambiguous: RTF starts with one, and so may a CSV header.
SIGNATURES = tuple(
    bom + whitespace + b"{" + next_byte
    for bom in (b"", codecs.BOM_UTF8)
    for whitespace in (b"", b" ", b"\n", b"\r\n")
    for next_byte in (b'"', b" ", b"\t", b"\n", b"\r")
)
_NO_POINT = (np.nan, np.nan)


def read_geojson(content: bytes) -> pd.DataFrame:
    """Return Latitude, Longitude and the properties. Non-point geometries have NaN coordinates."""
    if len(content) > limits.GEOJSON_BYTES:
        raise make_size_error(f"{limits.GEOJSON_BYTES // limits.MB} MB of GeoJSON")
    coordinates: list[tuple[float, float]] = []
    rows: list[dict[str, object]] = []
    keys: dict[str, object] = {}
    character_count = 0
    for feature in _parse_features(content):
        points, cells = _parse_points(feature.get("geometry")), _parse_properties(feature)
        coordinates += points
        rows += [cells] * len(points)
        keys |= cells
        # A MultiPoint repeats its properties, so a small file can expand to a huge table.
        character_count += len(points) * sum(len(str(cell)) for cell in cells.values())
    if not rows:
        raise make_empty_error()
    check_shape(len(rows), len(keys) + 2)
    if character_count > limits.FILE_BYTES:
        raise make_size_error(f"{limits.FILE_BYTES // limits.MB} MB once unpacked")
    if np.isnan(coordinates).all():
        problem = "This GeoJSON file has no points. Lines and areas cannot be grouped."
        remedy = "Export the middle point (centroid) of each shape instead."
        raise GroupfinderError("no-points", problem, remedy)
    names = deduplicate_names(["Latitude", "Longitude", *map(_replace_surrogates, keys)])
    properties = [_build_column([row.get(key) for row in rows]) for key in keys]
    return pd.DataFrame(dict(zip(names, [*np.array(coordinates).T, *properties], strict=True)))


def suggest_settings(table: pd.DataFrame) -> Settings:
    """Cluster by location, even if the features also have numeric properties."""
    names = [name for key in ("name", "title", "place") for name in table if name.lower() == key]
    best = min(names, key=lambda name: table[name].isna().mean() > 0.5, default=None)
    return Settings(distance="great-circle", roles={best: Role.NAME} if best else None)


def _parse_features(content: bytes) -> list[dict[str, Any]]:
    try:
        document = json.loads(content.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        problem = "This file starts like JSON, but is damaged or incomplete."
        remedy = "Export it again, as GeoJSON or CSV."
        raise GroupfinderError("not-a-table", problem, remedy) from None
    match document:
        case {"type": "FeatureCollection", "features": list(features)}:
            return [feature if isinstance(feature, dict) else {} for feature in features]
        case {"type": "Feature"}:
            return [document]
        case {"type": str(), "coordinates": list()}:
            return [{"geometry": document}]
    problem = "This is a JSON file, but not GeoJSON, the only kind that can be read as a table."
    raise GroupfinderError("not-a-table", problem, "Export the data as CSV, Excel or GeoJSON.")


def _parse_points(geometry: object) -> list[tuple[float, float]]:
    match geometry:
        case {"type": "Point", "coordinates": position}:
            return [_parse_position(position)]
        case {"type": "MultiPoint", "coordinates": list(positions)} if positions:
            return list(map(_parse_position, positions))
    return [_NO_POINT]


def _parse_position(position: Any) -> tuple[float, float]:
    """Convert [longitude, latitude, optional altitude] to (latitude, longitude)."""
    try:
        return (float(position[1]), float(position[0])) if type(position) is list else _NO_POINT
    except (TypeError, ValueError, IndexError, OverflowError):
        return _NO_POINT


def _parse_properties(feature: dict[str, Any]) -> dict[str, object]:
    properties = feature.get("properties")
    cells = dict(properties) if isinstance(properties, dict) else {}
    if "id" in feature:
        cells.setdefault("id", feature["id"])
    return {key: _convert_to_scalar(value) for key, value in cells.items()}


def _convert_to_scalar(value: object) -> object:
    if isinstance(value, dict | list):
        try:
            value = json.dumps(value, ensure_ascii=False) if value else None
        except RecursionError:
            return None
    return _replace_surrogates(value) if isinstance(value, str) else value


def _replace_surrogates(text: str) -> str:
    """JSON can escape a lone surrogate, which UTF-8 cannot encode."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _build_column(cells: list[object]) -> pd.Series:
    return pd.Series(cells, dtype=np.float64 if all(map(_fits_float, cells)) else object)


def _fits_float(cell: object) -> bool:
    if type(cell) is int:  # A long ID would lose its last digits.
        return abs(cell) < EXACT_INTEGER_LIMIT
    return cell is None or type(cell) is float
