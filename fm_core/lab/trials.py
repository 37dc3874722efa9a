"""Training, validation and test rows, and one training run measured on all three."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack
from scipy.special import logit

from fm_core.data.datasets import Dataset, Task
from fm_core.data.encoding import TableEncoder
from fm_core.errors import DataError, DivergenceError
from fm_core.lab.toys import Recipe, make_toy
from fm_core.models import gibbs
from fm_core.models.trainer import Examples, Settings, Trainer

FOLDS = 20  # held-out rows are scored in equal groups: ten of validation, then ten of test
FEWEST_ROWS, MOST_ROWS = 100, 120_000
MOST_TRAINING_ROWS_SCORED = 5_000
GIBBS_FACTORS = 8


class Split:
    def __init__(self, task: Task, train: Examples, held_out: Examples, fields: np.ndarray) -> None:
        self.task, self.fields = task, fields
        self.train = train  # in random order, so that the first rows are a fair sample
        self.held_out = held_out  # the validation rows, then as many test rows
        self._portions: dict[float, tuple[Examples, Examples]] = {}

    def n_rows(self, share: float) -> int:
        return max(round(share * len(self.train.y)), 1)

    def portion(self, share: float) -> tuple[Examples, Examples]:
        """The rows to train on, and those to measure: all held-out ones, then some of the first."""
        if share not in self._portions:
            X, y, _ = self.train
            n_rows = self.n_rows(share)
            n_scored = min(n_rows, MOST_TRAINING_ROWS_SCORED)
            measured = Examples(
                vstack([self.held_out.X, X[:n_scored]], format="csr"),
                np.concatenate([self.held_out.y, y[:n_scored]]),
            )
            self._portions[share] = Examples(X[:n_rows], y[:n_rows]), measured
        return self._portions[share]


def split_toy(recipe: Recipe) -> Split:
    toy = make_toy(recipe)
    cells, y = map(np.concatenate, zip(toy.validation, toy.test, strict=True))
    return Split(toy.task, toy.examples(toy.train), Examples(toy.grid.X[cells], y), toy.grid.fields)


def split_dataset(dataset: Dataset, seed: int = 0) -> Split:
    """Eight tenths to train on, one to choose with and one to report. Large data is sampled."""
    if len(dataset.y) < FEWEST_ROWS:
        raise DataError(
            f"{dataset.name} has {len(dataset.y)} usable rows, too few to set validation and test "
            f"rows aside. A sweep needs {FEWEST_ROWS} or more."
        )
    order = np.random.default_rng(seed).permutation(len(dataset.y))[:MOST_ROWS]
    held_out, train = np.split(order, [len(order) // (5 * FOLDS) * FOLDS])
    encoder = TableEncoder(dataset.roles).fit(dataset.table.iloc[train])

    def examples(rows: np.ndarray) -> Examples:
        return Examples(encoder.transform(dataset.table.iloc[rows]), dataset.y[rows].astype(float))

    return Split(dataset.task, examples(train), examples(held_out), encoder.fields_)


class Trial(NamedTuple):
    settings: Settings
    share: float  # of the training rows
    epochs: tuple[int, ...]  # when to measure; the last ends the run
    seed: int


class Curve(NamedTuple):
    """Mean losses at each checkpoint, infinite from the epoch that diverged."""

    train: np.ndarray
    folds: np.ndarray  # checkpoints × FOLDS


def run_trial(split: Split, trial: Trial, each_epoch: Callable[[], object] = lambda: None) -> Curve:
    train, measured = split.portion(trial.share)
    trainer = Trainer(trial.settings, train, split.fields, trial.seed)
    model, epochs = trainer.model, trial.epochs
    rows, scores = model.rows(measured.X), []
    with suppress(DivergenceError):
        for epoch in epochs:
            while trainer.epoch < epoch:
                trainer.run_epoch()
                each_epoch()
            scores.append(model.score_rows(rows))
    losses = np.full((len(epochs), len(measured.y)), np.inf)
    if scores:
        losses[: len(scores)] = row_losses(model.clipped(np.array(scores)), measured.y, split.task)
    held_out, trained = np.split(losses, [len(split.held_out.y)], axis=1)
    return Curve(trained.mean(axis=1), held_out.reshape(len(epochs), FOLDS, -1).mean(axis=2))


def gibbs_sweeps(n_rows: int) -> int:
    """The estimators' 300, cut short on large data so that it takes about a second."""
    return 300 if n_rows < 20_000 else 100


def run_gibbs(
    split: Split, share: float, each_sweep: Callable[[], object] = lambda: None
) -> tuple[float, float]:
    """The validation and the test score of an FM that nobody tuned."""
    settings = Settings("FM", split.task, GIBBS_FACTORS, solver="gibbs")
    train, _ = split.portion(share)
    posterior, _ = gibbs.sample(
        settings, train, split.fields, 0, gibbs_sweeps(len(train.y)), None, lambda _: each_sweep()
    )
    scores = posterior.predict(split.held_out.X)
    if split.task == "classification":
        scores = logit(scores.clip(1e-12, 1 - 1e-12))
    losses = row_losses(scores, split.held_out.y, split.task).reshape(2, -1).mean(axis=1)
    validation, test = as_score(losses, split.task).tolist()
    return validation, test


def row_losses(scores: np.ndarray, y: np.ndarray, task: Task) -> np.ndarray:
    """Squared errors or log losses, which can be averaged over any group of rows."""
    return (scores - y) ** 2 if task == "regression" else np.logaddexp(0, scores) - scores * y


def as_score(mean_loss: np.ndarray, task: Task) -> np.ndarray:
    """RMSE or log loss."""
    return np.sqrt(mean_loss) if task == "regression" else mean_loss
