"""Checks on what users pass to an estimator. The kernels trust whatever gets past them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, issparse
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from fm_core.errors import DataError


@contextmanager
def as_data_error() -> Iterator[None]:
    """scikit-learn words its refusals well, but raises plain ValueErrors."""
    try:
        yield
    except DataError:
        raise
    except ValueError as error:
        raise DataError(str(error)) from error


def checked_matrix(estimator: Any, X: Any, first_time: bool) -> csr_matrix:
    if isinstance(X, pd.DataFrame):
        raise DataError("This model was trained on a matrix, not a table. Pass it a matrix.")
    X = validate_data(
        estimator, X, reset=first_time, accept_sparse="csr", dtype=(np.float64, np.float32)
    )
    if not issparse(X):
        return csr_matrix(X)
    X = csr_matrix(X)
    if X.nnz and not 0 <= X.indices.min() <= X.indices.max() < X.shape[1]:
        raise DataError(f"X has an entry outside its {X.shape[1]} columns. Build the matrix anew.")
    if not X.has_canonical_format:  # a repeated index would interact with itself
        X = X.copy()
        X.sum_duplicates()
    return X


def checked_target(y: Any, n_rows: int) -> np.ndarray:
    if y is None:
        raise DataError("Training requires y to be passed, but the target y is None.")
    values = column_or_1d(y, warn=True)
    if len(values) != n_rows:
        raise DataError(f"X has {n_rows:,} rows but y has {len(values):,}. Give one for each row.")
    if n_rows == 0:
        raise DataError("The table has no rows. Give it some to learn from.")
    unusable = np.flatnonzero(~np.isfinite(values) if values.dtype.kind == "f" else pd.isna(values))
    if len(unusable):
        raise DataError(
            f"{target_name(y)} is empty, NaN or infinite in row {unusable[0] + 1}. "
            "Fill it in or drop the row."
        )
    return values


def target_name(y: Any) -> str:
    name = getattr(y, "name", None)
    return "The target y" if name is None else f"The target {name!r}"


def checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise DataError(f"sample_weight has shape {weights.shape}. Give one weight for each row.")
    if (weights < 0).any() or not weights.any():
        raise DataError("No sample weight may be negative, and at least one must be above zero.")
    return weights


def checked_fields(fields: Any, X: csr_matrix) -> tuple[np.ndarray, list[str]]:
    """Any labels will do for the fields. They come back numbered from 0, with their names."""
    n_features = X.shape[1]
    if fields is None:
        # As in a table, each column is a field. That cannot be meant of one-hot columns.
        if n_features > 1 and X.nnz <= 0.5 * X.shape[0] * n_features and (X.data == 1).all():
            raise DataError(
                "FFM must know which columns of X belong together. Pass `fields=` to fit, with "
                "one field for each column, or pass the table itself."
            )
        fields = np.arange(n_features)
    if np.shape(fields) != (n_features,) or pd.isna(np.asarray(fields)).any():
        raise DataError(f"`fields` must name one field for each of X's {n_features:,} columns.")
    numbers, names = pd.factorize(np.asarray(fields), sort=True)
    return numbers, [str(name) for name in names]
