"""libsvm/libFM text (`label index:value ...`) and libffm text (`label field:index:value ...`)."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp
from numpy.typing import ArrayLike

from fm_core.data import sparse_scanner
from fm_core.data.files import (
    Source,
    check_shape,
    count_byte,
    count_lines,
    quoted,
    read_bytes,
    to_utf8,
)
from fm_core.errors import DataError

_WRITE_ROWS = 50_000
_FIELD = re.compile(rb"[ \t](\d{1,18}):\d{1,18}:")


@dataclass(frozen=True)
class SparseData:
    """Rows with their indices compacted: one column for each feature that the file uses."""

    X: sp.csr_matrix
    y: np.ndarray
    fields: np.ndarray | None  # each column's field, counted from 0; None for libsvm text
    feature_ids: np.ndarray  # each column's index in the file
    field_ids: np.ndarray | None  # each column's field in the file
    n_unseen: int = 0  # entries left out because the training file lacks their feature

    @property
    def feature_names(self) -> list[str]:
        """Each column as the file spells it: `index`, or `field:index`."""
        if self.field_ids is None:
            return [str(index) for index in self.feature_ids]
        return [f"{f}:{index}" for f, index in zip(self.field_ids, self.feature_ids, strict=True)]


def read_sparse(path_or_file: Source, *, like: SparseData | None = None) -> SparseData:
    """Read libsvm/libFM or libffm text. An index repeated in a row has its values added.

    For a test file, pass the training data as `like`: the columns are then the same, and a
    feature that training never saw is left out.
    """
    y, row_ends, fields, indices, values = _scan(to_utf8(read_bytes(path_or_file)) + b"\n")
    columns, feature_ids = _compact(indices)
    field_ids = None
    if fields is not None:
        # Some files number each field's features from 0, so a feature is a (field, index) pair.
        field_codes, field_ids = _compact(fields)
        check_shape(n_columns=len(field_ids), columns="fields")
        columns, pairs = _compact(field_codes.astype(np.int64) * len(feature_ids) + columns)
        field_of, index_of = np.divmod(pairs, len(feature_ids))
        field_ids, feature_ids = field_ids[field_of], feature_ids[index_of]
    X = sp.csr_matrix((values, columns, np.append(0, row_ends)), (len(y), len(feature_ids)))
    X.sum_duplicates()
    X.eliminate_zeros()
    if not np.isfinite(X.data).all():
        raise DataError("The values of a repeated index add up to more than 3e38. Scale them down.")
    data = SparseData(X, y, None if fields is None else field_of, feature_ids, field_ids)
    return data if like is None else _in_columns_of(like, data)


def write_sparse(
    path_or_file: str | os.PathLike[str] | IO[bytes],
    X: ArrayLike | sp.spmatrix,
    y: ArrayLike,
    fields: ArrayLike | None = None,
) -> None:
    """Write libsvm/libFM text or, given each column's field, libffm text. Indices start at 0."""
    text = _as_text(X, y, fields)
    if isinstance(path_or_file, str | os.PathLike):
        Path(path_or_file).write_bytes(text)
    else:
        path_or_file.write(text)


def format_row(x: ArrayLike | sp.spmatrix, label: float, fields: ArrayLike | None = None) -> str:
    """The line that `write_sparse` writes for one dense or sparse row."""
    return _as_text(x if sp.issparse(x) else np.atleast_2d(x), [label], fields).decode().rstrip()


def _scan(text: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray, np.ndarray]:
    n_lines = count_lines(text)
    check_shape(n_rows=n_lines - 1000)  # comments and blank lines are not rows
    first_fields = set(map(int, _FIELD.findall(re.sub(rb"#[^\r\n]*", b"", text[:100_000]))))
    check_shape(n_columns=len(first_fields), columns="fields")  # without scanning a long file
    letters = np.frombuffer(text, np.uint8)
    n_colons = count_byte(text, b":")
    # Twice the lines, in case two kinds of line end are mixed. Untouched memory costs nothing.
    labels, row_ends = np.empty(2 * n_lines), np.empty(2 * n_lines, np.int64)
    fields, indices = np.empty(n_colons, np.int64), np.empty(n_colons, np.int64)
    values = np.empty(n_colons, np.float32)
    status, at, n_rows, has_fields = sparse_scanner.scan(
        letters, labels, row_ends, fields, indices, values
    )
    if status != sparse_scanner.OK:
        raise _refusal(text, at, status, has_fields)
    check_shape(n_rows=n_rows)
    n = row_ends[n_rows - 1] if n_rows else 0
    if n == 0:
        raise DataError("The file has no features. A line should look like `1 3:1 7:0.5`.")
    y = labels[:n_rows].copy()
    return y, row_ends[:n_rows], fields[:n] if has_fields else None, indices[:n], values[:n]


