"""The rankers against LightFM: list quality, WARP training and the ranking metrics.

python -m benchmarks.ranking [a MovieLens zip or folder]
"""

import sys
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from lightfm import LightFM, evaluation
from threadpoolctl import threadpool_limits

import fm_core as fm
from benchmarks.timing import fastest, print_table
from fm_core.recommending.interactions import build_interactions, pair_matrix
from fm_core.recommending.sides import Design

N_SPLITS = 5
WARP: dict[str, Any] = {"n_factors": 64, "n_epochs": 30, "max_sampled": 30}


def quality_rows(likes: pd.DataFrame) -> Iterator[list[str]]:
    splits = [fm.split_at_random(likes, random_state=seed) for seed in range(N_SPLITS)]
    rankers = {
        "Popularity": lambda seed: fm.PopularityRanker(),
        "LightFMRanker": lambda seed: fm.LightFMRanker(random_state=seed),
        "FMRanker": lambda seed: fm.FMRanker(random_state=seed),
    }
    for name, make in rankers.items():
        scores = [
            fm.evaluate(make(seed).fit(train), test).precision
            for seed, (train, test) in enumerate(splits)
        ]
        yield [name, f"{np.mean(scores):.3f}", f"{min(scores):.3f} to {max(scores):.3f}"]


def ten_times(likes: pd.DataFrame) -> pd.DataFrame:
    """Ten copies of each user, each with nine in ten of the likes, so that no two are the same."""
    copies = (likes.assign(user=likes["user"] * 10 + copy) for copy in range(10))
    return pd.concat(rows.sample(frac=0.9, random_state=seed) for seed, rows in enumerate(copies))


class PlainLightFM:
    """The library by itself. Building its matrices is left out of its time, but not of ours."""

    def __init__(self, train: pd.DataFrame, features: pd.DataFrame | None) -> None:
        self.data = build_interactions(train, features)
        self.X = Design.of_ids(self.data.items).with_features(features, False).X
        self.rate, self.l2 = fm.LightFMRanker().rate_and_l2(self.data.likes)

    def fit(self, threads: int, n_factors: int, n_epochs: int, max_sampled: int) -> None:
        self.model = LightFM(
            no_components=n_factors,
            loss="warp",
            learning_rate=self.rate,
            item_alpha=self.l2,
            user_alpha=self.l2,
            max_sampled=max_sampled,
            random_state=0,
        ).fit(self.data.likes, item_features=self.X, epochs=n_epochs, num_threads=threads)

    def scorer(self) -> Any:
        """The fitted model, as `evaluate` takes it."""
        biases, vectors = self.model.get_item_representations(self.X)
        users = self.model.user_embeddings
        return SimpleNamespace(
            user_ids_=self.data.users,
            item_ids_=self.data.items,
            likes_=self.data.likes,
            scores=lambda ids: users[self.data.users.get_indexer(ids)] @ vectors.T + biases,
        )


def warp_row(
    name: str, likes: pd.DataFrame, features: pd.DataFrame | None, repeats: int, **changes: int
) -> list[str]:
    train, test = fm.split_at_random(likes)
    settings, peer = WARP | changes, PlainLightFM(train, features)
    ours = fm.FMRanker(loss="warp", learning_rate=peer.rate, l2=peer.l2, random_state=0, **settings)
    our_time = fastest(lambda: ours.fit(train, features), repeats)
    row = [name, f"{our_time:.2f} s, {fm.evaluate(ours, test).precision:.3f}"]
    for threads in (1, 2):
        seconds = fastest(partial(peer.fit, threads, **settings), repeats)
        precision = fm.evaluate(peer.scorer(), test).precision
        row += [f"{seconds:.2f} s, {precision:.3f}", f"{seconds / our_time:.1f}×"]
    return row


def metrics_row(name: str, likes: pd.DataFrame) -> list[str]:
    """AUC, precision and recall of one model. Ours adds NDCG and coverage in the same time."""
    train, test = fm.split_at_random(likes)
    peer = PlainLightFM(train, None)
    peer.fit(1, **WARP | {"n_epochs": 2})
    held_out = pair_matrix(test, peer.data.users, peer.data.items)

    def theirs(threads: int) -> None:
        for metric in (evaluation.auc_score, evaluation.precision_at_k, evaluation.recall_at_k):
            metric(peer.model, held_out, train_interactions=peer.data.likes, num_threads=threads)

    our_time = fastest(lambda: fm.evaluate(peer.scorer(), test))
    row = [name, f"{our_time:.3f} s"]
    for threads in (1, 2):
        seconds = fastest(partial(theirs, threads), repeats=1)
        row += [f"{seconds:.2f} s", f"{seconds / our_time:.0f}×"]
    return row


def main(source: str | None = None) -> None:
    movies = fm.load_movielens(source)
    likes = movies.ratings.query("rating >= 4")
    large, genres = ten_times(likes), movies.items[["genres"]]
    fm.FMRanker(loss="warp", n_epochs=1).fit(likes)  # compile before the clock starts
    against = ["LightFM, 1 thread", "Ours is", "LightFM, 2 threads", "Ours is"]
    warp_cases = [
        partial(warp_row, "Ids, k=32", likes, None, 3, n_factors=32),
        partial(warp_row, "Ids, k=64", likes, None, 3),
        partial(warp_row, "Ids and genres, k=64", likes, genres, 2),
        partial(warp_row, "Ten times the users, k=64, 10 epochs", large, None, 1, n_epochs=10),
    ]
    with threadpool_limits(1, "blas"):
        print_table(
            f"Precision@10 of the defaults on {movies.name}, over {N_SPLITS} random splits",
            ["Ranker", "Mean", "Range"],
            quality_rows(likes),
        )
        print_table(
            f"WARP with the same settings, {WARP['n_epochs']} epochs: time, precision@10",
            ["Case", "FMRanker, 1 thread", *against],
            (case() for case in warp_cases),
        )
        print_table(
            "AUC, precision@10 and recall@10 of one model",
            ["Case", "evaluate, 1 thread", *against],
            (metrics_row(*case) for case in [("Usual", likes), ("Ten times the users", large)]),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
