"""Detection of a table's latitude and longitude columns, from their headers and values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustering.core import Dataset, Floats, Ints, Notice, Role
from clustering.core.formatting import deduplicate_names, format_list, truncate_text
from clustering.preprocessing.coordinate_encoder import are_valid_coordinates
from clustering.preprocessing.position_parser import normalise_cell, parse_angle, parse_position
from clustering.preprocessing.role_inference import infer_roles
from clustering.preprocessing.row_names import format_row_list
from clustering.preprocessing.schema import ColumnSchema

_LATITUDES = """lat latitude latitud latitudine latitute lattitude decimallatitude reclat intptlat
    breitengrad breedtegraad breddegrad leveysaste enlem lintang широта 纬度 緯度 위도"""
_LONGITUDES = """lon long lng longitude longitud longitudine longitute longtitude decimallongitude
    reclong intptlon intptlong längengrad laengengrad lengtegraad længdegrad lengdegrad pituusaste
    boylam bujur долгота 经度 経度 經度 경도"""
# These also mean width and length, or a position on any grid. Axis 0 is latitude.
_AMBIGUOUS = {"y": 0, "x": 1, "breite": 0, "länge": 1, "szerokość": 0, "długość": 1}
_AXES = dict.fromkeys(_LATITUDES.split(), 0) | dict.fromkeys(_LONGITUDES.split(), 1) | _AMBIGUOUS
_DIRECTIONS = {"n", "s", "e", "w", "north", "south", "east", "west"}
_UNITS = _DIRECTIONS | {"deg", "degrees", "dd"}
_GEOGRAPHIC_HEADER = re.compile(r"\b(?:wgs|4326|gps|geo|geogr\w*)\b")
_ADDRESS_HEADER = re.compile(r"\b(?:add?resse?|street|city|zip|zipcode|postcode|plz|ort)\b")
_BOTH_AXES = re.compile(r"\blat[a-z]* ?(?:and )?(?:lon|lng)|\b(?P<lon>lon|lng)[a-z]* ?(?:and )?lat")
_POSITION = re.compile(r"\b(?:[ck]oord|geo|gps|location|position|posici|ubicaci|координат|坐标)")
_UNNAMED = re.compile(r"Column \d+")
_WORD = re.compile(r"[A-ZÄ]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
# A WKT point, or angles with hemispheres: a position whatever the header is.
_EXPLICIT_CELL = re.compile(r".{0,12}POINT|(?=.*\d)(?=.*[°.])(?=.*\b[NS]|.*\d[NS]).*[EW]")
_SAMPLE_SIZE, _TEXT_SAMPLE_SIZE = 200, 12
_WIDE_TABLE_COLUMNS = 20

# The lower-case words of each column's header.
_Headers = dict[str, list[str]]


class _Candidate(NamedTuple):
    columns: tuple[str, ...]
    degrees: Floats
    is_parsed: bool

    def format_columns(self) -> str:
        return format_list([f"“{truncate_text(name)}”" for name in self.columns])


def detect_coordinates(dataset: Dataset) -> Dataset:
    """Set the latitude and longitude roles in `dataset.defaults`, if the table has coordinates."""
    roles = dataset.defaults.roles or {}
    if dataset.feeds or Role.LATITUDE in roles.values() or Role.LONGITUDE in roles.values():
        return dataset
    names = [name for name in dataset.table.columns.tolist() if name not in roles]
    headers = {name: " ".join(_WORD.findall(name)).lower().split() for name in names}
    projected = None
    for candidate in _find_candidates(dataset.table, headers) if headers else ():
        degrees = candidate.degrees
        if not len(present := degrees[np.isfinite(degrees).all(axis=1) & degrees.any(axis=1)]):
            continue
        is_valid, is_valid_swapped = map(are_valid_coordinates, (present, present[:, ::-1]))
        if (is_valid | is_valid_swapped).mean() >= 0.1:
            return _assign_roles(dataset, candidate, _should_swap_axes(is_valid, is_valid_swapped))
        if np.median(np.abs(present).max(axis=1)) > 1000:
            projected = projected or candidate
    return _report_projected_coordinates(dataset, projected) if projected else dataset


def _find_candidates(table: pd.DataFrame, headers: _Headers) -> Iterator[_Candidate]:
    """Yield the most likely candidate first."""
    dtypes = dict(zip(table.columns.tolist(), table.dtypes.tolist(), strict=True))
    text_names = [name for name in headers if dtypes[name].kind != "f"]
    yield from _find_header_pairs(table, headers)
    for name in text_names[:_SAMPLE_SIZE]:
        if candidate := _parse_position_column(table[name], name, " ".join(headers[name])):
            yield candidate
    # Unnamed numeric columns are planar coordinates, unless there are names or addresses too.
    if text_names and len(headers) <= 2 * _WIDE_TABLE_COLUMNS:
        unnamed = [name for name in headers if _UNNAMED.fullmatch(name) and name not in text_names]
        precise = [name for name in unnamed if _are_precise_degrees(table[name].to_numpy())]
        large = [name for name in precise if table[name][:_SAMPLE_SIZE].abs().median() > 5]
        # Near the prime meridian or the equator, one coordinate is small.
        pair = precise if len(large) == 1 and table[large[0]].std() < 2 else large
        if len(pair) == 2:
            yield _Candidate(tuple(pair), table[pair].to_numpy(), is_parsed=False)


def _find_header_pairs(table: pd.DataFrame, headers: _Headers) -> Iterator[_Candidate]:
    matches_by_axis: tuple[list[tuple[str, str]], ...] = ([], [])
    for name, words in headers.items():
        keywords = [word for word in words if word in _AXES]
        keywords = [word for word in keywords if word not in _AMBIGUOUS] or keywords
        if len({_AXES[word] for word in keywords}) == 1:
            matches_by_axis[_AXES[keywords[0]]].append((name, keywords[0]))
    ranks, shortlists = {}, [matches[:_WIDE_TABLE_COLUMNS] for matches in matches_by_axis]
    for (latitude, latitude_word), (longitude, longitude_word) in product(*shortlists):
        is_ambiguous = latitude_word in _AMBIGUOUS or longitude_word in _AMBIGUOUS
        # "Pickup lat" pairs with "Pickup lon", but "Lat pulldown" does not with "Long jump".
        unshared_words = (set(headers[latitude]) ^ set(headers[longitude])) - _UNITS - _AXES.keys()
        if not unshared_words or not (is_ambiguous or len(latitude_word) == 3):
            ranks[latitude, longitude] = (is_ambiguous, bool(unshared_words))
    for pair, (is_ambiguous, _) in sorted(ranks.items(), key=lambda item: item[1]):
        if not is_ambiguous or _is_geographic_pair(table, pair, headers):
            candidate = _read_column_pair(table, pair, headers)
            if len(headers) < _WIDE_TABLE_COLUMNS or not _are_term_counts(candidate.degrees):
                yield candidate


def _is_geographic_pair(table: pd.DataFrame, pair: tuple[str, str], headers: _Headers) -> bool:
    if _GEOGRAPHIC_HEADER.search(" ".join(headers[pair[0]])):
        return True
    if any(table[name].dtype != np.float64 for name in pair):
        cells = table[pair[0]].dropna()[:_TEXT_SAMPLE_SIZE]
        return any(parse_angle(normalise_cell(str(cell)))[1] is not None for cell in cells)
    has_address = any(_ADDRESS_HEADER.search(" ".join(words)) for words in headers.values())
    return has_address and all(_are_precise_degrees(table[name].to_numpy()) for name in pair)


def _read_column_pair(table: pd.DataFrame, pair: tuple[str, str], headers: _Headers) -> _Candidate:
    columns, is_parsed = [], False
    for name, negative_words in zip(pair, ({"s", "south"}, {"w", "west"}), strict=True):
        column, words = table[name], headers[name]
        if column.dtype != np.float64:
            cells = column.dropna().unique().tolist()
            angles = {cell: parse_angle(normalise_cell(cell))[0] for cell in cells}
            column, is_parsed = column.map(angles).astype(np.float64), True
        # "Longitude (W)" negates the values; "Store's latitude" and "Longitude E/W" do not.
        if words[-1] in negative_words and len(set(words) & _DIRECTIONS) == 1 and column.min() >= 0:
            column, is_parsed = -column, True
        columns.append(column.to_numpy())
    return _Candidate(pair, np.column_stack(columns), is_parsed)


def _parse_position_column(column: pd.Series, name: str, header: str) -> _Candidate | None:
    both_axes, has_position_header = _BOTH_AXES.search(header), _POSITION.search(header)
    if not (both_axes or has_position_header or _UNNAMED.fullmatch(name)):
        first_cell = column.array[0] if len(column) else None
        if not (isinstance(first_cell, str) and _EXPLICIT_CELL.match(normalise_cell(first_cell))):
            return None
    longitude_first = bool(both_axes and both_axes["lon"])
    cells = column.dropna()[:_TEXT_SAMPLE_SIZE].tolist()
    sample = np.array([parse_position(cell, longitude_first) for cell in cells]).reshape(-1, 2)
    if 2 * np.isfinite(sample).all(axis=1).sum() < max(len(cells), 1):
        return None
    if not (both_axes or _EXPLICIT_CELL.match(normalise_cell(cells[0]))):
        # "3, 4" may be an aisle and a shelf, and "0.12, 0.34" an interval.
        is_precise = _are_precise_degrees(sample.ravel()) and np.nanmedian(np.abs(sample)) > 5
        if not (is_precise or (has_position_header and np.nanmax(sample % 1) > 0)):
            return None
    codes, unique_cells = pd.factorize(column)
    positions = [parse_position(cell, longitude_first) for cell in unique_cells.tolist()]
    return _Candidate((name,), np.array([*positions, (np.nan, np.nan)])[codes], is_parsed=True)


def _are_precise_degrees(values: Floats) -> bool:
    """Whether the sampled values are within ±360, and most have more than three decimals."""
    magnitudes = np.abs(values[:_SAMPLE_SIZE][~np.isnan(values[:_SAMPLE_SIZE])])
    is_precise = np.abs(magnitudes * 1000 - np.round(magnitudes * 1000)) > 1e-6
    return bool(len(magnitudes) and is_precise.mean() > 0.5 and magnitudes.max() <= 360)


def _are_term_counts(values: Floats) -> bool:
    """Whether `values` look like counts or weights of the words "lat" and "long"."""
    filled = np.nan_to_num(values)
    are_weights = (values == 0).sum() >= max(1, values.size / 4) and filled.max() <= 1
    return not (filled < 0).any() and bool(are_weights or not (filled % 1).any())


def _should_swap_axes(is_valid: np.ndarray, is_valid_swapped: np.ndarray) -> bool:
    fixed, broken = (is_valid_swapped & ~is_valid).sum(), (is_valid & ~is_valid_swapped).sum()
    return bool(fixed > 4 * broken and fixed >= max(min(2, len(is_valid)), len(is_valid) / 4))


def _assign_roles(dataset: Dataset, candidate: _Candidate, swap_axes: bool) -> Dataset:
    table, pair, roles = dataset.table, list(candidate.columns), dict(dataset.defaults.roles or {})
    degrees = candidate.degrees[:, ::-1] if swap_axes else candidate.degrees
    notices, columns = list(dataset.notices), candidate.format_columns()
    if candidate.is_parsed:
        pair = deduplicate_names([*table.columns, "Latitude", "Longitude"])[-2:]
        table = pd.concat([table, pd.DataFrame(degrees, columns=pair)], axis=1)
        roles |= dict.fromkeys(candidate.columns, Role.EXCLUDED)
        text = f"Read {columns} as coordinates, and added them as {format_list(pair)}."
        notices.append(Notice("coordinates-parsed", text))
    elif swap_axes:
        pair.reverse()
    if swap_axes:
        text = (
            f"Latitude and longitude are swapped in {columns}, since a latitude cannot exceed 90. "
            "They were taken the other way round."
        )
        notices.append(Notice("coordinates-swapped", text))
    roles |= {pair[0]: Role.LATITUDE, pair[1]: Role.LONGITUDE}
    for code, text, rows in _find_suspect_rows(degrees):
        if len(rows):
            names = format_row_list(table, ColumnSchema(infer_roles(table, roles)), rows)
            notices.append(Notice(code, f"{text}: {names}."))
    defaults = replace(dataset.defaults, roles=roles)
    return replace(dataset, table=table, defaults=defaults, notices=tuple(notices))


def _find_suspect_rows(degrees: Floats) -> Iterator[tuple[str, str, Ints]]:
    """Yield a notice code, its text and its rows. The rows may be right, so they are not edited."""
    is_valid, is_zero = are_valid_coordinates(degrees), (degrees == 0).all(axis=1)
    if not len(valid := degrees[is_valid & ~is_zero]):
        return
    if is_zero.any() and _compute_arcs(np.zeros(2), valid).min() > 5:
        text = "At exactly 0, 0, in the sea off Africa, which often stands for “not known”"
        yield "rows-at-zero", text, np.flatnonzero(is_zero)
    sample = valid[:: len(valid) // _SAMPLE_SIZE + 1]
    medoid = min(sample[:: len(sample) // 8 + 1], key=lambda row: _compute_arcs(row, sample).sum())
    radius = 1 + 2 * np.quantile(_compute_arcs(medoid, sample), 0.75, method="lower")
    outliers = np.flatnonzero(~is_valid | (_compute_arcs(medoid, degrees) > 2 * radius))
    swapped = degrees[outliers, ::-1]
    is_inside = are_valid_coordinates(swapped) & (_compute_arcs(medoid, swapped) <= radius)
    yield "rows-look-swapped", "Latitude and longitude look swapped for", outliers[is_inside]


def _compute_arcs(origin: Floats, locations: Floats) -> Floats:
    """Return the great-circle distances from `origin`, in degrees."""
    (lat, lon), (lats, lons) = np.radians(origin), np.radians(locations).T
    cosines = np.sin(lat) * np.sin(lats) + np.cos(lat) * np.cos(lats) * np.cos(lons - lon)
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def _report_projected_coordinates(dataset: Dataset, candidate: _Candidate) -> Dataset:
    text = (
        f"The numbers in {candidate.format_columns()} look like metres on a map grid, not degrees. "
        "To see them on the map, export them as latitude and longitude (WGS 84)."
    )
    if (notice := Notice("coordinates-projected", text)) in dataset.notices:
        return dataset
    defaults = dataset.defaults
    if defaults.distance == "great-circle":
        defaults = replace(defaults, distance=None)
    return replace(dataset, defaults=defaults, notices=(*dataset.notices, notice))
