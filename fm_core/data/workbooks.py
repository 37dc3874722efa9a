"""Excel workbooks and Parquet files, whose size in memory is checked before they are opened."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fm_core.data.files import ZIP_START, check_shape, check_size, quoted
from fm_core.data.layout import (
    SAMPLE_ROWS,
    Layout,
    Row,
    distinct_names,
    filled_rows,
    find_layout,
    rows_to_columns,
)
from fm_core.errors import DataError

_XLS_START = b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]{0,200}>""")
_BYTES_PER_CELL = 8
_SCAN_BYTES = 2_000_000


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_START, _XLS_START))


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and b"\0" in data[:1000]


def sheet_names(data: bytes) -> list[str]:
    """The visible sheets of a workbook. Other files have none."""
    if not is_workbook(data):
        return []
    with _refusing("workbook"):
        return [
            sheet.name
            for sheet in CalamineWorkbook.from_filelike(io.BytesIO(data)).sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]


class Worksheet:
    """The named sheet, or else the first that holds a table, as rows of text."""

    def __init__(self, data: bytes, sheet: str | None, header: bool | None) -> None:
        with _refusing("workbook"):
            if data.startswith(ZIP_START):
                _check_extent(data)
            self._sheet = _choose_sheet(data, sheet)
            sample = list(islice(filled_rows(self.rows()), SAMPLE_ROWS))
        self.layout: Layout = find_layout(sample, header)

    def rows(self) -> Iterator[Row]:
        if self._sheet.start is not None:
            for line, values in enumerate(self._sheet.iter_rows(), 1):
                yield line, [_cell_text(value) for value in values]

    def columns(self) -> list[pa.ChunkedArray]:
        with _refusing("workbook"):
            return rows_to_columns(self.rows(), self.layout)


def read_parquet(data: bytes) -> pd.DataFrame:
    """Parquet states its own types, so nothing is guessed."""
    with _refusing("Parquet file"):
        about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns)
        # Row groups only: asking a damaged file about one column's chunk aborts the process.
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        what = "The unpacked table"
        check_size(
            sum(max(g.total_byte_size, 4 * g.num_rows * g.num_columns) for g in groups), what
        )
        # Text comes as a dictionary, so that a long value in every row is measured unexpanded.
        paths = [about.schema.column(i).path for i in range(about.num_columns)]
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=paths).read()
        check_size(sum(_text_bytes(part) for column in table for part in column.chunks), what)
        table = table.flatten()
        kept = [i for i, name in enumerate(table.column_names) if not name.startswith("__index_")]
        names = distinct_names([table.column_names[i] for i in kept])
        return pd.DataFrame(dict(zip(names, (_to_series(table[i]) for i in kept), strict=True)))


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (DataError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        raise DataError(
            f"The {what} is damaged or has a password ({quoted(error)}). Save it again, or as CSV."
        ) from error


def _check_extent(data: bytes) -> None:
    """The reader allocates the whole rectangle, so one far-off cell could exhaust the memory."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    for member in archive.infolist():
        n_rows = n_columns = 0
        with archive.open(member) as xml:
            piece = b""
            while more := xml.read(_SCAN_BYTES):
                piece = piece[-250:] + more
                if found := _FILLED_CELL.findall(piece):
                    letters, numbers = map(set, zip(*found, strict=True))
                    n_rows = max(n_rows, *map(int, numbers))
                    n_columns = max(n_columns, *map(_column_number, letters))
                    check_shape(n_rows, n_columns)
                    check_size(
                        n_rows * n_columns * _BYTES_PER_CELL, "The sheet, up to its last cell,"
                    )


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _choose_sheet(data: bytes, wanted: str | None) -> CalamineSheet:
    names = sheet_names(data)
    if wanted is not None and wanted not in names:
        raise DataError(
            f"There is no sheet {quoted(wanted)}. Choose from {', '.join(map(quoted, names))}."
        )
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in names if wanted is None else [wanted]:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if wanted or len(names) == 1 or min(sheet.height, sheet.width) > 1:
            return sheet
    raise DataError("No sheet of the workbook holds a table. Check that it is the right file.")


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))  # Excel keeps every number as a float
    return str(value)


def _text_bytes(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if pa.types.is_nested(array.type) else 0


def _to_series(column: pa.ChunkedArray) -> pd.Series:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return column.cast(pa.large_string()).to_pandas()
    if pa.types.is_decimal(kind):  # databases keep long ids as decimals without a fraction
        fits = kind.scale > 0 or (pc.max(pc.abs(column)).as_py() or 0) < 2**63
        number = pa.float64() if kind.scale > 0 else pa.int64()
        return _to_series(column.cast(number if fits else pa.string()))
    if pa.types.is_nested(kind):
        return pd.Series(column.to_pylist(), dtype=object)
    if column.null_count and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        return column.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes()
    return column.to_pandas(date_as_object=False)
