"""Dates as a numeric column: the days before the latest training date."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clustering.core import GroupfinderError
from clustering.core.formatting import truncate_text

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY = rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[- ]{MONTH}[- ]\d+|{MONTH}[- ]\d\d?,? \d+"
_DATE_WITH_TIME = re.compile(rf"({DAY})(?:[ T].*)?", re.IGNORECASE)
_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.]"


@dataclass(frozen=True)
class DateEncoder:
    latest: pd.Timestamp
    # None if no training date shows the order.
    day_first: bool | None

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        dates, day_first = _parse_dates(_strip_times(column), None)
        return cls(dates.max(), day_first)

    def transform(self, column: pd.Series) -> pd.Series:
        cells = _strip_times(column)
        dates, _ = _parse_dates(cells, self.day_first)
        return cells.map((self.latest - dates).dt.days.to_dict()).astype(np.float64)


def contains_dates(column: pd.Series) -> bool:
    if column.dtype == np.float64:
        return False
    cells = column.dropna()[:100].tolist()
    return 2 * sum(bool(_DATE_WITH_TIME.fullmatch(cell.strip())) for cell in cells) > len(cells)


def _strip_times(column: pd.Series) -> pd.Series:
    return column.str.strip().str.replace(r"[ T]\d\d?:\d\d.*", "", regex=True)


def _parse_dates(column: pd.Series, day_first: bool | None) -> tuple[pd.Series, bool | None]:
    """Return the date of each distinct cell, indexed by that cell, and the day-month order."""
    cells = pd.Series(column.dropna().unique())
    parts = cells.str.extract(_DAY_AND_MONTH).dropna()
    day_first = _infer_day_first(str(column.name), parts, day_first)
    dates = pd.to_datetime(cells, format="mixed", errors="coerce")
    if day_first:
        reordered = cells[parts.index]
        dates[parts.index] = pd.to_datetime(reordered, "coerce", dayfirst=True, format="mixed")
    if len(invalid := cells[dates.isna() | ~cells.str.fullmatch(DAY, case=False)]):
        problem = f"“{truncate_text(invalid.iloc[0])}” in “{column.name}” is not a date."
        remedy = "Correct or empty that cell, or leave the column out."
        raise GroupfinderError("unreadable-date", problem, remedy)
    return dates.set_axis(cells), day_first


def _infer_day_first(name: str, parts: pd.DataFrame, known: bool | None) -> bool | None:
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first = known is True or (first > 12).any() or (parts[1] == ".").any()
    if day_first != (known is False or (second > 12).any()):
        return bool(day_first)
    if (first != second).any():
        problem = f"The dates in “{name}” do not show whether the day or the month comes first."
        remedy = "Write them as 2024-12-31, or leave the column out."
        raise GroupfinderError("ambiguous-dates", problem, remedy)
    return known
