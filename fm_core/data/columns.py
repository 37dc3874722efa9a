"""One class for each way of turning a column's cells into features.

Each learns from training cells (`fit`), names its features (`labels`), writes one sparse row
for each cell (`encode`) and reads a row back (`decode`). An empty cell gives an empty row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api import types
from scipy.sparse import csr_matrix, hstack

from fm_core.data.quantities import CYCLES, as_hours, as_numbers, calendar_codes
from fm_core.data.roles import SEPARATOR
from fm_core.errors import DataError


def one_hot(codes: np.ndarray, width: int, values: np.ndarray | None = None) -> csr_matrix:
    """Row r gets a 1 (or `values[r]`) at `codes[r]`, and nothing where the code is -1."""
    present = codes >= 0
    if values is None and present.all():
        row_starts = np.arange(len(codes) + 1, dtype=np.int32)
        parts = np.ones(len(codes)), codes.astype(np.int32), row_starts
        return csr_matrix(parts, (len(codes), width))
    row_starts = np.zeros(len(codes) + 1, np.int32)
    np.cumsum(present, out=row_starts[1:])
    data = np.ones(row_starts[-1]) if values is None else values[present]
    return csr_matrix((data, codes[present].astype(np.int32), row_starts), (len(codes), width))


def as_label(value: Any) -> str:
    """7, 7.0 and "7" are one category: a single empty cell turns a column of ints to floats."""
    if isinstance(value, (float, np.floating)) and value.is_integer():
        return str(int(value))
    return str(value)


@dataclass
class Category:
    values: list[Any]

    @classmethod
    def fit(cls, cells: pd.Series) -> Self:
        if isinstance(cells.dtype, pd.CategoricalDtype):
            distinct = cells.cat.categories
        else:
            distinct = _factorize(cells, sort=types.is_numeric_dtype(cells))[1]
        by_label = {as_label(value): value for value in distinct.tolist()}
        return cls([v if type(v) in (bool, int, float) else text for text, v in by_label.items()])

    @property
    def labels(self) -> list[str]:
        return [as_label(value) for value in self.values]

    def codes(self, cells: pd.Series) -> np.ndarray:
        """Each cell's position among the known values, or -1 if it is empty or unseen."""
        if "_positions" not in self.__dict__:  # built once, so one row costs one look-up
            self._positions = {label: position for position, label in enumerate(self.labels)}
        codes, distinct = _factorize(cells)
        known = [self._positions.get(as_label(value), -1) for value in distinct.tolist()]
        return np.array([*known, -1], np.int32)[codes]

    def encode(self, cells: pd.Series) -> csr_matrix:
        return one_hot(self.codes(cells), len(self.values))

    def decode(self, active: np.ndarray, x: np.ndarray) -> Any:
        return self.values[active[0]] if len(active) else None


@dataclass
class MultiValued:
    """Cells such as ("Action", "Comedy") or "Action|Comedy"."""

    category: Category
    sum_to_one: bool

    @classmethod
    def fit(cls, cells: pd.Series, sum_to_one: bool) -> Self:
        return cls(Category.fit(_split_cells(cells)[1]), sum_to_one)

    @property
    def labels(self) -> list[str]:
        return self.category.labels

    def encode(self, cells: pd.Series) -> csr_matrix:
        cell_codes, parts, n_distinct = _split_cells(cells)
        codes = self.category.codes(parts)
        places = (parts.index[codes >= 0], codes[codes >= 0])
        rows = csr_matrix((np.ones(len(places[0])), places), (n_distinct + 1, len(self.labels)))
        sizes = np.diff(rows.indptr)
        rows.data[:] = 1 / np.repeat(sizes, sizes) if self.sum_to_one else 1
        return rows[cell_codes]  # code -1, an empty cell, picks the spare last row

    def decode(self, active: np.ndarray, x: np.ndarray) -> Any:
        return tuple(self.category.values[position] for position in active)


def _factorize(cells: pd.Series, sort: bool = False) -> tuple[np.ndarray, pd.Index]:
    try:
        return pd.factorize(cells, sort=sort)
    except TypeError as error:
        raise DataError(
            f"Column {cells.name!r} holds lists, and a list is not one category. Give it the role "
            "'multi' or 'ignore'."
        ) from error


