"""The interface that every ranker shares. Rankers differ only in how they find V and w.

    score(user, item) = Σ w_a x_a  +  Σ w_b x_b  +  Σ Σ <v_a, v_b> x_a x_b

where a runs over the user's features and b over the item's. This is the FM equation without the
pairs within one side: those of the user cannot change the order of a list, and those of the item
are the same for every user, as the item's own weight is.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from fm_core.errors import DataError, DivergenceError
from fm_core.models.inputs import as_data_error
from fm_core.recommending.fold_in import fit_user_vector
from fm_core.recommending.interactions import Interactions, build_interactions, check_features
from fm_core.recommending.sides import Design, Side

Weights = tuple[np.ndarray, np.ndarray]  # V and w
Epochs = Iterator[tuple[Weights, Weights]]  # the users' and the items', after each epoch
LARGEST_WEIGHT = 1e12  # past this, a score could overflow


class Ranker(BaseEstimator):
    """The methods and keywords are described in docs/recommending.md."""

    engine: ClassVar[str]
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {}

    def fit(
        self,
        interactions: pd.DataFrame,
        item_features: pd.DataFrame | None = None,
        user_features: pd.DataFrame | None = None,
        *,
        sample_weight: Any = None,
        dislikes: pd.DataFrame | None = None,
        on_epoch: Callable[[int, Self], object] | None = None,
    ) -> Self:
        """Train from the start. Every row of `interactions` is a like.

        `on_epoch(epoch, ranker)` sees the ranker as it is after each epoch, and may raise to stop.
        """
        self._forget()
        with as_data_error():
            self._validate_params()
        data = build_interactions(
            interactions, item_features, user_features, sample_weight, dislikes
        )
        users, items = self._designs(data, user_features, item_features)

        def keep(epoch: int, weights: tuple[Weights, Weights]) -> None:
            self.users_, self.items_ = (
                Side.learnt(users, *weights[0]),
                Side.learnt(items, *weights[1]),
            )
            self.likes_, self.dislikes_, self.n_epochs_ = data.likes, data.dislikes, epoch

        for epoch, weights in enumerate(self._epochs(data, users, items), start=1):
            if not all(np.abs(a).max(initial=0) < LARGEST_WEIGHT for side in weights for a in side):
                self._forget()
                raise DivergenceError(epoch)
            if on_epoch:
                keep(epoch, weights)
                on_epoch(epoch, self)
        keep(epoch, weights)
        return self

    @property
    def user_ids_(self) -> pd.Index:
        check_is_fitted(self)
        return self.users_.design.ids

    @property
    def item_ids_(self) -> pd.Index:
        check_is_fitted(self)
        return self.items_.design.ids

    def scores(self, users: Iterable[Any]) -> np.ndarray:
        """A row for each user, a column for each of `item_ids_`. Only the order means anything."""
        check_is_fitted(self)
        rows = self.users_.design.rows_of(users)
        scores = self.users_.vectors[rows] @ self.items_.vectors.T
        scores += self.items_.biases
        scores += self.users_.biases[rows, None]
        return scores

    def recommend(self, user: Any, n: int = 10, exclude_seen: bool = True) -> pd.DataFrame:
        """The user's best `n` items. Seen items are those liked or disliked in training."""
        scores, row = self.scores([user])[0], self.user_ids_.get_loc(user)
        seen = np.r_[self.likes_[row].indices, self.dislikes_[row].indices]
        return _best(self.item_ids_, scores, n, seen if exclude_seen else [], "score")

    def audience(self, item: Any, n: int = 10) -> pd.DataFrame:
        """The `n` users for whom the item stands out most.

        Two users' scores are not on one scale, so `score` is the item's distance from the user's
        average item, in that user's standard deviations.
        """
        check_is_fitted(self)
        items = np.c_[self.items_.vectors, self.items_.biases].astype(float)
        users = np.c_[self.users_.vectors, np.ones(len(self.user_ids_))]
        items -= items.mean(axis=0)
        variance = ((users @ (items.T @ items / len(items))) * users).sum(axis=1)
        lead = users @ items[self.items_.design.rows_of([item])[0]]
        return _best(self.user_ids_, lead / np.sqrt(variance.clip(1e-30)), n, [], "score")

    def similar_items(self, item: Any, n: int = 10) -> pd.DataFrame:
        """The items whose vectors point most nearly the same way. `similarity` is the cosine."""
        check_is_fitted(self)
        row, directions = self.items_.design.rows_of([item]), normalize(self.items_.vectors)
        return _best(self.item_ids_, directions @ directions[row[0]], n, row, "similarity")

    def explain(self, user: Any, item: Any) -> pd.DataFrame:
        """One line for each term of the score. A weight's line leaves the other side empty."""
        check_is_fitted(self)
        a, x_a, user_names = _active(self.users_.design, user)
        b, x_b, item_names = _active(self.items_.design, item)
        pairs = (self.users_.V[a] * x_a[:, None]) @ (self.items_.V[b] * x_b[:, None]).T
        user_weights = zip(user_names, self.users_.w[a] * x_a, strict=True)
        item_weights = zip(item_names, self.items_.w[b] * x_b, strict=True)
        terms = [
            *((f"w[{name}]", value, name, "") for name, value in user_weights if value),
            *((f"w[{name}]", value, "", name) for name, value in item_weights),
            *(
                (f"v[{of_user}]·v[{of_item}]", pairs[i, j], of_user, of_item)
                for i, of_user in enumerate(user_names)
                for j, of_item in enumerate(item_names)
                if pairs[i, j]
            ),
        ]
        return pd.DataFrame(terms, columns=["term", "value", "user_feature", "item_feature"])

    def fold_in(self, user: Any, liked: Iterable[Any], disliked: Iterable[Any] = ()) -> Self:
        """A copy that also knows a new user, from the items that they like. Nothing retrains."""
        check_is_fitted(self)
        likes, dislikes = (
            np.unique(self.items_.design.rows_of(list(ids))) for ids in (liked, disliked)
        )
        if not len(likes):
            raise DataError("A new user needs at least one liked item. Name one.")
        ranker = self._with_sides(self._with_user(user, likes), self.items_)
        ranker.likes_ = _with_last_row(ranker.likes_, likes)
        ranker.dislikes_ = _with_last_row(ranker.dislikes_, dislikes)
        return ranker

    def with_new_items(self, item_features: pd.DataFrame) -> Self:
        """A copy that also scores these items, from their features alone."""
        check_is_fitted(self)
        return self._with_sides(self.users_, _with_newcomers(self.items_, item_features))

    def with_new_users(self, user_features: pd.DataFrame) -> Self:
        """A copy that also serves these users, from their features alone."""
        check_is_fitted(self)
        return self._with_sides(_with_newcomers(self.users_, user_features), self.items_)

    def _designs(
        self, data: Interactions, users: pd.DataFrame | None, items: pd.DataFrame | None
    ) -> tuple[Design, Design]:
        return Design.of_ids(data.users), Design.of_ids(data.items)

    def _epochs(self, data: Interactions, users: Design, items: Design) -> Epochs:
        raise NotImplementedError

    def _with_user(self, user: Any, likes: np.ndarray) -> Side:
        vector = fit_user_vector(self.items_.vectors, self.items_.biases, likes)
        return self.users_.with_own_vector(user, vector)

    def _with_sides(self, users: Side, items: Side) -> Self:
        ranker = copy(self)
        ranker.users_, ranker.items_ = users, items
        ranker.likes_, ranker.dislikes_ = self.likes_.copy(), self.dislikes_.copy()
        for matrix in (ranker.likes_, ranker.dislikes_):
            matrix.resize(len(users.design.ids), len(items.design.ids))
        return ranker

    def _forget(self) -> None:
        for learnt in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learnt)


