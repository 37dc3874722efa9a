"""Data drawn from a model that we chose, so that what is learnt can be held against the truth."""

from dataclasses import dataclass
from itertools import combinations
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from scipy.special import expit

from fm_core.data.datasets import Task
from fm_core.models.definitions import FFM

LOGIT_SCALE = 2.0  # spreads click probabilities over most of 0 to 1


@dataclass(frozen=True, eq=False)
class Planted:
    """A world of one-hot fields. A row is given as `codes`: one value's number for each field."""

    sizes: tuple[int, ...]
    truth: FFM  # with no field dependence it is an FM: V[i, f] is the same for every f
    task: Task

    def draw_codes(self, n_rows: int, random: np.random.Generator, skew: float = 0) -> np.ndarray:
        """With `skew`, the value at place r is drawn in proportion to r ** -skew."""
        chances = [np.arange(1.0, size + 1) ** -skew for size in self.sizes]
        return np.column_stack([random.choice(len(p), n_rows, p=p / p.sum()) for p in chances])

    def draw_targets(
        self, codes: np.ndarray, noise: float, random: np.random.Generator
    ) -> np.ndarray:
        """The true score plus normal noise; for classification, a coin weighted by its sigmoid."""
        scores = self.scores(codes) + noise * random.standard_normal(len(codes))
        if self.task == "regression":
            return scores
        return (random.random(len(codes)) < expit(scores)).astype(float)

    def scores(self, codes: np.ndarray) -> np.ndarray:
        features, V = self._features(codes), self.truth.V
        scores = self.truth.w0 + self.truth.w[features].sum(axis=1)
        for a, b in combinations(range(len(self.sizes)), 2):
            scores += np.einsum("rk,rk->r", V[features[:, a], b], V[features[:, b], a])
        return scores

    def matrix(self, codes: np.ndarray) -> csr_matrix:
        row_starts = np.arange(len(codes) + 1) * len(self.sizes)
        entries = (np.ones(codes.size, np.float32), self._features(codes).ravel(), row_starts)
        return csr_matrix(entries, shape=(len(codes), sum(self.sizes)))

    def table(self, codes: np.ndarray) -> pd.DataFrame:
        """Fields A, B, … with values A1, A2, …, which encode to the same columns as `matrix`."""
        names = [ascii_uppercase[f % 26] * (f // 26 + 1) for f in range(len(self.sizes))]
        return pd.DataFrame(
            {
                name: pd.Categorical.from_codes(column, [f"{name}{i + 1}" for i in range(size)])
                for name, size, column in zip(names, self.sizes, codes.T, strict=True)
            }
        )

    def _features(self, codes: np.ndarray) -> np.ndarray:
        return codes + np.cumsum([0, *self.sizes[:-1]])


def plant(
    sizes: tuple[int, ...],
    random: np.random.Generator,
    rank: int = 2,
    field_dependence: float = 0.0,
    linear_share: float = 0.2,
    task: Task = "regression",
) -> Planted:
    """Scores have a variance of about 1, and `linear_share` of it comes from the linear terms.

    `field_dependence` runs from 0 (a feature shows every field the same vector, as in FM) to 1
    (its vectors for different fields are unrelated).
    """
    n_features, n_fields = sum(sizes), len(sizes)
    shared = random.standard_normal((n_features, 1, rank))
    own = random.standard_normal((n_features, n_fields, rank))
    V = np.sqrt(1 - field_dependence) * shared + np.sqrt(field_dependence) * own
    w = random.standard_normal(n_features)

    scale = LOGIT_SCALE if task == "classification" else 1.0
    n_pairs = n_fields * (n_fields - 1) / 2
    V *= np.sqrt(scale) * ((1 - linear_share) / (n_pairs * rank)) ** 0.25
    w *= scale * np.sqrt(linear_share / n_fields)
    return Planted(sizes, FFM(0.0, w, V, np.repeat(np.arange(n_fields), sizes)), task)
