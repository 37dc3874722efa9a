"""The four models as their papers write them: slow, exact, and one term at a time.

They differ only in the weight that a pair of features gets.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Linear:
    w0: float
    w: np.ndarray  # n weights

    def terms(self, x: np.ndarray) -> dict[tuple[int, ...], float]:
        """Every term of the score, under the features that it involves."""
        active = np.flatnonzero(x).tolist()  # a term with a zero in it is zero
        terms: dict[tuple[int, ...], float] = {(): self.w0}
        for i in active:
            terms[i,] = self.w[i] * x[i]
        for i, j in combinations(active, 2):
            terms[i, j] = self.pair_weight(i, j) * x[i] * x[j]
        return terms

    def score(self, x: np.ndarray) -> float:
        return float(sum(self.terms(x).values()))

    def pair_weight(self, i: int, j: int) -> float:
        """Pairs count for nothing."""
        return 0.0


@dataclass(frozen=True, eq=False)
class Poly2(Linear):
    W: Any  # n × n, symmetric; sparse after training

    def pair_weight(self, i: int, j: int) -> float:
        """Each pair has a weight of its own."""
        return self.W[i, j]


@dataclass(frozen=True, eq=False)
class FM(Linear):
    V: np.ndarray  # n × k

    def pair_weight(self, i: int, j: int) -> float:
        """Each feature has one vector, which it shows to every other feature."""
        return self.V[i] @ self.V[j]


@dataclass(frozen=True, eq=False)
class FFM(Linear):
    V: np.ndarray  # n × f × k
    field: np.ndarray  # the field of each feature

    def pair_weight(self, i: int, j: int) -> float:
        """Each feature picks the vector that it keeps for the other's field."""
        return self.V[i, self.field[j]] @ self.V[j, self.field[i]]


def explain_terms(
    model: Linear, x: np.ndarray, features: list[str], fields: list[str]
) -> list[tuple[str, float]]:
    """The terms of one row under readable names, such as `v[ESPN, A]·v[Nike, P]`."""

    def name(term: tuple[int, ...]) -> str:
        names = [features[i] for i in term]
        if len(term) < 2 or isinstance(model, Poly2):
            return f"w[{', '.join(names)}]" if term else "w0"
        if isinstance(model, FFM):
            others = (fields[model.field[j]] for j in reversed(term))
            names = [f"{own}, {other}" for own, other in zip(names, others, strict=True)]
        return f"v[{names[0]}]·v[{names[1]}]"

    has_pairs = type(model) is not Linear
    terms = model.terms(x).items()
    return [(name(term), float(value)) for term, value in terms if has_pairs or len(term) < 2]
