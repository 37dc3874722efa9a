"""Open challenges. Any answer passes that reaches the target on data that it has not seen.

A target is the held-out error of a sound answer plus a margin, so it can always be reached.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, diags, hstack

from fm_core.data.columns import one_hot
from fm_core.data.planted import plant
from fm_core.exercises.question import Random
from fm_core.models.model import Kind
from fm_core.models.stopping import Record, train
from fm_core.models.trainer import Examples, Settings, Trainer

MARGIN = 1.08
MIDDLE = 3.0  # stars: the bias of the model that is fitted by hand
HAND_TARGET = 0.25


@dataclass(frozen=True)
class HiddenRatings:
    """Four users and four films from an FM with k = 1, with one rating of each held out."""

    ratings: np.ndarray
    hidden: np.ndarray

    @classmethod
    def draw(cls, seed: int) -> "HiddenRatings":
        random = Random(seed)
        users = random.permutation([-1, -0.5, 0.5, 1])
        films = random.permutation([1, 1.4, 1.6, 2] * random.permutation([-1, -1, 1, 1]))
        return cls(by_hand(users, films), np.eye(4, dtype=bool)[random.permutation(4)])

    def errors(self, predictions: np.ndarray) -> tuple[float, float]:
        """The RMSE on the ratings that show, and on those that are held out."""
        squares = (predictions - self.ratings) ** 2
        return squares[~self.hidden].mean() ** 0.5, squares[self.hidden].mean() ** 0.5


def by_hand(users: np.ndarray, films: np.ndarray) -> np.ndarray:
    return MIDDLE + np.outer(users, films)


class Attempt(NamedTuple):
    history: list[Record]
    validation: float
    test: float


class Split(NamedTuple):
    train: Examples
    validation: Examples
    test: Examples
    fields: np.ndarray

    @classmethod
    def of(cls, X: csr_matrix, y: np.ndarray, n_train: int, fields: np.ndarray) -> "Split":
        parts = np.split(np.arange(len(y)), [n_train, (n_train + len(y)) // 2])
        training, validation, test = (Examples(X[rows], y[rows]) for rows in parts)
        return cls(training, validation, test, fields)

    def attempt(self, settings: Settings, n_epochs: int) -> Attempt:
        trainer = Trainer(settings, self.train, self.fields, seed=0)
        history = train(trainer, n_epochs, self.validation).history
        test = trainer.model.loss(self.test.X, self.test.y)
        return Attempt(history, history[-1]["validation_loss"], test)


def tame(seed: int, k: int, l2: float, n_epochs: int) -> Attempt:
    """An FM on few, noisy rows of three fields."""
    random = np.random.default_rng(seed)
    world = plant((15, 15, 15), random, linear_share=0.1)
    codes = world.draw_codes(3000, random)
    y = world.draw_targets(codes, 0.5, random)
    split = Split.of(world.matrix(codes), y, 600, world.truth.field)
    return split.attempt(Settings(n_factors=k, l2=l2, learning_rate=0.2), n_epochs)


def tame_target(seed: int) -> float:
    return round(MARGIN * tame(seed, k=4, l2=0.1, n_epochs=60).test, 2)


COLUMNS = {
    "diner": "Who is eating.",
    "dish": "What they order.",
    "meal": "Breakfast, lunch, dinner or late.",
    "receipt": "The last three digits of the order's number.",
    "tip": "The size of the tip, in five classes.",
}
SOUND_COLUMNS = ("diner", "dish", "meal")


def choose(seed: int, kind: Kind, columns: Collection[str]) -> Attempt:
    """Ratings of restaurant meals. The tip follows the rating, and the test rows lack it."""
    random, n_rows, n_train = np.random.default_rng(seed), 4000, 2000
    world = plant((15, 15, 4), random, rank=2, field_dependence=1.0)
    codes = world.draw_codes(n_rows, random)
    y = world.draw_targets(codes, 0.4, random)
    tip = np.digitize(y + random.normal(0, 0.2, n_rows), np.quantile(y, [0.2, 0.4, 0.6, 0.8]))
    blocks = [
        world.matrix(codes),
        one_hot(random.integers(1000, size=n_rows), 1000),
        one_hot(tip, 5),
    ]
    X, fields = hstack(blocks, format="csr"), np.repeat(np.arange(5), [*world.sizes, 1000, 5])

    def only(rows: csr_matrix, names: Collection[str]) -> csr_matrix:
        wanted = np.array([name in names for name in COLUMNS])[fields]
        return (rows @ diags(wanted.astype(np.float32))).tocsr().sorted_indices()

    split = Split.of(only(X, columns), y, n_train, fields)
    before_the_meal = split.test._replace(X=only(split.test.X, set(columns) - {"tip"}))
    settings = Settings(kind, n_factors=3, l2=0.01, learning_rate=0.2)
    return split._replace(test=before_the_meal).attempt(settings, 15)


def choose_target(seed: int) -> float:
    return round(MARGIN * choose(seed, "FFM", SOUND_COLUMNS).test, 2)
