"""Triangle = (square − diagonal) / 2, on a row that is small enough to see."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from fm_core.models.definitions import FM
from fm_core.models.trainer import model_from

MOST_FEATURES, LARGEST = 8, 9.0


class Tiles(NamedTuple):
    """The products aᵢaⱼ of one factor, where aᵢ is vᵢ times xᵢ, added up in three ways."""

    a: np.ndarray
    triangle: float
    square: float
    diagonal: float

    @property
    def trick(self) -> float:
        return (self.square - self.diagonal) / 2


def example() -> pd.DataFrame:
    return pd.DataFrame({"x": [1, 1, 0.5, 2], "v1": [3, 2, 2, 2.0], "v2": [1, -2, 4, 1.0]})


def usable(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """x and V from a typed table. An empty cell counts as 0."""
    numbers = table.head(MOST_FEATURES).to_numpy(float)
    numbers = np.nan_to_num(numbers).clip(-LARGEST, LARGEST).round(1)
    return numbers[:, 0], numbers[:, 1:]


def tiles(x: np.ndarray, V: np.ndarray, factor: int) -> Tiles:
    a = V[:, factor] * x
    triangle = np.triu(np.outer(a, a), 1).sum()  # every pair, visited
    return Tiles(a, float(triangle), float(a.sum() ** 2), float((a**2).sum()))


def by_definition(x: np.ndarray, V: np.ndarray) -> list[float]:
    """One term for each pair of active features."""
    terms = FM(0, np.zeros(len(x)), V).terms(x)
    return [float(value) for features, value in terms.items() if len(features) == 2]


def by_kernel(x: np.ndarray, V: np.ndarray) -> float:
    """The same sum, from the compiled code that trains every model of the course."""
    return float(model_from(FM(0, np.zeros(len(x)), V)).scores(csr_matrix(x[None]))[0])
