"""Fitted encoders from one column to one float per row, with NaN for a missing value."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import pandas as pd

from clustering.preprocessing.dates import DateEncoder, contains_dates
from clustering.preprocessing.likert import LikertEncoder

TRUE_WORDS = {"y", "yes", "true", "t", "ja", "oui", "si", "sí", "x", "✓", "✔"}
BOOLEAN_WORDS = TRUE_WORDS | {"n", "no", "false", "f", "nein", "non"}


class ColumnEncoder(Protocol):
    def transform(self, column: pd.Series) -> pd.Series: ...


class IdentityEncoder:
    def transform(self, column: pd.Series) -> pd.Series:
        return column


@dataclass(frozen=True)
class BinaryEncoder:
    # True for a column of ticks, in which no cell says no.
    missing_is_false: bool

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        return cls(cls(False).transform(column.drop_duplicates()).min() == 1)

    def transform(self, column: pd.Series) -> pd.Series:
        if column.dtype != np.float64:
            words = column.str.strip().str.lower()
            column = words.isin(TRUE_WORDS).astype(np.float64).where(words.isin(BOOLEAN_WORDS))
        return column.fillna(0.0) if self.missing_is_false else column


@dataclass(frozen=True, eq=False)
class CategoryEncoder:
    """Encodes a category as its index, and an unseen one as the number of categories."""

    categories: pd.Index

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        return cls(pd.factorize(column.drop_duplicates(), sort=True)[1])

    def transform(self, column: pd.Series) -> pd.Series:
        codes, distinct = pd.factorize(column)
        indices = self.categories.get_indexer(distinct) % (len(self.categories) + 1)
        return pd.Series(np.append(indices, np.nan)[codes], column.index)

    @property
    def labels(self) -> list[str]:
        suffix = ".0" if self.categories.dtype == np.float64 else ""
        return [str(category).removesuffix(suffix) for category in self.categories]


def fit_numeric_encoder(column: pd.Series) -> ColumnEncoder | None:
    """For numbers, dates or Likert responses. Returns None for any other text."""
    if column.dtype == np.float64:
        return IdentityEncoder()
    return DateEncoder.fit(column) if contains_dates(column) else LikertEncoder.fit(column)


def encode_numeric(column: pd.Series) -> pd.Series:
    """For a column whose numeric role has been validated."""
    return (fit_numeric_encoder(column) or IdentityEncoder()).transform(column)
