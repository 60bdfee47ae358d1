"""Inference of each column's role from its header and values."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustering.core import Floats, Role
from clustering.preprocessing.column_encoders import BOOLEAN_WORDS, TRUE_WORDS, encode_numeric
from clustering.preprocessing.dates import DAY, MONTH
from clustering.preprocessing.header_patterns import HeaderType, classify_header, is_name_header
from clustering.preprocessing.likert import score_responses
from clustering.runtime import limits

_DATE_CELL = re.compile(
    rf"(?:{DAY}|\d{{4}}-\d\d|\d\d?:\d\d(?::\d\d)?|{MONTH}[- ]\d+)(?:[ T].*)?", re.IGNORECASE
)
_LINK = r"https?://|www\.|[^@ ]+@[^@ ]+$"
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3000-\u9fff]+")
# Most checks read only this many values of a column.
_SAMPLE_SIZE = 500
_MIN_COUNT_COLUMNS = 20
# Shorter runs of consecutive integers, sorted or shuffled, occur by chance among ages or scores.
_MIN_SORTED_RUN, _MIN_SHUFFLED_RUN = 5, 10


@dataclass(frozen=True)
class InferredRole:
    role: Role
    # Why the column is excluded, as shown to the user.
    reason: str = ""


_Roles = dict[str, InferredRole]
_NUMERIC = InferredRole(Role.NUMERIC)
_ID = InferredRole(Role.EXCLUDED, "an ID")
_ROW_NUMBER = InferredRole(Role.EXCLUDED, "a row number")
_DATE = InferredRole(Role.EXCLUDED, "a date")
_EMPTY = InferredRole(Role.EXCLUDED, "empty")
CONSTANT = InferredRole(Role.EXCLUDED, "the same in every row")


def list_numeric_columns(table: pd.DataFrame) -> list[str]:
    dtypes = zip(table.columns.tolist(), table.dtypes.tolist(), strict=True)
    return [name for name, dtype in dtypes if dtype.kind == "f"]


def take_columns(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Indexing a frame takes as long as clustering a small one, so it is skipped if possible."""
    is_all = len(names) == table.shape[1] and list(names) == table.columns.tolist()
    return table if is_all else table[list(names)]


def extract_numeric_values(
    table: pd.DataFrame, names: Sequence[str], numeric: Collection[str]
) -> Floats:
    """Return the columns `names` as a matrix. Columns outside `numeric` are encoded first."""
    subset = take_columns(table, names)
    if not set(names) <= set(numeric):
        subset = pd.DataFrame({name: encode_numeric(column) for name, column in subset.items()})
    return subset.to_numpy(np.float64)


def infer_roles(table: pd.DataFrame, known: Mapping[str, Role]) -> dict[str, InferredRole]:
    """Return the role of each column, in table order. The `known` roles are kept."""
    names, records = table.columns.tolist(), {role: InferredRole(role) for role in Role}
    if not (unassigned := [name for name in names if name not in known]):
        return {name: records[known[name]] for name in names}
    numeric = [name for name in list_numeric_columns(table) if name not in known]
    roles = _infer_numeric_roles(numeric, extract_numeric_values(table, numeric, numeric), names[0])
    roles |= {name: records[role] for name, role in known.items()}
    roles = {name: roles.get(name) or _infer_text_role(table[name]) for name in names}
    if not any(inferred.role is Role.NAME for inferred in roles.values()):
        candidates = _rank_name_columns(table, roles, unassigned)
        roles |= dict.fromkeys(candidates[:1], records[Role.NAME])
    return roles


def compute_median_word_count(column: pd.Series) -> float:
    """Two Chinese or Japanese characters count as one word."""
    cells = column[:_SAMPLE_SIZE].dropna().tolist()
    return float(np.median([len(_WORD.findall(cell[:500])) for cell in cells] or [0]))


