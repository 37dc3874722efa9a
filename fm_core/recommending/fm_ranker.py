"""This project's own FM, trained for ranking. The gradients are in `kernels`."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from fm_core.recommending import kernels
from fm_core.recommending.factor_ranker import Automatic, FactorRanker
from fm_core.recommending.interactions import Interactions
from fm_core.recommending.kernels import Learner, Rows
from fm_core.recommending.ranker import Epochs
from fm_core.recommending.sides import Design, Side

HISTORY_POWER = 0.6  # each of a user's n likes has x = 1 / n ** HISTORY_POWER
HIDDEN_SHARE = 0.8  # of a user's likes, for the softmax loss to find from the rest
N_RIVALS = 200  # drawn for each user, to stand for the whole catalogue in the softmax
INITIAL_SCALE = 0.01


class FMRanker(FactorRanker):
    """With "warp" and "bpr" a user is an id, as in LightFM.

    With "softmax" a user is the items that they like: the FM paper's "other films rated".
    """

    engine = "FMRanker"
    losses = ("softmax", "warp", "bpr")
    automatic: ClassVar = {
        "softmax": Automatic(0.1, 50, l2_power=-2),
        "warp": Automatic(0.05, 5),
        "bpr": Automatic(0.1, 0.15),
    }

    def __init__(
        self,
        *,
        n_factors: int = 64,
        n_epochs: int = 40,
        loss: str = "softmax",
        learning_rate: float | str = "auto",
        l2: float | str = "auto",
        max_sampled: int = 30,
        normalize_features: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_factors = n_factors
        self.n_epochs = n_epochs
        self.loss = loss
        self.learning_rate = learning_rate
        self.l2 = l2
        self.max_sampled = max_sampled
        self.normalize_features = normalize_features
        self.random_state = random_state

    def _user_design(self, data: Interactions) -> Design:
        if self.loss != "softmax":
            return Design.of_ids(data.users)
        fields = pd.Index(["liked"]).repeat(len(data.items))
        return Design(data.users, _history(data.likes), fields, data.items.astype(str))

    def _with_user(self, user: Any, likes: np.ndarray) -> Side:
        design = self.users_.design
        if design.fields[0] != "liked":
            return super()._with_user(user, likes)
        likes = likes[likes < design.n_own]  # an item added after training is no feature
        row = csr_matrix((np.ones(len(likes)), likes, [0, len(likes)]), (1, design.n_own))
        return self.users_.with_rows(
            pd.Index([user], tupleize_cols=False), design.pad(_history(row))
        )

    def _epochs(self, data: Interactions, users: Design, items: Design) -> Epochs:
        rng = np.random.default_rng(self._seed())
        learning_rate, l2 = self.rate_and_l2(data.likes)
        sides = [self._learner(design, learning_rate, rng) for design in (users, items)]
        if self.loss == "softmax":
            run = _softmax_epochs(sides[0], sides[1], data.likes, rng)
        else:
            warp, max_sampled = self.loss == "warp", int(self.max_sampled)
            run = _pairwise_epochs(sides[0], sides[1], data.likes, rng, warp, max_sampled)

        # One epoch's weights are noisy, so the model is an average that leans on the latest.
        averages = [(side.V.copy(), side.w.copy()) for side in sides]
        for epoch in range(1, self.n_epochs + 1):
            for side, n_steps, (V, w) in zip(sides, next(run), averages, strict=True):
                # L2 shrinks every weight at every step. Doing that once an epoch is far cheaper.
                shrink, share = math.exp(-l2 * learning_rate * n_steps), 4 / (epoch + 3)
                kernels.shrink_and_average(side.V, shrink, V, share)
                kernels.shrink_and_average(side.w, shrink, w, share)
            yield averages[0], averages[1]

    def _learner(self, design: Design, learning_rate: float, rng: np.random.Generator) -> Learner:
        n_features = design.X.shape[1]
        return Learner(
            _rows(design.X),
            V=INITIAL_SCALE * rng.standard_normal((n_features, self.n_factors), np.float32),
            w=np.zeros(n_features, np.float32),
            V_squares=np.ones(n_features, np.float32),
            w_squares=np.ones(n_features, np.float32),
            learning_rate=np.float32(learning_rate),
        )


def _pairwise_epochs(
    users: Learner,
    items: Learner,
    likes: csr_matrix,
    rng: np.random.Generator,
    warp: bool,
    max_sampled: int,
) -> Iterator[list[float]]:
    """After each epoch, how many full-size steps each side took: AdaGrad's get ever shorter."""
    pairs, rows, n_items = likes.tocoo(), _rows(likes), likes.shape[1]
    max_sampled = min(max_sampled, n_items)  # after so many draws, WARP's weight is zero
    scratch = np.zeros((2, users.V.shape[1]), np.float32)
    uses = [
        (users, _uses(users, likes.getnnz(axis=1))),
        (items, _uses(items, likes.getnnz(axis=0))),
    ]
    while True:
        order = rng.permutation(pairs.nnz)
        shuffled = pairs.row[order], pairs.col[order], pairs.data[order]
        others = rng.integers(n_items, size=pairs.nnz + max_sampled, dtype=np.uint32)
        n = kernels.pairwise_epoch(users, items, rows, shuffled, warp, max_sampled, others, scratch)
        yield [n * np.average(side.V_squares**-0.5, weights=use) for side, use in uses]


def _softmax_epochs(
    users: Learner, items: Learner, likes: csr_matrix, rng: np.random.Generator
) -> Iterator[list[float]]:
    """After each epoch, how many steps each side took: one for each like."""
    tickets = likes.getnnz(axis=0) + 1
    urn = kernels.Urn(
        np.repeat(np.arange(len(tickets), dtype=np.int32), tickets),
        np.log(N_RIVALS * tickets / tickets.sum()).astype(np.float32),
    )
    items.w[: len(tickets)] = 0.5 * np.log(tickets)  # a head start, halfway to popularity
    users.V_squares[:] = items.V_squares[:] = 0.001  # these gradients are far smaller than WARP's
    longest = N_RIVALS + np.diff(users.rows.starts).max()
    scratch = kernels.Scratch(
        np.zeros((2, users.V.shape[1]), np.float32),
        np.zeros(longest, np.int32),
        *np.zeros((2, longest), np.float32),
    )
    rows, random = _rows(likes), rng.integers(2**63, size=1, dtype=np.uint64)
    while True:
        order = rng.permutation(likes.shape[0])
        kernels.softmax_epoch(
            users, items, rows, order, urn, HIDDEN_SHARE, N_RIVALS, random, scratch
        )
        yield [likes.nnz, likes.nnz]


def _uses(side: Learner, n_likes: np.ndarray) -> np.ndarray:
    """In how many likes each feature takes part."""
    return np.bincount(
        side.rows.columns, np.repeat(n_likes, np.diff(side.rows.starts)), len(side.w)
    )


def _history(likes: csr_matrix) -> csr_matrix:
    sizes = likes.getnnz(axis=1)
    x = np.repeat(sizes, sizes) ** -HISTORY_POWER
    return csr_matrix((x.astype(np.float32), likes.indices, likes.indptr), likes.shape)


def _rows(matrix: csr_matrix) -> Rows:
    """Unsigned, so that the kernels need not look out for indices that count from the end."""
    return Rows(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)
