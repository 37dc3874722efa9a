"""The LightFM library (Kula, 2015) behind the rankers' interface."""

import sys
import warnings
from importlib.util import find_spec
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import coo_matrix

from fm_core.data.files import quoted
from fm_core.errors import DataError, DivergenceError
from fm_core.recommending.factor_ranker import COUNT, Automatic, FactorRanker
from fm_core.recommending.interactions import Interactions
from fm_core.recommending.ranker import Epochs
from fm_core.recommending.sides import Design


def lightfm_available() -> bool:
    """On Windows the answer is always no: there, LightFM's WARP and BPR end the process."""
    return sys.platform != "win32" and find_spec("lightfm") is not None


class LightFMRanker(FactorRanker):
    """Trains on one thread, since a seed does not repeat a run on several."""

    engine = "LightFM"
    losses = ("warp", "bpr", "warp-kos", "logistic")
    automatic: ClassVar = {
        "warp": Automatic(0.05, 4.5),
        "warp-kos": Automatic(0.05, 3),
        "bpr": Automatic(0.05, 0.1),
        "logistic": Automatic(0.05, 0.1),
    }
    _parameter_constraints: ClassVar = FactorRanker._parameter_constraints | {
        "kos_k": [COUNT],
        "kos_n": [COUNT],
    }

    def __init__(
        self,
        *,
        n_factors: int = 64,
        n_epochs: int = 30,
        loss: str = "warp",
        learning_rate: float | str = "auto",
        l2: float | str = "auto",
        max_sampled: int = 30,
        normalize_features: bool = False,
        kos_k: int = 5,
        kos_n: int = 10,
        random_state: Any = None,
    ) -> None:
        self.n_factors = n_factors
        self.n_epochs = n_epochs
        self.loss = loss
        self.learning_rate = learning_rate
        self.l2 = l2
        self.max_sampled = max_sampled
        self.normalize_features = normalize_features
        self.kos_k = kos_k
        self.kos_n = kos_n
        self.random_state = random_state

    def _epochs(self, data: Interactions, users: Design, items: Design) -> Epochs:
        if not lightfm_available():
            raise DataError("LightFM is not available here. Use FMRanker: it has the same methods.")
        with warnings.catch_warnings(action="ignore"):  # about OpenMP, which one thread can spare
            from lightfm import LightFM

        labels, weights = self._labels_and_weights(data)
        learning_rate, l2 = self.rate_and_l2(data.likes)
        model = LightFM(
            no_components=self.n_factors,
            loss=self.loss,
            learning_rate=learning_rate,
            item_alpha=l2,
            user_alpha=l2,
            max_sampled=min(self.max_sampled, len(data.items) - 1),  # k-OS takes log(0) past it
            k=self.kos_k,
            n=self.kos_n,
            random_state=self._seed(),
        )
        for epoch in range(1, self.n_epochs + 1):
            try:
                with np.errstate(all="ignore"):
                    model.fit_partial(
                        labels, user_features=users.X, item_features=items.X, sample_weight=weights
                    )
            except ValueError as error:
                if "Not all estimated parameters are finite" not in str(error):
                    raise
                raise DivergenceError(epoch) from error
            yield (
                (model.user_embeddings, model.user_biases),
                (model.item_embeddings, model.item_biases),
            )

    def _labels_and_weights(self, data: Interactions) -> tuple[coo_matrix, coo_matrix | None]:
        """Both are built from the same arrays, because LightFM pairs them up by position."""
        weighted = bool((data.likes.data != 1).any())
        if self.loss == "warp-kos" and weighted:
            raise DataError("LightFM's k-OS loss takes no weights. Drop them, or use loss='warp'.")
        if self.loss == "logistic" and not data.dislikes.nnz:
            raise DataError(
                "The logistic loss draws no negatives, so on likes alone everything scores high. "
                "Pass `dislikes=`, or use loss='warp'."
            )
        n_liked = data.likes.getnnz(axis=1)
        if self.loss == "bpr" and n_liked.max() == np.count_nonzero(data.likes.getnnz(axis=0)):
            raise DataError(
                f"User {quoted(data.users[n_liked.argmax()])} likes every item that anybody "
                "likes, so LightFM's BPR can draw no negative. Drop that user, or use loss='warp'."
            )
        signed = (data.likes - data.dislikes if self.loss == "logistic" else data.likes).tocoo()
        places = (signed.row, signed.col)
        labels = coo_matrix((np.sign(signed.data), places), signed.shape)
        return labels, coo_matrix((abs(signed.data), places), signed.shape) if weighted else None
