"""Reads a saved analysis (.groups): a zip of a JSON manifest and Parquet tables, with no code."""

import io
import json
import zipfile
import zlib
from typing import Any

import numpy as np
import pandas as pd

from clustering.core import NO_CLUSTER, Dataset, Feed, GroupfinderError, Notice, SavedResult, Split
from clustering.core.serialisation import parse_settings
from clustering.runtime import limits
from clustering.sources.tables.dataframes import read_parquet

FORMAT_VERSION = 1
MANIFEST = "groupfinder.json"
TABLE, RAW_CELLS, LABELS, TREE = "table.parquet", "typed.parquet", "labels.parquet", "tree.parquet"
_FEED_COLUMNS = ["feed", "title", "link", "text"]
# What a corrupt archive raises, and what JSON or a table with the wrong schema raises.
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_SCHEMA_ERRORS = (ValueError, LookupError, TypeError, AttributeError, OverflowError)


def is_analysis_file(name: str, content: bytes) -> bool:
    """Check the file extension and, for a renamed file, the name of the first zip member."""
    return name.lower().endswith(".groups") or content[30:].startswith(MANIFEST.encode())


def read_analysis_file(name: str, content: bytes) -> Dataset:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size("the file", len(content), limits.FILE_BYTES)
            # The declared sizes are reliable: zipfile never decompresses more.
            _check_size(MANIFEST, archive.getinfo(MANIFEST).file_size, limits.MANIFEST_BYTES)
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            _check_size("its unpacked content", unpacked_bytes, limits.UNPACKED_BYTES)
            manifest = json.loads(archive.read(MANIFEST))
            if (version := manifest["version"]) > FORMAT_VERSION:
                problem = f"“{name}” was saved by a newer Groupfinder (format {version})."
                raise GroupfinderError("saved-too-new", problem, "Update Groupfinder to open it.")
            return _read_dataset(archive, manifest)
    except _ARCHIVE_ERRORS + _SCHEMA_ERRORS as error:
        if isinstance(error, GroupfinderError) and error.code in ("too-large", "saved-too-new"):
            raise
        raise create_corruption_error(name) from None


def create_corruption_error(name: str) -> GroupfinderError:
    problem = f"“{name}” is damaged, or is not a saved analysis."
    remedy = "Get another copy, or save the analysis again."
    return GroupfinderError("saved-damaged", problem, remedy)


def _check_size(subject: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        limit = f"{max_bytes / limits.MB:.0f} MB"
        problem = f"The saved analysis is too large to open: {subject} is larger than {limit}."
        raise GroupfinderError("too-large", problem, "Save one with fewer rows.")


def _read_dataset(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Dataset:
    table = _read_table(archive.read(TABLE))
    # The raw cells stay encoded until an export needs them, but are validated on opening.
    raw_parquet = archive.read(RAW_CELLS) if RAW_CELLS in archive.namelist() else None
    if raw_parquet is not None:
        cells = _read_table(raw_parquet)
        _require_true(len(cells) == len(table) and list(cells) == list(table)[: cells.shape[1]])
    feeds = tuple(map(_parse_feed_status, manifest["feeds"]))
    _require_true(not feeds or list(table.select_dtypes("str")) == list(table) == _FEED_COLUMNS)
    return Dataset(
        saved_result=_read_result(archive, manifest),
        title=str(manifest["title"]),
        table=table.fillna("") if feeds else table,
        notices=tuple(Notice(str(item["code"]), str(item["text"])) for item in manifest["notices"]),
        description=str(manifest["about"]),
        feeds=feeds,
        read_raw_cells=None if raw_parquet is None else lambda: _read_table(raw_parquet),
    )


def _read_table(content: bytes) -> pd.DataFrame:
    table = read_parquet(content).reset_index(drop=True)
    _require_true(table.columns.is_unique and all(isinstance(name, str) and name for name in table))
    _require_true(all(dtype in (np.float64, "str") for dtype in table.dtypes) and table.size > 0)
    return table


def _parse_feed_status(record: dict[str, Any]) -> Feed:
    problem = record["problem"] and str(record["problem"])
    return Feed(str(record["address"]), str(record["title"]), int(record["entries"]), problem)


def _parse_split(sides: list[list[int]]) -> Split:
    return Split(*(tuple(int(number) - 1 for number in side) for side in sides))


def _read_result(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> SavedResult:
    has_tree = TREE in archive.namelist()
    tree = read_parquet(archive.read(TREE)).to_numpy(np.float64) if has_tree else None
    labels = read_parquet(archive.read(LABELS))["group"].to_numpy(np.int64) - 1
    clusters, history, splits = manifest["groups"], manifest["sse_history"], manifest["splits"]
    result = SavedResult(
        settings=parse_settings(manifest["settings"]),
        labels=labels,
        names=tuple(str(cluster["name"]) for cluster in clusters),
        colour_indices=tuple(abs(int(cluster["shade"])) for cluster in clusters),
        is_renamed=tuple(bool(cluster["edited"]) for cluster in clusters),
        sse=float(manifest["sse"]),
        sse_history=None if history is None else tuple(map(float, history)),
        local_search_steps=int(manifest["escapes"]),
        splits=None if splits is None else tuple(map(_parse_split, splits)),
        tree=tree,
    )
    k, step_count = len(clusters), len(result.sse_history or [0])
    _require_true(k > 0 and np.unique(labels[labels != NO_CLUSTER]).tolist() == list(range(k)))
    _require_true(result.settings.k in (None, k) and 0 <= result.local_search_steps < step_count)
    _require_true(np.isfinite([result.sse, *(result.sse_history or ())]).all())
    if result.splits is not None:
        sides = [side for split in result.splits for side in (split.first, split.second)]
        _require_true(all(side and min(side) >= 0 and max(side) < k for side in sides))
        _require_true(len(result.splits) == k - 1 == step_count - 1)
    if tree is not None:
        from scipy.cluster.hierarchy import is_valid_linkage

        _require_true(np.isfinite(tree).all() and is_valid_linkage(tree))
        _require_true(np.array_equal(np.sort(tree[:, :2], axis=None), np.arange(2 * len(tree))))
        _require_true(len(tree) + 1 == (labels != NO_CLUSTER).sum())
    return result


def _require_true(condition: object) -> None:
    if not condition:
        raise ValueError
