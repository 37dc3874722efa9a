"""What a fitted model found: its strongest pairs of features, and the terms of one row."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsmr

from fm_core.models.base import Estimator
from fm_core.workbench.problem import Problem, Rows

_MOST_ROWS = 200_000
_FEWEST_ROWS = 5
_MOST_PAIRS = 10_000_000
_MOST_FEATURES_LISTED = 200


class RowTerms(NamedTuple):
    """`w0 + alone + pairs` is the row's score."""

    w0: float
    alone: float
    pairs: float
    largest: list[tuple[list[str], float]]  # the names of one or two features, and their term
    n_others: int

    @property
    def score(self) -> float:
        return self.w0 + self.alone + self.pairs


def feature_names(model: Estimator, problem: Problem) -> list[str]:
    if problem.sparse:
        return problem.sparse.feature_names
    return model.encoder_.feature_names_ if model.encoder_ else []


def encoded(model: Estimator, rows: Rows) -> sparse.csr_matrix:
    X = model.encoder_.transform(rows.X) if model.encoder_ else rows.X
    return sparse.csr_matrix(X, dtype=float)


def strongest_interactions(model: Estimator, problem: Problem, n: int = 10) -> pd.DataFrame:
    """Columns `first`, `second`, `effect` and `rows`, the pair that explains most coming first.

    A large ⟨vᵢ, vⱼ⟩ proves little: pair terms can also carry what one feature does alone. So
    the closest purely additive model is subtracted from the scores first. A pair's `effect` is
    what remains, on average, in the training rows that have both features.
    """
    order = np.random.default_rng(0).permutation(len(problem.train.y))[:_MOST_ROWS]
    rows = problem.train.subset(order)
    X = encoded(model, rows)
    n_rows = max(int(np.searchsorted(np.cumsum(np.diff(X.indptr) ** 2.0), _MOST_PAIRS)), 1)
    X, scores = X[:n_rows], model.raw_score(rows.subset(np.arange(n_rows)).X)
    remainder = _not_additive(X, scores)

    counts = sparse.triu(X.astype(bool).T.astype(float) @ X.astype(bool), k=1, format="coo")
    first, second = counts.row, counts.col
    if counts.nnz == 0:
        return pd.DataFrame(columns=["first", "second", "effect", "rows"])
    # Regress the remainder on xᵢxⱼ. For 0/1 features that is its mean where both are 1.
    along = np.ravel((X.T @ X.multiply(remainder[:, None])).tocsr()[first, second])
    length = np.sqrt(np.ravel((X.power(2).T @ X.power(2)).tocsr()[first, second]))
    strength = np.divide(along, length, out=np.zeros_like(along), where=length > 0)
    effect = strength / np.sqrt(counts.data)
    # A pair seen in a row or two is an anecdote. Of ids, though, there is nothing else.
    common = np.flatnonzero(counts.data >= min(_FEWEST_ROWS, counts.data.max()))
    top = common[np.argsort(-np.abs(strength[common]), kind="stable")[:n]]
    top = top[np.abs(effect[top]) > 1e-3 * scores.std() + 1e-9]  # the rest is rounding
    names = np.array(feature_names(model, problem), object)
    rows_with_both = np.rint(counts.data[top] * len(problem.train.y) / n_rows).astype(int)
    return pd.DataFrame(
        {
            "first": names[first[top]],
            "second": names[second[top]],
            "effect": effect[top],
            "rows": rows_with_both,
        }
    )


def row_terms(model: Estimator, problem: Problem, position: int, n: int = 8) -> RowTerms:
    """The `n` largest terms of one test row's score."""
    row = problem.test.subset(np.array([position]))
    x, names = encoded(model, row), feature_names(model, problem)
    equation, score = model.model_.equation(x.indices), float(model.raw_score(row.X)[0])
    alone = equation.w * x.data
    # Terms are listed one by one, so a very long row lists those of its weightiest features only.
    listed = np.abs(alone).argsort()[::-1][:_MOST_FEATURES_LISTED]
    terms = equation.terms(x.data * np.isin(np.arange(x.nnz), listed))
    largest = sorted(filter(terms.get, terms.keys() - {()}), key=lambda t: (-abs(terms[t]), t))[:n]
    return RowTerms(
        w0=float(equation.w0),
        alone=float(alone.sum()),
        pairs=score - float(equation.w0 + alone.sum()),
        largest=[([names[x.indices[i]] for i in term], float(terms[term])) for term in largest],
        n_others=sum(map(bool, terms.values())) - bool(terms[()]) - len(largest),
    )


def _not_additive(X: sparse.csr_matrix, scores: np.ndarray) -> np.ndarray:
    design = sparse.hstack([X, np.ones((X.shape[0], 1))], format="csr")
    lengths = np.sqrt(np.ravel(design.power(2).sum(0)))
    design = design @ sparse.diags(1 / np.where(lengths > 0, lengths, 1))  # speeds up the solver
    centred = scores - scores.mean()
    return centred - design @ lsmr(design, centred, atol=1e-7, btol=1e-7, maxiter=200)[0]
