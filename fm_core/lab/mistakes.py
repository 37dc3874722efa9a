"""The mistakes of the common LightFM recipe, each one really made."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd
from scipy.sparse import coo_matrix

from fm_core.data.movielens import MovieLens
from fm_core.recommending.evaluation import evaluate
from fm_core.recommending.fm_ranker import FMRanker
from fm_core.recommending.interactions import Interactions, pair_matrix
from fm_core.recommending.lightfm_ranker import LightFMRanker, lightfm_available
from fm_core.recommending.ranker import PopularityRanker, Ranker
from fm_core.recommending.splits import Split, split_at_random, split_by_time

SMALL, RECIPE = (16, 15), (150, 100)  # factors and epochs
DEFAULT_RATE, MAX_SAMPLED = 0.05, 10  # LightFM's defaults
LIKED_FROM, MOST_STARS = 4.0, 5.0


@dataclass(frozen=True)
class Training:
    """How a model is made. The defaults make no mistake."""

    engine: str
    size: tuple[int, int] = SMALL
    learning_rate: float = DEFAULT_RATE
    phantom_films: bool = False
    every_rating: bool = False
    stars_as_weights: bool = False
    random_split: bool = False
    no_l2: bool = False
    loss: str = "warp"
    seed: int = 0

    def one_switch_away(self) -> "list[Training]":
        """The quickest to train come first."""
        return [
            replace(self, random_split=not self.random_split),
            replace(self, no_l2=not self.no_l2),
            replace(self, every_rating=not self.every_rating, stars_as_weights=False),
            replace(self, stars_as_weights=self.every_rating and not self.stars_as_weights),
            replace(self, phantom_films=not self.phantom_films),
        ]


class Score(NamedTuple):
    auc: float
    precision: float
    auc_margin: float  # two standard errors of the mean over users
    precision_margin: float

    def against(self, other: "Score", metric: str) -> str:
        """In words. A gap within the wider of the two margins counts as noise."""
        gap = getattr(self, metric) - getattr(other, metric)
        if abs(gap) > max(getattr(score, f"{metric}_margin") for score in (self, other)):
            return "higher" if gap > 0 else "lower"
        return "about the same" if gap else "the same"


class Scores(NamedTuple):
    model: Score
    popularity: Score


class Measured(NamedTuple):
    seen_hidden: Scores  # as its author would score it, on the ids and likes that it was given
    seen_listed: Scores  # the same, but with training films left in the lists
    fair: Scores  # on real films and real likes, with training films hidden
    n_listed: int
    n_films: int


class _WithRawStars(LightFMRanker):
    """Undoes the ranker's scaling of weights to at most 1, so that LightFM gets the stars."""

    def _labels_and_weights(self, data: Interactions) -> tuple[coo_matrix, coo_matrix | None]:
        labels, weights = super()._labels_and_weights(data)
        return labels, None if weights is None else weights * MOST_STARS


def available_engine() -> str:
    return (LightFMRanker if lightfm_available() else FMRanker).engine


def rate_when_positional(meant: float) -> float:
    """The learning rate of `LightFM(n, meant)`. The number lands in `k`, which WARP never reads."""
    if not lightfm_available():
        return DEFAULT_RATE
    with warnings.catch_warnings(action="ignore"):
        from lightfm import LightFM
    return LightFM(RECIPE[0], meant, loss="warp").learning_rate


def split_ratings(movies: MovieLens, at_random: bool, seed: int = 0) -> Split:
    """All ratings are split, so that models with different ideas of a like meet the same test."""
    if at_random:
        return split_at_random(movies.ratings, random_state=seed)
    return split_by_time(movies.ratings)


def likes_in(ratings: pd.DataFrame, every_rating: bool = False) -> pd.DataFrame:
    return ratings if every_rating else ratings[ratings["rating"] >= LIKED_FROM]


def train(
    movies: MovieLens,
    ratings: pd.DataFrame,
    training: Training,
    on_epoch: Callable[[int, Ranker], object] | None = None,
) -> tuple[Ranker, Ranker]:
    """The model and the popularity baseline. Both count every film in `ratings` as seen."""
    ids = movies.items.index
    catalogue = pd.DataFrame(index=pd.RangeIndex(ids.max() + 1) if training.phantom_films else ids)
    likes = likes_in(ratings, training.every_rating)
    engine = _WithRawStars if training.engine == LightFMRanker.engine else FMRanker
    model = engine(
        n_factors=training.size[0],
        n_epochs=training.size[1],
        loss=training.loss,
        learning_rate=training.learning_rate,
        l2=0 if training.no_l2 else "auto",
        max_sampled=MAX_SAMPLED,
        random_state=training.seed,
    )
    users = pd.DataFrame(index=movies.users.index)
    weights = likes["rating"] if training.stars_as_weights else None
    model.fit(likes, catalogue, users, sample_weight=weights, on_epoch=on_epoch)
    popularity = PopularityRanker().fit(likes, catalogue, users)
    model.likes_ = popularity.likes_ = pair_matrix(ratings, model.user_ids_, model.item_ids_)
    return model, popularity


def measure(
    movies: MovieLens, test: pd.DataFrame, training: Training, rankers: tuple[Ranker, Ranker]
) -> Measured:
    def scores(likes: pd.DataFrame, **protocol: Any) -> Scores:
        return Scores(*(_score(ranker, likes, protocol) for ranker in rankers))

    own_likes = likes_in(test, training.every_rating)
    fair = hidden = scores(own_likes)
    if training.phantom_films or training.every_rating:
        fair = scores(likes_in(test), among=movies.items.index)
    listed = scores(own_likes, exclude_seen=False)
    return Measured(hidden, listed, fair, len(rankers[0].item_ids_), len(movies.items))


def _score(ranker: Ranker, likes: pd.DataFrame, protocol: dict[str, Any]) -> Score:
    metrics = evaluate(ranker, likes, 10, **protocol)
    margins = 2 * metrics.per_user[["auc", "precision"]].sem()
    return Score(metrics.auc, metrics.precision, *margins)
