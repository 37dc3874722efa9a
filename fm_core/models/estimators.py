"""Linear, Poly2, FM and FFM as scikit-learn regressors and binary classifiers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets

from fm_core.errors import DataError
from fm_core.models.base import Estimator
from fm_core.models.inputs import checked_target, target_name


class Regressor(RegressorMixin, Estimator):
    task = "regression"

    def partial_fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, fields: Any = None, n_epochs: int = 1
    ) -> Self:
        """Train on from where the model stands. A table's vocabulary stays that of the first."""
        return self._train_on(X, y, sample_weight, fields, n_epochs)

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Predictions stay within the range of the training targets, unless `clip=False`."""
        predictions, spread = self._predict(X, return_std)
        return (predictions, spread) if return_std else predictions

    def _target_numbers(self, y: Any, n_rows: int) -> np.ndarray:
        values = checked_target(y, n_rows)
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        unread = np.flatnonzero(~np.isfinite(numbers))
        if len(unread):
            raise DataError(
                f"{target_name(y)} holds {str(values[unread[0]])!r} in row {unread[0] + 1}, which "
                "is not a number. Correct it, or use a classifier."
            )
        return numbers


class Classifier(ClassifierMixin, Estimator):
    task = "classification"

    def partial_fit(
        self,
        X: Any,
        y: Any,
        classes: Any = None,
        sample_weight: Any = None,
        *,
        fields: Any = None,
        n_epochs: int = 1,
    ) -> Self:
        """Train on from where the model stands. Give `classes` if the first batch lacks one."""
        return self._train_on(X, y, sample_weight, fields, n_epochs, classes)

    def decision_function(self, X: Any) -> np.ndarray:
        return self.raw_score(X)

    def predict_proba(self, X: Any, return_std: bool = False) -> Any:
        """One column for each of `classes_`."""
        positive, spread = self._predict(X, return_std)
        both = np.column_stack([1 - positive, positive])
        return (both, spread) if return_std else both

    def predict(self, X: Any) -> np.ndarray:
        is_positive = self.predict_proba(X)[:, 1] > 0.5
        return self.classes_[is_positive.astype(int)]

    def _learn_target(self, y: Any, n_rows: int, classes: Any) -> None:
        found = pd.unique(checked_target(y, n_rows) if classes is None else np.asarray(classes))
        found = np.array(found.tolist()) if found.dtype == object and len(found) <= 2 else found
        check_classification_targets(found if len(found) <= 2 else np.repeat(found[:20], 2))
        if len(found) == 1:
            raise DataError(
                f"{target_name(y)} has only one value, {found[0]}, so there is one class and "
                "nothing to tell apart. Add rows of the other class."
            )
        if len(found) > 2:
            raise DataError(
                f"Only binary classification is supported. {target_name(y)} has {len(found):,} "
                "values: merge them into two, or use a regressor."
            )
        self.classes_ = np.sort(found)

    def _target_numbers(self, y: Any, n_rows: int) -> np.ndarray:
        values = checked_target(y, n_rows)
        is_positive = values == self.classes_[1]
        strangers = np.flatnonzero(~is_positive & (values != self.classes_[0]))
        if len(strangers):
            raise DataError(
                f"{target_name(y)} holds {str(values[strangers[0]])!r} in row {strangers[0] + 1}, "
                f"but the classes are {self.classes_.tolist()}. Spell it as in training."
            )
        return is_positive.astype(float)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LinearRegressor(Regressor):
    """ŷ = w₀ + Σ wᵢxᵢ"""

    kind = "Linear"


class LinearClassifier(Classifier):
    """Logistic regression: the sigmoid of w₀ + Σ wᵢxᵢ."""

    kind = "Linear"


class Poly2Regressor(Regressor):
    """ŷ = w₀ + Σ wᵢxᵢ + Σᵢ<ⱼ wᵢⱼ xᵢxⱼ"""

    kind = "Poly2"


class Poly2Classifier(Classifier):
    """The sigmoid of Poly2's score."""

    kind = "Poly2"


class FMRegressor(Regressor):
    """ŷ = w₀ + Σ wᵢxᵢ + Σᵢ<ⱼ ⟨vᵢ, vⱼ⟩ xᵢxⱼ"""

    kind = "FM"


class FMClassifier(Classifier):
    """The sigmoid of FM's score."""

    kind = "FM"


class FFMRegressor(Regressor):
    """ŷ = w₀ + Σ wᵢxᵢ + Σᵢ<ⱼ ⟨v[i, f(j)], v[j, f(i)]⟩ xᵢxⱼ"""

    kind = "FFM"


class FFMClassifier(Classifier):
    """The sigmoid of FFM's score."""

    kind = "FFM"


ESTIMATORS: dict[tuple[str, str], type[Estimator]] = {
    (estimator.kind, estimator.task): estimator
    for estimator in [*Regressor.__subclasses__(), *Classifier.__subclasses__()]
}
