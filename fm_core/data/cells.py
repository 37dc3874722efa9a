"""What the text of a column spells: numbers, dates, true and false, or just text.

Each function takes the distinct values of one column. Patterns run in Arrow, in linear time.
"""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

# These mean "no value" among numbers and dates only. Among names, `NA` is somebody's name.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "<na>", "\\n", "?", "-", "--", "–", "—"}
    | {".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"}
    | {"#name?", "#null!", "#nv", "#wert!", "unknown", "missing"}
)

_CURRENCY = "[$€£¥₩₹]"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_TIME = r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d|[+-]\d\d))?)?"  # noqa: E501
_YEAR_FIRST = r"\d{4}(?:-\d\d?-|/\d\d?/|\. ?\d\d?\. ?)\d\d?"
_YEAR_LAST = r"\d\d?/\d\d?/(?:\d{4}|\d\d)|\d\d?[.-]\d\d?[.-]\d{4}|\d\d\.\d\d\.\d\d"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? "
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_MONTH_NAMED = (
    rf"(?:{_WEEKDAY})?(?:{_DAY}[ /-]{_MONTH}\.?,?[ /-](?:\d{{4}}|\d\d)"
    rf"|{_MONTH}\.? {_DAY},? \d{{4}}|\d\d{_MONTH}\d{{4}})"
)
_EAST_ASIAN = r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]"
DATE = rf"(?i)(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_NAMED}|{_EAST_ASIAN}){_TIME}"
_LIKE_A_NUMBER = (
    rf"(?i)[-+−(]?{_CURRENCY}? ?-?[.,]?\d[\d.,'’ ]{{0,40}}(?:e[-+]?\d+)?[-)]?"
    rf"(?: ?(?:%|{_CURRENCY})| [a-zµ°/]{{1,8}})?|[-+]?inf(?:inity)?"
)
_NUMBER_OR_DATE = re.compile(f"{_LIKE_A_NUMBER}|{DATE.removeprefix('(?i)')}")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell.replace("\xa0", " ").replace("\u202f", " ")))


def matches(values: pd.Series, pattern: str) -> np.ndarray:
    return contains(values, f"^(?:{pattern})$")


def contains(values: pd.Series, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(pa.array(values), pattern), bool)


def _replaced(values: pd.Series, pattern: str, by: str) -> pd.Series:
    return (
        pc.replace_substring_regex(pa.array(values), pattern, by).to_pandas().set_axis(values.index)
    )


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, and perhaps the other mark between thousands."""
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)"
    digits = rf"(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d{{1,3}})?"
    return rf"[-+]?(?:{digits}|(?i:inf|infinity))"


def are_ids(values: pd.Series) -> bool:
    """Whether reading these as numbers would lose something: 007, twenty digits, 623049e6."""
    suspect = r"0\d+|-?\d{16,}|\d{2,}[eE]\d+|\d[eE]\d{3,}"
    return not contains(values, "[.,]").any() and bool(matches(values, suspect).any())


def plain_numbers(values: pd.Series) -> pd.Series:
    """Undo typography: wide digits, spaces between thousands, (3.5), a unit that all share."""
    values = values.str.normalize("NFKC").str.replace("−", "-")
    for unit in (_CURRENCY + " ?", r" ?%$| [A-Za-zμ°/]{1,8}$"):
        marked = values[contains(values, unit)]
        found = re.search(unit, marked.iloc[0]) if len(marked) else None
        if found and marked.str.contains(found[0], regex=False).all():
            values = values.str.replace(found[0], "", regex=False).str.strip()
    values = _replaced(values, r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2")
    spaced = matches(values, r"[-+]?[1-9]\d{0,2}(?:[ '’]\d{3})+(?:[.,]\d+)?")
    return values.mask(spaced, _replaced(values, "[ '’]", ""))


def to_numbers(values: pd.Series, decimal: str) -> np.ndarray:
    """Values that match `number_pattern(decimal)`, as floats."""
    values = values.str.replace("," if decimal == "." else ".", "", regex=False)
    if decimal == ",":
        values = values.str.replace(",", ".", regex=False)
    return values.astype("float64[pyarrow]").to_numpy(float)


def has_year_last(values: pd.Series) -> np.ndarray:
    return matches(values, f"(?i)(?:{_YEAR_LAST}){_TIME}")


def to_dates(values: pd.Series, day_first: bool) -> pd.Series:
    """Values that match `DATE`, with any offset turned into UTC. An impossible date gives NaT."""
    parts = r"^(\d\d?)[/.-](\d\d?)[/.-]"
    order = r"\2-\1" if day_first else r"\1-\2"
    for pattern, iso in [
        (parts + r"(\d{4})", rf"\3-{order}"),
        (parts + r"([0-6]\d)\b", rf"20\3-{order}"),
        (parts + r"(\d\d)\b", rf"19\3-{order}"),
        (r"^(\d{4})[/.] ?(\d\d?)[/.] ?", r"\1-\2-"),
        (f"^{_EAST_ASIAN}", r"\1-\2-\3"),
        (f"(?i)^{_WEEKDAY}", ""),
        (r"(?i)(\d)(?:st|nd|rd|th)\b", r"\1"),
    ]:
        values = _replaced(values, pattern, iso)

    def parse(text: pd.Series, form: str) -> pd.Series:
        dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
        return dates.dt.tz_localize(None).dt.as_unit("us")

    dates = parse(values, "ISO8601")
    # Month names and AM/PM remain. Leniency must not rescue 2024-13-01 by swapping its parts.
    rest = values[dates.isna() & ~contains(values, r"^\d{4}-(?:1[3-9]|[2-9]\d)")]
    with warnings.catch_warnings(action="ignore"):
        if len(rest) and (form := guess_datetime_format(rest.iloc[0])):
            dates = dates.fillna(parse(rest, form))  # far quicker than "mixed"
        return dates.fillna(parse(rest[dates[rest.index].isna()], "mixed"))
