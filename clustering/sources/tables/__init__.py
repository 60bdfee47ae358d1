"""Table readers: bytes -> Grid -> TableRegion -> Dataset."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from clustering.core import Dataset, GroupfinderError, Reading, Settings
from clustering.core.dataset import get_table_bytes
from clustering.core.formatting import format_list
from clustering.runtime import limits, memory
from clustering.sources.tables import geojson
from clustering.sources.tables.dataframes import convert_dataframe, read_parquet
from clustering.sources.tables.delimited import read_delimited
from clustering.sources.tables.dialect import ENCODINGS, SEPARATORS
from clustering.sources.tables.grid import Grid, TableRegion, make_empty_error, make_size_error
from clustering.sources.tables.table_region import locate_table
from clustering.sources.tables.type_inference import DECIMALS, infer_column_types
from clustering.sources.tables.workbook import list_worksheets, read_workbook

__all__ = [
    "DECIMALS",
    "ENCODINGS",
    "SEPARATORS",
    "SUFFIXES",
    "convert_dataframe",
    "list_sheets",
    "read_table",
]

_AUTO_DETECT = Reading()


@dataclass(frozen=True)
class FileFormat:
    """A format, identified by its magic bytes because file extensions are often wrong."""

    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...]
    read_content: Callable[[bytes, Reading], Grid | pd.DataFrame]
    list_sheets: Callable[[bytes], tuple[str, ...]] = lambda _: ()
    # Called only if `read_content` returns a DataFrame.
    suggest_settings: Callable[[pd.DataFrame], Settings] = lambda _: Settings()


FORMATS = (
    FileFormat((".xlsx", ".xlsm", ".ods"), (b"PK\x03\x04",), read_workbook, list_worksheets),
    FileFormat((".xls",), (b"\xd0\xcf\x11\xe0",), read_workbook, list_worksheets),
    FileFormat((".parquet",), (b"PAR1\x15",), lambda content, _: read_parquet(content)),
    FileFormat(
        (".geojson",),
        geojson.SIGNATURES,
        lambda content, _: geojson.read_geojson(content),
        suggest_settings=geojson.suggest_settings,
    ),
    FileFormat((".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".gct"), (b"",), read_delimited),
)
SUFFIXES = tuple(sorted(suffix for file_format in FORMATS for suffix in file_format.suffixes))


def read_table(content: bytes, filename: str, reading: Reading = _AUTO_DETECT) -> Dataset:
    """Read a file. Options that are None in `reading` are detected, and reported in the result."""
    parsed = _parse_content(content, reading)
    if not isinstance(parsed, TableRegion):
        dataset = convert_dataframe(parsed, filename)
        defaults = _detect_format(content).suggest_settings(dataset.table)
        return replace(dataset, reading=Reading(), defaults=defaults)
    table, decimal, notices = infer_column_types(parsed)
    dataset = Dataset(
        filename,
        table,
        parsed.notices + notices,
        reading=replace(parsed.reading, decimal=decimal),
        sheets=parsed.sheets,
        read_raw_cells=lambda: _read_raw_cells(content, reading),
    )
    del parsed
    _release_parser_memory(table)
    return dataset


def list_sheets(content: bytes) -> tuple[str, ...]:
    """Return a workbook's sheet names, or () for another format or an unreadable workbook."""
    try:
        return _detect_format(content).list_sheets(content)
    except GroupfinderError:
        return ()


def _read_raw_cells(content: bytes, reading: Reading) -> pd.DataFrame:
    region = _parse_content(content, reading)
    assert isinstance(region, TableRegion)
    # pandas' default string dtype would make a larger copy.
    table = region.body.to_pandas(types_mapper=pd.ArrowDtype)
    _release_parser_memory(table)
    return table


def _release_parser_memory(table: pd.DataFrame) -> None:
    """After parsing, the allocator retains about as much free memory as `table` occupies."""
    if get_table_bytes(table) > limits.JOB_BYTES // 20:
        memory.release_free_memory()


def _detect_format(content: bytes) -> FileFormat:
    return next(candidate for candidate in FORMATS if content.startswith(candidate.signatures))


def _parse_content(content: bytes, reading: Reading) -> TableRegion | pd.DataFrame:
    _validate_reading(reading)
    if len(content) > limits.FILE_BYTES:
        raise make_size_error(f"{limits.FILE_BYTES // limits.MB} MB")
    if not content:
        raise make_empty_error()
    parsed = _detect_format(content).read_content(content, reading)
    return locate_table(parsed, reading) if isinstance(parsed, Grid) else parsed


def _validate_reading(reading: Reading) -> None:
    for option, value, choices in (
        ("encoding", reading.encoding, ENCODINGS),
        ("separator", reading.separator, SEPARATORS),
        ("decimal mark", reading.decimal, DECIMALS),
    ):
        if value is not None and value not in choices:
            remedy = f"The choices are {format_list(list(map(repr, choices)), len(choices))}."
            raise GroupfinderError("bad-reading", f"{value!r} is not a known {option}.", remedy)
    for option, count in ("skip_rows", reading.skip_rows), ("header_rows", reading.header_rows):
        if count and count < 0:
            problem = f"A number of rows cannot be negative, but {option} is {count}."
            raise GroupfinderError("bad-reading", problem, "Give 0 or more.")
