"""Converts paths, URLs, uploads, DataFrames and arrays to a Dataset."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clustering.core import Dataset, GroupfinderError, Reading, Role, Settings
from clustering.runtime import limits
from clustering.sources.analysis_file import is_analysis_file, read_analysis_file
from clustering.sources.feeds import contains_feeds, read_feeds
from clustering.sources.samples import SAMPLE_PREFIX, load_sample
from clustering.sources.tables import SUFFIXES, convert_dataframe, read_table

Source = str | os.PathLike[str]
NamedFile = tuple[str, bytes]

PASTED_FILE_NAME = "Pasted cells"
_HOST = re.compile(r"(?:[\w-]+\.)+[\w-]+(?::\d+)?|localhost:\d+")
_FEED_EXTENSIONS = (".xml", ".rss", ".atom", ".opml", ".json")
_FILE_EXTENSIONS = (*SUFFIXES, *_FEED_EXTENSIONS, ".dat", ".groups", ".geojson")


def load(source: Source | Sequence[Source], reading: Reading | None = None) -> Dataset:
    """Read a table, a saved analysis, `sample:NAME`, or any number of feed URLs and files."""
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    if len(sources) == 1 and isinstance(sources[0], str) and sources[0].startswith(SAMPLE_PREFIX):
        return load_sample(sources[0].removeprefix(SAMPLE_PREFIX))
    urls = [str(url) for url in sources if _is_url(url)]
    files = [_read_file(Path(path)) for path in sources if not _is_url(path)]
    dataset = read_feeds(urls, files) if urls else read_files(files, reading)
    return replace(dataset, origin=tuple(map(str, sources)))


def read_files(
    files: Sequence[NamedFile],
    reading: Reading | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Dataset:
    """Read one table or saved analysis, or any number of feeds and feed lists."""
    origin = tuple(name for name, _ in files)
    non_feeds = [file for file in files if is_analysis_file(*file) or not contains_feeds(file[1])]
    if not non_feeds:
        return replace(read_feeds(files=files, progress=progress), origin=origin)
    name, content = non_feeds[0]
    if len(files) > 1:
        problem = f"There are several files, and “{name}” is not a feed."
        raise GroupfinderError("several-tables", problem, "Give one table at a time.")
    if is_analysis_file(name, content):
        return replace(read_analysis_file(name, content), origin=origin)
    dataset = read_table(content, name, reading or Reading())
    origin = () if name == PASTED_FILE_NAME else origin
    return replace(dataset, origin=origin, requested_reading=reading)


def convert_to_dataset(data: Dataset | pd.DataFrame | ArrayLike) -> Dataset:
    """A DataFrame's column roles are inferred, as for a file. An array's are all numeric."""
    if isinstance(data, Dataset):
        return data
    if isinstance(data, pd.DataFrame | pd.Series):
        return convert_dataframe(pd.DataFrame(data), "Table")
    try:
        values = np.array(data, np.float64)
        values = values.reshape(-1, 1) if values.ndim == 1 else values
        headers, defaults = _create_array_schema(values.shape[1])
        table = pd.DataFrame(values, columns=headers, copy=False)
    except (TypeError, ValueError, IndexError):
        problem = f"The data, of type {type(data).__name__}, is not a table of numbers."
        remedy = "Pass a DataFrame, a two-dimensional array, or what clustering.load returns."
        raise GroupfinderError("not-a-table", problem, remedy) from None
    return Dataset("Array", table, defaults=defaults)


@lru_cache(maxsize=4)
def _create_array_schema(column_count: int) -> tuple[pd.Index, Settings]:
    """Cached, because building the headers and roles takes as long as clustering a small array."""
    headers = [f"Column {index + 1}" for index in range(column_count)]
    return pd.Index(headers, object), Settings(roles=dict.fromkeys(headers, Role.NUMERIC))


def _is_url(source: Source) -> bool:
    if not isinstance(source, str) or "://" in source:
        return isinstance(source, str)
    host = source.strip().split("/")[0]
    if os.path.exists(source) or os.path.isdir(host):  # noqa: PTH110, PTH112 (these never raise)
        return False
    return bool(_HOST.fullmatch(host)) and not host.lower().endswith(_FILE_EXTENSIONS)


def _read_file(path: Path) -> NamedFile:
    try:
        with path.open("rb") as file:
            # One byte over the limit is enough for the parser to reject the file.
            return path.name, file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        problem = f"“{path}” cannot be opened: {(error.strerror or 'unknown error').lower()}."
        raise GroupfinderError("unreadable-file", problem, "Check its name and folder.") from None
