"""From a table to sparse rows, and back. Each column becomes one field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix, hstack

from fm_core.data.columns import Binned, Category, Coder, Date, MultiValued, Number, one_hot
from fm_core.data.roles import ROLES, Role, guess_role
from fm_core.errors import DataError
from fm_core.limits import MAX_COLUMNS, MAX_ROWS

MISSING = "(missing)"


@dataclass
class Field:
    name: str
    coder: Coder
    marks_missing: bool  # an empty cell has a feature of its own, so it never passes for a zero

    @property
    def labels(self) -> list[str]:
        return self.coder.labels + [MISSING] * self.marks_missing

    def encode(self, cells: pd.Series) -> list[csr_matrix]:
        blocks = [self.coder.encode(cells)]
        if self.marks_missing:
            blocks.append(one_hot(np.where(cells.isna(), 0, -1), 1))
        return blocks

    def decode(self, block: csr_matrix) -> list[Any]:
        missing = block.shape[1] - 1 if self.marks_missing else -1
        rows = ((block.indices[a:b], block.data[a:b]) for a, b in pairwise(block.indptr))
        return [None if missing in active else self.coder.decode(active, x) for active, x in rows]


class TableEncoder:
    """Learns each column's role, vocabulary and bins from the training rows alone.

    `roles` overrides the guess for the columns that it names, or is one role for all. `bins` gives
    a column its number of bins, or their edges. An unseen value switches on no feature.
    """

    def __init__(
        self,
        roles: Mapping[str, Role] | Role | None = None,
        bins: Mapping[str, int | Sequence[float]] | None = None,
        mark_missing: bool = True,
    ) -> None:
        self.roles, self.bins, self.mark_missing = roles, bins, mark_missing

    def fit(self, table: pd.DataFrame) -> Self:
        columns = _columns_of(table)
        roles = dict.fromkeys(columns, self.roles) if isinstance(self.roles, str) else self.roles
        chosen: dict[str, Any] = {str(name): role for name, role in (roles or {}).items()}
        bins = {str(name): edges for name, edges in (self.bins or {}).items()}
        _require(columns, [*chosen, *bins])
        chosen = dict.fromkeys(bins, "binned") | chosen
        self.roles_ = {name: chosen.get(name) or guess_role(columns[name]) for name in columns}
        self.columns_ = [
            Field(
                name,
                _fit_coder(cells, self.roles_[name], bins.get(name)),
                self.mark_missing and bool(cells.hasnans),
            )
            for name, cells in columns.items()
            if self.roles_[name] != "ignore"
        ]
        if not self.columns_:
            raise DataError(
                "The table has no column to learn from: each is empty, ignored, or never repeats "
                "a value. Add rows or columns, or choose the columns' roles yourself."
            )
        self.field_names_ = [column.name for column in self.columns_]
        labels = [column.labels for column in self.columns_]
        self.fields_ = np.repeat(np.arange(len(labels)), [len(group) for group in labels])
        self.feature_names_ = [
            f"{name}={label}" if label else name
            for name, group in zip(self.field_names_, labels, strict=True)
            for label in group
        ]
        return self

    @property
    def labels_(self) -> list[str]:
        """The features' names without their field's: `ESPN` for `Publisher=ESPN`."""
        return [label or column.name for column in self.columns_ for label in column.labels]

    def transform(self, table: pd.DataFrame) -> csr_matrix:
        """Columns are found by name, so their order and any extra ones do not matter."""
        columns = _columns_of(table)
        _require(columns, self.field_names_)
        blocks = [block for field in self.columns_ for block in field.encode(columns[field.name])]
        return hstack(blocks, format="csr")

    def fit_transform(self, table: pd.DataFrame) -> csr_matrix:
        return self.fit(table).transform(table)

    def inverse_transform(self, X: Any) -> pd.DataFrame:
        """Read rows back. A binned number comes back as its bin, and an unseen value as empty."""
        X = csr_matrix(X)
        if X.shape[1] != len(self.fields_):
            raise DataError(
                f"These rows have {X.shape[1]} features, but this encoder writes "
                f"{len(self.fields_)}. Read them back with the encoder that wrote them."
            )
        return pd.DataFrame(
            {
                column.name: column.decode(X[:, self.fields_ == field])
                for field, column in enumerate(self.columns_)
            }
        )


def _fit_coder(cells: pd.Series, role: Role, bins: int | Sequence[float] | None) -> Coder:
    match role:
        case "category":
            return Category.fit(cells)
        case "multi" | "shares":
            return MultiValued.fit(cells, sum_to_one=role == "shares")
        case "binned":
            return Binned.fit(cells, bins)
        case "scaled":
            return Number.fit(cells)
        case "number":
            return Number()
        case "date":
            return Date.fit(cells)
    raise DataError(f"Column {cells.name!r} cannot have the role {role!r}. Choose from {ROLES}.")


def _columns_of(table: pd.DataFrame) -> dict[str, pd.Series]:
    if not isinstance(table, pd.DataFrame):
        raise DataError(
            f"Expected a table (a pandas DataFrame), not a {type(table).__name__}. "
            "Pass a table with the same columns as in training."
        )
    if len(table) > MAX_ROWS or table.shape[1] > MAX_COLUMNS:
        raise DataError(
            f"The table has {len(table):,} rows and {table.shape[1]:,} columns, and the limit is "
            f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Use a part of it."
        )
    names = table.columns.map(str)
    if names.has_duplicates:
        raise DataError(f"Two columns are named {names[names.duplicated()][0]!r}. Rename one.")
    return {str(name): cells for name, cells in table.items()}


def _require(columns: Mapping[str, pd.Series], names: Sequence[str]) -> None:
    for name in names:
        if name not in columns:
            raise DataError(
                f"The table has no column {name!r}. Its columns are {list(columns)[:20]}. "
                "Add the column or correct the name."
            )
