"""Ratings as a design matrix, with the context blocks of Rendle's paper."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fm_core.data.encoding import TableEncoder
from fm_core.data.roles import Role

CONTEXT = ("rated", "time", "last")  # other films rated, the month, the last film
ROLES: dict[str, Role] = {
    "user": "category",
    "film": "category",
    "rated": "shares",
    "time": "number",
    "last": "category",
}
STARS = (1.0, 5.0)
MONTHS = (1, 999)


@dataclass(frozen=True)
class DesignMatrix:
    X: np.ndarray  # dense, because it is drawn
    y: np.ndarray
    blocks: dict[str, list[str]]  # each field's features, in the order of the columns
    leaks: np.ndarray  # like X: true where an entry was not known before the rating

    def block(self, field: str) -> np.ndarray:
        """Which columns belong to a field."""
        return np.array([name == field for name, group in self.blocks.items() for _ in group])


def usable_ratings(typed: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, list[int]]]:
    """The rows that can be encoded and, for each fault, the numbers of the rows left out."""
    table = typed.assign(**{name: typed[name].fillna("").str.strip() for name in ("user", "film")})
    faults = {
        "no user": table["user"] == "",
        "no film": table["film"] == "",
        "no rating from {:g} to {:g}".format(*STARS): ~table["rating"].between(*STARS),
        "a month outside {} to {}".format(*MONTHS): ~table["time"].fillna(1).between(*MONTHS),
    }
    left_out = {fault: (np.flatnonzero(rows) + 1).tolist() for fault, rows in faults.items()}
    usable = table[~np.any(list(faults.values()), axis=0)].reset_index(drop=True)
    return usable, {fault: rows for fault, rows in left_out.items() if rows}


def films_before(ratings: pd.DataFrame) -> list[tuple[str, ...]]:
    """For each rating, the films that its user rated in earlier months, oldest first."""
    user, film, time = (ratings[name].to_numpy() for name in ("user", "film", "time"))
    order = np.argsort(time, kind="stable")
    earlier = (user[:, None] == user[order]) & (time[:, None] > time[order])
    return [tuple(film[order][row]) for row in earlier]


def encode_ratings(
    ratings: pd.DataFrame, context: Collection[str] = (), past_only: bool = False
) -> DesignMatrix:
    """One row for each rating. "Other films rated" is the paper's, unless `past_only`."""
    user, film = ratings["user"].to_numpy(), ratings["film"].to_numpy()
    films, past = tuple(pd.unique(film)), films_before(ratings)
    table = pd.DataFrame(
        {
            "user": user,
            "film": film,
            "rated": past if past_only else [tuple(film[user == name]) for name in user],
            "time": ratings["time"].to_numpy(),
            "last": pd.Categorical([seen[-1] if seen else None for seen in past], films),
        }
    )[["user", "film", *(name for name in CONTEXT if name in context)]]

    encoder = TableEncoder({name: ROLES[name] for name in table}, mark_missing=False)
    # Every film gets a column in "rated", whether or not anybody has it in their past.
    encoder.fit(table.assign(rated=[films] * len(table)) if "rated" in table else table)
    X = encoder.transform(table).toarray()

    blocks = {field.name: field.labels for field in encoder.columns_}
    matrix = DesignMatrix(X, ratings["rating"].to_numpy(float), blocks, np.zeros(X.shape, bool))
    if "rated" in table:
        known = np.array([[name in seen for name in films] for seen in past])
        matrix.leaks[:, matrix.block("rated")] = (X[:, matrix.block("rated")] != 0) & ~known
    return matrix


def one_rating(user: int, film: int, n_users: int, n_films: int) -> np.ndarray:
    """The row of one user and one film, both counted from 1."""
    x = np.zeros(n_users + n_films)
    x[user - 1] = x[n_users + film - 1] = 1
    return x


def rating_grid(ratings: pd.DataFrame) -> pd.DataFrame:
    """Users × films, empty where nobody said anything. A repeated pair gives its mean."""
    means = ratings.groupby(["user", "film"])["rating"].mean().unstack()
    return means.reindex(index=ratings["user"].unique(), columns=ratings["film"].unique())


def worst_hit_by_zeros(grid: pd.DataFrame) -> tuple[str, float, float]:
    """The film that loses most if gaps count as 0, with its mean before and after."""
    before, after = grid.mean(), grid.fillna(0).mean()
    film = (before - after).idxmax()
    return film, before[film], after[film]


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
    fields = ["user", "film", *(name for name in CONTEXT if name in context)]
    return RowSize(
        {field: widths[field] for field in fields},
        {field: min(n_rated, n_films) if field == "rated" else 1 for field in fields},
    )
