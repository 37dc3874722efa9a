"""Train until the validation rows say stop, and let them choose the L2 penalty too."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from fm_core.models.trainer import Examples, Settings, Trainer

Record = dict[str, float]  # epoch, train_loss and, if there are such rows, validation_loss
OnEpoch = Callable[[Record], object] | None

# Tried in this order, from the value that most often wins.
L2_LADDER = {"regression": (0.1, 0.015, 0.001), "classification": (0.0005, 0.004, 0.03)}
PROGRESS = 0.9999  # a validation loss must fall to this share of the best to count as progress
CLEARLY_WORSE = 1.001


@dataclass
class Run:
    trainer: Trainer  # as it stood after the best epoch, if the run was to stop early
    history: list[Record]

    @property
    def best_loss(self) -> float:
        return min(record["validation_loss"] for record in self.history)


def train(
    trainer: Trainer,
    n_epochs: int,
    validation: Examples | None = None,
    patience: int | None = None,
    on_epoch: OnEpoch = None,
) -> Run:
    """With `patience`, stop after that many epochs without progress and go back to the best."""
    history: list[Record] = []
    if validation is not None:
        rows, weights = trainer.model.rows(validation.X), validation.weights()
    best, best_loss, last_progress = trainer, np.inf, trainer.epoch
    for _ in range(n_epochs):
        train_loss = trainer.run_epoch()
        record = {"epoch": trainer.epoch, "train_loss": train_loss}
        if validation is not None:
            scores = trainer.model.score_rows(rows)
            record["validation_loss"] = trainer.model.loss_of(scores, validation.y, weights)
        history.append(record)
        if on_epoch:
            on_epoch(record)
        if patience is None:
            continue
        if record["validation_loss"] < PROGRESS * best_loss:
            last_progress = trainer.epoch
        if record["validation_loss"] < best_loss:
            best, best_loss = deepcopy(trainer), record["validation_loss"]
        if trainer.epoch - last_progress >= patience:
            break
    return Run(best, history)


def best_run(settings: Settings, l2_values: Iterable[float], run: Callable[[Settings], Run]) -> Run:
    """Walk along the L2 values until one is clearly worse than the best so far."""
    first, *others = l2_values
    best = run(replace(settings, l2=first))
    for l2 in others:
        challenger = run(replace(settings, l2=l2))
        if challenger.best_loss > CLEARLY_WORSE * best.best_loss:
            break
        best = min(best, challenger, key=lambda candidate: candidate.best_loss)
    return best


def patience_for(n_rows: int) -> int:
    """Vectors start small and need many steps to matter, so short epochs get more of them."""
    return int(np.clip(200_000 / n_rows, 2, 30))
