"""A column's cells as numbers or as moments, with NaN for an empty cell."""

import numpy as np
import pandas as pd
from pandas.api import types

from fm_core.data import roles
from fm_core.errors import DataError

CYCLES = {
    "month": "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(),  # noqa: SIM905
    "day_of_week": "Mon Tue Wed Thu Fri Sat Sun".split(),  # noqa: SIM905
    "hour": [f"{hour:02}h" for hour in range(24)],
}
_SPREADSHEET_1970 = 25_569  # a spreadsheet counts days from the end of 1899
_MOST_HOURS = 8_000 * 365 * 24


def as_numbers(cells: pd.Series) -> np.ndarray:
    if types.is_timedelta64_dtype(cells):
        cells = cells.dt.total_seconds()
    elif types.is_datetime64_any_dtype(cells):
        return as_hours(cells) / 24
    numeric = cells if types.is_numeric_dtype(cells) else pd.to_numeric(cells, errors="coerce")
    numbers = numeric.to_numpy(float, na_value=np.nan)
    _refuse_unread(cells, np.isfinite(numbers), "a finite number")
    return numbers


def as_hours(cells: pd.Series) -> np.ndarray:
    """Whole hours since 1970, by the clock of the place where the dates were written."""
    if types.is_numeric_dtype(cells):
        hours = np.floor(_seconds_of_numbers(as_numbers(cells)) / 3600)
    else:
        moments = cells
        if not types.is_datetime64_any_dtype(cells):
            moments = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
        hours = _hours_of_moments(moments.dt.tz_localize(None).to_numpy())
    _refuse_unread(cells, np.abs(hours) < _MOST_HOURS, "a date such as 2024-01-31")
    return hours


def calendar_codes(hours: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The day since 1970, and the place in each of `CYCLES`, which is -1 for an empty cell."""
    days = np.floor(hours / 24)
    which, distinct = pd.factorize(days)  # the calendar is slow, and days repeat
    dates = pd.DatetimeIndex(distinct.astype(int).astype("datetime64[D]"))
    return days, {
        "month": np.append(dates.month - 1, -1)[which],
        "day_of_week": np.append(dates.day_of_week, -1)[which],
        "hour": np.where(which < 0, -1, hours - 24 * days).astype(int),
    }


def _seconds_of_numbers(numbers: np.ndarray) -> np.ndarray:
    """Its size says what a number is: Unix seconds or milliseconds, 45322 or 20240131."""
    seconds = np.where(numbers < 10 * roles.UNIX_SECONDS[1], numbers, numbers / 1000)

    def within(span: tuple[float, float]) -> np.ndarray:
        return (span[0] <= numbers) & (numbers <= span[1])

    serial, calendar = within(roles.SPREADSHEET_DAYS), within(roles.YEAR_MONTH_DAY)
    seconds[serial] = np.round((numbers[serial] - _SPREADSHEET_1970) * 86_400)
    which, distinct = pd.factorize(numbers[calendar])
    seconds[calendar] = 3600 * _hours_of_moments(roles.calendar_dates(distinct).to_numpy())[which]
    return seconds


def _hours_of_moments(moments: np.ndarray) -> np.ndarray:
    return np.where(np.isnat(moments), np.nan, moments.astype("datetime64[h]").astype(np.int64))


def _refuse_unread(cells: pd.Series, was_read: np.ndarray, expected: str) -> None:
    if was_read.all():
        return
    unread = np.flatnonzero(cells.notna().to_numpy() & ~was_read)
    if len(unread):
        raise DataError(
            f"Column {cells.name!r}, row {unread[0] + 1}: {str(cells.iloc[unread[0]])[:60]!r} is "
            f"not {expected}. Correct or empty the cell, or give the column the role 'category'."
        )
