"""A corner of the real MovieLens, on which a ranker trains in a tenth of a second."""

from dataclasses import replace
from functools import cache

from fm_core.data.movielens import load_movielens


@cache
def small_movielens():
    """Like the whole, it has far more ids than films."""
    movies = load_movielens()
    ratings = movies.ratings.query("user <= 200 and item < 10_000")
    items = movies.items[movies.items.index.isin(ratings["item"].value_counts().index[:2000])]
    ratings = ratings[ratings["item"].isin(items.index)]
    return replace(movies, ratings=ratings, items=items, users=movies.users[:200])
