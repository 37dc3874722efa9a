"""What a trained film recommender says about one user or one film."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fm_core.data.movielens import MovieLens
from fm_core.recommending.pipeline import Likes, film_features
from fm_core.recommending.ranker import Ranker

HIT, LIKED, LOWER, UNRATED = "held-out like", "already liked", "rated lower", "not rated"
NEW_FILM = "new"


def typical_user(likes: Likes) -> int:
    """A user with much to learn from and to find: three in four have fewer held-out likes."""
    counts = likes.train.groupby("user").size().to_frame("train")
    counts["test"] = likes.test.groupby("user").size()
    in_order = counts.fillna(0).sort_values("test", kind="stable").index
    return int(in_order[len(in_order) * 3 // 4])


def history(likes: Likes, user: int) -> pd.DataFrame:
    """The user's ratings that are not held out, best first."""
    own = pd.concat([table[table["user"] == user] for table in (likes.train, likes.lower)])
    return own.sort_values("rating", ascending=False, kind="stable")


def top_films(ranker: Ranker, user: Any, n: int, hide_rated: bool, likes: Likes) -> pd.DataFrame:
    """`recommend`, with each film's `status` and its `lead` over the user's average film."""
    top = ranker.recommend(user, n, exclude_seen=hide_rated)
    status = {
        item: name
        for name, table in {HIT: likes.test, LIKED: likes.train, LOWER: likes.lower}.items()
        for item in table["item"].to_numpy()[table["user"].to_numpy() == user].tolist()
    }
    return top.assign(
        status=[status.get(item, UNRATED) for item in top["item"]],
        lead=top["score"] - float(ranker.scores([user]).mean()),
    )


def reasons(ranker: Ranker, user: Any, item: Any, most: int = 9) -> pd.DataFrame:
    """The terms of a score, gathered into at most `most` lines that still add up to it.

    `n_terms` counts a line's terms. The smallest lines become one, which has no features.
    """
    terms = ranker.explain(user, item)
    # A user who is described by their likes has hundreds of terms: keep one line for each like.
    by_history = terms["user_feature"].str.startswith("liked=")
    terms["item_feature"] = terms["item_feature"].mask(by_history, f"item={item}")
    sides = ["user_feature", "item_feature"]
    lines = terms.groupby(sides, sort=False, as_index=False).agg(
        value=("value", "sum"), n_terms=("value", "size")
    )
    if len(lines) <= most:
        return lines
    small = lines["value"].abs().rank(method="first", ascending=False) >= most
    rest = {name: [lines.loc[small, name].sum()] for name in ("value", "n_terms")}
    rest_line = pd.DataFrame(dict.fromkeys(sides, "") | rest)
    return pd.concat([lines[~small], rest_line], ignore_index=True)


def weights_and_pairs(ranker: Ranker, user: Any, item: Any) -> tuple[float, float]:
    """The two sums of the FM equation."""
    u, i = ranker.user_ids_.get_loc(user), ranker.item_ids_.get_loc(item)
    weights = ranker.users_.biases[u] + ranker.items_.biases[i]
    return float(weights), float(ranker.users_.vectors[u] @ ranker.items_.vectors[i])


def audience_of_new_film(
    ranker: Ranker, movies: MovieLens, features: str, genres: Sequence[str], year: int, n: int = 10
) -> pd.DataFrame:
    """All users with a like, keenest first, for a film that has only genres and a year.

    `score` is as in `Ranker.audience`. `taste` is the mean share of those genres that the user's
    liked films have. The first `n` users also get the film's `place` among their unrated films.
    """
    film = pd.DataFrame({"genres": [tuple(genres)], "year": [year]}, [NEW_FILM])
    grown = ranker.with_new_items(film_features(film, features))
    wanted = set(genres)
    known_genres = movies.items["genres"].reindex(ranker.item_ids_).tolist()
    overlap = np.array([len(wanted.intersection(own)) for own in known_genres]) / (len(wanted) or 1)
    n_likes = ranker.likes_.getnnz(axis=1)
    taste = pd.Series(ranker.likes_.sign() @ overlap / n_likes.clip(1), ranker.user_ids_)
    users = grown.audience(NEW_FILM, len(taste)).set_index("user")
    users = users.join(taste[n_likes > 0].rename("taste"), how="inner")

    keenest = users.index[:n]
    scores, rows = grown.scores(keenest), grown.user_ids_.get_indexer(keenest)
    scores[(grown.likes_[rows] + grown.dislikes_[rows]).nonzero()] = -np.inf
    return users.assign(place=pd.Series(1 + (scores > scores[:, -1:]).sum(axis=1), keenest))
