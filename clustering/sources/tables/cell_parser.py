"""Vectorised parsing of number formats and missing-value markers."""

import unicodedata
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustering.core import Floats

Mask = NDArray[np.bool_]

# From this magnitude, float64 cannot represent every integer.
EXACT_INTEGER_LIMIT = 2.0**53

# These mean a missing value in any column.
MISSING_MARKERS = (
    *("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N", "?"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
# These do only in a numeric column. In a text column they may be valid responses.
_MISSING_NUMBER = (
    r"(?i)[-–—−.…:*_?]+|n[./]?[ad]\.?|nan|null|nil|none|missing|unknown|not available|no data"
    r"|k\. ?a\.|#[^ ]+[!?]|#n/?[avd]"
)

_CURRENCY_SIGNS = "$€£¥￥₹₩₽₺₪₫₴₦₱฿¢"
_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr|zł|Kč|Ft|元|円"
_CURRENCY = f"(?:[A-Z]{{0,2}}[{_CURRENCY_SIGNS}]|{_CURRENCY_CODES})"
_SPACES = " \u00a0\u202f\u2009"
_DIGIT_SEPARATORS = f"{_SPACES}'’"
_SPACE = f"[{_SPACES}]*"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_AMOUNT = (
    rf"(?:{_CURRENCY}{_SPACE})?[-−(]?[.,]?\d(?:[\d.,{_DIGIT_SEPARATORS}]*\d)?\.?{_EXPONENT}\)?"
    f"(?:{_SPACE}(?:%|{_CURRENCY}))?"
)
_SIGNED_AMOUNT = rf"(?:[-+−–]{_SPACE})?{_AMOUNT}|\({_AMOUNT}\)|{_AMOUNT}-"
_AFFIXES = f"-+−–()%|{_SPACES}{_CURRENCY_SIGNS}{_CURRENCY_CODES}ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_UNIT = (
    r"(?:[kcdmµμn]?[mglL]|km|mi|ft|in|ha|oz|lbs?|t|[mµ]?s|sec|min|h|hrs?|hours?|days?|months?|years?"
    r"|yrs?|° ?[CF]?|k?cal|kJ|[kM]?Wh?|[kMG]?Hz|[kKMGT]B|[hkM]?Pa|bar|psi|mmHg|mmol|ppm|bpm|rpm|mph"
    r"|mpg|kmpl|b?hp|PS|cc|CC|sq ?ft)[²³23]?(?:/\pL{1,3}[²³]?)?"
)
NUMBER_WITH_UNIT = rf"\s*[-+−]?[.,]?\d[\d.,{_DIGIT_SEPARATORS}]*?{_SPACE}(?P<unit>{_UNIT})\s*"
_ACCOUNTING_ZERO = f"{_CURRENCY}{_SPACE}-|-{_SPACE}{_CURRENCY}"
_DATE = (
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[- ][^\d ]{3,}[- ]\d{2,4})(?:[ T]\d.*)?"
    r"|\d{1,2}:\d\d(?::\d\d)?"
)
# A Likert response as survey tools export it: "1 - Poor", "5 (very good)".
LABELLED_SCORE = r"(10|\d) ?[-–=:(] ?[^\d ]\D*"
_FULL_WIDTH_NUMBER = "[－＋]?[０-９].*"
_FULL_WIDTH_TO_ASCII = str.maketrans("０１２３４５６７８９．，－＋％", "0123456789.,-+%")


class CellType(IntEnum):
    """The types from INTEGER upwards are numeric."""

    BLANK = 0
    MISSING = 1
    INFINITE = 2
    TEXT = 3
    DATE = 4
    INTEGER = 5
    IDENTIFIER = 6  # 02134, or too many digits for a float
    DECIMAL_POINT = 7  # 1.5 and 1,234,567
    DECIMAL_COMMA = 8  # 1,5 and 1.234.567
    AMBIGUOUS = 9  # 1,234 and 1.234


@dataclass(frozen=True)
class ParsedCells:
    """Each cell's type, and its value (NaN if not numeric) under each decimal mark."""

    types: NDArray[np.int8]
    point_values: Floats
    comma_values: Floats  # differs from `point_values` only for CellType.AMBIGUOUS