def _split_cells(cells: pd.Series) -> tuple[np.ndarray, pd.Series, int]:
    """Split each distinct cell once. The parts are indexed by their cell's code."""
    if cells.dtype == object:
        cells = cells.map(_hashable)
    codes, distinct = _factorize(cells)
    split = [
        cell if isinstance(cell, tuple) else [p.strip() for p in as_label(cell).split(SEPARATOR)]
        for cell in distinct.tolist()
    ]
    parts = pd.Series(split, dtype=object).explode().dropna()
    return codes, parts[parts != ""], len(distinct)


def _hashable(cell: Any) -> Any:
    if isinstance(cell, set | frozenset):  # a set's order changes from one run to the next
        return tuple(sorted(cell, key=str))
    return tuple(map(_hashable, cell)) if types.is_list_like(cell) else cell


@dataclass
class Binned:
    edges: list[float]

    @classmethod
    def fit(cls, cells: pd.Series, bins: int | Sequence[float] | None) -> Self:
        if bins is not None and not isinstance(bins, int | np.integer):
            return cls(sorted({float(edge) for edge in bins}))
        numbers = as_numbers(cells)
        distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        n_bins = int(np.clip(counts.sum() ** (1 / 3), 4, 32) if bins is None else bins)
        if n_bins < 1:
            raise DataError(f"Column {cells.name!r} cannot have {bins} bins. Ask for 1 or more.")
        if len(distinct) <= n_bins:
            return cls(distinct[1:].tolist())
        # Bins hold equally many rows, but one very common value (often 0) fills only one.
        weights = np.minimum(counts, counts.sum() / n_bins)
        shares = np.arange(1, n_bins) / n_bins
        tops = np.quantile(distinct, shares, weights=weights, method="inverted_cdf")
        firsts = np.unique(np.searchsorted(distinct, tops, side="right"))
        return cls(distinct[firsts[firsts < len(distinct)]].tolist())

    @property
    def labels(self) -> list[str]:
        for digits in (4, 8, 17):  # the fewest that tell the edges apart
            edges = [
                np.format_float_positional(edge, digits, fractional=edge % 1 == 0, trim="-")
                for edge in self.edges
            ]
            if len(set(edges)) == len(edges):
                break
        return _range_labels(edges)

    def encode(self, cells: pd.Series) -> csr_matrix:
        numbers = as_numbers(cells)
        codes = np.searchsorted(self.edges, numbers, side="right")
        return one_hot(np.where(np.isnan(numbers), -1, codes), len(self.edges) + 1)

    def decode(self, active: np.ndarray, x: np.ndarray) -> Any:
        return self.labels[active[0]] if len(active) else None


def _range_labels(edges: list[str]) -> list[str]:
    if not edges:
        return ["any"]
    return [f"<{edges[0]}", *(f"[{a}, {b})" for a, b in pairwise(edges)), f"≥{edges[-1]}"]


@dataclass
class Number:
    """A dummy field: one feature, whose x is the number itself."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def fit(cls, cells: pd.Series) -> Self:
        numbers = pd.Series(as_numbers(cells)).dropna()
        if numbers.empty:
            return cls()
        return cls(float(numbers.mean()), float(numbers.std(ddof=0)) or 1.0)

    @property
    def labels(self) -> list[str]:
        return [""]

    def encode(self, cells: pd.Series) -> csr_matrix:
        x = (as_numbers(cells) - self.centre) / self.spread
        return one_hot(np.where(np.isnan(x), -1, 0), 1, x)

    def decode(self, active: np.ndarray, x: np.ndarray) -> Any:
        return x.sum() * self.spread + self.centre


@dataclass
class Date:
    """A period of the training data's span, then those of month, weekday and hour that vary."""

    period: Binned
    cycles: list[str]

    @classmethod
    def fit(cls, cells: pd.Series) -> Self:
        days, codes = calendar_codes(as_hours(cells))
        cycles = [name for name in CYCLES if np.count_nonzero(np.bincount(codes[name] + 1)[1:]) > 1]
        return cls(Binned.fit(pd.Series(days), None), cycles)

    @property
    def labels(self) -> list[str]:
        days = [str(np.datetime64(int(edge), "D")) for edge in self.period.edges]
        return _range_labels(days) + [label for name in self.cycles for label in CYCLES[name]]

    def encode(self, cells: pd.Series) -> csr_matrix:
        days, codes = calendar_codes(as_hours(cells))
        cycles = [one_hot(codes[name], len(CYCLES[name])) for name in self.cycles]
        return hstack([self.period.encode(pd.Series(days)), *cycles], format="csr")

    def decode(self, active: np.ndarray, x: np.ndarray) -> Any:
        return tuple(np.array(self.labels)[active].tolist())


Coder = Category | MultiValued | Binned | Number | Date
