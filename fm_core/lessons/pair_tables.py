"""Tables with one field down the side and one along the top, so that every cell is a pair."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order
from scipy.special import expit

from fm_core.data import papers
from fm_core.data.datasets import Task
from fm_core.data.planted import plant
from fm_core.models.definitions import Linear
from fm_core.models.model import Kind, Model
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

Cell = tuple[int, int]  # row, column

SEEDS = range(20)
# A tiny table is repeated within an epoch, as each epoch costs a call from Python.
_EPOCHS, _ROWS_AN_EPOCH, _LEARNING_RATE = 8, 600, 0.4


@dataclass(frozen=True, eq=False)
class PairTable:
    rows: list[str]
    columns: list[str]
    values: np.ndarray  # a rating or a click rate; NaN where nobody knows
    counts: np.ndarray  # how many observations of each cell the models get
    task: Task

    @property
    def cells(self) -> list[Cell]:
        return [(r, c) for r in range(len(self.rows)) for c in range(len(self.columns))]

    @property
    def seen(self) -> list[Cell]:
        return [cell for cell in self.cells if self.counts[cell]]

    @property
    def unseen(self) -> list[Cell]:
        return [cell for cell in self.cells if not self.counts[cell]]

    def name(self, cell: Cell) -> str:
        return f"{self.rows[cell[0]]}–{self.columns[cell[1]]}"

    def hiding(self, cells: list[Cell]) -> "PairTable":
        counts = self.counts.copy()
        for cell in cells:
            counts[cell] = 0
        return replace(self, counts=counts)

    def design_matrix(self) -> csr_matrix:
        """One row for each cell: a one-hot for its row, then a one-hot for its column."""
        features = (np.array(self.cells) + [0, len(self.rows)]).ravel()
        return csr_matrix((np.ones(len(features)), features, np.arange(0, len(features) + 1, 2)))

    def fit(
        self, kind: Kind, k: int, l2: float, seeds: range = SEEDS, linear_terms: bool = True
    ) -> list[Model]:
        """One model for each seed. A cell is one row, weighted by its count."""
        seen = np.flatnonzero(self.counts)
        cells = np.tile(seen, max(1, _ROWS_AN_EPOCH // len(seen)))
        rows = Examples(self.design_matrix(), self.values.ravel(), self.counts.ravel()).subset(
            cells
        )
        settings = Settings(
            kind, self.task, k, _LEARNING_RATE, l2, linear_terms=linear_terms, clip=False
        )
        return [train(Trainer(settings, rows, None, seed), _EPOCHS).trainer.model for seed in seeds]

    def predictions(self, models: list[Model]) -> np.ndarray:
        """One filled-in table for each model."""
        X = self.design_matrix()
        return np.reshape([model.predict(X) for model in models], (-1, *self.values.shape))

    def terms(self, model: Linear, cell: Cell) -> list[float]:
        """w₀, the row's weight, the column's weight and the pair's weight."""
        x = np.zeros(len(model.w))
        x[[cell[0], len(self.rows) + cell[1]]] = 1
        return [float(term) for term in model.terms(x).values()]

    def chain(self, cell: Cell) -> list[Cell]:
        """A shortest chain of seen cells from this cell's row to its column; empty if none."""
        X, n_rows = self.design_matrix()[np.flatnonzero(self.counts)], len(self.rows)
        _, came_from = breadth_first_order(X.T @ X, cell[0])
        links, feature = [], n_rows + cell[1]
        while (previous := int(came_from[feature])) >= 0:
            links.append((min(feature, previous), max(feature, previous) - n_rows))
            feature = previous
        return links[::-1]


def click_table() -> PairTable:
    clicks, non_clicks = papers.click_counts()[["clicks", "non_clicks"]].to_numpy().T
    shown = (clicks + non_clicks).reshape(len(papers.PUBLISHERS), -1)
    rates = clicks.reshape(shown.shape) / np.where(shown, shown, np.nan)
    return PairTable(papers.PUBLISHERS, papers.ADVERTISERS, rates, shown, "classification")


def rating_table() -> PairTable:
    stars = papers.film_ratings().pivot(index="user", columns="film", values="rating")[papers.FILMS]
    counts = stars.notna().to_numpy(int)
    return PairTable(list(stars.index), papers.FILMS, stars.to_numpy(), counts, "regression")


def click_chance(terms: list[float]) -> float:
    return float(expit(sum(terms)))


class Completion(NamedTuple):
    table: PairTable
    filled: dict[str, np.ndarray]  # each model's prediction of every cell
    misses: dict[str, float]  # each model's RMSE on the hidden cells
    n_support_vectors: int
    n_fm_parameters: int


def planted_table(size: int, hidden_share: float, seed: int) -> PairTable:
    """Drawn from an FM with two factors. Alike rows are adjacent, so that the pattern shows."""
    random = np.random.default_rng(seed)
    world = plant((size, size), random, rank=2, linear_share=0.1)
    angles = np.arctan2(*world.truth.V[:, 0].T).reshape(2, size)
    codes = np.stack(np.meshgrid(*angles.argsort(), indexing="ij"), axis=-1).reshape(-1, 2)
    values = world.draw_targets(codes, 0.1, random).reshape(size, size)
    seen = random.permutation(size * size).reshape(size, size) >= hidden_share * size * size
    names = [str(number + 1) for number in range(size)]
    return PairTable(names, names, values, seen.astype(int), "regression")


def complete(table: PairTable, seed: int) -> Completion:
    """Let each model fill in the hidden cells."""
    from sklearn.svm import SVR  # slow to import, and needed only here

    X, seen = table.design_matrix().toarray(), table.counts > 0
    svm = SVR(kernel="poly", degree=2, gamma=1, coef0=1).fit(X[seen.ravel()], table.values[seen])
    kinds: tuple[Kind, ...] = ("Linear", "Poly2", "FM")
    models = [table.fit(kind, 2, 0.02, range(seed, seed + 1))[0] for kind in kinds]
    linear, poly2, fm = table.predictions(models)
    filled = {"Linear": linear, "Poly2": poly2, "SVM": svm.predict(X).reshape(seen.shape), "FM": fm}
    misses = {
        name: float(np.sqrt(np.mean((guess - table.values)[~seen] ** 2)))
        for name, guess in filled.items()
    }
    w0, w, V = models[-1].weights[:3]
    return Completion(table, filled, misses, len(svm.support_), w0.size + w.size + V.size)
