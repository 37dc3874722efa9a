"""Guess what a column holds, from its type, its name and its values."""

import re
from typing import Literal, get_args

import numpy as np
import pandas as pd
from pandas.api import types

Role = Literal["category", "multi", "shares", "binned", "scaled", "number", "date", "ignore"]
ROLES: tuple[Role, ...] = get_args(Role)

SEPARATOR = "|"  # between the values of one cell, as in MovieLens's genres
UNIX_SECONDS = (6e8, 2.2e9)  # 1989 to 2039

ID_WORDS = {"id", "code", "key", "zip", "zipcode", "postcode", "isbn", "sku", "userid", "movieid"}
THING_WORDS = {"user", "item", "movie", "film", "product", "customer", "student", "ad", "site"}
TIME_WORDS = {"time", "timestamp", "date", "datetime", "ts", "created", "updated"}
QUANTITY_WORDS = {
    *("age", "year", "years", "days", "hours", "minutes", "seconds", "duration", "length"),
    *("count", "total", "amount", "quantity", "price", "cost", "income", "salary", "gain", "loss"),
    *("size", "weight", "height", "distance", "temperature", "visits", "views", "votes", "score"),
}


def guess_role(column: pd.Series) -> Role:
    values = column.dropna()
    if values.dtype == object:
        values = values.infer_objects()
    if values.empty:
        return "ignore"
    if types.is_datetime64_any_dtype(values) or types.infer_dtype(values.iloc[:100]) == "date":
        return "date"
    if isinstance(values.dtype, pd.CategoricalDtype) or types.is_bool_dtype(values):
        return "category"
    if types.is_timedelta64_dtype(values):
        return "binned"
    if types.is_numeric_dtype(values):
        return _guess_for_numbers(values, _words(str(column.name)))
    sample = values.iloc[:: len(values) // 1000 + 1]
    if any(types.is_list_like(cell) for cell in sample):
        return "multi"
    if sample.astype(str).str.contains(SEPARATOR, regex=False).mean() > 0.05:
        return "multi"
    return "ignore" if sample.is_unique and _never_repeats(values) else "category"


def _words(name: str) -> list[str]:
    """`userId`, `user_id` and `USER ID` all give user, id."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def _never_repeats(values: pd.Series) -> bool:
    """A row number or a free text: a new row can share nothing with the training rows."""
    return len(values) >= 100 and values.is_unique


def _guess_for_numbers(values: pd.Series, words: list[str]) -> Role:
    counts = values.value_counts(sort=False).sort_index()
    distinct = counts.index.to_numpy(dtype=float)
    if not np.isfinite(distinct).all() or (distinct % 1 != 0).any():
        return "binned"
    as_ids: Role = "ignore" if len(counts) == len(values) and _never_repeats(values) else "category"
    if words and words[-1] in ID_WORDS | THING_WORDS:
        return as_ids
    mostly_distinct = len(counts) > 0.3 * len(values)
    low, high = UNIX_SECONDS
    in_time_range = any(
        low * unit < distinct[0] and distinct[-1] < high * unit for unit in (1, 1e3)
    )
    if in_time_range and (mostly_distinct or TIME_WORDS.intersection(words)):
        return "date"
    if QUANTITY_WORDS.intersection(words):
        return "binned"
    # Binning ids destroys them, while one-hot quantities only waste a little. So what is left
    # counts as ids unless it clearly looks like a quantity.
    numbered_in_order = distinct[0] in (0, 1) and len(counts) > 0.8 * (distinct[-1] - distinct[0])
    if len(counts) <= 16:
        return "category"
    if distinct[0] < -1 or _has_a_smooth_hump(counts.to_numpy(dtype=float)):
        return "binned"
    return "binned" if mostly_distinct and not numbered_in_order else as_ids


def _has_a_smooth_hump(counts: np.ndarray) -> bool:
    """Neighbouring ages are about equally common. Neighbouring ids are not."""
    roughness = np.mean(np.diff(counts) ** 2)
    return bool(roughness < 0.2 * counts.var() and counts[0] < 0.7 * counts.max())
