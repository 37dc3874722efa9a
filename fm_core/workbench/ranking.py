"""The rankers on a user's own user-item file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fm_core.data.files import quoted
from fm_core.errors import DataError
from fm_core.recommending.evaluation import BLOCK_SCORES, evaluate
from fm_core.recommending.fm_ranker import FMRanker
from fm_core.recommending.interactions import pair_matrix
from fm_core.recommending.lightfm_ranker import LightFMRanker, lightfm_available
from fm_core.recommending.ranker import PopularityRanker, Ranker
from fm_core.recommending.splits import split_at_random
from fm_core.workbench.leaderboard import compare

LIST_LENGTH = 10


@dataclass(frozen=True, eq=False)
class Likes:
    train: pd.DataFrame
    test: pd.DataFrame
    known: pd.DataFrame  # every pair in the file, liked or not


@dataclass(frozen=True, eq=False)
class RankingContest:
    likes: Likes
    board: pd.DataFrame
    rankers: dict[str, Ranker]


def make_likes(
    table: pd.DataFrame,
    user: str,
    item: str,
    rating: str | None = None,
    at_least: float = 0,
    *,
    test_data: pd.DataFrame | None = None,
    test_share: float = 0.2,
    seed: int = 0,
) -> Likes:
    """A row is a like if its `rating` is `at_least` so high or, with no rating, always."""

    def pairs_in(rows: pd.DataFrame, liked_only: bool = True) -> pd.DataFrame:
        for name in filter(None, (user, item, rating)):
            if name not in rows:
                raise DataError(f"A file has no column {quoted(name)}. Add it, or choose another.")
        if rating and liked_only:
            rows = rows[pd.to_numeric(rows[rating], errors="coerce").astype(float) >= at_least]
        return pd.DataFrame({"user": rows[user], "item": rows[item]}).dropna().drop_duplicates()

    if object in (table.dtypes.get(user), table.dtypes.get(item)):
        raise DataError("A user and an item are one id each, not a list. Choose other columns.")
    train, known = pairs_in(table), pairs_in(table, liked_only=False)
    if test_data is None:
        train, test = split_at_random(train, test_share, seed)
    else:
        test = pairs_in(test_data)
        test = test[~pd.MultiIndex.from_frame(test).isin(pd.MultiIndex.from_frame(train))]
    known_user, known_item = (test[side].isin(train[side].unique()) for side in ("user", "item"))
    if not (known_user & known_item).any():
        raise DataError(
            f"There are {len(train):,} likes to learn from, and no test like has its user and its "
            "item among them. Add rows, or check the two columns and what counts as a like."
        )
    return Likes(train, test, known)


def new_rankers(seed: int) -> dict[str, Ranker]:
    """The baseline comes first."""
    rankers = {"Popularity": PopularityRanker(), "FMRanker": FMRanker(random_state=seed)}
    return rankers | ({"LightFM": LightFMRanker(random_state=seed)} if lightfm_available() else {})


def ranking_leaderboard(likes: Likes, rankers: Mapping[str, Ranker]) -> pd.DataFrame:
    """`compare` for fitted rankers, by each user's precision at 10."""
    metrics = {name: evaluate(ranker, likes.test, LIST_LENGTH) for name, ranker in rankers.items()}
    precisions = {name: m.per_user["precision"].to_numpy() for name, m in metrics.items()}
    others = {
        name: {"recall": m.recall, "AUC": m.auc, "share of items listed": m.coverage}
        for name, m in metrics.items()
    }
    return compare(precisions, higher_is_better=True).join(pd.DataFrame(others).T)


def run_ranking_contest(likes: Likes, seed: int, report: Callable[..., object]) -> RankingContest:
    rankers = new_rankers(seed)
    for done, (name, ranker) in enumerate(rankers.items()):

        def on_epoch(epoch: int, ranker: Ranker, done: int = done, name: str = name) -> None:
            share = epoch / getattr(ranker, "n_epochs", 1)
            report((done + share) / len(rankers), f"{name}, epoch {epoch}")

        ranker.fit(likes.train, on_epoch=on_epoch)
    return RankingContest(likes, ranking_leaderboard(likes, rankers), rankers)


def top_items(ranker: Ranker, likes: Likes, users: Any = None) -> pd.DataFrame:
    """Each user's best items among those that the file does not already pair them with."""
    users, items = pd.Index(ranker.user_ids_ if users is None else users), ranker.item_ids_
    known, lists = pair_matrix(likes.known, users, items), []
    block, length = BLOCK_SCORES // len(items) + 1, min(LIST_LENGTH, len(items))
    for start in range(0, len(users), block):
        scores = ranker.scores(users[start : start + block]).astype(float)
        scores[known[start : start + block].nonzero()] = -np.inf
        top = np.argpartition(-scores, length - 1, axis=1)[:, :length].ravel()
        row = np.repeat(np.arange(len(scores)), length)
        best = {"user": users[start + row], "item": items[top], "score": scores[row, top]}
        lists.append(pd.DataFrame(best))
    found = pd.concat(lists).query("score > -inf")
    return found.sort_values(["user", "score"], ascending=[True, False], ignore_index=True)
