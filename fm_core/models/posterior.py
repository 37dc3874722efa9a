"""The many FMs that Gibbs sampling draws, predicting as one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import ndtr

from fm_core.models.definitions import FM
from fm_core.models.model import Model
from fm_core.models.trainer import Examples


@dataclass
class Posterior:
    units: Model  # the scales and the range, which all draws share
    w0: np.ndarray  # the first axis of each array runs over the draws
    w: np.ndarray
    V: np.ndarray
    noise_variance: np.ndarray
    prior_variance: np.ndarray  # draws × fields × (v's factors, then w)
    fields: np.ndarray
    always_present: np.ndarray  # for each field: had every training row a feature in it?

    @classmethod
    def with_room_for(cls, n_draws: int, units: Model, fields: np.ndarray, X: csr_matrix) -> Self:
        n_fields, n_factors = fields.max() + 1, units.weights.V.shape[2]
        shapes = [(1,), units.weights.w.shape, units.weights.V.shape, (), (n_fields, n_factors + 1)]
        w0, w, V, noise, prior = (np.zeros((n_draws, *shape), np.float32) for shape in shapes)
        always_present = _presence(X, fields).getnnz(axis=0) == X.shape[0]
        return cls(units, w0, w, V, noise, prior, fields, always_present)

    def store(
        self, draw: int, theta: np.ndarray, precisions: np.ndarray, noise_precision: float
    ) -> None:
        k = self.V.shape[-1]
        self.w0[draw], self.noise_variance[draw] = self.units.weights.w0, 1 / noise_precision
        self.V[draw, :, 0], self.w[draw] = theta[:, :k], theta[:, k:].sum(axis=1)
        self.prior_variance[draw, :, : theta.shape[1]] = 1 / precisions

    def draw(self, draw: int) -> Model:
        weights = self.units.weights._replace(w0=self.w0[draw], w=self.w[draw], V=self.V[draw])
        return replace(self.units, weights=weights)

    def link(self, scores: np.ndarray) -> np.ndarray:
        """From one draw's scores to its predictions: Φ, not the sigmoid, for classification."""
        return ndtr(scores) if self.units.logistic else self.units.clipped(scores)

    def scores(self, X: csr_matrix) -> np.ndarray:
        return sum(self._scores_by_draw(X), np.zeros(X.shape[0])) / len(self.w)

    def predict(self, X: csr_matrix) -> np.ndarray:
        return sum(map(self.link, self._scores_by_draw(X)), np.zeros(X.shape[0])) / len(self.w)

    def spread(self, X: csr_matrix) -> np.ndarray:
        """The standard deviation of a new target, noise included, or else of its probability.

        A row with an unseen user or item is less certain: each draw invents one from the prior.
        """
        strangers = self.always_present & ~_presence(X, self.fields).toarray()
        rows = np.flatnonzero(strangers.any(axis=1))
        x, random = X[rows].multiply(1 / self.units.x_scale).tocsr(), np.random.default_rng(0)
        mean, variance = self.predict(X), np.zeros(X.shape[0])
        for draw, scores in enumerate(self._scores_by_draw(X)):
            slopes = np.column_stack([x @ self.V[draw, :, 0], np.ones(len(rows))])
            doubt = np.sum(slopes**2 * (strangers[rows] @ self.prior_variance[draw]), axis=1)
            scores[rows] += self.units.y_scale * np.sqrt(doubt) * random.standard_normal()
            variance += (self.link(scores) - mean) ** 2 / len(self.w)
        noise = 0 if self.units.logistic else self.units.y_scale**2 * self.noise_variance.mean()
        return np.sqrt(variance + noise)

    def equation(self, features: np.ndarray | None = None) -> FM:
        """The mean of many FMs is one FM, whose vectors are theirs laid end to end."""
        draws = [self.draw(draw).equation(features) for draw in range(len(self.w))]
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
        return (self.draw(draw).score_rows(rows) for draw in range(len(self.w)))


def _presence(X: csr_matrix, fields: np.ndarray) -> csr_matrix:
    """Rows × fields: has the row a feature in the field?"""
    member = csr_matrix((np.ones(len(fields), bool), fields, np.arange(len(fields) + 1)))
    return X.astype(bool) @ member
