"""Detecting the encoding and the separator of delimited text."""

import re
from collections import Counter

from clustering.core import GroupfinderError
from clustering.sources.encoding import detect_encoding
from clustering.sources.tables.grid import HEAD_ROWS

# The encodings that spreadsheets write. More candidates make detection less accurate.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16 LE)",
    "utf-16-be": "Unicode (UTF-16 BE)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (older Macs)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese, simplified (GBK)",
    "big5hkscs": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean",
}
# These are easily confused with cp1252, so they are used only on request.
_NEVER_DETECTED = {"mac-roman", "cp1254", "big5hkscs"}
# Prefer the common encodings at similar confidence; otherwise a column of £ is decoded as Ł.
_ENCODING_WEIGHTS = {"cp1252": 1.3, "gb18030": 1.4}

ONE_COLUMN = "none"
SEPARATORS = {
    "\t": "Tab",
    ";": "Semicolon",
    ",": "Comma",
    "|": "Vertical bar",
    " ": "Spaces",
    ONE_COLUMN: "None (one column)",
}

_SAMPLE_BYTES = 300_000
_QUOTED = re.compile(r'(?<![^\t;,| \n])"[^"]*+(?:""[^"]*+)*+"(?![^\t;,| \n])')
_NUMBER = r"[-+$€£]?(?:(?:\d{1,3}(?:[,. ]\d{3})+|\d+)(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)? ?[%€]?"
_NUMBER_CELL = re.compile(rf"(?<=[\t;|]) *{_NUMBER} *(?=[\t;|]|$)|^{_NUMBER}(?=[\t;|])")


def make_format_error() -> GroupfinderError:
    remedy = "Save the table as CSV or as an Excel workbook (.xlsx), and choose that file."
    return GroupfinderError("not-a-table", "This file is not a table that can be read.", remedy)


def detect_table_encoding(content: bytes) -> str:
    candidates = ["ascii", "utf-8-sig", *(key for key in ENCODINGS if key not in _NEVER_DETECTED)]
    # The only non-ASCII byte may be near the end, so only ASCII content is truncated.
    sample = content[:10_000] if content.isascii() else content
    if (encoding := detect_encoding(sample, candidates, _ENCODING_WEIGHTS)) is None:
        raise make_format_error()
    return encoding if encoding in ENCODINGS else "utf-8"


def detect_separator(text: bytes) -> str:
    """Return the separator of UTF-8 `text`, as a key of SEPARATORS."""
    lines = _sample_lines(text)
    candidates = _find_candidates(lines)
    return max(candidates, key=lambda char: _measure_consistency(char, lines), default=ONE_COLUMN)


def _sample_lines(text: bytes) -> list[str]:
    """Return the first lines, with each quoted cell replaced by "text" and each number by "0"."""
    head = b"\n".join(text[:_SAMPLE_BYTES].splitlines()).decode(errors="ignore")
    unquoted = _QUOTED.sub("text", head) if '"' in head else head
    lines = [line[:1_000].strip(" ") for line in unquoted.split("\n")[:HEAD_ROWS] if line.strip()]
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    return [_NUMBER_CELL.sub("0", line) for line in lines]


def _find_candidates(lines: list[str]) -> list[str]:
    """Return the plausible separators: none for a single column of names, sentences or numbers."""
    counts = {char: sum(char in line for line in lines) for char in "\t;,|"}
    title_count = next((index for index, line in enumerate(lines) if set(line) & set(counts)), 0)
    min_count = max((len(lines) - title_count) / 4, min(len(lines) / 2, 2), 1)
    chars = [char for char in counts if counts[char] >= max(min_count, 0.9 * max(counts.values()))]
    if "\t" in chars:
        return [" "] if _are_tabs_padding(lines) else ["\t"]
    chars = [char for char in chars if not _is_punctuation(char, lines)]
    if len(lines) > 1 and "," not in lines[0] and _has_matches(_NUMBER, lines[1:], 1):
        # A header over numbers such as 1,75 or 12 500.
        return [" "] if all(" " in line for line in lines) else []
    if chars == [","] and " " in lines[0] and _is_space_separated(lines, 0.6):
        return [" "]
    return [" "] if not chars and _is_space_separated(lines, 0.01) else chars


def _measure_consistency(char: str, lines: list[str]) -> tuple[int, int]:
    """Return how many lines have the modal non-zero count of `char`, and that count."""
    frequencies = Counter(line.count(char) for line in lines if char in line)
    return max(((frequency, count) for count, frequency in frequencies.items()), default=(0, 0))


def _are_tabs_padding(lines: list[str]) -> bool:
    """Detect equal token counts with unequal tab counts, or with runs of spaces between numbers."""
    if len({len(line.split()) for line in lines}) > 1:
        return False
    is_uneven = len({line.strip().count("\t") for line in lines}) > 1
    return is_uneven or all(re.search(r"\d  +-?\d", line) for line in lines)


def _is_punctuation(char: str, lines: list[str]) -> bool:
    """In sentences and addresses, `char` always precedes a space, and its count varies by line."""
    is_irregular = _measure_consistency(char, lines)[0] < 0.7 * len(lines) or char not in lines[0]
    if not is_irregular or any(line.count(char) != line.count(f"{char} ") for line in lines):
        return False
    cells = [cell.strip() for line in lines for cell in line.split(char)]
    return not _has_matches(_NUMBER, cells, 0.25)


def _is_space_separated(lines: list[str], min_numeric_fraction: float) -> bool:
    """Detect lines with mostly equal token counts, and enough numbers or quoted cells."""
    if not (rows := [line.split() for line in lines[1:][-20:] or lines]):
        return False
    width, frequency = Counter(map(len, rows)).most_common(1)[0]
    if width == 2 and " " not in lines[0] and lines[0] != "text":
        return False  # A header over "Room 1" and "Room 2".
    tokens = [token for row in rows if len(row) > 1 for token in row]
    if frequency <= len(rows) / 2 or width == 1:
        return len(tokens) > 2 * len(rows) and _has_matches(_NUMBER, tokens, 0.6)
    # A number that occurs only as the first token is a house number.
    has_values = _has_matches(_NUMBER, [token for row in rows for token in row[1:]], 0.01)
    is_numeric = has_values and _has_matches(_NUMBER, tokens, min_numeric_fraction)
    return is_numeric or (min_numeric_fraction < 0.5 and _has_matches("text", tokens, 0.9))


def _has_matches(pattern: str, cells: list[str], min_fraction: float) -> bool:
    return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) >= min_fraction * len(cells)
