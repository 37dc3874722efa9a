"""One user's list: the metrics by their definitions, and the negatives that training draws."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fm_core.recommending.losses import WARP_MARGIN, bpr_weight, warp_weight
from fm_core.recommending.ranker import Ranker


@dataclass(frozen=True, eq=False)
class RankedList:
    items: np.ndarray  # all that the user has not seen, the best first
    liked: np.ndarray  # for each: is it a held-out like?

    @property
    def places(self) -> np.ndarray:
        """Where the likes landed, counting from 1."""
        return np.flatnonzero(self.liked) + 1

    def hits(self, k: int) -> int:
        return int(self.liked[:k].sum())

    def precision(self, k: int) -> float:
        return self.hits(k) / k

    def recall(self, k: int) -> float:
        return self.hits(k) / len(self.places)

    def gains(self, k: int) -> tuple[float, float]:
        """This list's discounted gain, and a perfect list's. NDCG is their ratio."""
        worth = 1 / np.log2(np.arange(1, k + 1) + 1)
        return float(worth[self.liked[:k]].sum()), float(worth[: len(self.places)].sum())

    def pairs(self) -> tuple[int, int]:
        """The (like, other) pairs with the like ahead, and all of them. AUC is their ratio."""
        likes_ahead = np.cumsum(self.liked)[~self.liked]
        return int(likes_ahead.sum()), len(self.places) * len(likes_ahead)

    def auc(self) -> float:
        right, total = self.pairs()
        return right / total

    def with_duds_on_top(self, n: int) -> "RankedList":
        """The last `n` items that are no likes jump to the front."""
        duds = np.flatnonzero(~self.liked)[-n:]
        order = np.r_[duds, np.delete(np.arange(len(self.items)), duds)]
        return RankedList(self.items[order], self.liked[order])


def ranked_list(ranker: Ranker, user: Any, test_likes: pd.DataFrame) -> RankedList:
    items = ranker.recommend(user, len(ranker.item_ids_))["item"].to_numpy()
    return RankedList(items, np.isin(items, test_likes["item"][test_likes["user"] == user]))


class Draws(NamedTuple):
    margins: np.ndarray  # the like's score minus each drawn item's, until WARP stops
    bpr_pull: float
    warp_pull: float  # 0 if no rival turned up


def draw_negatives(margins: np.ndarray, max_sampled: int, seed: int) -> Draws:
    """Both losses meet the same random items. `margins` is the like's lead over each item."""
    drawn = np.random.default_rng(seed).choice(margins, max_sampled)
    bpr_pull = bpr_weight(float(drawn[0]))
    for draws, margin in enumerate(drawn, start=1):
        if margin < WARP_MARGIN:
            return Draws(drawn[:draws], bpr_pull, warp_weight(len(margins) + 1, draws))
    return Draws(drawn, bpr_pull, 0.0)


def margins_at(scores: np.ndarray, place: int) -> np.ndarray:
    """The leads of a like that holds this place among `scores`, which run from best to worst."""
    return scores[place - 1] - np.delete(scores, place - 1)


def mean_pulls(margins: np.ndarray, max_sampled: int) -> dict[str, float]:
    """Each loss's pull on average over the draws, as a share of the hardest that it can pull."""
    rivals, n = float(np.mean(margins < WARP_MARGIN)), len(margins) + 1
    warp = sum((1 - rivals) ** d * rivals * warp_weight(n, d + 1) for d in range(max_sampled))
    step = max(1, n // 200)  # the margins are in order, so evenly spaced ones stand for all
    bpr = np.mean([bpr_weight(float(margin)) for margin in margins[step // 2 :: step]])
    return {"WARP": warp / warp_weight(n, 1), "BPR": float(bpr)}
