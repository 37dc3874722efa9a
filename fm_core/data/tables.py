"""`read_table`: a DataFrame from a file as people really save it."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fm_core.data.column_types import Spelling, typed_table
from fm_core.data.delimited import DelimitedText
from fm_core.data.files import Source, check_shape, is_sparse_text, quoted, read_bytes, to_utf8
from fm_core.data.layout import distinct_names, filled_rows
from fm_core.data.workbooks import Worksheet, is_parquet, is_workbook, read_parquet
from fm_core.errors import DataError

_PADDING = " \t\r\n\v\f\0\xa0\u200b\u3000\ufeff"
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|average|mean|summe|gesamt|合計|合计|합계):?")
_OTHER_FORMAT = re.compile(rb'\s*(%PDF|<\?xml|<!doctype|<html|<table|\[?\s*\{\s*")', re.I)


class SparseTextError(DataError):
    """The file is one for `read_sparse`."""


def read_table(
    path_or_file: Source,
    *,
    separator: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    as_text: Collection[str] | bool = (),
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, Excel or Parquet. Numbers and dates are typed; ids stay as written.

    Every option is worked out from the file unless given. Where the file leaves one in doubt,
    a `DataError` names the line, the value and the option.

    separator: what stands between cells, such as ";".
    header: whether the table's first row holds the column names.
    decimal: "." or ",".
    day_first: whether 01/02/2024 is in February.
    as_text: names of columns to keep exactly as written, or True for all.
    sheet: the name of a workbook's sheet; by default the first that holds a table.
    """
    if decimal not in (None, ".", ","):
        raise DataError(f"decimal must be '.' or ',', not {quoted(decimal)}.")
    data = read_bytes(path_or_file)
    if is_parquet(data):
        table = read_parquet(data)
    else:
        grid = (
            Worksheet(data, sheet, header)
            if is_workbook(data)
            else DelimitedText(_table_text(data), separator, header)
        )
        if isinstance(as_text, bool):
            as_text = distinct_names(grid.layout.names) if as_text else ()
        table = _typed(grid, decimal, day_first, [as_text] if isinstance(as_text, str) else as_text)
    if table.empty:
        raise DataError("The file has no rows of data. Export it again.")
    return table


def plain_name(name: str) -> str:
    """`Your Rating` and `your_rating` name one column."""
    return re.sub(r"[\W_]+", " ", name).strip().casefold()


def _table_text(data: bytes) -> bytes:
    text = to_utf8(data)
    if _OTHER_FORMAT.match(text[:200]):
        raise DataError("This is PDF, JSON, XML or HTML. Save the table as CSV, .xlsx or Parquet.")
    if is_sparse_text(text):
        raise SparseTextError("This is libsvm or libffm text, not a table. Use read_sparse.")
    return text


def _typed(
    grid: DelimitedText | Worksheet,
    decimal: str | None,
    day_first: bool | None,
    as_text: Collection[str],
) -> pd.DataFrame:
    layout = grid.layout
    columns = [_trimmed(column) for column in grid.columns()]
    if all(column.null_count for column in columns):
        filled = reduce(pc.or_, map(pc.is_valid, columns))
        columns = [column.filter(filled) for column in columns]
    check_shape(n_rows=len(columns[0]))

    # Files that were joined end to end repeat their row of names.
    repeats = _rows_equal_to(layout.names, columns)
    positions = np.flatnonzero(~repeats)
    if repeats.any():
        columns = [column.take(positions) for column in columns]

    def line_of(row: int) -> int:
        lines = (line for line, _ in filled_rows(grid.rows()) if line >= layout.first_line)
        return next(islice(lines, int(positions[row]), None), layout.first_line + row)

    names = distinct_names(layout.names)
    texts = {
        name: column
        for name, written, column in zip(names, layout.names, columns, strict=True)
        if written or column.null_count < len(column)
    }
    semicolons = isinstance(grid, DelimitedText) and grid.separator == ";"
    spelling = Spelling(line_of, decimal, day_first, as_text, semicolons)
    if _ends_in_totals(texts, spelling):
        texts = {name: column[:-1] for name, column in texts.items()}
    return typed_table(texts, spelling)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if "".join(column[:9].to_pylist()).isdigit() and pc.all(pc.ascii_is_decimal(column)).as_py():
        return column
    column = pc.utf8_trim(column, _PADDING)
    empty = pc.equal(column, "")
    return pc.if_else(empty, None, column) if pc.any(empty).as_py() else column


def _rows_equal_to(names: list[str], columns: list[pa.ChunkedArray]) -> np.ndarray:
    equal = np.full(len(columns[0]), any(names))
    for name, column in zip(names, columns, strict=True):
        if name and equal.any():
            equal &= pc.equal(column, name).fill_null(False).to_numpy()
    return equal


def _ends_in_totals(texts: dict[str, pa.ChunkedArray], spelling: Spelling) -> bool:
    """Whether the last row says "Total" and really holds a column's sum or mean."""
    last = {name: text[-1].as_py() for name, text in texts.items() if len(text) > 2}
    if not any(cell and _TOTAL.fullmatch(cell) for cell in last.values()):
        return False
    others = {
        name: texts[name] for name, cell in last.items() if cell and not _TOTAL.fullmatch(cell)
    }
    numbers = typed_table(others, replace(spelling, as_text=())).select_dtypes("number")
    return any(
        np.isclose(column.iloc[:-1].agg(["sum", "mean"]), column.iloc[-1], rtol=2e-3).any()
        for _, column in numbers.astype(float).items()
    )
