"""Gradient descent on a model, one epoch at a time."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, triu

from fm_core.data.datasets import Task
from fm_core.errors import DivergenceError
from fm_core.limits import check_model_size
from fm_core.models import kernels
from fm_core.models.definitions import FFM, FM, Linear, Poly2
from fm_core.models.kernels import Rule, Squares
from fm_core.models.model import (
    Kind,
    Model,
    aligned_zeros,
    as_index,
    kernel_array,
    pairs_of,
    weights_of,
)

DIVERGED_LOSS = 1e6  # a million times a blind guess's


@dataclass(frozen=True)
class Settings:
    kind: Kind = "FM"
    task: Task = "regression"
    n_factors: int = 2
    learning_rate: float = 0.1
    l2: float = 0.0
    solver: Literal["sgd", "adagrad", "gibbs"] = "adagrad"
    init_scale: float = 0.1
    linear_terms: bool = True
    clip: bool = True

    def rule(self) -> Rule:
        return Rule(
            np.float32(self.learning_rate),
            np.float32(self.l2),
            adagrad=self.solver == "adagrad",
            logistic=self.task == "classification",
            linear_terms=bool(self.linear_terms),
        )


class Examples(NamedTuple):
    """Encoded rows with their targets: numbers, or 0 and 1."""

    X: csr_matrix
    y: np.ndarray
    weight: np.ndarray | None = None

    def weights(self) -> np.ndarray:
        return np.ones(len(self.y)) if self.weight is None else np.array(self.weight, float)

    def subset(self, rows: np.ndarray) -> "Examples":
        return Examples(self.X[rows], self.y[rows], self.weights()[rows])


class Trainer:
    """Holds a model, its optimiser's state and the random state that shuffles the rows.

    The estimators run on this. So do the lessons, where every millisecond shows.
    """

    def __init__(
        self, settings: Settings, train: Examples, fields: np.ndarray | None, seed: int | None
    ) -> None:
        self.settings, self.random, self.epoch = settings, np.random.default_rng(seed), 0
        self.model = blank_model(settings, train, fields)
        self.squares = _fresh_squares(self.model)
        self.seen = np.zeros(train.X.shape[1], bool)
        self.typical_weight = float(train.weights().mean())
        self.use(train)

    def use(self, train: Examples) -> None:
        """Train on these rows from now on. Features and pairs that are new get their start."""
        model, peaks = self.model, feature_peaks(train.X)
        new = np.flatnonzero((peaks > 0) & ~self.seen)
        self.seen[new], model.x_scale[new] = True, peaks[new]
        # A feature that training never sees keeps a zero vector, and so changes no prediction.
        start = self.random.standard_normal((len(new), *model.weights.V.shape[1:]), np.float32)
        model.weights.V[new] = np.float32(self.settings.init_scale) * start
        if model.kind == "Poly2":
            self._add_pairs(train.X)
        if model.y_range is not None:
            low, high = model.y_range
            model.y_range = (min(low, float(train.y.min())), max(high, float(train.y.max())))

        self._rows = model.rows(train.X)
        self._targets = np.empty((train.X.shape[0], 2), np.float32)
        self._targets[:, 0] = (train.y - model.y_offset) / model.y_scale
        self._targets[:, 1] = train.weights() / self.typical_weight
        self._total_weight = float(self._targets[:, 1].sum(dtype=float))
        self._rule, self._scratch = self.settings.rule(), model.scratch(self._rows)

    def __getstate__(self) -> dict[str, object]:
        """A copy leaves the training rows behind. Call `use` on it before it trains on."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def run_epoch(self) -> float:
        """Step through the rows in random order. Returns the loss that they met on the way."""
        model, order = self.model, self.random.permutation(len(self._targets))
        self.epoch += 1
        total = kernels.run_epoch(
            model.weights, self.squares, self._rule, self._rows, self._targets, order, self._scratch
        )
        mean = total / self._total_weight
        if not (mean < DIVERGED_LOSS and kernels.is_tame(model.weights)):
            raise DivergenceError(self.epoch)
        return mean if model.logistic else model.y_scale * (2 * mean) ** 0.5

    def _add_pairs(self, X: csr_matrix) -> None:
        """Poly2 keeps a weight only for pairs that share a row. All others stay 0."""
        model, n_features = self.model, X.shape[1]
        n_pairs = min((np.diff(X.indptr).astype(float) ** 2).sum(), n_features**2) / 2
        check_model_size(28 * n_pairs, "Poly2's table of pairs", "Use FM, or fewer columns.")
        active, old = X.astype(bool), model.pair_table()
        known = csr_matrix((np.ones(old.nnz, bool), old.indices, old.indptr), old.shape)
        table = triu(active.T @ active, k=1, format="csr") + known
        table.sort_indices()
        places = np.searchsorted(_pair_keys(table), _pair_keys(old))
        table.data, squares = np.zeros(table.nnz, np.float32), np.ones(table.nnz, np.float32)
        table.data[places], squares[places] = old.data, self.squares.pairs
        model.weights = model.weights._replace(pairs=pairs_of(table))
        self.squares = self.squares._replace(pairs=squares)


