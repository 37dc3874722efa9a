"""Find a column that gives the target away."""

import numpy as np
import pandas as pd
from pandas.api import types

from fm_core.workbench.problem import Problem

SUSPICIOUS = 0.85  # the share of the target's variance that one column explains
FEWEST_ROWS = 20  # with fewer, a column can match the target by chance
_SAMPLE_ROWS = 20_000
_BINS = 32


def find_leaks(problem: Problem) -> dict[str, float]:
    """The columns that alone explain nearly all of the target, with their shares, worst first."""
    n_rows = len(problem.train.y)
    rows = problem.train.subset(np.random.default_rng(0).permutation(n_rows)[:_SAMPLE_ROWS])
    y = rows.y - rows.y.mean()
    if n_rows < FEWEST_ROWS or not y.any():
        return {}
    if problem.sparse:
        X = rows.X.astype(float)
        spread = np.ravel(X.power(2).sum(0)) - np.ravel(X.sum(0)) ** 2 / len(y)
        squared_correlations = (X.T @ y) ** 2 / np.maximum(spread, 1e-9) / (y @ y)
        shares = dict(zip(problem.sparse.feature_names, squared_correlations, strict=True))
    else:
        used = [name for name in rows.X if (problem.roles or {}).get(name) != "ignore"]
        shares = {name: _explained_by(rows.X[name], y) for name in used}
    leaks = {name: float(share) for name, share in shares.items() if share > SUSPICIOUS}
    return dict(sorted(leaks.items(), key=lambda leak: -leak[1]))


def _explained_by(column: pd.Series, y: np.ndarray) -> float:
    groupings = [column.map(str) if column.dtype == object else column]
    if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column):
        n_bins = min(_BINS, len(y) // 4)
        groupings.append(column.rank(method="min") * n_bins // (len(y) + 1))
    return max(_explained_by_groups(pd.factorize(cells)[0] + 1, y) for cells in groupings)


def _explained_by_groups(group: np.ndarray, y: np.ndarray) -> float:
    """Each row is predicted by the *other* rows of its group, so a mere id explains nothing."""
    others = np.bincount(group)[group] - 1
    guess = (np.bincount(group, y)[group] - y) / np.maximum(others, 1)
    return float(1 - np.sum((y - guess) ** 2) / (y @ y))
