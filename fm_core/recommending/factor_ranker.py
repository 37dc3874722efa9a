"""The keywords that FMRanker and LightFMRanker share, with the same meaning in both."""

from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions

from fm_core.errors import DataError
from fm_core.limits import check_model_size
from fm_core.recommending.interactions import Interactions
from fm_core.recommending.ranker import Ranker
from fm_core.recommending.sides import Design

COUNT = Interval(Integral, 1, 2**31 - 1, closed="both")
AUTO = StrOptions({"auto"})
COPIES_WHILE_TRAINING = 6  # the weights, the optimiser's state, and the fitted model


class Automatic(NamedTuple):
    """What "auto" means for one loss. Tuned on validation likes, from thin to dense data."""

    learning_rate: float
    l2_strength: float
    l2_power: float = 1.0


class FactorRanker(Ranker):
    losses: ClassVar[tuple[str, ...]]
    automatic: ClassVar[dict[str, Automatic]]  # for each loss
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_factors": [COUNT],
        "n_epochs": [COUNT],
        "learning_rate": [Interval(Real, 0, None, closed="neither"), AUTO],
        "l2": [Interval(Real, 0, None, closed="left"), AUTO],
        "max_sampled": [COUNT],
        "normalize_features": ["boolean"],
        "random_state": ["random_state"],
    }

    n_factors: int
    n_epochs: int
    loss: str
    learning_rate: Any
    l2: Any
    max_sampled: int
    normalize_features: bool
    random_state: Any

    def rate_and_l2(self, likes: csr_matrix) -> tuple[float, float]:
        """The learning rate and l2 that training on these likes uses.

        Every step shrinks all vectors, so one fixed l2 would crush a model that has more likes.
        "auto" follows the number of likes, and how many the average user and item have.
        """
        rate, strength, power = self.automatic[self.loss]
        depth = sum((likes.nnz / np.count_nonzero(likes.getnnz(axis))) ** 0.5 for axis in (0, 1))
        l2 = strength * depth**power / max(likes.nnz, 3000)
        return (
            float(rate if self.learning_rate == "auto" else self.learning_rate),
            float(l2 if self.l2 == "auto" else self.l2),
        )

    def _designs(
        self, data: Interactions, users: pd.DataFrame | None, items: pd.DataFrame | None
    ) -> tuple[Design, Design]:
        if self.loss not in self.losses:
            raise DataError(f"{self.engine} has no loss {self.loss!r}. Choose from {self.losses}.")
        n_liked = data.likes.getnnz(axis=1)
        if (n_liked[n_liked > 0] == len(data.items)).all():
            raise DataError(
                "Every user likes every item, so there is no order to learn. Keep only the rows "
                "that are real likes, or list more items in item_features."
            )
        designs = (
            self._user_design(data).with_features(users, self.normalize_features),
            Design.of_ids(data.items).with_features(items, self.normalize_features),
        )
        n_vectors = sum(max(design.X.shape) for design in designs)
        check_model_size(
            4.0 * COPIES_WHILE_TRAINING * n_vectors * self.n_factors,
            f"Training {n_vectors:,} vectors of {self.n_factors:,} factors",
            "Lower n_factors, or drop the rarest users and items.",
        )
        return designs

    def _user_design(self, data: Interactions) -> Design:
        return Design.of_ids(data.users)

    def _seed(self) -> int:
        """None gives a fresh seed, and leaves NumPy's global generator alone."""
        source = np.random.RandomState() if self.random_state is None else self.random_state
        return int(check_random_state(source).randint(2**31 - 1))
