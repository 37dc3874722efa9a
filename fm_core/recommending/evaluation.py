"""Ranking metrics. They all follow from where each held-out like lands in its user's list."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from fm_core.errors import DataError
from fm_core.jit import kernel
from fm_core.recommending.interactions import check_pairs, pair_matrix

BLOCK_SCORES = 1_000_000  # so many scores are in memory at a time


class Scorer(Protocol):
    """All that evaluation asks of a ranker."""

    likes_: csr_matrix

    @property
    def user_ids_(self) -> pd.Index: ...
    @property
    def item_ids_(self) -> pd.Index: ...
    def scores(self, users: Iterable[Any]) -> np.ndarray: ...


@dataclass(frozen=True)
class Metrics:
    """Means over the users who have a test like. Ties count as if put in a random order."""

    k: int
    auc: float  # the chance that a test like outranks an item that the user has not liked
    precision: float  # the share of the top k that are test likes
    recall: float  # the share of the test likes that are in the top k
    ndcg: float  # like precision, but a hit counts for more near the top; 1 is perfect
    coverage: float  # the share of the catalogue that is in anybody's top k
    best_precision: float  # that of a perfect list: some users have fewer than k test likes
    n_users: int
    n_unknown_users: int  # test users whom the ranker never saw: left out
    n_unknown_likes: int  # likes of items that it cannot list: misses, and left out of the AUC
    per_user: pd.DataFrame = field(repr=False, compare=False)


def evaluate(
    ranker: Scorer,
    test: pd.DataFrame,
    k: int = 10,
    *,
    exclude_seen: bool = True,
    among: Iterable[Any] | None = None,
) -> Metrics:
    """Score the ranker's lists against the likes in `test`.

    exclude_seen: take each user's training likes out of their list. Switch it off to score the
        training likes themselves.
    among: rank only these items, such as the cold ones.
    """
    check_pairs(test, "The test likes")
    if not isinstance(k, Integral) or k < 1:
        raise DataError(f"k is {k!r}. Ask for a list of 1 item or more.")
    test_users, test_items = (pd.Index(test[kind].unique().tolist()) for kind in ("user", "item"))
    rows = np.flatnonzero(ranker.user_ids_.isin(test_users))
    users, items, seen = ranker.user_ids_[rows], ranker.item_ids_, ranker.likes_[rows]
    columns = None if among is None else np.flatnonzero(items.isin(list(among)))
    if columns is not None:
        items, seen = items[columns], seen[:, columns]
    wanted = pair_matrix(test, users, items)
    if not wanted.nnz:
        raise DataError(
            "No test like has both a user and an item that the ranker knows. Check that the ids "
            "are of the same type as in training, and add cold items with `with_new_items`."
        )
    if not exclude_seen:
        seen = csr_matrix(seen.shape)
    if n_shared := wanted.multiply(seen).nnz:
        raise DataError(
            f"{n_shared:,} test likes were also in training. Split before you train or, to score "
            "the training likes, pass exclude_seen=False."
        )

    above, tied = np.zeros((2, wanted.nnz), np.int64)
    listed = np.zeros(len(items), bool)
    block = max(16, BLOCK_SCORES // len(ranker.item_ids_))
    for start in range(0, len(users), block):
        scores = np.asarray(ranker.scores(users[start : start + block]))
        if not np.isfinite(scores).all():
            raise DataError("The ranker gives scores that are not finite: it diverged. Retrain it.")
        scores = np.array(scores if columns is None else scores[:, columns], order="C")
        scores = scores.astype(np.result_type(scores, np.float32), copy=False)
        scores[seen[start : start + block].nonzero()] = -np.inf
        _place_likes(scores, wanted.indptr[start:], wanted.indices, above, tied)
        _mark_top(scores, min(k, len(items)), listed)

    n_likes = pair_matrix(test, users, test_items).getnnz(axis=1)
    n_listed = len(items) - seen.getnnz(axis=1)
    per_user = _per_user(above, tied, wanted.getnnz(axis=1), n_likes, n_listed, k).set_index(users)
    means = per_user.mean()
    return Metrics(
        k,
        *(float(means[name]) for name in ("auc", "precision", "recall", "ndcg")),
        coverage=float(listed.mean()),
        best_precision=float(np.minimum(n_likes / k, 1).mean()),
        n_users=len(users),
        n_unknown_users=len(test_users) - len(users),
        n_unknown_likes=int(n_likes.sum() - wanted.nnz),
        per_user=per_user,
    )


def _per_user(
    above: np.ndarray,
    tied: np.ndarray,
    n_placed: np.ndarray,
    n_likes: np.ndarray,
    n_listed: np.ndarray,
    k: int,
) -> pd.DataFrame:
    """A like with `above` items ahead of it takes one of the next `tied` places, by chance."""
    user = np.repeat(np.arange(len(n_placed)), n_placed)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(user, values, len(n_placed))

    first, last = np.minimum(above, k), np.minimum(above + tied, k)
    hits = total((last - first) / tied)
    n_places = min(k, max(n_listed.max(), n_likes.max()))
    gain_up_to = np.r_[0, np.cumsum(1 / np.log2(np.arange(n_places) + 2))]
    gain = total((gain_up_to[last] - gain_up_to[first]) / tied)
    # Of all the items ahead of a user's likes, n (n - 1) / 2 are those likes themselves.
    wrong_pairs = total(above + (tied - 1) / 2) - n_placed * (n_placed - 1.0) / 2
    n_pairs = n_placed * (n_listed - n_placed.astype(float))
    return pd.DataFrame(
        {
            "auc": 1 - wrong_pairs / np.where(n_pairs > 0, n_pairs, np.nan),
            "precision": hits / k,
            "recall": hits / n_likes,
            "ndcg": gain / gain_up_to[np.minimum(n_likes, k)],
            "n_likes": n_likes,
        }
    )


@kernel
def _place_likes(
    scores: np.ndarray, starts: np.ndarray, items: np.ndarray, above: np.ndarray, tied: np.ndarray
) -> None:
    """For each like, count the items that score higher and the same. That beats sorting."""
    for user in range(len(scores)):
        row = scores[user]
        for like in range(starts[user], starts[user + 1]):
            own, higher, same = row[items[like]], np.int32(0), np.int32(0)
            for item in range(len(row)):  # 32-bit counts fit twice as many to an instruction
                higher = np.int32(higher + (row[item] > own))
                same = np.int32(same + (row[item] == own))
            above[like], tied[like] = higher, same


@kernel
def _mark_top(scores: np.ndarray, k: int, listed: np.ndarray) -> None:
    """Mark each row's k best items, kept in order by insertion."""
    top, top_scores = np.zeros(k, np.int64), np.empty(k, scores.dtype)
    for user in range(len(scores)):
        row = scores[user]
        top_scores[:] = lowest = -np.inf
        for item in range(len(row)):
            if row[item] > lowest:
                place = k - 1
                while place > 0 and top_scores[place - 1] < row[item]:
                    top[place], top_scores[place] = top[place - 1], top_scores[place - 1]
                    place -= 1
                top[place], top_scores[place] = item, row[item]
                lowest = top_scores[k - 1]
        listed[top[top_scores > -np.inf]] = True
