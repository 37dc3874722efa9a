"""First guesses about a table: what to predict, and whether it is a grid of ratings."""

import numpy as np
import pandas as pd
from pandas.api import types

from fm_core.data.columns import as_label
from fm_core.data.datasets import Task
from fm_core.data.roles import ID_WORDS, THING_WORDS, guess_role, words_in
from fm_core.errors import DataError

# The surest names come first.
TARGET_WORDS = (
    {"target", "label", "y"},
    {"rating", "stars", "click", "clicked", "liked", "bought", "purchased", "converted"}
    | {"survived", "churn", "churned", "outcome", "response"},
    {"class", "result", "score"},
)
USER_WORDS = {"user", "userid", "customer", "student", "member", "reader", "visitor", "person"}
ITEM_WORDS = {"item", "movie", "movieid", "film", "product", "title", "book", "song", "isbn"}
YES_WORDS = {"yes", "y", "true", "t", "1", "positive", "clicked", "good", "spam"}
MOST_CLASSES = 30  # among which a user can still pick those that count as "yes"


def guess_target(table: pd.DataFrame) -> str | None:
    """By its name or else the last column that could be one. None if there are only ids."""
    last_first = list(table)[::-1]
    for words in TARGET_WORDS:
        for name in last_first:
            if words.issuperset(words_in(name)[-1:] or [""]) and possible_tasks(table[name]):
                return name
    return next((name for name in last_first if _could_be_target(table[name])), None)


def possible_tasks(target: pd.Series) -> list[Task]:
    """What can be learnt about this column, the likeliest first."""
    if target.dtype == object or types.is_datetime64_any_dtype(target) or target.isna().all():
        return []
    n_values = target.nunique()
    if not types.is_numeric_dtype(target) or types.is_bool_dtype(target):
        return ["classification"] if n_values <= MOST_CLASSES else []
    if n_values <= 2:
        return ["classification", "regression"]
    return ["regression", "classification"] if n_values <= MOST_CLASSES else ["regression"]


def class_key(value: object) -> str:
    """`Yes`, `yes` and `yes.` are one class, and so are 1 and 1.0."""
    return as_label(value).casefold().rstrip(".")


def class_names(target: pd.Series) -> list[str]:
    """One spelling for each class, in order."""
    spellings = {class_key(value): as_label(value) for value in sorted(target.dropna().unique())}
    return list(spellings.values())


def guess_positive(target: pd.Series) -> list[str]:
    """The classes that count as "yes": a word for it, the upper numbers, or the rarer class."""
    names = class_names(target)
    if types.is_numeric_dtype(target) and not types.is_bool_dtype(target):
        return [name for name in names if float(name) > target.mean()] or names
    counts = target.value_counts().groupby(class_key).sum()
    by_rarity = sorted(names, key=lambda name: counts[class_key(name)])
    likeliest = by_rarity[0] if len(names) == 2 else by_rarity[-1]
    return [next((name for name in names if class_key(name) in YES_WORDS), likeliest)]


def guess_user_and_item(table: pd.DataFrame) -> tuple[str, str]:
    """By their names, or else the first two columns."""

    def named(words: set[str], names: list[str]) -> str:
        return next((name for name in names if words.intersection(words_in(name))), names[0])

    user = named(USER_WORDS, list(table))
    return user, named(ITEM_WORDS, [name for name in table if name != user])


def like_levels(ratings: pd.Series) -> tuple[list[float], float]:
    """The ratings from which a like could start, and the first that is not below their mean."""
    values = ratings.dropna().astype(float)
    values = values[np.isfinite(values)]
    if values.nunique() > MOST_CLASSES:
        levels = values.quantile(np.linspace(0, 0.95, 20), interpolation="lower")
    else:
        levels = values
    options = np.unique(levels).tolist() or [0.0]
    return options, next((level for level in options if level >= values.mean()), options[-1])


def could_be_grid(table: pd.DataFrame) -> bool:
    """One row for each user, whose name comes first, and one column of numbers for each item."""
    users, cells = table.iloc[:, 0], table.iloc[:, 1:].dropna(axis="columns", how="all")
    if cells.shape[1] < 2 or cells.shape != cells.select_dtypes("number").shape:
        return False
    return not types.is_float_dtype(users) and not users.hasnans and users.is_unique


def looks_like_grid(table: pd.DataFrame) -> bool:
    """A grid for sure: most columns have gaps, and none is named like a target."""
    named = any(set(words_in(name)) & set().union(*TARGET_WORDS[:2]) for name in table.columns[-1:])
    return could_be_grid(table) and not named and table.iloc[:, 1:].isna().any().mean() > 0.8


def grid_to_long(grid: pd.DataFrame, zero_is_empty: bool = False) -> pd.DataFrame:
    """One row for each filled cell, with columns `user`, `item` and `rating`."""
    if not could_be_grid(grid):
        raise DataError("A grid has one row for each user, and numbers after the first column.")
    ratings = grid.iloc[:, 1:].astype(float).to_numpy()
    rows, columns = (pd.notna(ratings) & ((ratings != 0) | (not zero_is_empty))).nonzero()
    users, items = grid.iloc[:, 0].array[rows], grid.columns[1:][columns]
    return pd.DataFrame({"user": users, "item": items, "rating": ratings[rows, columns]})


def _could_be_target(column: pd.Series) -> bool:
    tasks = possible_tasks(column)
    if not tasks or (ID_WORDS | THING_WORDS).intersection(words_in(str(column.name))[-1:]):
        return False
    if "regression" not in tasks:
        return len(class_names(column)) == 2 or column.nunique() <= min(10, len(column) / 10)
    role = guess_role(column)
    return role == "binned" or (role == "category" and column.nunique() <= 100)
