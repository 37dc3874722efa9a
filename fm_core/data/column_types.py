"""Give each column of text its type, and refuse to guess where two readings differ."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fm_core.data import cells
from fm_core.data.files import quoted
from fm_core.errors import DataError

_EXACT_DIGITS = 15  # a float holds any whole number this long
_PROBE = 200  # values that decide whether a column is worth a closer look


class UnclearColumnError(DataError):
    """A column has two readings. `choices` maps each to the `read_table` options that pick it."""

    def __init__(self, problem: str, choices: dict[str, dict[str, object]]) -> None:
        super().__init__(problem, choices)
        self.problem, self.choices = problem, choices

    def __str__(self) -> str:
        options = [
            f"{name}={value!r} ({label})"
            for label, choice in self.choices.items()
            for name, value in choice.items()
        ]
        return f"{self.problem} Correct the file, or pass {' or '.join(options)}."


@dataclass(frozen=True)
class Spelling:
    """What is known about how the file writes its values."""

    line_of: Callable[[int], int]  # from a row's position to its line in the file
    decimal: str | None = None
    day_first: bool | None = None
    as_text: Collection[str] = ()
    semicolons: bool = False  # typical of countries where 1.234 is a whole number


def typed_table(texts: dict[str, pa.ChunkedArray], spelling: Spelling) -> pd.DataFrame:
    """`texts` holds trimmed cells, with null for an empty one."""
    typed: dict[str, pd.Series | None] = {}
    undecided: list[_Column] = []
    for name, text in texts.items():
        typed[name] = None if name in spelling.as_text else _as_written_by_programs(text, spelling)
        if typed[name] is None:
            undecided.append(_Column(name, text, spelling))
    # One column can settle the doubt in another: 4,5 here makes 1,234 there a fraction.
    decimals = {column.evident_decimal for column in undecided}
    if any(column is not None and column.dtype == float for column in typed.values()):
        decimals.add(".")
    orders = {column.evident_day_first for column in undecided}
    for column in undecided:
        typed[column.name] = column.typed(decimals - {None}, orders - {None})
    return pd.DataFrame(typed, copy=False)


def _as_written_by_programs(text: pa.ChunkedArray, spelling: Spelling) -> pd.Series | None:
    """The quick way for plain integers, floats and ISO dates, which Arrow casts whole."""
    probe = "\n".join(text[:_PROBE].drop_null().to_pylist())
    with suppress(pa.ArrowInvalid):
        if not re.search(r"[^-\d\n]", probe) and _are_plain_integers(text, signed="-" in probe):
            return _integers(text)
        if spelling.decimal != "," and re.search(r"(?m)^-?\d+\.(\d\d?|\d{4,})$", probe):
            return text.cast(pa.float64()).to_pandas()
        if re.match(r"\d{4}-\d\d-\d\d", probe):
            return text.cast(pa.timestamp("us")).to_pandas()
    return None


def _are_plain_integers(text: pa.ChunkedArray, signed: bool) -> bool:
    digits = pc.ascii_ltrim(text, "-") if signed else text
    if not pc.all(pc.ascii_is_decimal(digits)).as_py():
        return False
    lengths = pc.binary_length(digits)
    padded = pc.and_(pc.starts_with(digits, "0"), pc.greater(lengths, 1))
    return pc.max(lengths).as_py() <= _EXACT_DIGITS and not pc.any(padded).as_py()


def _is_mostly_words(text: pa.ChunkedArray) -> bool:
    votes = 0
    for cell, count in Counter(text.drop_null()[:_PROBE].to_pylist()).items():
        if not cells.is_missing(cell):
            is_typed = cells.is_number_or_date(cell) or cell.lower() in ("true", "false")
            votes += -count if is_typed else count
    return votes > 0


def _integers(values: pa.Array | pa.ChunkedArray) -> pd.Series:
    nullable = {pa.int64(): pd.Int64Dtype()} if values.null_count else {}
    return values.cast(pa.int64()).to_pandas(types_mapper=nullable.get)


class _Column:
    """One column, examined through its distinct values."""

    def __init__(self, name: str, text: pa.ChunkedArray, spelling: Spelling) -> None:
        self.name, self.text, self.spelling = name, text, spelling
        self.is_text = name in spelling.as_text or _is_mostly_words(text)
        if not self.is_text:
            encoded = text.combine_chunks().dictionary_encode()
            self.codes, self.distinct = encoded.indices, encoded.dictionary.to_pandas()
            self.values = self.distinct[~self.distinct.str.lower().isin(cells.MISSING)]
            self.is_text = self.values.empty

    def typed(self, decimals: set[str | None], orders: set[bool | None]) -> pd.Series:
        if self.is_text:
            return self._as_text()
        if self._is_dates:
            return self._as_dates(orders)
        if cells.matches(self.values[:3], "(?i)true|false").all():
            return self._as_booleans()
        return self._as_numbers(decimals)

    @cached_property
    def evident_decimal(self) -> str | None:
        if self.is_text or self._is_dates:
            return None
        point, comma = self._fits["."], self._fits[","]
        if not (point | comma).all() or (point & ~comma).any() == (comma & ~point).any():
            return None
        return "." if point.all() else ","

    @cached_property
    def evident_day_first(self) -> bool | None:
        if self.is_text or not self._is_dates:
            return None
        values = self.values[cells.has_year_last(self.values)]
        if cells.contains(values, r"^(?:1[3-9]|[23]\d)\D|^\d+\.").any():
            return True  # written with points, 01.02.2024 is never in January
        return False if cells.contains(values, r"^\d+\D(?:1[3-9]|[23]\d)\D").any() else None

    @cached_property
    def _is_dates(self) -> bool:
        return bool(cells.matches(self.values[:_PROBE], cells.DATE).mean() > 0.5)

    @cached_property
    def _fits(self) -> dict[str, np.ndarray]:
        """For each decimal mark, which values are numbers. Tidies `values` if they need it."""

        def fits() -> dict[str, np.ndarray]:
            return {mark: cells.matches(self.values, cells.number_pattern(mark)) for mark in ".,"}

        as_typed = fits()
        if (as_typed["."] | as_typed[","]).all():
            return as_typed
        self.values = cells.plain_numbers(self.values)
        return fits()

    def _as_text(self) -> pd.Series:
        text = pd.Series(self.text, dtype="str")
        if pc.all(pc.string_is_ascii(self.text), min_count=0).as_py():
            return text
        # What looks the same is the same: macOS stores é as e and ´, web pages use no-break spaces.
        return text.str.normalize("NFC").str.replace("\xa0", " ")

    def _as_booleans(self) -> pd.Series:
        lower = self.values.str.lower()
        if not lower.isin(["true", "false"]).all():
            return self._as_text()
        spread = self._spread((lower == "true").to_numpy())
        return spread.to_pandas().astype("boolean" if spread.null_count else bool)

    def _as_numbers(self, decimals: set[str | None]) -> pd.Series:
        fits = self._fits
        if cells.are_ids(self.values):
            return self._as_text()
        possible = [mark for mark in self.spelling.decimal or ".," if fits[mark].all()]
        if not possible:
            best = fits[self.spelling.decimal or max(fits, key=lambda mark: fits[mark].sum())]
            fractions = cells.contains(self.values, "[.,]") & (fits["."] | fits[","])
            remarks = cells.matches(self.values, r"[a-z.]{2,} \d+|\d+ [a-z]{2,}")  # about 5
            both_marks = not self.spelling.decimal and (fits["."] | fits[","]).all()
            if both_marks or ((fractions | remarks).any() and self._share(best) > 0.5):
                raise self._stray(~best, "is not written like the numbers around it")
            if self.spelling.decimal and (fits["."] | fits[","]).all():
                raise self._stray(~best, f"lacks the decimal mark {self.spelling.decimal!r}")
            return self._as_text()  # whole numbers among words are codes, as in a zip column
        decimal = self.spelling.decimal or self._choose_decimal(possible, decimals)
        numbers = cells.to_numbers(self.values, decimal)
        whole = not cells.contains(self.values, f"[{decimal}a-zA-Z]").any()
        if whole and np.abs(numbers).max() < 10**_EXACT_DIGITS:
            return _integers(self._spread(numbers))
        return self._spread(numbers).to_pandas()

    def _choose_decimal(self, possible: list[str], decimals: set[str | None]) -> str:
        doubtful = self._fits["."] & self._fits[","] & cells.contains(self.values, "[.,]")
        if not doubtful.any() or possible == ["."]:
            return possible[0]
        if cells.contains(self.values[doubtful], ",").any():  # 1,234
            if len(possible) == 1 and not cells.contains(self.values[doubtful], r"\.").any():
                return ","
            if len(possible) == 2 and len(decimals) == 1:
                return str(*decimals)
        elif "," not in decimals and (decimals or not self.spelling.semicolons):  # 1.234
            return "."
        elif decimals == {","} and not cells.contains(self.values, "[.,]").all():
            return ","  # 1.500 among whole numbers, in a file that writes 4,5
        if possible == [","] and cells.contains(self.values, r"\..*[.,]").any():  # beside 1.234,5
            return ","
        raise UnclearColumnError(
            f"{self._place(doubtful)} may be a fraction or a number of thousands.",
            {
                "1,234.5: a decimal point": {"decimal": "."},
                "1.234,5: a decimal comma": {"decimal": ","},
            },
        )

    def _as_dates(self, orders: set[bool | None]) -> pd.Series:
        shaped = cells.matches(self.values, cells.DATE)
        if not shaped.all():
            raise self._stray(~shaped, "is not written like the dates around it")
        known = [self.spelling.day_first, self.evident_day_first, *orders][: 2 + (len(orders) == 1)]
        day_first = next((order for order in known if order is not None), None)
        dates = cells.to_dates(self.values, bool(day_first))
        impossible = dates.isna().to_numpy()
        if impossible.mean() > 0.5 and self.spelling.day_first is None:
            return self._as_text()  # codes such as 40.47.84
        if impossible.any():
            raise self._stray(impossible, "is not a date, read like those around it")
        if day_first is None and cells.has_year_last(self.values).any():
            differs = (dates != cells.to_dates(self.values, True)).to_numpy()
            if differs.any():
                raise UnclearColumnError(
                    f"{self._place(differs)} may have the day or the month first.",
                    {"day first": {"day_first": True}, "month first": {"day_first": False}},
                )
        return self._spread(dates.to_numpy()).to_pandas()

    def _spread(self, results: np.ndarray) -> pa.Array:
        """From one result for each of `values` to one for each row, null where missing."""
        position = np.full(len(self.distinct), -1)
        position[self.values.index] = np.arange(len(results))
        return pa.array(results).take(pa.array(position, mask=position < 0)).take(self.codes)

    def _share(self, chosen: np.ndarray) -> float:
        return pc.mean(self._spread(chosen)).as_py()

    def _place(self, chosen: np.ndarray) -> str:
        row = pc.index(self._spread(chosen), True).as_py()
        value = quoted(self.text[row].as_py())
        return f"Line {self.spelling.line_of(row)}, column {quoted(self.name)}: {value}"

    def _stray(self, chosen: np.ndarray, problem: str) -> UnclearColumnError:
        as_text = [*self.spelling.as_text, self.name]
        return UnclearColumnError(
            f"{self._place(chosen)} {problem}.", {"keep the column as text": {"as_text": as_text}}
        )
