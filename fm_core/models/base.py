"""What the eight scikit-learn estimators share."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from fm_core.data.datasets import Task
from fm_core.data.encoding import TableEncoder
from fm_core.data.roles import Role
from fm_core.errors import DataError
from fm_core.models import gibbs, inputs
from fm_core.models.definitions import Linear, explain_terms
from fm_core.models.model import Kind, Model
from fm_core.models.posterior import Posterior
from fm_core.models.stopping import L2_LADDER, OnEpoch, Run, best_run, patience_for, train
from fm_core.models.trainer import Examples, Settings, Trainer

AUTO = StrOptions({"auto"})
FEWEST_ROWS_TO_STOP_EARLY = 200
MOST_VALIDATION_ROWS = 20_000
L2_WITHOUT_VALIDATION = {"regression": 0.1, "classification": 0.004}


class Estimator(BaseEstimator):
    """`X` is a DataFrame, each column a field, or a dense or sparse matrix.

    The keywords are described in docs/api.md.
    """

    kind: ClassVar[Kind]
    task: ClassVar[Task]
    model_: Model | Posterior
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_factors": [Interval(Integral, 1, None, closed="left"), AUTO],
        "n_epochs": [Interval(Integral, 1, None, closed="left"), AUTO],
        "learning_rate": [Interval(Real, 0, None, closed="neither"), AUTO],
        "l2": [Interval(Real, 0, None, closed="left"), AUTO],
        "solver": [StrOptions({"adagrad", "sgd", "gibbs"})],
        "early_stopping": ["boolean", AUTO],
        "init_scale": [Interval(Real, 0, None, closed="left"), AUTO],
        "linear_terms": ["boolean"],
        "clip": ["boolean"],
        "roles": [Mapping, str, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        n_factors: int | str = "auto",
        n_epochs: int | str = "auto",
        learning_rate: float | str = "auto",
        l2: float | str = "auto",
        solver: str = "adagrad",
        early_stopping: bool | str = "auto",
        init_scale: float | str = "auto",
        linear_terms: bool = True,
        clip: bool = True,
        roles: Mapping[str, Role] | Role | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_factors = n_factors
        self.n_epochs = n_epochs
        self.learning_rate = learning_rate
        self.l2 = l2
        self.solver = solver
        self.early_stopping = early_stopping
        self.init_scale = init_scale
        self.linear_terms = linear_terms
        self.clip = clip
        self.roles = roles
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        fields: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        on_epoch: OnEpoch = None,
    ) -> Self:
        """Train from the start. `on_epoch` gets each line of the history, and may raise to stop."""
        for learnt in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learnt)
        with inputs.as_data_error():
            self._validate_params()
            rows = self._first_examples(X, y, sample_weight, fields)
            validation = None if X_val is None and y_val is None else self._examples(X_val, y_val)
        if self.solver == "gibbs":
            self._sample(rows, validation, on_epoch)
        else:
            self._keep(self._descend(rows, validation, on_epoch), earlier=None)
        return self

    def _train_on(
        self, X: Any, y: Any, sample_weight: Any, fields: Any, n_epochs: int, classes: Any = None
    ) -> Self:
        with inputs.as_data_error():
            self._validate_params()
            if self.solver == "gibbs" or isinstance(getattr(self, "model_", None), Posterior):
                raise DataError("Gibbs sampling needs all rows at once. Use fit, not partial_fit.")
            if n_epochs < 1:
                raise DataError(f"n_epochs is {n_epochs}. Ask for 1 or more.")
            if self.__sklearn_is_fitted__():
                trainer, earlier = self.trainer_, self.history_
                rows = self._examples(X, y, sample_weight)
                changed = {"learning_rate": self.learning_rate, "l2": self.l2}
                given: Any = {name: value for name, value in changed.items() if value != "auto"}
                trainer.settings = replace(trainer.settings, **given)
                trainer.use(rows)
            else:
                rows, earlier = self._first_examples(X, y, sample_weight, fields, classes), None
                trainer = Trainer(self._settings(rows), rows, self.fields_, self._seed())
        self.__dict__.pop("model_", None)  # should the run diverge, no broken model is left behind
        self._keep(train(trainer, n_epochs), earlier)
        return self

    def raw_score(self, X: Any) -> np.ndarray:
        """ŷ as the equation gives it, before any clipping or sigmoid."""
        rows = self._rows_to_predict(X)
        return self.model_.scores(rows)

    def explain(self, row: Any) -> pd.DataFrame:
        """One line for each term of one row's raw score."""
        if isinstance(row, pd.Series):
            row = row.to_frame().T.infer_objects()
        X = self._rows_to_predict(row)
        if X.shape[0] != 1:
            raise DataError(f"explain takes one row, not {X.shape[0]}. Try `table.iloc[[0]]`.")
        names = [self.encoder_.feature_names_[i] if self.encoder_ else f"x{i}" for i in X.indices]
        terms = explain_terms(self.model_.equation(X.indices), X.data, names, self.field_names_)
        return pd.DataFrame(terms, columns=["term", "value"])

    def equation(self) -> Linear:
        """The learnt w0, w and V (or W) in the data's units, as one of `definitions`' classes."""
        check_is_fitted(self)
        return self.model_.equation()

    def _predict(self, X: Any, return_std: bool) -> tuple[np.ndarray, np.ndarray | None]:
        rows = self._rows_to_predict(X)
        if not return_std:
            return self.model_.predict(rows), None
        if not isinstance(self.model_, Posterior):
            raise DataError("Only solver='gibbs' knows how unsure it is. Train with that solver.")
        return self.model_.predict(rows), self.model_.spread(rows)

    def _sample(self, rows: Examples, validation: Examples | None, on_epoch: OnEpoch) -> None:
        if self.kind != "FM":
            raise DataError(f"solver='gibbs' is for FM only. For {self.kind}, use 'adagrad'.")
        self.settings_, self.n_epochs_ = self._settings(rows), self._most_epochs()
        self.model_, history = gibbs.sample(
            self.settings_,
            rows,
            self.fields_,
            self._seed(),
            self._most_epochs(),
            validation,
            on_epoch,
        )
        self.history_ = pd.DataFrame(history)

    def _descend(self, rows: Examples, validation: Examples | None, on_epoch: OnEpoch) -> Run:
        settings, seed, n_rows = self._settings(rows), self._seed(), len(rows.y)
        stop_early = self.early_stopping
        if stop_early == "auto":
            stop_early = validation is not None or n_rows >= FEWEST_ROWS_TO_STOP_EARLY
        if not stop_early:
            trainer = Trainer(settings, rows, self.fields_, seed)
            return train(trainer, self._most_epochs(), validation, None, on_epoch)

        learn, check = (rows, validation) if validation is not None else _hold_out(rows, seed)

        def run(settings: Settings) -> Run:
            trainer = Trainer(settings, learn, self.fields_, seed)
            return train(trainer, self._most_epochs(), check, patience_for(n_rows), on_epoch)

        best = best_run(settings, L2_LADDER[self.task] if self.l2 == "auto" else [settings.l2], run)
        if validation is None:
            # The held-out rows have done their job, so the final model learns from them too.
            final = Trainer(best.trainer.settings, rows, self.fields_, seed)
            best.trainer = train(final, best.trainer.epoch, None, None, on_epoch).trainer
        return best

    def _settings(self, rows: Examples) -> Settings:
        # Each step moves every feature of the row, so long rows need shorter steps.
        row_length = max(rows.X.nnz / len(rows.y), 1)
        gentle = min(1, (30 if self.task == "classification" else 8) / row_length)
        automatic = {
            "n_factors": 4 if self.kind == "FFM" else 8,
            "learning_rate": 0.1 * gentle if self.solver == "adagrad" else 0.04 / row_length,
            "l2": L2_WITHOUT_VALIDATION[self.task],
            "init_scale": (0.1 if self.solver == "gibbs" else 0.04) * gentle**0.5,
        }
        chosen: Any = {name: getattr(self, name) for name in ("solver", "linear_terms", "clip")}
        for name, value in automatic.items():
            chosen[name] = value if getattr(self, name) == "auto" else getattr(self, name)
        return Settings(self.kind, self.task, **chosen)

    def _most_epochs(self) -> int:
        automatic = 300 if self.solver == "gibbs" else 100
        return automatic if self.n_epochs == "auto" else int(self.n_epochs)

    def _seed(self) -> int | None:
        if self.random_state is None or isinstance(self.random_state, int):
            return self.random_state
        if isinstance(self.random_state, np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _keep(self, run: Run, earlier: pd.DataFrame | None) -> None:
        self.trainer_ = copy(run.trainer)  # the copy holds no training rows
        self.model_, self.settings_ = run.trainer.model, run.trainer.settings
        self.n_epochs_ = run.trainer.epoch
        history = pd.DataFrame(run.history)
        self.history_ = (
            history if earlier is None else pd.concat([earlier, history], ignore_index=True)
        )

    def _first_examples(
        self, X: Any, y: Any, sample_weight: Any, fields: Any, classes: Any = None
    ) -> Examples:
        self.encoder_, self.fields_, self.field_names_ = None, None, []
        if isinstance(X, pd.DataFrame):
            if fields is not None:
                raise DataError("A table's columns are its fields. Leave `fields` out.")
            inputs.checked_target(y, len(X))
            self.encoder_ = TableEncoder(self.roles).fit(X)
            self.fields_, self.field_names_ = self.encoder_.fields_, self.encoder_.field_names_
            self.n_features_in_ = X.shape[1]
            self.feature_names_in_ = X.columns.map(str).to_numpy(object)
            matrix = self.encoder_.transform(X)
        else:
            matrix = inputs.checked_matrix(self, X, first_time=True)
            if self.kind == "FFM" or fields is not None:
                self.fields_, self.field_names_ = inputs.checked_fields(fields, matrix)
        self._learn_target(y, matrix.shape[0], classes)
        return self._with_targets(matrix, y, sample_weight)

    def _examples(self, X: Any, y: Any, sample_weight: Any = None) -> Examples:
        return self._with_targets(self._encode(X), y, sample_weight)

    def _with_targets(self, X: csr_matrix, y: Any, sample_weight: Any) -> Examples:
        weights = inputs.checked_weights(sample_weight, X.shape[0])
        rows = Examples(X, self._target_numbers(y, X.shape[0]), weights)
        return rows if weights is None or weights.all() else rows.subset(weights > 0)

    def _encode(self, X: Any) -> csr_matrix:
        if self.encoder_:
            return self.encoder_.transform(X)
        return inputs.checked_matrix(self, X, first_time=False)

    def _rows_to_predict(self, X: Any) -> csr_matrix:
        check_is_fitted(self)
        with inputs.as_data_error():
            return self._encode(X)

    def _learn_target(self, y: Any, n_rows: int, classes: Any) -> None:
        """A classifier finds its two classes here."""

    def _target_numbers(self, y: Any, n_rows: int) -> np.ndarray:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _hold_out(rows: Examples, seed: int | None) -> tuple[Examples, Examples]:
    n_rows = len(rows.y)
    if n_rows < 2:
        raise DataError("Early stopping needs more than 1 sample. Set early_stopping=False.")
    size = int(np.clip(n_rows // 10, 1, MOST_VALIDATION_ROWS))
    is_held = np.zeros(n_rows, bool)
    is_held[np.random.default_rng(seed).choice(n_rows, size, replace=False)] = True
    return rows.subset(~is_held), rows.subset(is_held)