class PopularityRanker(Ranker):
    """The baseline to beat: everybody gets the items that most users like."""

    engine = "Popularity"

    def _epochs(self, data: Interactions, users: Design, items: Design) -> Epochs:
        n_users, n_items = data.likes.shape
        yield (
            (np.zeros((n_users, 1)), np.zeros(n_users)),
            (np.zeros((n_items, 1)), data.likes.getnnz(axis=0)),
        )


def _best(ids: pd.Index, values: np.ndarray, n: int, hidden: Any, name: str) -> pd.DataFrame:
    if not isinstance(n, Integral) or n < 1:
        raise DataError(f"n is {n!r}. Ask for a whole number, 1 or more.")
    shown = np.delete(np.arange(len(ids)), hidden)
    if n < len(shown):
        shown = shown[values[shown] >= np.partition(values[shown], -n)[-n]]
    top = shown[np.argsort(-values[shown], kind="stable")[:n]]
    return pd.DataFrame({ids.name: ids[top], name: values[top].astype(float)})


def _active(design: Design, one_id: Any) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The columns, x values and names of one user's or item's features."""
    row = design.X[design.rows_of([one_id])]
    names = design.fields[row.indices] + "=" + design.labels[row.indices]
    return row.indices, row.data.astype(float), names.tolist()


def _with_newcomers(side: Side, features: pd.DataFrame) -> Side:
    check_features(features, side.design.ids.name)
    return side.with_rows(features.index, side.design.encode(features))


def _with_last_row(matrix: csr_matrix, columns: np.ndarray) -> csr_matrix:
    places = (np.full(len(columns), matrix.shape[0] - 1), columns)
    return matrix + csr_matrix((np.ones(len(columns), np.float32), places), matrix.shape)
