"""Guess what a column holds, from its type, its name and its values."""

import re
from typing import Literal, get_args

import numpy as np
import pandas as pd
from pandas.api import types

Role = Literal["category", "multi", "shares", "binned", "scaled", "number", "date", "ignore"]
ROLES: tuple[Role, ...] = get_args(Role)

SEPARATOR = "|"  # between the values of one cell, as in MovieLens's genres
# The ranges in which a number can be a date.
UNIX_SECONDS = (6e8, 2.2e9)  # 1989 to 2039
UNIX_MILLISECONDS = (6e11, 2.2e12)
SPREADSHEET_DAYS = (2e4, 6e4)  # 1954 to 2064
YEAR_MONTH_DAY = (1900_01_01, 2100_12_31)

ID_WORDS = {"id", "code", "key", "zip", "zipcode", "postcode", "isbn", "sku", "userid", "movieid"}
THING_WORDS = {"user", "item", "movie", "film", "product", "customer", "student", "ad", "site"}
DATE_WORDS = {"date", "datetime", "day", "when", "created", "updated", "datum"}
TIME_WORDS = DATE_WORDS | {"time", "timestamp", "ts"}
QUANTITY_WORDS = {
    *("age", "year", "years", "days", "hours", "minutes", "seconds", "duration", "length"),
    *("count", "total", "amount", "quantity", "price", "cost", "income", "salary", "gain", "loss"),
    *("size", "weight", "height", "distance", "temperature", "visits", "views", "votes", "score"),
}


def guess_role(column: pd.Series) -> Role:
    values = column.dropna() if column.hasnans else column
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
        return _guess_for_numbers(values, words_in(str(column.name)))
    sample = values.iloc[:: len(values) // 1000 + 1]
    if sample.dtype == object and any(map(types.is_list_like, sample)):
        return "multi"
    if sum(SEPARATOR in str(cell) for cell in sample.tolist()) > 0.05 * len(sample):
        return "multi"
    return "ignore" if sample.is_unique and _never_repeats(values) else "category"


def words_in(name: str) -> list[str]:
    """`userId`, `user_id` and `USER ID` all give user, id."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def calendar_dates(numbers: np.ndarray) -> pd.DatetimeIndex:
    """20240131 as a date. What is none gives NaT."""
    return pd.to_datetime(numbers.astype(int).astype(str), format="%Y%m%d", errors="coerce")


def _never_repeats(values: pd.Series) -> bool:
    """A row number or a free text: a new row can share nothing with the training rows."""
    return len(values) >= 100 and values.is_unique


def _guess_for_numbers(values: pd.Series, words: list[str]) -> Role:
    distinct, counts = np.unique(values.to_numpy(), return_counts=True)
    distinct = distinct.astype(float)

    def within(span: tuple[float, float]) -> bool:
        return bool(span[0] <= distinct[0] and distinct[-1] <= span[1])

    # Only a name tells 45322 from a salary. `price per day` is no date, but `order date` is.
    if DATE_WORDS.intersection(words[-1:]) and not QUANTITY_WORDS.intersection(words):
        is_calendar = within(YEAR_MONTH_DAY) and pd.notna(calendar_dates(distinct)).all()
        if is_calendar or (within(SPREADSHEET_DAYS) and "per" not in words):
            return "date"
    in_time_range = within(UNIX_SECONDS) or within(UNIX_MILLISECONDS)
    if not np.isfinite(distinct).all() or (distinct != np.floor(distinct)).any():
        return "date" if in_time_range and TIME_WORDS.intersection(words) else "binned"
    as_ids: Role = "ignore" if len(counts) == len(values) and _never_repeats(values) else "category"
    if words and words[-1] in ID_WORDS | THING_WORDS:
        return as_ids
    mostly_distinct = len(counts) > 0.3 * len(values)
    if in_time_range and (mostly_distinct or TIME_WORDS.intersection(words)):
        return "date"
    if QUANTITY_WORDS.intersection(words):
        return "binned"
    # Binning ids destroys them, while one-hot quantities only waste a little. So what is left
    # counts as ids unless it clearly looks like a quantity.
    numbered_in_order = distinct[0] in (0, 1) and len(counts) > 0.8 * (distinct[-1] - distinct[0])
    if len(counts) <= 16:
        return "category"
    if distinct[0] < -1 or _has_a_smooth_hump(counts.astype(float)):
        return "binned"
    return "binned" if mostly_distinct and not numbered_in_order else as_ids


def _has_a_smooth_hump(counts: np.ndarray) -> bool:
    """Neighbouring ages are about equally common. Neighbouring ids are not."""
    roughness = np.mean(np.diff(counts) ** 2)
    return bool(roughness < 0.2 * counts.var() and counts[0] < 0.7 * counts.max())
