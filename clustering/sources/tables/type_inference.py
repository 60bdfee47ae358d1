"""Converting columns of raw cells to numeric or text columns."""

import unicodedata
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustering.core import Floats, Ints, Notice
from clustering.core.formatting import format_count, format_list, truncate_text
from clustering.runtime import limits
from clustering.sources.tables import cell_parser
from clustering.sources.tables.cell_parser import CellType, Mask, match_cells, parse_cells
from clustering.sources.tables.grid import BLOCK_CELLS, TableRegion, flatten_columns

DECIMALS = {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}

# A numeric column may have this fraction of non-numeric cells, or this count.
_MAX_INVALID_FRACTION = 0.1
_MAX_INVALID_COUNT = 2
_DECIMAL_SAMPLE_CELLS = 2_000
_UNIT_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class _DecimalMark:
    """The file's decimal mark, which applies to columns whose cells do not determine one."""

    symbol: str
    is_certain: bool = True
    allows_cast: bool = True  # The fast path, `cast_numbers`, never reports ambiguous cells.


@dataclass(frozen=True)
class _CellWarning:
    code: str
    column: int
    rows: Ints


def infer_column_types(region: TableRegion) -> tuple[pd.DataFrame, str, tuple[Notice, ...]]:
    """Return the typed table, the decimal mark that was used, and the notices."""
    columns, names = region.body.columns, region.body.column_names
    mark = _detect_decimal_mark(region)
    numbers = np.empty((len(columns), region.body.num_rows))
    is_text = np.zeros(len(columns), dtype=bool)
    step = max(1, BLOCK_CELLS // region.body.num_rows)

    def parse_block(start: int, block: list[pa.ChunkedArray]) -> list[_CellWarning]:
        span = slice(start, start + len(block))
        return _parse_numbers(block, start, mark, numbers[span], is_text[span])

    starts = range(0, len(columns), step)
    with ThreadPoolExecutor(2) as pool:
        warnings = list(chain(*pool.map(lambda i: parse_block(i, columns[i : i + step]), starts)))
    for index in _find_columns_with_units(columns, np.flatnonzero(is_text)):
        if (stripped := cell_parser.strip_unit(columns[index])) is not None:
            is_text[index] = False
            warnings = [warning for warning in warnings if warning.column != index]
            warnings += parse_block(index, [stripped])
    if region.has_row_names and (is_text[0] or _are_row_ids(numbers[0], columns[0])):
        is_text[0] = True
        warnings = [warning for warning in warnings if warning.column != 0]

    # Compacting in place avoids a copy of the matrix.
    numeric_indices = np.flatnonzero(~is_text)
    for target, source in enumerate(numeric_indices):
        if target != source:
            numbers[target] = numbers[source]
    table = pd.DataFrame(numbers[: len(numeric_indices)].T, columns=numeric_indices, copy=False)
    if texts := dict(_parse_texts(columns, np.flatnonzero(is_text).tolist(), step)):
        table = pd.concat([table, pd.DataFrame(texts, copy=False)], axis=1).sort_index(axis=1)
    table.columns = pd.Index(names, dtype="str")
    notices = (*_report_warnings(warnings, region, mark), *_report_spelling_variants(texts, names))
    return table, mark.symbol, notices


def _detect_decimal_mark(region: TableRegion) -> _DecimalMark:
    if region.reading.decimal:
        return _DecimalMark(region.reading.decimal)
    separator, columns = region.reading.separator, region.body.columns[:_DECIMAL_SAMPLE_CELLS]
    row_count = max(20, _DECIMAL_SAMPLE_CELLS // len(columns))
    sample = flatten_columns([column[:row_count] for column in columns])
    if separator == "," and not match_cells(sample, "(?s).*,.*").any():
        return _DecimalMark(".")
    types = parse_cells(sample, 1).types[0]
    points = np.sum(types == CellType.DECIMAL_POINT)
    commas = np.sum(types == CellType.DECIMAL_COMMA)
    if points or commas or separator == ",":
        is_consistent = bool(min(points, commas) <= _MAX_INVALID_FRACTION * max(points, commas))
        return _DecimalMark("," if commas > points else ".", is_consistent, is_consistent)
    ambiguous = sample.filter(types == CellType.AMBIGUOUS)
    # Locales with a decimal comma separate cells with semicolons.
    symbol = "," if separator == ";" and match_cells(ambiguous, ".*,.*").any() else "."
    return _DecimalMark(symbol, is_certain=False, allows_cast=not len(ambiguous))


def _parse_numbers(
    columns: list[pa.ChunkedArray], offset: int, mark: _DecimalMark, numbers: Floats, is_text: Mask
) -> list[_CellWarning]:
    """Fill `numbers` and `is_text` in place. `offset` is the table index of `columns[0]`."""
    cells = flatten_columns(columns)
    if mark.allows_cast and (values := cell_parser.cast_numbers(cells, mark.symbol)) is not None:
        numbers[:] = values.reshape(numbers.shape)
        return []
    if not cell_parser.has_numbers(cells):
        is_text[:] = True
        return []
    parsed = parse_cells(cells, len(columns))
    types = parsed.types
    counts = {cell_type: np.count_nonzero(types == cell_type, axis=1) for cell_type in CellType}
    points, commas = counts[CellType.DECIMAL_POINT], counts[CellType.DECIMAL_COMMA]
    uses_comma = np.where(points == commas, mark.symbol == ",", commas > points)
    numbers[:] = np.where(uses_comma[:, None], parsed.comma_values, parsed.point_values)

    number_counts = np.count_nonzero(types >= CellType.INTEGER, axis=1)
    text_counts = counts[CellType.TEXT] + counts[CellType.DATE]
    is_numeric = text_counts <= _MAX_INVALID_FRACTION * (number_counts + text_counts)
    is_numeric |= (text_counts <= _MAX_INVALID_COUNT) & (number_counts >= 2 * text_counts)
    id_counts, integer_counts = counts[CellType.IDENTIFIER], counts[CellType.INTEGER]
    is_code = (id_counts > 0) & (number_counts == id_counts + integer_counts)
    # Among 2, 3 and 4, "1 - Poor" is a Likert response and must not become a missing value.
    for i in np.flatnonzero((text_counts > 0) & (number_counts == integer_counts)):
        if not (numbers[i] > 10).any():
            is_code[i] |= match_cells(columns[i].combine_chunks(), cell_parser.LABELLED_SCORE).any()
    has_markers = counts[CellType.MISSING] + counts[CellType.INFINITE] > 0
    is_text[:] = is_code | ~is_numeric | (has_markers & (number_counts == 0))

    is_invalid = (types >= CellType.INFINITE) & (types < CellType.INTEGER)
    is_mixed = ~is_numeric & ~is_code & (number_counts >= text_counts)
    is_guessed = ~is_text & (points == commas) & (not mark.is_certain)
    masks = {
        "stray-words": is_invalid & ~is_text[:, None],
        "mixed-column": is_invalid & is_mixed[:, None],
        "decimal-guessed": (types == CellType.AMBIGUOUS) & is_guessed[:, None],
    }
    return [
        _CellWarning(code, offset + int(column), np.flatnonzero(mask[column]))
        for code, mask in masks.items()
        for column in np.flatnonzero(mask.any(axis=1))
    ]


def _find_columns_with_units(columns: list[pa.ChunkedArray], indices: Ints) -> list[int]:
    if not len(indices):
        return []
    sample = flatten_columns([columns[index][:_UNIT_SAMPLE_ROWS] for index in indices])
    has_unit = match_cells(sample.combine_chunks(), cell_parser.NUMBER_WITH_UNIT)
    return indices[has_unit.reshape(len(indices), -1).any(axis=1)].tolist()


def _are_row_ids(numbers: Floats, cells: pa.ChunkedArray) -> bool:
    """Distinguish unique integers, such as 1, 2, 3 or 20010601, from an unnamed numeric column."""
    present = numbers[~np.isnan(numbers)]
    return bool((present == np.rint(present)).all()) and len(pc.unique(cells)) == len(cells)


def _parse_texts(
    columns: list[pa.ChunkedArray], indices: list[int], step: int
) -> Iterator[tuple[int, Any]]:
    dtype, row_count = pd.StringDtype(na_value=np.nan), len(columns[0])
    for start in range(0, len(indices), step):
        block = indices[start : start + step]
        cells = cell_parser.normalise_cells(flatten_columns([columns[index] for index in block]))
        shape = len(block), row_count
        missing = pc.is_in(cells, pa.array(cell_parser.MISSING_MARKERS)).to_numpy().reshape(shape)
        if (is_na := pc.equal(cells, "NA").to_numpy().reshape(shape)).any():
            # Among US and EU, NA is Namibia or North America. Among YES and NO it is missing.
            has_codes = match_cells(cells, "[A-MO-Z][A-Z]|N[B-NP-Z]").reshape(shape).any(axis=1)
            is_upper = (match_cells(cells, "[A-Z]{2,5}").reshape(shape) | missing).all(axis=1)
            missing = missing & ~(is_na & (has_codes & is_upper)[:, None])
        cells = pc.if_else(missing.ravel(), None, cells).cast(pa.large_string())
        for position, index in enumerate(block):
            if missing[position].all():
                yield index, np.full(row_count, np.nan)
            else:
                yield index, pd.array(cells.slice(position * row_count, row_count), dtype=dtype)


def _report_warnings(
    warnings: list[_CellWarning], region: TableRegion, mark: _DecimalMark
) -> Iterator[Notice]:
    def format_examples(matches: list[_CellWarning]) -> str:
        examples = [
            f"“{truncate_text(region.body[match.column][row].as_py())}” (row "
            f"{region.row_numbers[row]}, {truncate_text(region.body.field(match.column).name)})"
            for match in matches[:3]
            for row in match.rows[: max(1, 3 // len(matches))]
        ]
        return format_list(examples, 3, total=sum(len(match.rows) for match in matches))

    if matches := [warning for warning in warnings if warning.code == "stray-words"]:
        yield Notice("stray-words", f"Not a number, so read as a gap: {format_examples(matches)}.")
    if matches := [warning for warning in warnings if warning.code == "mixed-column"]:
        count = format_count(len(matches), "column")
        problem = f"Read as text: {count} with both numbers and words."
        remedy = f"To use the numbers, correct or empty {format_examples(matches)}."
        yield Notice("mixed-column", f"{problem} {remedy}")
    if matches := [warning for warning in warnings if warning.code == "decimal-guessed"]:
        example = format_examples([replace(matches[0], rows=matches[0].rows[:1])])
        symbol = "comma" if mark.symbol == "," else "point"
        problem = f"The mark in {example} could set off decimals or thousands."
        remedy = f"The {symbol} was taken as the decimal mark; choose the other if that is wrong."
        yield Notice("decimal-guessed", f"{problem} {remedy}")


def _report_spelling_variants(texts: dict[int, Any], names: list[str]) -> Iterator[Notice]:
    """Report categories such as "Male" and "male", which are not merged."""
    examples = []
    for index, cells in texts.items():
        if not pd.api.types.is_string_dtype(cells.dtype):
            continue
        if len((sample := cells[:200]).unique()) > min(limits.CATEGORY_VALUES, len(sample) / 2):
            continue
        first_variants: dict[str, str] = {}
        for variant in cells.unique().dropna()[: 2 * limits.CATEGORY_VALUES]:
            key = unicodedata.normalize("NFKC", variant).casefold().removesuffix(".")
            if (first := first_variants.setdefault(key, variant)) != variant:
                pair = f"“{truncate_text(first)}” / “{truncate_text(variant)}”"
                examples.append(f"{pair} in {truncate_text(names[index])}")
    if examples:
        text = f"Spelled in two ways, so counted as different: {format_list(examples, 3)}."
        yield Notice("two-spellings", text)