def are_counts(values: Floats) -> bool:
    """Whether `values` is a wide, sparse matrix of non-negative integers, such as word counts."""
    if values.shape[1] < _MIN_COUNT_COLUMNS:
        return False
    sample = np.nan_to_num(values[:: len(values) // _SAMPLE_SIZE + 1])
    return bool(sample.min() >= 0 and _are_integers(sample) and (sample == 0).mean() >= 0.25)


def find_binary_columns(values: Floats) -> np.ndarray:
    """Return a mask of the columns that hold only 0, 1 and NaN."""

    def check_columns(rows: Floats) -> np.ndarray:
        return ((rows == 0) | (rows == 1) | np.isnan(rows)).all(axis=0)

    is_binary = check_columns(values[:_SAMPLE_SIZE])
    if len(values) > _SAMPLE_SIZE:
        is_binary[is_binary] = check_columns(values[:, is_binary])
    return is_binary


def _infer_numeric_roles(names: list[str], values: Floats, first_name: str) -> _Roles:
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    is_binary, has_counts = find_binary_columns(values), are_counts(values)
    # In a count matrix, "id" and "year" may be terms. An ID column never holds two zeros.
    is_count = (values == 0).sum(axis=0) > 1 if has_counts else np.zeros(len(names), bool)
    # In a count or binary matrix, a constant column of 0 or 1 is still a feature.
    keeps_constants, roles = has_counts or is_binary.all(), {}
    for index, name in enumerate(names):
        if np.isnan(low[index]):
            roles[name] = _EMPTY
        elif is_binary[index] and (keeps_constants or _is_informative_flag(values[:, index])):
            is_class = not has_counts and classify_header(name) is HeaderType.CLASS
            roles[name] = InferredRole(Role.CATEGORY if is_class else Role.BINARY)
        elif low[index] == high[index]:
            roles[name] = CONSTANT
        elif is_count[index] or not _are_integers(values[:_SAMPLE_SIZE, index]):
            roles[name] = _NUMERIC
        else:
            roles[name] = _infer_integer_role(name, values[:, index], name == first_name)
    return roles


def _is_informative_flag(flags: Floats) -> bool:
    """Whether a binary column has both ones and zeros, or several ones among missing values."""
    true_count = (flags == 1).sum()
    return bool(0 < true_count < len(flags) and (true_count > 1 or (flags == 0).any()))


def _infer_integer_role(header: str, values: Floats, is_first: bool) -> InferredRole:
    if (header_type := classify_header(header)) is HeaderType.ID:
        return _ID
    is_consecutive = bool((np.diff(values[:_SAMPLE_SIZE]) == 1).all())
    if not (header_type or is_first or is_consecutive):
        return _NUMERIC
    values = values[~np.isnan(values)]
    if header_type and (role := _confirm_header_type(header_type, values, is_first)):
        return role
    is_sorted_run = is_consecutive and (is_first or values[0] in (0, 1))
    min_length = _MIN_SORTED_RUN if is_sorted_run else _MIN_SHUFFLED_RUN
    if (is_first or is_consecutive) and len(pd.unique(values)) == len(values) >= min_length:
        return _ROW_NUMBER if _is_dense_range(values, len(values)) else _NUMERIC
    return _NUMERIC


def _confirm_header_type(hint: HeaderType, values: Floats, is_first: bool) -> InferredRole | None:
    """Return the role that the header's `hint` implies, or None if the values contradict it."""
    low, high, unique_count = values.min(), values.max(), len(pd.unique(values))
    is_dense = unique_count >= _MIN_SORTED_RUN and _is_dense_range(values, unique_count)
    is_increasing, has_fixed_width = (np.diff(values) > 0).all(), 999 < low < high < 10 * low
    resembles_id = is_increasing or is_dense or has_fixed_width
    match hint:
        case HeaderType.ENTITY if resembles_id or (is_first and unique_count == len(values)):
            return _ID
        case HeaderType.NUMBERING if unique_count >= max(_MIN_SORTED_RUN, 0.4 * len(values)):
            return _ID if resembles_id else None
        case HeaderType.PHONE if low >= 1e6:
            return _ID
        case HeaderType.RANK if is_first and (np.diff(values) >= 0).all():
            return _ROW_NUMBER if is_increasing else InferredRole(Role.EXCLUDED, "a rank")
        case HeaderType.CLASS if unique_count <= min(limits.CATEGORY_VALUES, len(values) - 1):
            return InferredRole(Role.CATEGORY)
        case HeaderType.YEAR if low >= 1800 and high <= 2100:
            return _DATE
        case HeaderType.DATE_PART if low >= 1 and high <= 53:
            return _DATE
        case HeaderType.DATE if low > 10_000:
            return _DATE
    return None


def _is_dense_range(values: Floats, unique_count: int) -> bool:
    """Whether the integers fill their range. From 30 unique values, a fifth may be absent."""
    span = values.max() - values.min() + 1
    return bool(span == unique_count or (unique_count >= 30 and span <= 1.25 * unique_count))


def _infer_text_role(column: pd.Series) -> InferredRole:
    if (present := column.dropna()).empty:
        return _EMPTY
    unique_values = present.unique()
    sample = [value.strip().lower() for value in unique_values[:_SAMPLE_SIZE].tolist()]
    # In a checkbox column, the only value means true and a missing value means false.
    is_checkbox = sample[0] in TRUE_WORDS and len(present) < len(column)
    if set(sample) <= BOOLEAN_WORDS and (len(unique_values) > 1 or is_checkbox):
        return InferredRole(Role.BINARY)
    if len(unique_values) == 1 and len(column) > 1:
        return CONSTANT
    if len(set((score_responses(sample) or {}).values())) > 1:
        return _NUMERIC
    if sum(bool(_DATE_CELL.fullmatch(value)) for value in sample) >= 0.9 * len(sample):
        return _DATE
    is_category = len(unique_values) <= min(limits.CATEGORY_VALUES, 0.75 * len(present))
    return InferredRole(Role.CATEGORY if is_category else Role.TEXT)


def _rank_name_columns(table: pd.DataFrame, roles: _Roles, names: list[str]) -> list[str]:
    """Return the columns among `names` that could name the rows, the most readable first."""
    samples = {name: table[name][:_SAMPLE_SIZE] for name in names if roles[name].role is Role.TEXT}
    short = [name for name in samples if samples[name].str.len().median() <= 80]
    sparse = [name for name in short if samples[name].isna().mean() > 0.5]
    links = [name for name in short if samples[name].str.match(_LINK).mean() > 0.5]
    regular = [name for name in short if name not in sparse + links]
    ids = [name for name in names if roles[name] in (_ID, _ROW_NUMBER) and table[name].is_unique]
    dates = [name for name in names[:1] if roles[name] == _DATE and table[name].is_unique]
    repeated = [name for name in names[:1] if _has_repeated_names(table, name, roles[name])]
    return [*filter(is_name_header, regular), *regular, *links, *ids, *dates, *repeated, *sparse]


def _has_repeated_names(table: pd.DataFrame, name: str, inferred: InferredRole) -> bool:
    """A first column that is the only text column can name the rows, even with duplicates."""
    if name != table.columns[0] or list_numeric_columns(table) != table.columns[1:].tolist():
        return False
    has_duplicates = inferred.role is Role.CATEGORY or inferred == CONSTANT
    return has_duplicates and (is_name_header(name) or len(table) <= 4 * table[name].nunique())


def _are_integers(values: Floats) -> bool:
    return not (np.abs(values - np.rint(values)) > 0).any()
