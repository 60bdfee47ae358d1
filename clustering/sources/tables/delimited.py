"""Parsing CSV, TSV and other delimited text into a grid."""

import codecs
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from clustering.core import GroupfinderError, Notice, Reading
from clustering.runtime import limits
from clustering.sources.tables import dialect, grid
from clustering.sources.tables.grid import HEAD_ROWS, Grid, PaddedRows, pad_rows

# The size of a file's head and of its tail, where titles and notes may have any row length.
_MARGIN_BYTES = 20_000
_DOS_EOF = b"\x1a"
_GZIP_SIGNATURE = b"\x1f\x8b"
_LINE = re.compile(rb"([^\r\n]*)(?:\r\n?|\n|\Z)")
_EXCEL_HINT = re.compile(rb'"?sep=([\t;,| ])"?[\t;,]*(?:\r\n?|\n)', re.IGNORECASE)
# HTML, XML, JSON, PDF and RTF also decode as text.
_OTHER_TEXT_FORMAT = re.compile(
    rb'(?i)\s*(?:<(?:\?xml|!doctype|html|table|rss|svg|meta)\b|(?:\[\s*)?\{\s*"|\[\s*\[\s*[-\d"]'
    rb"|%PDF-|\{\\rtf)"
)


def read_delimited(content: bytes, reading: Reading) -> Grid:
    encoding = reading.encoding or dialect.detect_table_encoding(content)
    label = dialect.ENCODINGS[encoding]
    try:
        text = content if encoding == "utf-8" else content.decode(encoding).encode()
        text = text.removeprefix(codecs.BOM_UTF8).removesuffix(_DOS_EOF)
        if _OTHER_TEXT_FORMAT.match(text) or content.startswith(_GZIP_SIGNATURE):
            raise dialect.make_format_error()
        separator = reading.separator
        if hint := _EXCEL_HINT.match(text):
            text, separator = text[hint.end() :], separator or hint[1].decode()
        separator = separator or dialect.detect_separator(text)
        cells, lengths = _parse_text(text, "\x1f" if separator == dialect.ONE_COLUMN else separator)
        cells.validate(full=True)
    except (UnicodeError, pa.ArrowInvalid) as error:
        problem = f"The letters in this file are not {label}."
        remedy = "Choose another encoding, or save the file as CSV UTF-8."
        raise GroupfinderError("wrong-encoding", problem, remedy) from error
    notices = []
    if not reading.encoding and not encoding.startswith(("utf", "cp1252")):
        message = f"The letters were read as {label}. If they look wrong, choose another encoding."
        notices.append(Notice("encoding-guessed", message))
    return Grid(cells, lengths, Reading(encoding=encoding, separator=separator), tuple(notices))


