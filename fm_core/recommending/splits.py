"""Ways to hold likes out for a test. No user-item pair ever falls on both sides."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from fm_core.data.datasets import held_out
from fm_core.errors import DataError
from fm_core.recommending.interactions import check_pairs


class Split(NamedTuple):
    train: pd.DataFrame
    test: pd.DataFrame


def split_at_random(
    interactions: pd.DataFrame, test_share: float = 0.2, random_state: int = 0
) -> Split:
    """Each pair is held out by chance, so the model trains on likes later than the test's."""
    _check(interactions, test_share)
    pairs = _pair_numbers(interactions)
    return _split(interactions, held_out(pairs.max() + 1, test_share, random_state)[pairs])


def split_by_time(
    interactions: pd.DataFrame, test_share: float = 0.2, per_user: bool = True
) -> Split:
    """Hold out each user's latest likes or, if not `per_user`, all likes after one moment.

    A repeated pair counts at its first `timestamp`. Likes of the same moment stay together.
    """
    _check(interactions, test_share)
    times = interactions.get("timestamp", pd.Series(dtype=str))
    if not (types.is_numeric_dtype(times) or types.is_datetime64_any_dtype(times)) or times.hasnans:
        raise DataError(
            "A split by time needs a column 'timestamp' with a date or a number in every row. "
            "Add it, or split at random."
        )
    pairs = _pair_numbers(interactions)
    first = interactions.groupby(pairs).agg({"user": "first", "timestamp": "min"})
    groups = first["timestamp"].groupby(first["user"] if per_user else np.zeros(len(first)))
    share_before = (groups.rank(method="min") - 1) / groups.transform("size")
    return _split(interactions, (share_before >= 1 - test_share - 1e-9).to_numpy()[pairs])


def split_cold_items(
    interactions: pd.DataFrame, test_share: float = 0.2, random_state: int = 0
) -> Split:
    """Hold out whole items, as if they were released after training."""
    _check(interactions, test_share)
    items, distinct = pd.factorize(interactions["item"])
    return _split(interactions, held_out(len(distinct), test_share, random_state)[items])


def _check(interactions: pd.DataFrame, test_share: float) -> None:
    check_pairs(interactions)
    if not 0 < test_share < 1:
        raise DataError(f"test_share is {test_share}. Give a share between 0 and 1, such as 0.2.")
    if interactions.empty:
        raise DataError("There are no likes to split. Lower the rating that counts as a like.")


def _pair_numbers(interactions: pd.DataFrame) -> np.ndarray:
    users, (items, distinct) = (
        pd.factorize(interactions["user"])[0],
        pd.factorize(interactions["item"]),
    )
    return pd.factorize(users * len(distinct) + items)[0]


def _split(interactions: pd.DataFrame, is_test: np.ndarray) -> Split:
    if is_test.all() or not is_test.any():
        raise DataError(
            f"The split left no likes to {'train' if is_test.all() else 'test'} on. Use more "
            "likes, another test share or another kind of split."
        )
    return Split(interactions[~is_test], interactions[is_test])
