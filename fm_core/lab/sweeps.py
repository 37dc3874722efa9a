"""A map of two hyperparameters: train every pair of values, with several seeds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from fm_core.data.datasets import Task
from fm_core.errors import DataError
from fm_core.lab.trials import FOLDS, Curve, Split, Trial, as_score, run_trial
from fm_core.models.model import Kind
from fm_core.models.trainer import Settings

HYPERPARAMETERS = ("k", "l2", "rate", "epochs", "share")
CHECKPOINTS = (1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140, 200)
Cell = tuple[int, int]  # row, column


class Axis(NamedTuple):
    name: str  # one of HYPERPARAMETERS
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Plan:
    """The two axes, and the values of whatever is not on an axis."""

    across: Axis
    down: Axis
    kind: Kind = "FM"
    k: int = 8
    l2: float = 0.03
    rate: float = 0.1
    epochs: int = 10
    share: float = 1.0  # of the training rows
    solver: Literal["sgd", "adagrad"] = "adagrad"
    init_scale: float = 0.03
    clip: bool = True
    n_seeds: int = 3

    def __post_init__(self) -> None:
        if len({self.across.name, self.down.name} & set(HYPERPARAMETERS)) < 2:
            raise DataError(f"The axes must be two different ones of {', '.join(HYPERPARAMETERS)}.")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.down.values), len(self.across.values)

    def values_of(self, name: str) -> tuple[Any, ...]:
        return dict([self.across, self.down]).get(name, (getattr(self, name),))

    def at(self, cell: Cell) -> dict[str, Any]:
        point = {name: getattr(self, name) for name in HYPERPARAMETERS}
        for axis, place in zip((self.down, self.across), cell, strict=True):
            point[axis.name] = axis.values[place]
        return point

    @property
    def checkpoints(self) -> tuple[int, ...]:
        ends = self.values_of("epochs")
        return tuple(sorted({*ends, *(epoch for epoch in CHECKPOINTS if epoch < max(ends))}))

    def trials(self, task: Task) -> dict[Trial, list[Cell]]:
        """One seed of every cell comes first. Cells that differ only in epochs share one run."""
        trials: dict[Trial, list[Cell]] = {}
        usual = Settings(self.kind, task, solver=self.solver, init_scale=self.init_scale)
        n_rows, n_columns = self.shape
        epochs, cells = self.checkpoints, product(range(n_rows), range(n_columns))
        for seed, cell in product(range(self.n_seeds), cells):
            at = self.at(cell)
            settings = replace(
                usual, n_factors=at["k"], learning_rate=at["rate"], l2=at["l2"], clip=self.clip
            )
            trials.setdefault(Trial(settings, at["share"], epochs, seed), []).append(cell)
        return trials


class Scores(NamedTuple):
    """Each is rows × columns, averaged over seeds: NaN if not yet run, infinite if diverged."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    spread: np.ndarray  # the standard deviation of the validation score over the seeds
    folds: np.ndarray  # rows × columns × FOLDS mean losses

    @property
    def gap(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.where(np.isinf(self.validation), np.inf, self.validation - self.train)

    def best(self, row: int | None = None, column: int | None = None) -> Cell:
        """The cell with the lowest validation score, of all or of one row or column."""
        scores = np.nan_to_num(self.validation, nan=np.inf, posinf=np.inf)
        rows, columns = (
            range(size) if only is None else [only]
            for size, only in zip(scores.shape, (row, column), strict=True)
        )
        return min(product(rows, columns), key=lambda cell: scores[cell])


@dataclass(frozen=True, eq=False)
class Sweep:
    plan: Plan
    task: Task
    n_train: int
    n_held_out: int
    train: np.ndarray  # rows × columns × seeds × checkpoints mean losses, NaN if not yet run
    folds: np.ndarray  # the same × FOLDS

    @classmethod
    def empty(cls, split: Split, plan: Plan) -> "Sweep":
        shape = (*plan.shape, plan.n_seeds, len(plan.checkpoints))
        sizes = len(split.train.y), len(split.held_out.y)
        return cls(
            plan, split.task, *sizes, np.full(shape, np.nan), np.full((*shape, FOLDS), np.nan)
        )

    def scores(self, stop_early: bool = False) -> Scores:
        """At each run's end or, with `stop_early`, at its best checkpoint on validation rows."""
        ends = [
            self.plan.at((row, column))["epochs"] for row, column in np.ndindex(self.plan.shape)
        ]
        end, epochs = np.reshape(ends, (*self.plan.shape, 1, 1)), np.array(self.plan.checkpoints)
        allowed = epochs <= end if stop_early else epochs == end
        validation = np.nan_to_num(self.folds[..., : FOLDS // 2].mean(axis=-1))
        chosen = (
            *np.indices(self.train.shape[:3]),
            np.where(allowed, validation, np.inf).argmin(3),
        )
        folds = self.folds[chosen]
        losses = self.train[chosen], *(half.mean(axis=-1) for half in np.split(folds, 2, axis=-1))
        train, validation, test = (as_score(loss, self.task) for loss in losses)
        with np.errstate(invalid="ignore", divide="ignore"):
            n_seeds, mean = (~np.isnan(validation)).sum(axis=2), _over_seeds(validation)
            squares = np.nansum((validation - mean[..., None]) ** 2, axis=2)
            spread = np.where(np.isfinite(mean), np.sqrt(squares / (n_seeds - 1)), mean)
        return Scores(_over_seeds(train), mean, _over_seeds(test), spread, _over_seeds(folds))

    def history(self, cell: Cell) -> pd.DataFrame:
        """One cell's learning curves, averaged over seeds, up to any divergence."""
        validation = self.folds[cell][..., : FOLDS // 2].mean(axis=-1)
        train, validation = (
            _over_seeds(as_score(loss, self.task), axis=0)
            for loss in (self.train[cell], validation)
        )
        epochs = np.array(self.plan.checkpoints)
        kept = np.isfinite(validation) & (epochs <= self.plan.at(cell)["epochs"])
        columns = {"epoch": epochs, "train_loss": train, "validation_loss": validation}
        return pd.DataFrame({name: column[kept] for name, column in columns.items()})


def _over_seeds(values: np.ndarray, axis: int = 2) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / (~np.isnan(values)).sum(axis)


def filling(
    split: Split, plan: Plan, curve_of: Callable[[Split, Trial], Curve] = run_trial
) -> Iterator[tuple[float, Sweep]]:
    """After each run: the share of the work done, and the one map, which goes on filling."""
    result, trials = Sweep.empty(split, plan), plan.trials(split.task)
    for done, (trial, cells) in enumerate(trials.items(), 1):
        curve = curve_of(split, trial)
        for cell in cells:
            result.train[*cell, trial.seed], result.folds[*cell, trial.seed] = curve
        yield done / len(trials), result


def sweep(split: Split, plan: Plan) -> Sweep:
    *_, (_, result) = filling(split, plan)
    return result


def winners_curse(result: Sweep, scores: Scores, n_deals: int = 50) -> pd.DataFrame:
    """Deal the held-out rows anew, pick the best cell on some, and score it on the others.

    Each row has its turn on each side equally often, so luck of the rows cancels out: a cell fixed
    in advance would score the same on both. What is left is the effect of choosing.
    """
    cells = scores.folds[np.isfinite(scores.validation)]
    deals = np.random.default_rng(0).permuted(np.tile(np.arange(FOLDS), (n_deals, 1)), axis=1)
    lines = []
    for size in (1, 2, 5, 10):  # each divides FOLDS
        validation = cells[:, deals.reshape(-1, size)].mean(axis=2)  # cells × deals
        promised, winners = validation.min(axis=0), validation.argmin(axis=0)
        delivered = (cells.sum(axis=1)[winners] - size * promised) / (FOLDS - size)
        means = as_score(np.array([promised.mean(), delivered.mean()]), result.task)
        lines.append((size * result.n_held_out // FOLDS, *means))
    return pd.DataFrame(lines, columns=["validation_rows", "validation", "test"])
