"""A model as the kernels hold it, and the way back to the units of the data."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import expit

from fm_core.models import kernels
from fm_core.models.definitions import FFM, FM, Linear, Poly2
from fm_core.models.kernels import Rows, Scratch, Weights

Kind = Literal["Linear", "Poly2", "FM", "FFM"]
KINDS: tuple[Kind, ...] = ("Linear", "Poly2", "FM", "FFM")
# Rows with this many entries repay kernels compiled for the model's own f and k.
TAILORED_FROM = 250_000


@dataclass
class Model:
    """The kernels see x / x_scale and (y − y_offset) / y_scale, so any units train alike.

    Every `X` here is a `csr_matrix` with no repeated entry, as `TableEncoder` writes it.
    """

    kind: Kind
    logistic: bool
    weights: Weights
    x_scale: np.ndarray
    y_offset: float = 0.0
    y_scale: float = 1.0
    y_range: tuple[float, float] | None = None  # predictions are kept inside it

    def scores(self, X: csr_matrix) -> np.ndarray:
        """The raw ŷ of the equation."""
        return self.score_rows(self.rows(X))

    def predict(self, X: csr_matrix) -> np.ndarray:
        """The probability of a 1, or the predicted number."""
        scores = self.scores(X)
        return expit(scores) if self.logistic else self.clipped(scores)

    def loss(self, X: csr_matrix, y: np.ndarray) -> float:
        """Log loss for classification, RMSE for regression."""
        return self.loss_of(self.scores(X), y, np.ones(len(y)))

    def equation(self, features: np.ndarray | None = None) -> Linear:
        """A copy as `definitions` writes it, in the data's units, of some features or all."""
        keep = slice(None) if features is None else features
        w0, w, V, field, _ = self.weights
        per_x = 1 / self.x_scale[keep]
        linear = (self.y_offset + self.y_scale * float(w0[0]), self.y_scale * w[keep] * per_x)
        if self.kind == "Linear":
            return Linear(*linear)
        if self.kind == "Poly2":
            W = self.pair_table()[keep][:, keep].multiply(per_x).multiply(per_x[:, None])
            return Poly2(*linear, (self.y_scale * (W + W.T)).tocsr())
        vectors = np.sqrt(self.y_scale) * V[keep] * per_x[:, None, None]
        return (
            FM(*linear, vectors[:, 0]) if self.kind == "FM" else FFM(*linear, vectors, field[keep])
        )

    def pair_table(self) -> csr_matrix:
        start, partner, weight = self.weights.pairs
        return csr_matrix((weight, partner, start), shape=(len(self.x_scale),) * 2)

    def rows(self, X: csr_matrix) -> Rows:
        if X.shape[1] != len(self.x_scale) or not X.has_canonical_format:
            raise ValueError("The kernels need the model's own columns, sorted and not repeated.")
        x = X.data if (self.x_scale == 1).all() else X.data / self.x_scale[X.indices]
        return Rows(as_index(X.indptr), as_index(X.indices), kernel_array(x, np.float32))

    def scratch(self, rows: Rows) -> Scratch:
        _, n_fields, n_factors = self.weights.V.shape
        longest_row = int(np.diff(rows.start).max(initial=0))
        n_pairs = min(len(self.weights.pairs.x), longest_row**2 // 2)
        tailored = len(rows.x) >= TAILORED_FROM and 0 < n_fields * n_factors <= 512
        return Scratch(
            sums=aligned_zeros(n_fields, n_fields, n_factors),
            gradients=aligned_zeros(longest_row, n_fields, n_factors),
            slots=np.empty(n_pairs, np.uint32),
            products=np.empty(n_pairs, np.float32),
            f=(True,) * n_fields * tailored,
            k=(True,) * n_factors * tailored,
        )

    def score_rows(self, rows: Rows) -> np.ndarray:
        scores = np.empty(len(rows.start) - 1)
        kernels.score_rows(self.weights, rows, self.scratch(rows), scores)
        return self.y_offset + self.y_scale * scores

    def loss_of(self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
        if not len(scores) == len(y) == len(weights):
            raise ValueError("Each row needs one target and one weight.")
        y = kernel_array(y, float)
        mean = kernels.summed_loss(self.clipped(scores), y, weights, self.logistic) / weights.sum()
        return float(mean if self.logistic else np.sqrt(2 * mean))

    def clipped(self, scores: np.ndarray) -> np.ndarray:
        return scores if self.y_range is None else scores.clip(*self.y_range)


def kernel_array(array: np.ndarray, dtype: type) -> np.ndarray:
    """Contiguous and writable, as any other kind of array would be compiled for anew."""
    return np.require(array, dtype, ["C", "W"])


def aligned_zeros(*shape: int) -> np.ndarray:
    """Starts on a 64-byte cache line, so that a vector lies in as few lines as it can."""
    size = math.prod(shape)
    room = np.zeros(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(shape)


def as_index(array: np.ndarray) -> np.ndarray:
    """Unsigned, which spares the kernels a test for negative indices."""
    return kernel_array(array, np.int32).view(np.uint32)


def weights_of(w0: float, w: np.ndarray, V: np.ndarray, field: np.ndarray) -> Weights:
    """Weights in the kernels' number types, with no Poly2 pairs yet."""
    no_pairs = Rows(
        np.zeros(len(w) + 1, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.float32)
    )
    w, V = (kernel_array(array, np.float32) for array in (w, V))
    return Weights(np.array([w0], np.float32), w, V, as_index(field), no_pairs)


def pairs_of(table: csr_matrix) -> Rows:
    table.sort_indices()
    return Rows(as_index(table.indptr), as_index(table.indices), table.data.astype(np.float32))
