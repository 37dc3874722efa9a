"""Data small enough to see whole: every possible row is one cell of a grid."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from scipy.special import expit

from fm_core.data import papers
from fm_core.data.datasets import Task
from fm_core.data.encoding import TableEncoder
from fm_core.data.planted import Planted, plant
from fm_core.models.model import Model
from fm_core.models.trainer import Examples

Source = Literal["planted", "films", "clicks"]

VALUES: dict[Source, dict[str, list[str]]] = {
    "planted": {
        field: [f"{field[0].upper()}{number + 1}" for number in range(size)]
        for field, size in [("user", 12), ("item", 12), ("context", 4)]
    },
    "films": {"user": ["Alice", "Bob", "Charlie"], "film": papers.FILMS},
    "clicks": {"publisher": papers.PUBLISHERS, "advertiser": papers.ADVERTISERS},
}
HELD_OUT_ROWS = 300  # of planted data, for validation and as many again for the test
LIKED = 4  # stars, when the film ratings are classified


@dataclass(frozen=True)
class Recipe:
    source: Source = "planted"
    task: Task = "regression"
    rows: int = 300
    noise: float = 0.3
    sparsity: float = 0.6  # the share of the cells that training never sees
    rank: int = 2
    field_dependence: float = 0.0
    world: int = 0  # the seed of the planted truth and of its rows
    hidden: tuple[int, ...] = ()  # for a paper's table: the cells that become validation rows


class Grid(NamedTuple):
    """Every combination of the fields' values, the last field changing fastest."""

    table: pd.DataFrame
    X: csr_matrix
    fields: np.ndarray
    labels: list[str]

    def cell_name(self, cell: int) -> str:
        return "–".join(self.labels[feature] for feature in self.X[cell].indices)


class Sample(NamedTuple):
    cells: np.ndarray  # one for each row
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class Toy:
    grid: Grid
    truth: np.ndarray  # each cell's true value or chance, or the table's mean; NaN if unknown
    train: Sample
    validation: Sample
    test: Sample
    task: Task

    def examples(self, sample: Sample) -> Examples:
        return Examples(self.grid.X[sample.cells], sample.y)

    def table(self, sample: Sample) -> pd.DataFrame:
        return self.grid.table.iloc[sample.cells]

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores) if self.task == "classification" else scores

    def loss(self, model: Model, scores: np.ndarray, sample: Sample) -> float:
        """On a sample, given the model's score for every cell."""
        if not len(sample.y):
            return np.nan
        return model.loss_of(scores[sample.cells], sample.y, np.ones(len(sample.y)))

    def loss_of_truth(self, sample: Sample) -> float:
        """What noise alone costs. No model can expect to do better on new rows."""
        truth = self.truth[sample.cells]
        if self.task == "regression":
            return float(np.sqrt(np.mean((truth - sample.y) ** 2)))
        return float(-np.mean(np.log(np.where(sample.y == 1, truth, 1 - truth))))

    @property
    def held_out(self) -> np.ndarray:
        """A mask of the cells that hold no training row."""
        return np.bincount(self.train.cells, minlength=len(self.truth)) == 0


@cache
def grid_of(source: Source) -> Grid:
    values = VALUES[source]
    cells = pd.MultiIndex.from_product(list(values.values()), names=list(values))
    table = cells.to_frame(index=False).astype(
        {field: pd.CategoricalDtype(labels) for field, labels in values.items()}
    )
    encoder = TableEncoder("category").fit(table)
    return Grid(table, encoder.transform(table), encoder.fields_, encoder.labels_)


def make_toy(recipe: Recipe) -> Toy:
    return _planted(recipe) if recipe.source == "planted" else _from_paper(recipe)


def known_cells(source: Source) -> list[int]:
    """The cells of a paper's table that hold data."""
    return np.unique(_paper_rows(source).cells).tolist()


def _planted(recipe: Recipe) -> Toy:
    """Fewer rows are the first of more rows, and leave the held-out rows as they were."""
    sizes = tuple(map(len, VALUES["planted"].values()))
    random, *streams = np.random.default_rng(recipe.world).spawn(4)
    shuffled = random.permutation(np.prod(sizes))
    world = plant(sizes, random, recipe.rank, recipe.field_dependence, task=recipe.task)
    codes = _codes_with_alike_values_adjacent(world)

    def draw(cells: np.ndarray, n_rows: int, stream: np.random.Generator) -> Sample:
        rounds = range(-(-n_rows // len(cells)))  # each visits every cell, with fresh noise
        y = np.concatenate([world.draw_targets(codes[cells], recipe.noise, stream) for _ in rounds])
        return Sample(np.resize(cells, n_rows), y[:n_rows])

    seen, unseen = np.split(shuffled, [round((1 - recipe.sparsity) * len(shuffled))])
    scores = world.scores(codes)
    return Toy(
        grid_of("planted"),
        scores if recipe.task == "regression" else _chance(scores, recipe.noise),
        draw(seen, recipe.rows, streams[0]),
        draw(unseen[::2], HELD_OUT_ROWS, streams[1]),
        draw(unseen[1::2], HELD_OUT_ROWS, streams[2]),
        recipe.task,
    )


def _chance(scores: np.ndarray, noise: float) -> np.ndarray:
    """The sigmoid of score plus normal noise, averaged over the noise."""
    offsets, weights = np.polynomial.hermite_e.hermegauss(15)
    return expit(scores[:, None] + noise * offsets) @ weights / weights.sum()


def _codes_with_alike_values_adjacent(world: Planted) -> np.ndarray:
    """Numbering each field's values by their true vector's angle makes the pattern visible."""
    orders = []
    for field in range(len(world.sizes)):
        vectors = world.truth.V[world.truth.field == field, int(field == 0)]
        orders.append(np.argsort(np.arctan2(vectors[:, -1] + 1e-9, vectors[:, 0]), kind="stable"))
    return np.stack(np.meshgrid(*orders, indexing="ij"), axis=-1).reshape(-1, len(orders))


@cache
def _paper_rows(source: Source) -> Sample:
    if source == "films":
        rows, target = papers.film_ratings(), "rating"
    else:
        rows, target = papers.impressions(papers.click_counts()), "clicked"
    cells = pd.MultiIndex.from_frame(grid_of(source).table)
    found = cells.get_indexer(pd.MultiIndex.from_frame(rows[list(VALUES[source])]))
    return Sample(found, rows[target].to_numpy(float))


def _from_paper(recipe: Recipe) -> Toy:
    grid, (cells, y) = grid_of(recipe.source), _paper_rows(recipe.source)
    if recipe.source == "films" and recipe.task == "classification":
        y = (y >= LIKED).astype(float)
    truth = pd.Series(y).groupby(cells).mean().reindex(range(len(grid.table))).to_numpy()
    hidden = np.isin(cells, recipe.hidden)
    train, validation = (Sample(cells[rows], y[rows]) for rows in (~hidden, hidden))
    return Toy(grid, truth, train, validation, Sample(cells[:0], y[:0]), recipe.task)
