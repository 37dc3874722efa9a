"""A user's data as training rows and test rows, with everything that a model needs to know."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fm_core.data.columns import as_label
from fm_core.data.datasets import Dataset, Task, held_out
from fm_core.data.files import quoted
from fm_core.data.quantities import as_hours, as_numbers
from fm_core.data.roles import SEPARATOR, Role, guess_role
from fm_core.data.sparse_text import SparseData
from fm_core.errors import DataError
from fm_core.workbench.guessing import class_key, class_names, guess_positive

FEWEST_ROWS_TO_SPLIT = 10
MOST_VALUED_FEATURES = 200  # each becomes a dense column


@dataclass(frozen=True, eq=False)
class Rows:
    X: Any  # a table or a sparse matrix
    y: np.ndarray  # numbers, or 0 and 1
    numbers: np.ndarray  # each row's place in its file, counted from 1

    def subset(self, chosen: np.ndarray) -> "Rows":
        X = self.X.iloc[chosen] if isinstance(self.X, pd.DataFrame) else self.X[chosen]
        return Rows(X, self.y[chosen], self.numbers[chosen])


@dataclass(frozen=True, eq=False)
class Problem:
    task: Task
    train: Rows
    test: Rows  # the very same object as `train` when there are too few rows to hold any out
    roles: dict[str, Role] | None = None  # for a table
    sparse: SparseData | None = None  # for libsvm or libffm text
    unlabelled: pd.DataFrame | None = None  # a test file with no target, to be predicted only

    @property
    def fields(self) -> np.ndarray | None:
        """What `fit` takes as `fields`. A table brings its own."""
        return self.sparse.field_ids if self.sparse else None


def make_problem(
    data: pd.DataFrame | SparseData,
    task: Task,
    target: str = "label",
    *,
    positive: Sequence[str] | None = None,
    roles: Mapping[str, Role] | None = None,
    test_data: pd.DataFrame | SparseData | None = None,
    test_share: float = 0.2,
    seed: int = 0,
) -> Problem:
    """Rows without a target are left out. `positive` lists the values that count as "yes"."""
    labels = target_of(data, target)
    rows = _labelled_rows(data, target, task, positive, labels)
    unlabelled = None
    if isinstance(test_data, pd.DataFrame) and not has_target(test_data, target):
        unlabelled, test_data = test_data.drop(columns=target, errors="ignore"), None
    if test_data is None:
        train, test = _split(rows, task, test_share, seed)
    else:
        with in_test_file():
            train, test = rows, _labelled_rows(test_data, target, task, positive, labels)
    if isinstance(data, SparseData):
        return Problem(task, train, test, sparse=data)
    roles = {name: (roles or {}).get(name) or guess_role(train.X[name]) for name in train.X}
    _check_cells(data, roles)
    for other in (test_data, unlabelled):
        if other is not None:
            with in_test_file():
                _check_cells(other, roles)
    return Problem(task, train, test, roles, unlabelled=unlabelled)


def has_target(data: pd.DataFrame | SparseData, target: str) -> bool:
    return isinstance(data, SparseData) or (target in data and bool(data[target].notna().any()))


@contextmanager
def in_test_file() -> Iterator[None]:
    """Say which of the two files a refusal is about."""
    try:
        yield
    except DataError as refusal:
        raise DataError(f"In the test file: {refusal}") from refusal


def target_of(data: pd.DataFrame | SparseData, target: str = "label") -> pd.Series:
    if isinstance(data, SparseData):
        return pd.Series(data.y, name=target)
    if target not in data:
        raise DataError(f"The table has no column {quoted(target)} to predict. Check its name.")
    return data[target]


def as_dataset(
    name: str,
    data: pd.DataFrame | SparseData,
    task: Task,
    target: str,
    roles: Mapping[str, Role],
    positive: Sequence[str] | None = None,
) -> Dataset:
    """The labelled rows and the columns that have a role, as the other lessons take data."""
    rows = _labelled_rows(data, target, task, positive, target_of(data, target))
    table, roles = _as_table(data) if isinstance(data, SparseData) else (rows.X, roles)
    if not isinstance(data, SparseData):
        _check_cells(data, roles)
    kept: dict[str, Role] = {c: roles[c] for c in table if roles.get(c, "ignore") != "ignore"}
    if not kept:
        raise DataError("Every column is left out. Give at least one a role.")
    return Dataset(name, table[list(kept)].reset_index(drop=True), rows.y, task, kept)


def _check_cells(table: pd.DataFrame, roles: Mapping[str, Role]) -> None:
    """Before the split, so that a refusal counts rows as the file does."""
    for name, role in roles.items():
        if role != "ignore" and name not in table:
            raise DataError(f"There is no column {quoted(name)}. Add it, or leave it out.")
        if role in ("binned", "scaled", "number"):
            as_numbers(table[name])
        elif role == "date":
            as_hours(table[name])


def _labelled_rows(
    data: pd.DataFrame | SparseData,
    target: str,
    task: Task,
    positive: Sequence[str] | None,
    training_labels: pd.Series,
) -> Rows:
    labels = target_of(data, target)
    known = np.flatnonzero(labels.notna())
    if len(known) == 0:
        raise DataError(f"{quoted(target)} is empty in every row. Choose another target.")
    if task == "classification":
        y = _yes_or_no(labels.iloc[known], positive, training_labels)
    else:
        y = pd.to_numeric(labels, errors="coerce").to_numpy(float, na_value=np.nan)[known]
        if len(unread := known[~np.isfinite(y)]):
            raise DataError(
                f"Row {unread[0] + 1} has {quoted(labels.iloc[unread[0]])} as its "
                f"{quoted(target)}, which is not a finite number. Correct or empty the cell."
            )
    if isinstance(data, SparseData):
        return Rows(data.X, y, known + 1)
    if data.shape[1] < 2:
        raise DataError("The table has only one column. Add some to predict it from.")
    return Rows(data.drop(columns=target).iloc[known], y, known + 1)


def _yes_or_no(
    labels: pd.Series, positive: Sequence[str] | None, training: pd.Series
) -> np.ndarray:
    name, classes = quoted(labels.name), class_names(training)
    if len(classes) == 1:
        raise DataError(
            f"{name} has only one value, {quoted(classes[0])}, so there is nothing to tell apart. "
            "Add rows with another value, or choose another target."
        )
    seen = set(map(class_key, classes))
    yes = set(map(class_key, guess_positive(training) if positive is None else positive))
    if not yes or not yes < seen:
        raise DataError(f"Choose some of the values of {name} to count as yes, but not all.")
    codes, values = pd.factorize(labels)
    if strangers := [value for value in values if class_key(value) not in seen]:
        raise DataError(
            f"{name} holds {quoted(as_label(strangers[0]))}, but in training only "
            f"{', '.join(map(quoted, classes))}. Spell it as in training."
        )
    return np.array([class_key(value) in yes for value in values], int)[codes]


def _split(rows: Rows, task: Task, share: float, seed: int) -> tuple[Rows, Rows]:
    if len(rows.y) < FEWEST_ROWS_TO_SPLIT:
        return rows, rows
    if not 0 < share < 1:
        raise DataError(f"test_share is {share}. Give a share between 0 and 1, such as 0.2.")
    is_test = held_out(len(rows.y), share, seed)
    if is_test.all() or not is_test.any():  # chance does this to a small file
        is_test[seed % len(is_test)] ^= True
    if task == "classification":  # training needs a row of each class, however rare
        for members in (np.flatnonzero(rows.y == 0), np.flatnonzero(rows.y == 1)):
            is_test[members[0]] &= not is_test[members].all()
        if not is_test.any():  # the only row drawn was the last of its class
            is_test[np.flatnonzero(rows.y == np.bincount(rows.y).argmax())[-1]] = True
    return rows.subset(np.flatnonzero(~is_test)), rows.subset(np.flatnonzero(is_test))


def _as_table(data: SparseData) -> tuple[pd.DataFrame, dict[str, Role]]:
    """The 0/1 features of a field share a column of lists. Any other feature gets its own."""
    X, names = data.X, np.array(data.feature_names, object)
    valued = np.unique(X.indices[X.data != 1])
    if len(valued) > MOST_VALUED_FEATURES:
        raise DataError(
            f"The other lessons take tables, and a table cannot hold the {len(valued):,} features "
            "of this file whose values are not 0 or 1."
        )
    columns: dict[str, Any] = {names[i]: X[:, [i]].toarray().ravel() for i in valued}
    roles: dict[str, Role] = dict.fromkeys(columns, "number")
    field_of = np.zeros(len(names), int) if data.field_ids is None else data.field_ids
    for field in np.unique(np.delete(field_of, valued)):
        members = np.setdiff1d(np.flatnonzero(field_of == field), valued)
        block = X[:, members]
        lists = pa.ListArray.from_arrays(block.indptr, pa.array(names[members]).take(block.indices))
        name = "features" if data.field_ids is None else f"field {field}"
        columns[name], roles[name] = pc.binary_join(lists, SEPARATOR).to_pandas(), "multi"
    return pd.DataFrame(columns), roles
