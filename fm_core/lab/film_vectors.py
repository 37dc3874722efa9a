"""Vectors for MovieLens films, from the question "does this user like this film?"."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from fm_core.data.datasets import Dataset
from fm_core.data.movielens import MovieLens
from fm_core.data.roles import Role
from fm_core.lab.latent import MOST_FEATURES, Vectors, learn_vectors
from fm_core.models.stopping import OnEpoch

DRAWS_PER_LIKE = 3
N_EPOCHS = 20
N_FACTORS = {"FM": 16, "FFM": 4}
DESCRIBED = ("user", "film", "genre", "decade")
_ROLES: dict[str, Role] = {
    "user": "category",
    "film": "category",
    "genre": "multi",
    "decade": "category",
}


def liked_or_not(movies: MovieLens, fields: Sequence[str], seed: int = 0) -> Dataset:
    """A 1 for each rating of 4 or more, and a 0 for random films that the user has not liked.

    Only the most liked films take part: the others have too few rows to be placed.
    """
    likes = movies.ratings.query("rating >= 4")[["user", "item"]]
    films = likes["item"].value_counts().index[:MOST_FEATURES]
    likes = likes[likes["item"].isin(films)]
    users = np.repeat(likes["user"].to_numpy(), DRAWS_PER_LIKE)
    items = np.random.default_rng(seed).choice(films, len(users))
    drawn = pd.DataFrame({"user": users, "item": items})
    drawn = drawn[~pd.MultiIndex.from_frame(drawn).isin(pd.MultiIndex.from_frame(likes))]
    pairs, about = pd.concat([likes, drawn], ignore_index=True), movies.items.loc[films]
    facts = pd.DataFrame(
        {
            "film": movies.labels()[films],
            "genre": about["genres"].map("|".join),
            "decade": (about["year"] // 10 * 10).astype("string") + "s",
        }
    ).astype("category")
    table = pairs.join(facts, on="item")[list(fields)]
    y = (np.arange(len(pairs)) < len(likes)).astype(float)
    return Dataset(movies.name, table, y, "classification", {name: _ROLES[name] for name in fields})


def learn_films(
    movies: MovieLens,
    fields: Sequence[str] = ("user", "film"),
    kind: Literal["FM", "FFM"] = "FM",
    seed: int = 0,
    on_epoch: OnEpoch = None,
) -> dict[str, Vectors]:
    """Every feature's `about` gains its `likes`, and a film's also its `year` and `genres`."""
    data = liked_or_not(movies, fields, seed)
    learnt = learn_vectors(
        data,
        kind,
        on_epoch,
        n_factors=N_FACTORS[kind],
        n_epochs=N_EPOCHS,
        l2=0.02,
        early_stopping=False,
        random_state=seed,
        most_rows=len(data.y),
    )
    for field, vectors in learnt.items():
        liked_rows = vectors.X[: int(data.y.sum())]
        about = vectors.about.assign(likes=liked_rows.getnnz(axis=0))
        if field == "film":
            facts = movies.items[["year", "genres"]].set_index(movies.labels())
            about = about.join(facts, on="name")
        order = np.argsort(-about["likes"].to_numpy(), kind="stable")
        about = about.iloc[order].reset_index(drop=True)
        learnt[field] = replace(vectors, about=about, V=vectors.V[order], X=vectors.X[:, order])
    return learnt


def liked_by(learnt: dict[str, Vectors], user: int) -> np.ndarray:
    """The positions of the films that the user at this position likes."""
    liked_rows = slice(learnt["user"].about["likes"].sum())
    rows = learnt["user"].X[liked_rows, user].nonzero()[0]
    return np.unique(learnt["film"].X[rows].indices)


def genre_agreement(films: Vectors, n: int = 10) -> tuple[float, float]:
    """How often a film shares a genre with its `n` nearest by cosine, and with any other film."""
    genres = MultiLabelBinarizer().fit_transform(films.about["genres"]).astype(np.float32)
    share, directions = genres @ genres.T > 0, normalize(films.V)
    cosines, others = directions @ directions.T, ~np.eye(len(share), dtype=bool)
    nearest = np.argpartition(np.where(others, -cosines, np.inf), n)[:, :n]
    return float(np.take_along_axis(share, nearest, axis=1).mean()), float(share[others].mean())


def bias_follows_likes(films: Vectors) -> float:
    """The correlation of a film's bias with the log of its number of likes."""
    return float(films.about["bias"].corr(np.log(films.about["likes"])))