def blank_model(settings: Settings, train: Examples, fields: np.ndarray | None) -> Model:
    """A model that predicts the same for every row: the mean, or even odds."""
    n_features = train.X.shape[1]
    field = np.zeros(n_features, int) if settings.kind != "FFM" or fields is None else fields
    n_fields = int(field.max(initial=0)) + 1
    n_factors = settings.n_factors if settings.kind in ("FM", "FFM") else 0
    check_model_size(
        4 * (n_features + n_fields) * (n_fields * n_factors + 8),
        f"{settings.kind} with {n_features:,} features, {n_fields:,} field(s) and k={n_factors:,}",
        "Lower n_factors, or use fewer features or fields.",
    )
    V = aligned_zeros(n_features, n_fields, n_factors)
    weights = weights_of(0, np.zeros(n_features), V, field)
    model = Model(settings.kind, settings.task == "classification", weights, np.ones(n_features))
    if not model.logistic:
        y = train.y
        model.y_offset = float(np.average(y, weights=train.weight))
        spread = float(np.average((y - model.y_offset) ** 2, weights=train.weight) ** 0.5)
        # Targets such as stars keep their units, so that η and λ are exactly the textbook's.
        model.y_scale = spread if spread > 0 and not 0.5 <= spread <= 2 else 1.0
        model.y_range = (float(y.min()), float(y.max())) if settings.clip else None
    return model


def feature_peaks(X: csr_matrix) -> np.ndarray:
    peaks = np.zeros(X.shape[1])
    x = kernel_array(X.data, np.float32 if X.dtype == np.float32 else float)
    kernels.raise_peaks(peaks, as_index(X.indices), x)
    return peaks


def model_from(equation: Linear, task: Task = "regression") -> Model:
    """Hand-made parameters, ready for the kernels."""
    n_features = len(equation.w)
    V, field = np.zeros((n_features, 1, 0)), np.zeros(n_features, int)
    if isinstance(equation, FM):
        V = equation.V[:, None]
    if isinstance(equation, FFM):
        V, field = equation.V, equation.field
    weights = weights_of(equation.w0, equation.w.copy(), V.copy(), field)
    if isinstance(equation, Poly2):
        weights = weights._replace(pairs=pairs_of(triu(csr_matrix(equation.W), k=1, format="csr")))
    kind: Kind = type(equation).__name__  # type: ignore[assignment]
    return Model(kind, task == "classification", weights, np.ones(n_features))


def one_step(equation: Linear, x: np.ndarray, y: float, settings: Settings) -> Linear:
    """The parameters after the kernels' own step on one row."""
    model = model_from(equation, settings.task)
    rows, target = model.rows(csr_matrix(x[None])), np.array([[y, 1]], np.float32)
    squares, order = _fresh_squares(model), np.arange(1)
    kernels.run_epoch(
        model.weights, squares, settings.rule(), rows, target, order, model.scratch(rows)
    )
    return model.equation()


def _fresh_squares(model: Model) -> Squares:
    """They start at 1, as in LIBFFM, so that the first steps are no longer than SGD's."""
    n_features, n_pairs = len(model.x_scale), len(model.weights.pairs.x)
    return Squares(*(np.ones(size, np.float32) for size in (1, n_features, n_features, n_pairs)))


def _pair_keys(table: csr_matrix) -> np.ndarray:
    firsts = np.repeat(np.arange(table.shape[0], dtype=np.int64), np.diff(table.indptr))
    return firsts * table.shape[1] + table.indices
