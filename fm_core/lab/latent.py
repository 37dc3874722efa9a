"""The vectors that an FM or FFM learns, field by field, and what can be read from them."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from fm_core.data.datasets import Dataset
from fm_core.models.estimators import ESTIMATORS
from fm_core.models.stopping import OnEpoch

MOST_ROWS = 200_000  # a longer table is sampled
MOST_FEATURES = 1000  # of one field; the rarest are trained but not kept
ROWS_FOR_STRENGTH = 5000


@dataclass(frozen=True, eq=False)
class Vectors:
    """One field's features, the commonest first."""

    field: str
    about: pd.DataFrame  # name, rows (how many it is active in), bias, and any further facts
    V: np.ndarray  # features × k or, from an FFM, features × fields × k
    X: csr_matrix  # the training rows, in this field's columns

    @property
    def names(self) -> list[str]:
        return self.about["name"].tolist()

    @property
    def lengths(self) -> np.ndarray:
        return np.linalg.norm(self.V, axis=-1)

    def first(self, n: int) -> "Vectors":
        return replace(self, about=self.about[:n], V=self.V[:n], X=self.X[:, :n])


def learn_vectors(
    data: Dataset,
    kind: Literal["FM", "FFM"] = "FM",
    on_epoch: OnEpoch = None,
    most_rows: int = MOST_ROWS,
    **settings: Any,
) -> dict[str, Vectors]:
    """Fit an estimator with these settings, and sort what it learnt by field."""
    rows = np.sort(np.random.default_rng(0).permutation(len(data.y))[:most_rows])
    table = data.table.iloc[rows]
    settings.setdefault("random_state", 0)
    model = ESTIMATORS[kind, data.task](roles=data.roles, **settings)
    model.fit(table, data.y[rows], on_epoch=on_epoch)
    encoder: Any = model.encoder_
    equation: Any = model.equation()
    X = encoder.transform(table)
    about = pd.DataFrame({"name": encoder.labels_, "rows": X.getnnz(axis=0), "bias": equation.w})
    learnt = {}
    for position, field in enumerate(encoder.field_names_):
        kept = about[encoder.fields_ == position].nlargest(MOST_FEATURES, "rows", keep="first")
        kept = kept.sort_values("rows", ascending=False, kind="stable")
        columns = kept.index.to_numpy()
        learnt[field] = Vectors(
            field, kept.reset_index(drop=True), equation.V[columns], X[:, columns]
        )
    return learnt


def similarities(vectors: Vectors, chosen: int) -> pd.DataFrame:
    """Every other feature against the chosen one: dot = cosine × both lengths."""
    directions = normalize(vectors.V)
    table = vectors.about.assign(
        cosine=directions @ directions[chosen],
        length=vectors.lengths,
        dot=vectors.V @ vectors.V[chosen],
    )
    return table.drop(index=chosen)


def taste(films: Vectors, users: Vectors) -> np.ndarray:
    """For each film, the standard deviation over users of ⟨v_user, v_film⟩."""
    return (users.V @ films.V.T).std(axis=0)


def pair_weights(down: Vectors, across: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """A block of W = VVᵀ, and for each cell the number of training rows that hold its pair."""
    weights = down.V @ across.V.T
    if down.field == across.field:
        np.fill_diagonal(weights, np.nan)  # a feature is never paired with itself
    together = down.X.astype(bool).T.astype(int) @ across.X.astype(bool).astype(int)
    return weights, together.toarray()


def field_strengths(learnt: dict[str, Vectors]) -> pd.DataFrame:
    """How much an FFM's terms for each two fields vary from row to row: a standard deviation.

    Each field's average vector is taken out first, since a term with it is only a bias in disguise.
    """
    fields = list(learnt.values())
    rows = slice(None, None, max(1, fields[0].X.shape[0] // ROWS_FOR_STRENGTH))
    samples = [field.X[rows] for field in fields]

    def shown(own: int, other: int) -> np.ndarray:
        sums = samples[own] @ fields[own].V[:, other]
        return sums - sums.mean(axis=0)

    strengths = np.full((len(fields), len(fields)), np.nan)
    for a, b in combinations(range(len(fields)), 2):
        strengths[a, b] = strengths[b, a] = (shown(a, b) * shown(b, a)).sum(axis=1).std()
    return pd.DataFrame(strengths, list(learnt), list(learnt))


def faces(learnt: dict[str, Vectors], field: str, chosen: int) -> pd.DataFrame:
    """An FFM feature's vector for each other field, and its highest and lowest pair there."""
    own, lines = list(learnt).index(field), {}
    for position, other in enumerate(learnt.values()):
        if position != own:
            vector = learnt[field].V[chosen, position]
            weights = other.V[:, own] @ vector
            high, low = weights.argmax(), weights.argmin()
            lines[other.field] = (
                *(position, vector),
                *(other.names[high], weights[high], other.names[low], weights[low]),
            )
    columns = ["position", "vector", "highest", "highest_weight", "lowest", "lowest_weight"]
    return pd.DataFrame(lines.values(), list(lines), columns)
