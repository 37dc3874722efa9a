"""Read somebody's own ratings from Letterboxd or IMDb, and find those films in MovieLens."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fm_core.data.column_types import UnclearColumnError
from fm_core.data.columns import as_label
from fm_core.data.files import ZIP_START, Source, quoted, read_raw
from fm_core.data.movielens import short_title
from fm_core.data.movielens_files import find_files
from fm_core.data.tables import plain_name, read_table
from fm_core.errors import DataError

MAX_EXPORT_ROWS = 50_000
_BEST_RATING = {"your rating": 10, "rating": 5}  # IMDb's column, and Letterboxd's


def read_export(source: Source) -> pd.DataFrame:
    """Columns `title`, `original_title`, `year` and `stars` (out of 5), for each rated film."""
    data = read_raw(source)
    if data.startswith(ZIP_START):  # Letterboxd's whole export, or else a workbook
        data = find_files(io.BytesIO(data), ["ratings.csv"]).get("ratings.csv", data)
    table = _read_table(data)
    columns = {plain_name(name): table[name] for name in table}
    title = next((name for name in ("title", "name") if name in columns), None)
    rating = next((name for name in _BEST_RATING if name in columns), None)
    if not (title and rating):
        raise DataError(
            "This is not a ratings export. Letterboxd's ratings.csv has the columns Name, Year and "
            "Rating; IMDb's has Title, Year and Your Rating. This file has "
            f"{', '.join(map(quoted, table.columns[:8]))}."
        )
    empty, best = pd.Series(np.nan, table.index), _BEST_RATING[rating]
    films = pd.DataFrame(
        {
            "title": columns[title].map(as_label, na_action="ignore"),
            "original_title": columns.get("original title", empty).map(as_label, "ignore"),
            "year": _numbers(columns.get("year", empty), 1800, 2200).round().astype("Int64"),
            "stars": _numbers(columns[rating], 0, best) * 5 / best,
        }
    )
    # An episode or a game often has the name of a film.
    no_film = columns.get("title type", empty).astype("str").str.contains("(?i)episode|game")
    films = films[~no_film].dropna(subset=["title", "stars"]).reset_index(drop=True)
    if films.empty:
        raise DataError("No film here has both a title and a rating. Rate some, and export again.")
    return films


def _read_table(data: bytes) -> pd.DataFrame:
    """Only years and ratings are typed, so the spelling of an unused date cannot matter."""
    texts = read_table(io.BytesIO(data), as_text=True)
    if len(texts) > MAX_EXPORT_ROWS:
        raise DataError(f"An export may have {MAX_EXPORT_ROWS:,} rows at most. Use a part of it.")
    others = [name for name in texts if plain_name(name) not in ("year", *_BEST_RATING)]
    try:
        return read_table(io.BytesIO(data), as_text=others)
    except UnclearColumnError as unclear:  # its options are not the caller's to pass
        raise DataError(f"{unclear.problem} Correct the cell.") from unclear


def _numbers(cells: pd.Series, low: float, high: float) -> pd.Series:
    numbers = pd.to_numeric(cells.astype(object), errors="coerce").astype(float)
    unusable = cells.notna() & ~numbers.between(low, high)
    if unusable.any():
        row = int(unusable.argmax())
        raise DataError(
            f"In row {row + 1} of the data, {quoted(cells.name)} is {quoted(cells.iloc[row])}, not "
            f"a number from {low} to {high}. Correct the cell."
            + " If the ratings are out of 10, name the column Your Rating."
            * (high == 5)
        )
    return numbers


class TitleIndex:
    """Finds a film by any of its titles, whatever their accents, punctuation and article."""

    def __init__(self, items: pd.DataFrame) -> None:
        self._whole: dict[str, dict[int, float]] = defaultdict(dict)  # each film's id and year
        self._parts: dict[str, dict[int, float]] = defaultdict(dict)
        for item, title, year in items[["title"]].join(items["year"].astype(float)).itertuples():
            for name in _names(title):
                self._whole[_key(name)][item] = year
                for part in re.split(r": | - ", name):
                    self._parts[_key(part)][item] = year

    def find(self, title: str, year: float = np.nan) -> int | None:
        """The film's id. Sites often differ by a year; a remake is another film."""
        films = self._whole.get(_key(title), {})
        if np.isnan(year):
            return next(iter(films)) if len(films) == 1 else None
        near = [film for film in films if abs(films[film] - year) <= 1]
        if near:
            return min(near, key=lambda film: abs(films[film] - year))
        # "The Empire Strikes Back" is part of MovieLens's title, and some films there have no year.
        others = [film for film, made in self._parts.get(_key(title), {}).items() if made == year]
        others = others or [film for film in films if np.isnan(films[film])]
        return others[0] if len(others) == 1 else None

    def match(self, export: pd.DataFrame) -> pd.DataFrame:
        """The export with a column `item`, empty if unknown. A film's last rating stands."""
        found = [
            next(
                (film for film in (self.find(t, year) for t in titles if pd.notna(t)) if film), None
            )
            for *titles, year in zip(
                export["title"], export["original_title"], export["year"].astype(float), strict=True
            )
        ]
        matched = export.assign(item=pd.array(found, "Int64"))
        return matched[matched["item"].isna() | ~matched["item"].duplicated(keep="last")]


def _names(title: str) -> Iterator[str]:
    """MovieLens writes "Seven (a.k.a. Se7en)" and "Seventh Seal, The (Sjunde inseglet, Det)"."""
    yield title
    yield short_title(title)
    for other in re.findall(r"(?<= )\((?:a\.k\.a\. )?([^()]+)\)", title):
        yield short_title(other)


def _key(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title.casefold().replace("&", " and "))
    return re.sub(r"[\W_]", "", re.sub(r"^\s*(the|an?)\s", "", plain)) or plain
