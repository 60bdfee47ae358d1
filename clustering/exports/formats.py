"""The registry of export formats, keyed by file extension."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from clustering.core import GroupfinderError
from clustering.core.formatting import format_list
from clustering.exports.analysis_file import encode_analysis
from clustering.exports.delimited import encode_delimited
from clustering.exports.geojson import encode_geojson, supports_geojson
from clustering.exports.newick import encode_newick
from clustering.exports.tables import TABLES, Result, build_export_table, get_analysis
from clustering.exports.workbook import encode_sheet, encode_workbook, fits_workbook
from clustering.pipeline import Analysis


@dataclass(frozen=True)
class Format:
    label: str
    mime_type: str
    build: Callable[[Any], bytes]
    supports_result: Callable[[Any], bool] = lambda _: True
    # Set for tabular formats. Only their `build` accepts a Placement.
    encode_table: Callable[[pd.DataFrame], bytes] | None = None


def _create_delimited_format(label: str, mime: str, separator: str) -> Format:
    def encode_rows(result: Result) -> bytes:
        return encode_delimited(build_export_table(result), separator)

    encode_table = partial(encode_delimited, separator=separator)
    return Format(label, mime, encode_rows, encode_table=encode_table)


def _encode_report(analysis: Analysis) -> bytes:
    from clustering.exports.report import encode_report

    return encode_report(analysis)


FORMATS = {
    ".xlsx": Format(
        "Excel",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        encode_workbook,
        lambda result: fits_workbook(result.dataset.table),
        encode_sheet,
    ),
    ".csv": _create_delimited_format("CSV", "text/csv", ","),
    ".tsv": _create_delimited_format("TSV", "text/tab-separated-values", "\t"),
    ".geojson": Format("GeoJSON", "application/geo+json", encode_geojson, supports_geojson),
    ".nwk": Format(
        "Newick tree", "text/plain", encode_newick, lambda result: result.algorithm.builds_tree
    ),
    ".html": Format("Report", "text/html", _encode_report),
    ".groups": Format("Saved analysis", "application/zip", encode_analysis),
}


def build_export(result: Result, extension: str, table: str = "rows") -> bytes:
    file_format = get_format(extension)
    if table not in TABLES:
        problem = f"There is no table called {table!r}."
        raise GroupfinderError("unknown-table", problem, f"There are {format_list(list(TABLES))}.")
    if table == "rows" and (file_format.encode_table or isinstance(result, Analysis)):
        return file_format.build(result)
    if file_format.encode_table is None:
        tabular = [key for key in FORMATS if FORMATS[key].encode_table]
        problem = f"A {extension} file cannot hold the table {table!r}."
        raise GroupfinderError("unknown-format", problem, f"These can: {format_list(tabular)}.")
    return file_format.encode_table(TABLES[table].build(get_analysis(result)))


def get_format(extension: str) -> Format:
    if extension.lower() not in FORMATS:
        problem = f"A file that ends in “{extension}” cannot be written."
        remedy = f"The endings are {format_list(list(FORMATS), len(FORMATS))}."
        raise GroupfinderError("unknown-format", problem, remedy)
    return FORMATS[extension.lower()]


def save(result: Result, path: str | os.PathLike[str], table: str = "rows") -> None:
    """Write `result` atomically, in the format that the extension of `path` names.

    For CSV, TSV and Excel, `table` is rows, profiles, mds or distances.
    """
    path = Path(path)
    content = build_export(result, path.suffix, table)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as directory:
            temporary_path = Path(directory, path.name)
            temporary_path.write_bytes(content)
            temporary_path.replace(path)
    except OSError as error:
        problem = f"“{path}” cannot be written: {(error.strerror or 'unknown error').lower()}."
        remedy = "Choose another name or folder."
        raise GroupfinderError("unwritable-file", problem, remedy) from None
