"""Ratings as a design matrix, with the context blocks of Rendle's paper."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

CONTEXT = ("rated", "time", "last")  # other films rated, the month, the last film
STARS = (1.0, 5.0)
MONTHS = (1, 999)


@dataclass(frozen=True)
class DesignMatrix:
    X: np.ndarray  # dense, because it is drawn
    y: np.ndarray
    blocks: dict[str, list[str]]  # each field's features, in the order of the columns
    leaks: np.ndarray  # like X: true where an entry was not known before the rating


def usable_ratings(typed: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """The rows that can be encoded and, for each fault, the numbers of the rows left out."""
    user, film = (
        np.array([name.strip() for name in typed[column].to_numpy(object, na_value="")], object)
        for column in ("user", "film")
    )
    time, rating = typed["time"].to_numpy(float), typed["rating"].to_numpy(float)
    faults = {
        "no user": user == "",
        "no film": film == "",
        "no rating from {:g} to {:g}".format(*STARS): rating.clip(*STARS) != rating,
        "a month outside {} to {}".format(*MONTHS): (time < MONTHS[0]) | (time > MONTHS[1]),
    }
    left_out = {fault: (np.flatnonzero(rows) + 1).tolist() for fault, rows in faults.items()}
    keep = ~np.any(list(faults.values()), axis=0)
    columns = {"user": user, "film": film, "time": time, "rating": rating}
    usable = pd.DataFrame({name: column[keep] for name, column in columns.items()})
    return usable, {fault: rows for fault, rows in left_out.items() if rows}


def films_before(ratings: pd.DataFrame) -> list[tuple[str, ...]]:
    """For each rating, the films that its user rated in earlier months, oldest first."""
    user, film, time = (ratings[name].to_numpy() for name in ("user", "film", "time"))
    order = np.argsort(time, kind="stable")
    earlier = (user[:, None] == user[order]) & (time[:, None] > time[order])
    return [tuple(film[order][row]) for row in earlier]


def switch_on(features: Sequence[str], chosen: Iterable[Collection[str]]) -> np.ndarray:
    """One block: a column for each feature, and in each row a 1 under those chosen for it."""
    return np.array([[feature in names for feature in features] for names in chosen], float)


def encode_ratings(
    ratings: pd.DataFrame, context: Collection[str] = (), past_only: bool = False
) -> DesignMatrix:
    """One row for each rating. "Other films rated" is the paper's, unless `past_only`."""
    user, film = ratings["user"].to_numpy(), ratings["film"].to_numpy()
    users, films, past = list(pd.unique(user)), list(pd.unique(film)), films_before(ratings)
    known = switch_on(films, past)
    rated = known if past_only else switch_on(films, [set(film[user == name]) for name in user])
    blocks = {
        "user": switch_on(users, [{name} for name in user]),
        "film": switch_on(films, [{name} for name in film]),
        "rated": rated / np.maximum(rated.sum(axis=1, keepdims=True), 1),
        "time": np.nan_to_num(ratings["time"].to_numpy(float))[:, None],
        "last": switch_on(films, [seen[-1:] for seen in past]),
    }
    fields = fields_with(context)
    leaks = [rated > known if f == "rated" else np.zeros(blocks[f].shape, bool) for f in fields]
    return DesignMatrix(
        X=np.hstack([blocks[field] for field in fields]),
        y=ratings["rating"].to_numpy(float),
        blocks={f: {"user": users, "time": ["month"]}.get(f, films) for f in fields},
        leaks=np.hstack(leaks),
    )


def fields_with(context: Collection[str]) -> list[str]:
    return ["user", "film", *(name for name in CONTEXT if name in context)]


def one_rating(user: int, film: int, n_users: int, n_films: int) -> np.ndarray:
    """The row of one user and one film, both counted from 1."""
    x = np.zeros(n_users + n_films)
    x[user - 1] = x[n_users + film - 1] = 1
    return x


def rating_grid(ratings: pd.DataFrame) -> pd.DataFrame:
    """Users × films, empty where nobody said anything. A repeated pair gives its mean."""
    (row, users), (column, films) = (pd.factorize(ratings[name]) for name in ("user", "film"))
    stars, counts = np.zeros((2, len(users), len(films)))
    np.add.at(stars, (row, column), ratings["rating"].to_numpy())
    np.add.at(counts, (row, column), 1)
    return pd.DataFrame(stars / np.where(counts, counts, np.nan), users, films)


def film_means(grid: pd.DataFrame, zero_filled: bool) -> np.ndarray:
    stars = grid.to_numpy()
    return np.nanmean(np.nan_to_num(stars) if zero_filled else stars, axis=0)


def worst_hit_by_zeros(grid: pd.DataFrame) -> tuple[str, float, float]:
    """The film that loses most if gaps count as 0, with its mean before and after."""
    before, after = film_means(grid, False), film_means(grid, True)
    film = int(np.argmax(before - after))
    return grid.columns[film], before[film], after[film]


@dataclass(frozen=True)
class RowSize:
    """A row of a large service, counted without building it."""

    widths: dict[str, int]
    non_zeros: dict[str, int]

    @property
    def n(self) -> int:
        return sum(self.widths.values())

    @property
    def m(self) -> int:
        return sum(self.non_zeros.values())

    @property
    def sparsity(self) -> float:
        return 1 - self.m / self.n

    def example(self) -> dict[str, np.ndarray]:
        """The active columns of one such row, drawn at random."""
        random, start, active = np.random.default_rng(0), 0, {}
        for field, width in self.widths.items():
            active[field] = start + random.choice(width, self.non_zeros[field], replace=False)
            start += width
        return active


def row_size(n_users: int, n_films: int, n_rated: int, context: Collection[str] = ()) -> RowSize:
    """For a user who has rated `n_rated` films, or all of them if there are fewer."""
    widths = {"user": n_users, "film": n_films, "rated": n_films, "time": 1, "last": n_films}
    fields = fields_with(context)
    return RowSize(
        {field: widths[field] for field in fields},
        {field: min(n_rated, n_films) if field == "rated" else 1 for field in fields},
    )
