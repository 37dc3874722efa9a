"""CSV and its relatives, split into columns of text."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fm_core.data.files import check_shape, count_lines
from fm_core.data.layout import (
    SAMPLE_ROWS,
    Layout,
    Row,
    filled_rows,
    find_layout,
    rows_to_columns,
    usual_width,
)
from fm_core.errors import DataError

# In order of preference: `u1;A;4,5` splits evenly at commas too.
SEPARATORS = ("\t", "::", ";", ",", "|")
_STAND_IN = "\x1f"  # for "::", as CSV parsers split at one character
_SAMPLE_BYTES = 1_000_000


class DelimitedText:
    """UTF-8 text whose separator and layout have been worked out from its first rows."""

    def __init__(self, text: bytes, separator: str | None, header: bool | None) -> None:
        n_lines = count_lines(text) + (not text.endswith((b"\n", b"\r")))
        if text.startswith(b"```"):  # copied from a chat or a README, fence and all
            text = re.sub(rb"(?m)^```\w*+(?=\r|$)", b"", text)
        if hint := re.match(rb'"?sep=([ -~\t])"?(?=[\r\n])', text):  # a line meant for Excel
            separator, text = separator or hint[1].decode(), text[hint.end() :]
        self.separator = separator or _guess_separator(text)
        self._text, self._delimiter = _with_one_character(text, self.separator)
        self.layout: Layout = find_layout(_sample(self._text, self._delimiter), header)
        # Lines stand in for rows, which take seconds to count. Those above and below are spared.
        end = text[-1000:]
        n_below = max(count_lines(end[len(end.rstrip()) :]) - 1, 0)
        check_shape(n_rows=n_lines - (self.layout.first_line - 1) - n_below)

    def rows(self, strict: bool = False) -> Iterator[Row]:
        return _rows(self._text, self._delimiter, strict)

    def columns(self) -> list[pa.ChunkedArray]:
        """Arrow splits a regular file. Going row by row finds the line where one is not."""
        columns = self._regular_columns() or rows_to_columns(self.rows(), self.layout)
        if b'"' in self._text and any(map(_spans_lines, columns)):
            # A stray quote swallows the lines after it. Strict parsing tells it from a real one.
            for _ in self.rows(strict=True):
                pass
        return columns

    def _regular_columns(self) -> list[pa.ChunkedArray] | None:
        text, delimiter = self._text, self._delimiter
        padding = [b"  ", b"\n "] if delimiter == " " else [f'{delimiter} "'.encode()]
        if (delimiter == " " or b'"' in text) and any(pad in text for pad in padding):
            return None  # Arrow cannot skip spaces before a cell
        above = re.match(rb"(?:[^\r\n]*+(?:\r\n|\r|\n)){%d}" % (self.layout.first_line - 1), text)
        names = [str(i) for i in range(len(self.layout.names))]
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(text)[above.end() if above else 0 :]),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 20),
                pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in text),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            ).columns
        except pa.ArrowInvalid:
            return None


def _spans_lines(column: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, r"[\r\n]")).as_py())


def _with_one_character(text: bytes, separator: str) -> tuple[bytes, str]:
    if separator in ('"', "\r", "\n", "\0"):
        raise DataError(f"{separator!r} cannot be a separator. Choose another, such as ','.")
    if len(separator.encode()) == 1:
        return text, separator
    return text.replace(separator.encode(), _STAND_IN.encode()), _STAND_IN


def _rows(text: bytes, delimiter: str, strict: bool = False) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="ignore", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"Line {line} has a quote that is not closed, or a cell of more than "
            f'{csv.field_size_limit():,} characters. Write a quote inside a value as "", and put '
            "quotes around that value."
        ) from error


def _sample(text: bytes, delimiter: str) -> list[Row]:
    rows = list(islice(filled_rows(_rows(text[:_SAMPLE_BYTES], delimiter)), SAMPLE_ROWS))
    return rows[:-1] if len(text) > _SAMPLE_BYTES and len(rows) > 2 else rows  # it may be cut


def _guess_separator(text: bytes) -> str:
    """The separator that gives the most rows the same number of cells."""

    start = text[:_SAMPLE_BYTES]

    @cache
    def evenness(separator: str) -> float:
        if separator.encode() not in start:
            return 0
        try:
            rows = _sample(*_with_one_character(start, separator))
        except DataError:  # with the wrong separator, a line is one long cell
            return 0
        return usual_width(rows)[1] / max(len(rows), 1)

    best = max(SEPARATORS, key=evenness)
    # Spaces are everywhere, so they separate only when nothing else does.
    return " " if evenness(best) < 0.3 and evenness(" ") > 0.9 else best
