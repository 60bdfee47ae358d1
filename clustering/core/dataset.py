"""A loaded table, with the records that describe its source."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from clustering.core.messages import Notice
from clustering.core.settings import Settings
from clustering.core.types import Floats, Ints
from clustering.runtime.cached_property import cached_property


@dataclass(frozen=True)
class Reading:
    """Parser options. None means "detect" in a request, and "does not apply" in a Dataset."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip_rows: int | None = None
    header_rows: int | None = None


@dataclass(frozen=True)
class Feed:
    """The status of one feed. `problem` is None if it was read."""

    url: str
    title: str
    entry_count: int
    problem: str | None = None


@dataclass(frozen=True)
class Split:
    """One step of bisecting k-means: the labels of the final clusters on each side."""

    first: tuple[int, ...]
    second: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class SavedResult:
    """The result in a .groups file, which is valid under `settings`."""

    settings: Settings
    # One per dataset row. The next three fields have one item per cluster.
    labels: Ints
    names: tuple[str, ...]
    colour_indices: tuple[int, ...]
    is_renamed: tuple[bool, ...]
    sse: float
    sse_history: tuple[float, ...] | None
    local_search_steps: int
    splits: tuple[Split, ...] | None
    tree: Floats | None


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` has a default index, unique non-empty headers, and float64 or text columns.

    Missing values are NaN. A feed source has a row per entry: feed, title, link and text.
    """

    title: str
    table: pd.DataFrame
    notices: tuple[Notice, ...] = ()
    description: str = ""
    defaults: Settings = field(default_factory=Settings)
    reading: Reading | None = None
    sheets: tuple[str, ...] = ()
    feeds: tuple[Feed, ...] = ()
    saved_result: SavedResult | None = None
    # Unique row IDs, if they are not the row numbers: in a subset, or after reshaping.
    ids: pd.Index | None = None
    # No stage reads the remaining fields, so they are not in the digest.
    # The arguments of `load` that reproduce this dataset, and whether they work for anyone.
    origin: tuple[str, ...] = ()
    requested_reading: Reading | None = None
    is_public: bool = False
    # Parses the file again to return its cells as text, which would be large to keep.
    read_raw_cells: Callable[[], pd.DataFrame] | None = None

    @property
    def row_ids(self) -> pd.Index:
        return self.table.index if self.ids is None else self.ids

    def derive_dataset(
        self, table: pd.DataFrame, defaults: Settings, ids: pd.Index | None
    ) -> "Dataset":
        """Sessions may share the result, so it takes only fields that the digest covers."""
        derived = Dataset(self.title, table, self.notices, self.description, defaults)
        return replace(derived, feeds=self.feeds, ids=ids)

    @cached_property
    def table_bytes(self) -> int:
        return get_table_bytes(self.table)

    @cached_property
    def digest(self) -> str:
        """A hash of everything that the stages read, every cell included: a safe cache key."""
        parts = [self.title, self.notices, self.description, self.defaults, self.reading]
        parts += [self.feeds, list(self.table), self.table.shape]
        parts += [None if self.ids is None else self.ids.tolist()]
        for value in vars(self.saved_result).values() if self.saved_result else ():
            parts.append(value.tobytes() if isinstance(value, np.ndarray) else value)
        digest = hashlib.sha256(ascii(parts).encode())
        for _, column in self.table.items():
            if column.dtype == np.float64:
                digest.update(b"number" + column.to_numpy().tobytes())
            else:
                digest.update(ascii(column.tolist()).encode())
        return digest.hexdigest()


def get_table_bytes(table: pd.DataFrame) -> int:
    """`memory_usage` iterates over columns, and a table can have thousands of numeric ones."""
    others = table.select_dtypes(exclude="float64")
    return (table.size - others.size) * 8 + int(others.memory_usage().sum())