def _refusal(text: bytes, at: int, status: int, has_fields: bool) -> DataError:
    line = text.count(b"\n", 0, at) + text.count(b"\r", 0, at) - text.count(b"\r\n", 0, at) + 1
    token = quoted(re.split(rb"[ \t\r\n]", text[at : at + 200])[0].decode(errors="replace"))
    form = "field:index:value" if has_fields else "index:value"
    if status == sparse_scanner.BAD_LABEL:
        problem = f"{token} is not a label. Start each line with one number, then a space."
    elif status == sparse_scanner.MIXED_FORMATS:
        found, expected = ("libsvm", "libffm") if has_fields else ("libffm", "libsvm")
        problem = f"{token} is a {found} token in a {expected} file. Write every token as {form}."
    else:
        problem = (
            f"{token} is not {form}, with a whole index of up to 18 digits and a finite value. "
            "Correct it; if the file was cut short, copy it again."
        )
    return DataError(f"Line {line}: {problem}")


def _compact(ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each id's rank among the distinct ids, and those ids. Memory never follows the largest."""
    largest = int(ids.max())
    if largest > 4 * len(ids):
        return pd.factorize(ids, sort=True)
    used = np.zeros(largest + 1, bool)
    used[ids] = True
    return (np.cumsum(used, dtype=np.int32) - 1).take(ids), np.flatnonzero(used)


def _in_columns_of(train: SparseData, test: SparseData) -> SparseData:
    if (train.fields is None) != (test.fields is None):
        raise DataError("One file is libsvm text and the other libffm. Write both in one format.")

    def keys(data: SparseData) -> pd.Index:
        if data.field_ids is None:
            return pd.Index(data.feature_ids)
        return pd.MultiIndex.from_arrays([data.field_ids, data.feature_ids])

    columns = keys(train).get_indexer(keys(test))[test.X.indices]
    seen = columns >= 0
    row_starts = np.append(0, np.cumsum(seen))[test.X.indptr]
    X = sp.csr_matrix(
        (test.X.data[seen], columns[seen], row_starts), (len(test.y), train.X.shape[1])
    )
    n_unseen = int((~seen).sum())
    return SparseData(X, test.y, train.fields, train.feature_ids, train.field_ids, n_unseen)


def _as_text(X: ArrayLike | sp.spmatrix, y: ArrayLike, fields: ArrayLike | None) -> bytes:
    try:
        rows, labels = sp.csr_matrix(X, dtype=np.float32, copy=True), np.asarray(y, float)
    except (TypeError, ValueError) as error:
        raise DataError("X and y must hold numbers. Encode tables and labels first.") from error
    if labels.shape != rows.shape[:1]:
        raise DataError(f"X has {rows.shape[0]} rows. Give y as one label for each.")
    if not (np.isfinite(rows.data).all() and np.isfinite(labels).all()):
        raise DataError("X or y holds a missing or infinite value. Remove or fill it.")
    rows.sum_duplicates()
    rows.eliminate_zeros()
    field_of = None if fields is None else np.asarray(fields)
    if field_of is not None and (
        field_of.shape != rows.shape[1:] or field_of.dtype.kind not in "iu" or (field_of < 0).any()
    ):
        raise DataError(f"X has {rows.shape[1]} columns. Give each a field, counted from 0.")
    blocks = [slice(start, start + _WRITE_ROWS) for start in range(0, len(labels), _WRITE_ROWS)]
    return b"".join(_lines(rows[block], labels[block], field_of) for block in blocks)


def _lines(rows: sp.csr_matrix, labels: np.ndarray, fields: np.ndarray | None) -> bytes:
    def spelt(numbers: np.ndarray) -> pa.Array:
        encoded = pa.array(numbers).dictionary_encode()  # values repeat, and printing is slow
        return encoded.dictionary.cast(pa.string()).take(encoded.indices)

    parts = (
        [rows.indices, rows.data]
        if fields is None
        else [fields[rows.indices], rows.indices, rows.data]
    )
    tokens = pc.binary_join_element_wise(*map(spelt, parts), ":")
    features = pc.binary_join(pa.ListArray.from_arrays(rows.indptr, tokens), " ")
    lines = pc.ascii_rtrim_whitespace(pc.binary_join_element_wise(spelt(labels), features, " "))
    return "\n".join([*lines.to_pylist(), ""]).encode()
