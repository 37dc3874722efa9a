"""The many FMs that Gibbs sampling draws, predicting as one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import ndtr

from fm_core.data.columns import one_hot
from fm_core.models.definitions import FM
from fm_core.models.model import Model
from fm_core.models.trainer import Examples


class Draw(NamedTuple):
    w0: Any
    w: np.ndarray
    V: np.ndarray
    noise_variance: Any
    prior_variance: np.ndarray  # fields × (v's factors, then w)


@dataclass
class Posterior:
    units: Model  # the scales and the range, which all draws share
    draws: Draw  # each array has a first axis that runs over the draws
    fields: np.ndarray
    one_hot: np.ndarray  # for each field: had every training row exactly one 1 in it?

    @classmethod
    def with_room_for(
        cls, n_draws: int, units: Model, fields: np.ndarray, one_hot: np.ndarray
    ) -> Self:
        _, w, V, *_ = units.weights
        shapes = [(1,), w.shape, V.shape, (), (len(one_hot), V.shape[2] + 1)]
        draws = Draw(*(np.zeros((n_draws, *shape), np.float32) for shape in shapes))
        return cls(units, draws, fields, one_hot)

    def __len__(self) -> int:
        return len(self.draws.w)

    def store(self, place: int, draw: Draw) -> None:
        for stored, values in zip(self.draws, draw, strict=True):
            stored[place] = values

    def draw(self, place: int) -> Model:
        w0, w, V = (stored[place] for stored in self.draws[:3])
        return replace(self.units, weights=self.units.weights._replace(w0=w0, w=w, V=V))

    def link(self, scores: np.ndarray) -> np.ndarray:
        """From one draw's scores to its predictions: Φ, not the sigmoid, for classification."""
        return ndtr(scores) if self.units.logistic else self.units.clipped(scores)

    def scores(self, X: csr_matrix) -> np.ndarray:
        return sum(self._scores_by_draw(X), np.zeros(X.shape[0])) / len(self)

    def predict(self, X: csr_matrix) -> np.ndarray:
        return sum(map(self.link, self._scores_by_draw(X)), np.zeros(X.shape[0])) / len(self)

    def spread(self, X: csr_matrix) -> np.ndarray:
        """The standard deviation of a new target, noise included, or else of its probability.

        A row with an unseen user or item is less certain: each draw invents one from the prior.
        """
        in_field = X.astype(bool) @ one_hot(self.fields, len(self.one_hot))
        strangers = self.one_hot & (in_field.toarray() == 0)
        rows = np.flatnonzero(strangers.any(axis=1))
        x, random = X[rows].multiply(1 / self.units.x_scale).tocsr(), np.random.default_rng(0)
        mean, variance = self.predict(X), np.zeros(X.shape[0])
        for draw, scores in enumerate(self._scores_by_draw(X)):
            slopes = np.column_stack([x @ self.draws.V[draw, :, 0], np.ones(len(rows))])
            doubt = np.sum(slopes**2 * (strangers[rows] @ self.draws.prior_variance[draw]), axis=1)
            scores[rows] += self.units.y_scale * np.sqrt(doubt) * random.standard_normal()
            variance += (self.link(scores) - mean) ** 2 / len(self)
        noise = (
            0 if self.units.logistic else self.units.y_scale**2 * self.draws.noise_variance.mean()
        )
        return np.sqrt(variance + noise)

    def equation(self, features: np.ndarray | None = None) -> FM:
        """The mean of many FMs is one FM, whose vectors are theirs laid end to end."""
        draws = [self.draw(draw).equation(features) for draw in range(len(self))]
        V = np.hstack([draw.V for draw in draws if isinstance(draw, FM)]) / np.sqrt(len(draws))
        w0, w = np.mean([draw.w0 for draw in draws]), np.mean([draw.w for draw in draws], axis=0)
        return FM(float(w0), w, V)

    def loss_of(self, predictions: np.ndarray, rows: Examples) -> float:
        """Log loss or RMSE, as for the other solvers."""
        if self.units.logistic:
            chance = np.where(rows.y == 1, predictions, 1 - predictions).clip(min=1e-15)
            return float(-np.average(np.log(chance), weights=rows.weight))
        return float(np.average((predictions - rows.y) ** 2, weights=rows.weight) ** 0.5)

    def _scores_by_draw(self, X: csr_matrix) -> Iterator[np.ndarray]:
        rows = self.units.rows(X)
        return (self.draw(draw).score_rows(rows) for draw in range(len(self)))
