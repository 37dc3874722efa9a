"""From tables with the user's own ids to the numbered, checked matrices that training needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from fm_core.data.files import quoted
from fm_core.errors import DataError
from fm_core.limits import MAX_ROWS


@dataclass(frozen=True)
class Interactions:
    """Row r of either matrix is `users[r]`, and column c is `items[c]`. Each pair is there once."""

    users: pd.Index
    items: pd.Index
    likes: csr_matrix  # the values are weights in (0, 1]
    dislikes: csr_matrix


def check_pairs(table: Any, what: str = "The interactions") -> None:
    if not isinstance(table, pd.DataFrame):
        raise DataError(f"{what} must be a DataFrame with the columns 'user' and 'item'.")
    if len(table) > MAX_ROWS:
        raise DataError(f"{what} have more rows than the limit of {MAX_ROWS:,}. Use a sample.")
    for column in ("user", "item"):
        if list(table.columns).count(column) != 1:
            raise DataError(
                f"{what} need one column named {column!r}, and have {list(table.columns)[:20]}. "
                "Rename the column that holds those ids."
            )
        if table[column].hasnans:
            row = table[column].isna().argmax() + 1
            raise DataError(f"{what} have no {column} in row {row}. Fill it in or drop the row.")


def check_features(table: Any, kind: str) -> None:
    if not isinstance(table, pd.DataFrame) or table.index.nlevels > 1 or table.index.hasnans:
        raise DataError(f"The {kind} features must be a DataFrame indexed by {kind} id.")
    if table.index.has_duplicates:
        repeated = quoted(table.index[table.index.duplicated()][0])
        raise DataError(f"The {kind} features list {repeated} twice. Keep one row for each {kind}.")


def build_interactions(
    likes: pd.DataFrame,
    item_features: pd.DataFrame | None = None,
    user_features: pd.DataFrame | None = None,
    sample_weight: Any = None,
    dislikes: pd.DataFrame | None = None,
) -> Interactions:
    """Every id in any of the tables gets a number, in sorted order and with no gaps."""
    check_pairs(likes)
    if likes.empty:
        raise DataError("There are no likes to learn from. Lower the rating that counts as a like.")
    dislikes = likes.iloc[:0] if dislikes is None else dislikes
    check_pairs(dislikes, "The dislikes")
    users = _all_ids("user", likes, dislikes, user_features)
    items = _all_ids("item", likes, dislikes, item_features)

    liked = pair_matrix(likes, users, items, _checked_weights(sample_weight, len(likes)))
    disliked = pair_matrix(dislikes, users, items)
    rows, columns = liked.multiply(disliked).nonzero()
    if len(rows):
        raise DataError(
            f"User {quoted(users[rows[0]])} both likes and dislikes {quoted(items[columns[0]])}. "
            "Keep one of the two rows, such as the later one."
        )
    return Interactions(users, items, liked, disliked)


def pair_matrix(
    pairs: pd.DataFrame, users: pd.Index, items: pd.Index, weights: np.ndarray | None = None
) -> csr_matrix:
    """A 1 for each pair whose ids are known. Weights add up, and are scaled to at most 1."""
    rows, columns = users.get_indexer(pairs["user"]), items.get_indexer(pairs["item"])
    known = (rows >= 0) & (columns >= 0)
    values = np.ones(known.sum()) if weights is None else weights[known] / weights.max()
    matrix = csr_matrix((values, (rows[known], columns[known])), (len(users), len(items)))
    matrix.data[:] = 1 if weights is None else np.maximum(matrix.data / matrix.data.max(), 1e-30)
    return matrix.astype(np.float32)


def _all_ids(
    kind: str, likes: pd.DataFrame, dislikes: pd.DataFrame, features: pd.DataFrame | None
) -> pd.Index:
    ids = [*likes[kind].unique().tolist(), *dislikes[kind].unique().tolist()]
    if features is not None:
        check_features(features, kind)
        if kind in features.columns or not features.index.isin(ids).any():
            raise DataError(
                f"The {kind} features must be indexed by the same ids as the interactions, such "
                f"as {ids[0]!r}. Use `.set_index({kind!r})`, and ids of the same type in both."
            )
        ids += features.index.tolist()
    return pd.factorize(pd.Index(ids, tupleize_cols=False), sort=True)[1].rename(kind)


def _checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    if np.shape(sample_weight) != (n_rows,):
        raise DataError(f"sample_weight needs one number for each of the {n_rows:,} interactions.")
    numbers = pd.to_numeric(pd.Series(sample_weight), errors="coerce")
    weights = numbers.to_numpy(float, na_value=np.nan)
    unusable = np.flatnonzero(~(np.isfinite(weights) & (weights > 0)))
    if len(unusable):
        raise DataError(
            f"The weight in row {unusable[0] + 1} is not a number above zero. Every row is a "
            "like, so drop the rows that are not."
        )
    return weights
