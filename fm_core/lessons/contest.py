"""A fair contest of the four models: tuned alike on validation rows, scored on test rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fm_core.data.datasets import Dataset
from fm_core.data.encoding import TableEncoder
from fm_core.data.planted import plant
from fm_core.models.model import KINDS, Kind
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

L2_VALUES = (0.003, 0.03, 0.15)
K_VALUES = (2, 8)
MOST_EPOCHS, PATIENCE = 40, 3
N_FIELDS, N_TRAINING_ROWS, NOISE = 4, 2000, 0.5


class Split(NamedTuple):
    train: Examples
    validation: Examples
    test: Examples
    fields: np.ndarray


class Entry(NamedTuple):
    """A model's test error, and the settings that the validation rows chose for it."""

    rmse: float
    k: int
    l2: float
    epochs: int


Result = dict[Kind, Entry]


@dataclass(frozen=True)
class World:
    """Planted data. The rows are always as many, so more values in a field make them sparser."""

    n_values: int
    field_dependence: float
    rank: int = 2

    def split(self, seed: int) -> Split:
        random = np.random.default_rng(seed)
        truth = plant((self.n_values,) * N_FIELDS, random, self.rank, self.field_dependence)

        def draw(n_rows: int) -> Examples:
            codes = truth.draw_codes(n_rows, random)
            return Examples(truth.matrix(codes), truth.draw_targets(codes, NOISE, random))

        return Split(draw(N_TRAINING_ROWS), draw(500), draw(2000), truth.truth.field)
