"""The bundled MovieLens data, loaded once for all visitors."""

import pandas as pd

from fm_app.shared import shared
from fm_core.data.movielens import MovieLens, load_movielens

LIKED_FROM = 4.0  # stars


@shared(max_entries=1)
def movielens() -> MovieLens:
    return load_movielens()


@shared(max_entries=10)
def likes(stars: float = LIKED_FROM) -> pd.DataFrame:
    """The ratings of at least `stars`: columns user, item, rating and timestamp."""
    ratings = movielens().ratings
    return ratings[ratings["rating"] >= stars].reset_index(drop=True)


@shared(max_entries=1)
def labels() -> pd.Series:
    """Each film's name, such as "The Matrix (1999)", by its id. No two are the same."""
    return movielens().labels()