def _parse_text(text: bytes, delimiter: str) -> PaddedRows:
    line_count = max(_count_byte(text, b"\n"), _count_byte(text, b"\r"))
    if line_count > limits.TABLE_ROWS or len(text) > limits.TABLE_CELLS:
        # If no cell of a sample spans lines, the line count can reject the file before parsing.
        sample = text[: limits.MB // 10]
        lengths = [len(row) for row in _parse_rows(sample, delimiter)]
        if len(lengths) == len(sample.splitlines()):
            grid.check_shape(line_count - HEAD_ROWS, int(np.median(lengths)))
    return (
        _parse_with_arrow(text, delimiter, line_count)
        or _parse_middle_with_arrow(text, delimiter, line_count)
        or pad_rows(_parse_rows(text, delimiter))
    )


def _count_byte(text: bytes, byte: bytes) -> int:
    """Several times as fast as bytes.count."""
    codes = np.frombuffer(text if byte in text else b"", dtype=np.uint8)
    chunks = (codes[start : start + limits.MB] for start in range(0, len(codes), limits.MB))
    return sum(int(np.count_nonzero(chunk == ord(byte))) for chunk in chunks)


def _parse_with_arrow(text: bytes, delimiter: str, line_count: int) -> PaddedRows | None:
    """The fast path. Return None unless all rows have equal length and standard quoting."""
    width = len(next(_parse_rows(text, delimiter), []))
    cell_count = (line_count - HEAD_ROWS) * width
    if not 0 < width <= limits.TABLE_COLUMNS or cell_count > limits.TABLE_CELLS:
        return None
    if not _has_standard_quoting(text, delimiter) or (delimiter == " " and _has_padding(text)):
        return None
    types = {str(index): pa.string() for index in range(width)}
    # Each block allocates an array per column, so a wide table needs large blocks.
    reading = pa.csv.ReadOptions(column_names=list(types), block_size=max(limits.MB, 2_000 * width))
    parsing = pa.csv.ParseOptions(
        delimiter=delimiter, newlines_in_values=b'"' in text, ignore_empty_lines=False
    )
    conversion = pa.csv.ConvertOptions(column_types=types, check_utf8=False)
    try:
        cells = pa.csv.read_csv(pa.BufferReader(text), reading, parsing, conversion)
    except pa.ArrowInvalid:
        return None
    return cells, np.full(cells.num_rows, width)


def _parse_middle_with_arrow(text: bytes, delimiter: str, line_count: int) -> PaddedRows | None:
    """Use the fast path between the head and the tail, whose rows may differ in length."""
    start, stop = text.find(b"\n", _MARGIN_BYTES) + 1, text.rfind(b"\n", 0, -_MARGIN_BYTES) + 1
    head = text[:start]
    # Without standard quoting, the line break before `start` could be inside a cell.
    if delimiter == " " or not 0 < start < stop or not _has_standard_quoting(head, delimiter):
        return None
    if (middle_rows := _parse_with_arrow(text[start:stop], delimiter, line_count)) is None:
        return None
    head_rows, tail_rows = (pad_rows(_parse_rows(end, delimiter)) for end in (head, text[stop:]))
    return grid.concatenate_rows([head_rows, middle_rows, tail_rows])


def _has_padding(text: bytes) -> bool:
    paddings = (b"  ", b"\t", b"\n ", b"\r ", b" \n", b" \r")
    return text.startswith(b" ") or any(padding in text for padding in paddings)


def _has_standard_quoting(text: bytes, delimiter: str) -> bool:
    """Arrow merges the rows after an unclosed quote, and drops the quotes of `"Weird" Al`."""
    if b'"' not in text:
        return True
    offsets = pa.py_buffer(np.array([0, min(len(text), text.rfind(b'"') + 2)], dtype=np.int64))
    prefix = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(text)])
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {delimiter}\r\n][^{delimiter}\r\n]*)?)'
    return pc.match_substring_regex(prefix, rf"^{cell}(?:[{delimiter}\r\n]{cell})*$")[0].as_py()


def _parse_rows(text: bytes, delimiter: str) -> Iterator[list[bytes]]:
    """Yield rows of any length. A quote that does not enclose an entire cell is literal text."""
    byte, max_cells = delimiter.encode(), limits.TABLE_COLUMNS
    if is_whitespace := byte == b" ":
        unquoted, end = rb"[^ \t\r\n]*", rb"[ \t]*(?:\r\n?|\n|\Z)|(?P<delimiter>[ \t]+)"
    else:
        unquoted, end = rb"[^%b\r\n]*" % byte, rb"\r\n?|\n|\Z|(?P<delimiter>[%b])" % byte
    cell_pattern = re.compile(
        rb'(?: *"(?P<doubled>[^"]*+(?:""[^"]*+)*+)" *?| *"(?P<escaped>(?:[^"\\\r\n]|\\.)*+)" *?'
        rb"|%b(?P<unquoted>%b))(?:%b)" % (rb"[ \t]*" if is_whitespace else b"", unquoted, end)
    )
    # R and pandas print an indented header over row names that may contain spaces.
    header = _LINE.match(text) if is_whitespace and text.startswith(b"    ") else None
    value_count = len(header[1].split()) if header else 0
    offset = 0
    while offset < len(text) and (line := _LINE.match(text, offset)):
        if b'"' not in line[1]:
            offset = line.end()
            cells = line[1].split(None if is_whitespace else byte, max_cells)
            if 1 < value_count < len(cells) - 1 and cells[0][:1].isalpha():
                cells = line[1].rsplit(None, value_count)
        else:
            cells = []
            while len(cells) <= max_cells and (match := cell_pattern.match(text, offset)):
                offset = match.end()
                if match["doubled"] is not None:
                    cells.append(match["doubled"].replace(b'""', b'"'))
                elif match["escaped"] is not None:
                    cells.append(match["escaped"].replace(b'\\"', b'"'))
                else:
                    cells.append(match["unquoted"])
                if not match["delimiter"]:
                    break
        yield cells