def match_cells(cells: pa.Array, pattern: str) -> Mask:
    if not len(cells):
        return np.zeros(0, dtype=bool)
    return pc.match_substring_regex(cells, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def parse_cells(cells: pa.ChunkedArray, column_count: int) -> ParsedCells:
    """Parse flattened columns. The resulting arrays are indexed by column, then row."""
    encoded = pc.dictionary_encode(cells.combine_chunks())
    unique = _parse_unique_cells(pc.utf8_trim_whitespace(encoded.dictionary))
    codes = encoded.indices.to_numpy().reshape(column_count, -1)
    return ParsedCells(unique.types[codes], unique.point_values[codes], unique.comma_values[codes])


def has_numbers(cells: pa.ChunkedArray) -> bool:
    """Rule out a text column faster than `parse_cells` would."""
    pattern = rf"[\s{_SPACES}]*(?:{_SIGNED_AMOUNT}|{_FULL_WIDTH_NUMBER})[\s{_SPACES}]*"
    return bool(match_cells(cells.combine_chunks(), pattern).any())


def strip_unit(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Convert "12 kg" to "12". Return None if the units differ, as in "12 kg" and "500 g"."""
    matches = pc.extract_regex(cells, f"^{NUMBER_WITH_UNIT}$")
    units = pc.struct_field(matches, "unit").drop_null().unique().to_pylist()
    # "days" is the plural of "day", but "ms" is not that of "m".
    if len({unit.removesuffix("s") if unit[2:] else unit for unit in units}) > 1:
        return None
    return pc.replace_substring_regex(cells, rf"(\d){_SPACE}{_UNIT}\s*$", r"\1")


def cast_numbers(cells: pa.ChunkedArray, decimal: str) -> Floats | None:
    """The fast path for unformatted numbers like -1.5. Return None if `parse_cells` is needed."""
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        # A failing cast is slow, so try a small sample first.
        pc.cast(_nullify_missing(cells[:50]), pa.float64())
        may_be_missing = pc.min(pc.binary_length(cells)).as_py() <= len("NA")
        numbers = pc.cast(_nullify_missing(cells) if may_be_missing else cells, pa.float64())
    except pa.ArrowInvalid:
        return None
    magnitudes = np.abs(values := numbers.to_numpy())
    is_zero_padded = pc.starts_with(cells, "0").to_numpy() & (magnitudes >= 1)
    return None if is_zero_padded.any() or (magnitudes >= EXACT_INTEGER_LIMIT).any() else values


def normalise_cells(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Remove invisible differences, so that strings that look equal compare equal."""
    invisible = r"\x00\r"
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        invisible += r"\x{a0}\x{feff}\pM\x{1100}-\x{11ff}"
    if pc.any(pc.match_substring_regex(cells, f"[{invisible}]")).as_py():
        chunks = (map(_normalise_text, chunk.to_pylist()) for chunk in cells.chunks)
        cells = pa.chunked_array([pa.array(chunk, pa.string()) for chunk in chunks], pa.string())
    return pc.utf8_trim_whitespace(cells)


def _normalise_text(text: str) -> str:
    for old, new in ("\r\n", "\n"), ("\r", "\n"), ("\u00a0", " "), ("\0", ""), ("\ufeff", ""):
        text = text.replace(old, new)
    return unicodedata.normalize("NFC", text)


def _nullify_missing(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    is_missing = pc.or_(pc.equal(cells, ""), pc.equal(cells, "NA"))
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells


def _parse_unique_cells(cells: pa.Array) -> ParsedCells:
    if (is_full_width := match_cells(cells, _FULL_WIDTH_NUMBER)).any():
        texts = cells.filter(is_full_width).to_pylist()
        ascii_texts = pa.array([text.translate(_FULL_WIDTH_TO_ASCII) for text in texts], cells.type)
        cells = pc.replace_with_mask(cells, is_full_width, ascii_texts)

    types = np.full(len(cells), CellType.TEXT, dtype=np.int8)
    point, comma = np.full((2, len(cells)), np.nan)
    if (amounts := match_cells(cells, _SIGNED_AMOUNT)).any():
        types[amounts], point[amounts], comma[amounts] = _parse_amounts(cells.filter(amounts))

    unparsed = np.flatnonzero(types == CellType.TEXT)
    texts = cells.take(unparsed)
    zeros = unparsed[match_cells(texts, _ACCOUNTING_ZERO)]
    types[zeros], point[zeros], comma[zeros] = CellType.INTEGER, 0, 0
    types[unparsed[match_cells(texts, _DATE)]] = CellType.DATE
    types[unparsed[match_cells(texts, r"(?i)[-+−]?(?:inf|infinity|∞)")]] = CellType.INFINITE
    is_marker = pc.is_in(texts, pa.array(MISSING_MARKERS)).to_numpy(zero_copy_only=False)
    types[unparsed[is_marker | match_cells(texts, _MISSING_NUMBER)]] = CellType.MISSING
    types[unparsed[match_cells(texts, "")]] = CellType.BLANK
    return ParsedCells(types, point, comma)


def _parse_amounts(cells: pa.Array) -> tuple[NDArray[np.int8], Floats, Floats]:
    digits = pc.utf8_trim(cells, _AFFIXES)
    signs = np.where(match_cells(cells, r"\D*[-−–(].*|.*-"), -1.0, 1.0)
    point, comma = signs * _parse_digits(digits, ".", ","), signs * _parse_digits(digits, ",", ".")
    is_point, is_comma = np.isfinite(point), np.isfinite(comma)
    # In dollars or pounds, a comma before three digits is a thousands separator.
    is_comma &= ~(is_point & match_cells(cells, r"\D*[$£].*,\d{3}\)?"))
    is_inexact = match_cells(cells, r"[-+]?\d{16,}") & (np.abs(point) >= EXACT_INTEGER_LIMIT)
    rules = {
        CellType.IDENTIFIER: match_cells(cells, r"\+?0\d+") | is_inexact,
        CellType.INTEGER: is_point & (point == comma),
        CellType.AMBIGUOUS: is_point & is_comma,
        CellType.DECIMAL_POINT: is_point,
        CellType.DECIMAL_COMMA: is_comma,
        CellType.INFINITE: np.isinf(point),
    }
    types = np.select(list(rules.values()), list(rules), CellType.TEXT).astype(np.int8)
    point_values = np.select([is_point, is_comma], [point, comma], np.nan)
    return types, point_values, np.where(is_comma, comma, point_values)


def _parse_digits(digits: pa.Array, decimal: str, thousands: str) -> Floats:
    """Return NaN where `digits` are invalid under these `decimal` and `thousands` separators."""
    integer = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands}{_DIGIT_SEPARATORS}]\d{{3}})+"
    if thousands == ",":
        integer += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # Indian grouping: 12,34,567
    valid = match_cells(digits, rf"(?:(?:{integer})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}")
    ungrouped = pc.replace_substring(digits.filter(valid), thousands, "")
    if not match_cells(ungrouped, r"[-+\d.,eE]+").all():
        ungrouped = pc.replace_substring_regex(ungrouped, f"[{_DIGIT_SEPARATORS}]", "")
    values = np.full(len(digits), np.nan)
    values[valid] = pc.cast(pc.replace_substring(ungrouped, decimal, "."), pa.float64())
    return values
