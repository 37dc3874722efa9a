"""Whole runs on the papers' tables, to see what becomes of vectors that start at or near zero."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from fm_core.data.encoding import TableEncoder
from fm_core.data.papers import click_counts, film_ratings, impressions
from fm_core.models.model import Kind
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

N_EPOCHS = 240


class Run(NamedTuple):
    rmse: list[float]  # on the training rows, from epoch 0
    longest_vector: float  # at the end


def _examples(table: pd.DataFrame, target: pd.Series) -> Examples:
    return Examples(TableEncoder().fit(table).transform(table), target.to_numpy(float))


def run_on_ratings(kind: Kind, init_scale: float, seed: int = 0) -> Run:
    """Plain SGD on the FM paper's seven ratings. One seed gives all runs one order of rows."""
    ratings = film_ratings()
    rows = _examples(ratings[["user", "film"]], ratings.rating)
    settings = Settings(kind, learning_rate=0.03, solver="sgd", init_scale=init_scale, clip=False)
    trainer = Trainer(settings, rows, None, seed)
    trainer.random = np.random.default_rng([seed, 1])
    rmse = [trainer.model.loss(rows.X, rows.y)]
    for _ in range(N_EPOCHS):
        trainer.run_epoch()
        rmse.append(trainer.model.loss(rows.X, rows.y))
    return Run(rmse, float(np.linalg.norm(trainer.model.weights.V, axis=2).max()))


def beside_logistic_regression(seed: int = 0) -> pd.DataFrame:
    """Click chances for the FFM paper's adverts: an FM with zero vectors, and scikit-learn."""
    shown = impressions(click_counts())
    adverts = shown[["publisher", "advertiser"]]
    rows = _examples(adverts, shown.clicked)
    trainer = Trainer(
        Settings("FM", "classification", solver="sgd", init_scale=0), rows, None, seed
    )
    for learning_rate in (0.03, 0.003, 0.0003):  # ever shorter steps settle on the minimum
        trainer.settings = replace(trainer.settings, learning_rate=learning_rate)
        trainer.use(rows)
        train(trainer, 60)
    theirs = LogisticRegression(C=np.inf).fit(rows.X, rows.y).predict_proba(rows.X)[:, 1]
    chances = adverts.assign(ours=trainer.model.predict(rows.X), theirs=theirs)
    return chances.drop_duplicates(list(adverts)).reset_index(drop=True)
