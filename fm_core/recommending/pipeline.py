"""From MovieLens ratings to a trained and measured film recommender."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fm_core.data.movielens import MovieLens
from fm_core.errors import DataError
from fm_core.recommending.evaluation import Metrics, evaluate
from fm_core.recommending.factor_ranker import FactorRanker
from fm_core.recommending.fm_ranker import FMRanker
from fm_core.recommending.lightfm_ranker import LightFMRanker
from fm_core.recommending.ranker import PopularityRanker, Ranker
from fm_core.recommending.splits import split_at_random, split_by_time, split_cold_items

ENGINES: dict[str, type[LightFMRanker | FMRanker]] = {
    "LightFM": LightFMRanker,
    "FMRanker": FMRanker,
}
FILM_FEATURES = {"ids": [], "genres": ["genre"], "decades": ["genre", "decade"]}
TEST_SHARE = 0.2
N_CHECKPOINTS = 8  # measuring takes as long as an epoch does, so not every epoch is measured


@dataclass(frozen=True)
class Recipe:
    engine: str = "LightFM"
    stars: float = 4.0  # the lowest rating that is a like
    split: str = "random"  # or "time"
    features: str = "decades"
    people: bool = False  # whether age, gender and occupation are features
    normalize: bool = False
    weights: bool = False  # whether a like weighs as much as its rating
    loss: str = "warp"
    k: int = 32
    epochs: int = 15
    rate: float | str = "auto"
    l2: float | str = "auto"
    draws: int = 30
    seed: int = 0

    def ranker(self) -> FactorRanker:
        return ENGINES[self.engine](
            loss=self.loss,
            n_factors=self.k,
            n_epochs=self.epochs,
            learning_rate=self.rate,
            l2=self.l2,
            max_sampled=self.draws,
            normalize_features=self.normalize,
            random_state=self.seed,
        )


def good_default(engine: str) -> Recipe:
    return Recipe() if engine == "LightFM" else Recipe(engine, loss="softmax", k=64, epochs=30)


def common_recipe(engine: str) -> Recipe:
    """What tutorials train: large, long and with no regularisation."""
    return Recipe(engine, features="genres", k=150, epochs=100, rate=0.05, l2=0.0, draws=10)


@dataclass(frozen=True)
class Likes:
    train: pd.DataFrame
    test: pd.DataFrame
    lower: pd.DataFrame  # the ratings that are no likes, as far as training may know them


@dataclass(frozen=True)
class Checkpoint:
    epoch: int
    train: Metrics
    test: Metrics


@dataclass(frozen=True)
class Run:
    ranker: Ranker  # as it was at the last checkpoint
    curve: tuple[Checkpoint, ...]


def split_likes(movies: MovieLens, stars: float, split: str, seed: int) -> Likes:
    liked = movies.ratings["rating"] >= stars
    likes, lower = movies.ratings[liked], movies.ratings[~liked]
    if split == "random":
        return Likes(*split_at_random(likes, TEST_SHARE, seed), lower)
    train, test = split_by_time(likes, TEST_SHARE)
    future = lower["user"].map(test.groupby("user")["timestamp"].min())
    return Likes(train, test, lower[~(lower["timestamp"] >= future)])


def film_features(items: pd.DataFrame, features: str) -> pd.DataFrame:
    """A row for every film, so that those which nobody has liked yet can be listed too."""
    decade = (items["year"].astype("Int64") // 10 * 10).astype("string") + "s"
    table = pd.DataFrame({"genre": items["genres"], "decade": decade})
    return table[FILM_FEATURES[features]]


def _fit(
    recipe: Recipe,
    movies: MovieLens,
    likes: Likes,
    films: pd.DataFrame,
    on_epoch: Callable[[int, Ranker], object],
) -> Ranker:
    if recipe.loss == "logistic" and likes.lower.empty:
        raise DataError("The logistic loss needs dislikes. Raise the rating that counts as a like.")
    return recipe.ranker().fit(
        likes.train,
        item_features=film_features(films, recipe.features),
        user_features=movies.users if recipe.people else None,
        sample_weight=likes.train["rating"] if recipe.weights else None,
        dislikes=likes.lower,  # only the logistic loss learns from them, but lists can hide them
        on_epoch=on_epoch,
    )


def _checkpoint(epoch: int, ranker: Ranker, likes: Likes) -> Checkpoint:
    on_train = evaluate(ranker, likes.train, exclude_seen=False)
    return Checkpoint(epoch, on_train, evaluate(ranker, likes.test))


def popularity(movies: MovieLens, likes: Likes) -> Run:
    films = film_features(movies.items, "ids")
    ranker = PopularityRanker().fit(likes.train, films, dislikes=likes.lower)
    return Run(ranker, (_checkpoint(0, ranker, likes),))


def train(
    movies: MovieLens,
    likes: Likes,
    recipe: Recipe,
    report: Callable[[float, str, Run | None], object] = lambda *news: None,
) -> Run:
    """`report` gets the share done, a line of text and, at each checkpoint, the run so far."""
    due = set(np.geomspace(1, recipe.epochs, N_CHECKPOINTS).round())
    curve: list[Checkpoint] = []

    def after_epoch(epoch: int, ranker: Ranker) -> None:
        so_far = None
        if epoch in due:
            curve.append(_checkpoint(epoch, ranker, likes))
            so_far = Run(copy(ranker), tuple(curve))
        report(epoch / recipe.epochs, f"epoch {epoch} of {recipe.epochs}", so_far)

    return Run(_fit(recipe, movies, likes, movies.items, after_epoch), tuple(curve))


def cold_start_contest(
    movies: MovieLens,
    likes: Likes,
    recipe: Recipe,
    report: Callable[[float, str], object] = lambda *news: None,
) -> dict[str, dict[str, Metrics]]:
    """Train without a fifth of the films, from ids alone and with features.

    Each model is measured on the "known" films' held-out likes, and on the "new" films' likes.
    """
    cold = split_cold_items(pd.concat([likes.train, likes.test]), TEST_SHARE, recipe.seed).test
    is_new = movies.items.index.isin(cold["item"])
    old, new = movies.items[~is_new], movies.items[is_new]
    warm = Likes(*(t[t["item"].isin(old.index)] for t in (likes.train, likes.test, likes.lower)))
    results = {}
    for done, features in enumerate(["ids", "decades"]):

        def after_epoch(epoch: int, ranker: Ranker, done: int = done) -> None:
            report((done + epoch / recipe.epochs) / 2, f"model {done + 1} of 2, epoch {epoch}")

        ranker = _fit(replace(recipe, features=features), movies, warm, old, after_epoch)
        grown = ranker.with_new_items(film_features(new, features))
        results[features] = {
            "known": evaluate(ranker, warm.test),
            "new": evaluate(grown, cold, among=new.index),
        }
    return results
