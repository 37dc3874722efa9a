"""Parts of the pipeline's data that are small enough to look at."""

import pandas as pd

from fm_core.recommending.pipeline import Likes
from fm_core.recommending.sides import Design


def users_around(likes: Likes, n_likes: int, n: int) -> list[int]:
    """The `n` users whose number of training likes is nearest to `n_likes`."""
    distance = (likes.train.groupby("user").size() - n_likes).abs()
    return sorted(distance.nsmallest(n).index.tolist())


def likes_corner(likes: Likes, users: list[int], films: list[int]) -> pd.DataFrame:
    """These users' rows of the interaction matrix, in these films' columns."""
    rows = pd.concat([t[t["user"].isin(users)] for t in (likes.train, likes.test)])
    return pd.crosstab(rows["user"], rows["item"]).reindex(users, columns=films, fill_value=0)


def features_corner(features: pd.DataFrame, normalize: bool) -> pd.DataFrame:
    """The feature matrix of a few films: their own columns first, then those that they share."""
    design = Design.of_ids(features.index).with_features(
        features.dropna(axis=1, how="all"), normalize
    )
    own = [f"own {row + 1}" for row in range(len(features))]
    return pd.DataFrame(design.X.toarray(), features.index, [*own, *design.labels[len(own) :]])


def share_before_training_ends(likes: Likes) -> float:
    """The share of held-out likes that are older than one of their user's training likes."""
    last = likes.test["user"].map(likes.train.groupby("user")["timestamp"].max())
    return float((likes.test["timestamp"] < last).mean())


def n_cold_likes(likes: Likes) -> int:
    """Held-out likes of a film, or by a user, with no like in training."""
    known = [likes.test[side].isin(likes.train[side].unique()) for side in ("user", "item")]
    return int((~(known[0] & known[1])).sum())
