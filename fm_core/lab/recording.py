"""A toy run, trained whole and photographed on the way, so that a browser can play it."""

from bisect import bisect_left
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fm_core.errors import DivergenceError
from fm_core.lab.toys import Recipe, Toy, make_toy
from fm_core.lab.views import View, parameters_of, views_of
from fm_core.models.definitions import Linear
from fm_core.models.model import Model
from fm_core.models.trainer import Examples, Settings, Trainer

EVERY_EPOCH_UP_TO = 100  # after that, snapshots thin out
LAST_STEPS = 30  # snapshots inside the epoch that diverges


@dataclass(frozen=True)
class Experiment:
    recipe: Recipe
    settings: Settings
    n_epochs: int
    seed: int = 0


class Recording(NamedTuple):
    """Each array has one line for each snapshot, the first being the untrained model."""

    toy: Toy
    epochs: np.ndarray  # a fraction is a place inside the epoch that diverged
    predictions: np.ndarray  # for every cell of the grid
    train_loss: np.ndarray
    validation_loss: np.ndarray  # NaN if no row is held out
    views: list[View]
    equation: Linear | None  # at the end, unless it diverged
    y_scale: float  # training sees the targets divided by this
    diverged_in: int | None


def record(experiment: Experiment) -> Recording:
    toy = make_toy(experiment.recipe)
    epochs, predictions, losses, parameters = [], [], [], []
    diverged_in = None
    try:
        for epoch, model in _snapshots(experiment, toy):
            scores = model.scores(toy.grid.X)
            epochs.append(epoch)
            predictions.append(toy.predictions(scores))
            losses.append([toy.loss(model, scores, rows) for rows in (toy.train, toy.validation)])
            parameters.append(parameters_of(model))
    except DivergenceError as error:
        diverged_in = error.epoch
    train_loss, validation_loss = np.transpose(losses)
    calm = train_loss <= 2 * train_loss[0]
    return Recording(
        toy,
        np.array(epochs, float),
        np.array(predictions, np.float32),
        train_loss,
        validation_loss,
        views_of(model, parameters, toy.grid, calm),
        None if diverged_in else model.equation(),
        model.y_scale,
        diverged_in,
    )


def _snapshots(experiment: Experiment, toy: Toy) -> Iterator[tuple[float, Model]]:
    rows = toy.examples(toy.train)

    def trained_for(n_epochs: int) -> Trainer:
        trainer = Trainer(experiment.settings, rows, toy.grid.fields, experiment.seed)
        for _ in range(n_epochs):
            trainer.run_epoch()
        return trainer

    trainer = trained_for(0)
    yield 0, trainer.model
    for epoch in range(1, experiment.n_epochs + 1):
        try:
            trainer.run_epoch()
        except DivergenceError:
            yield from _last_finite_steps(trained_for(epoch - 1), rows)
            raise
        if epoch <= EVERY_EPOCH_UP_TO or epoch % 10 == 0 or epoch == experiment.n_epochs:
            yield epoch, trainer.model


def _last_finite_steps(before: Trainer, rows: Examples) -> Iterator[tuple[float, Model]]:
    """Replay the fatal epoch in slow motion. A row of weight 0 takes no step."""
    turn_of_row = np.argsort(deepcopy(before.random).permutation(len(rows.y)))

    def after(n_steps: int) -> Model | None:
        trainer = deepcopy(before)
        trainer.use(rows._replace(weight=turn_of_row < n_steps))
        try:
            trainer.run_epoch()
        except DivergenceError:
            return None
        return trainer.model

    fatal = bisect_left(range(len(rows.y)), True, 1, key=lambda n_steps: after(n_steps) is None)
    # The blow-up takes only a few steps, so the snapshots crowd towards the end.
    for n_steps in np.unique(fatal - np.geomspace(1, fatal, LAST_STEPS).round().astype(int)):
        if n_steps and (model := after(n_steps)):
            yield before.epoch + n_steps / len(rows.y), model
