"""One number, two encodings: a made-up drinks stall whose sales depend on the temperature."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, hstack

from fm_core.data.columns import one_hot
from fm_core.models.model import Model
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

DRINKS = ["Lemonade", "Cocoa"]
HOTTEST = 40  # temperatures run from 0 up to this
NOISE = 5.0  # in cups
GRID = np.arange(0.125, HOTTEST, 0.25)  # where the fits are drawn and judged
_ROWS_AN_EPOCH, _EPOCHS = 1000, 30


class Story(NamedTuple):
    bend: float
    rows: int
    width: int


STORIES = {
    "A steady trend": Story(bend=0.0, rows=200, width=10),
    "A sweet spot": Story(bend=1.0, rows=200, width=10),
    "Few rows, thin bins": Story(bend=0.3, rows=20, width=2),
}


@dataclass(frozen=True)
class Encoding:
    """Bins of a given width or, with no width, a dummy field."""

    bin_width: int | None = None

    @property
    def features(self) -> list[str]:
        return [str(low) for low in range(0, HOTTEST, self.bin_width)] if self.bin_width else ["T"]

    def feature_and_value(self, degrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.bin_width:  # the number picks the feature, and x is 1
            return (degrees // self.bin_width).astype(int), np.ones(len(degrees))
        return np.zeros(len(degrees), int), degrees  # one feature, and x is the number

    def entry(self, degrees: float) -> tuple[int, float]:
        (feature,), (value,) = self.feature_and_value(np.array([degrees]))
        return int(feature), float(value)

    def token(self, degrees: float) -> str:
        feature, value = self.entry(degrees)
        return f"T:{self.features[feature]}:{value:g}"

    def rows(self, drink: np.ndarray, degrees: np.ndarray) -> csr_matrix:
        feature, value = self.feature_and_value(degrees)
        blocks = [one_hot(drink, len(DRINKS)), one_hot(feature, len(self.features), value)]
        return hstack(blocks, format="csr")


def true_sales(drink: np.ndarray, degrees: np.ndarray, bend: float) -> np.ndarray:
    """Straight lines at `bend` 0. At 1, each drink has a temperature at which it sells best."""
    lemonade = drink == 0
    straight = np.where(lemonade, 12 + degrees, 52 - degrees)
    peaked = 12 + 40 * np.exp(-(((degrees - np.where(lemonade, 25, 13)) / 9) ** 2))
    return (1 - bend) * straight + bend * peaked


class Days(NamedTuple):
    drink: np.ndarray
    degrees: np.ndarray
    cups: np.ndarray


def draw_days(n_rows: int, bend: float, seed: int) -> Days:
    random = np.random.default_rng(seed)
    drink, degrees = np.arange(n_rows) % len(DRINKS), random.uniform(0, HOTTEST, n_rows)
    return Days(drink, degrees, true_sales(drink, degrees, bend) + random.normal(0, NOISE, n_rows))


@dataclass(frozen=True, eq=False)
class Fit:
    encoding: Encoding
    model: Model
    curves: np.ndarray  # drinks × GRID

    def error(self, bend: float) -> float:
        """The RMSE against the true curves, in cups."""
        return float(np.sqrt(np.mean((self.curves - true_curves(bend)) ** 2)))

    def parts(self, drink: int, degrees: float) -> tuple[float, float, float]:
        """A prediction is the first part, plus the second times the temperature's x."""
        equation, (feature, _) = self.model.equation(), self.encoding.entry(degrees)
        t = len(DRINKS) + feature
        x = self.encoding.rows(np.array([drink]), np.array([degrees])).toarray()[0]
        weight = equation.w[t] + equation.pair_weight(drink, t)
        return equation.w0 + equation.w[drink], weight, equation.score(x)


def _every_case() -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(np.arange(len(DRINKS)), len(GRID)), np.tile(GRID, len(DRINKS))


def true_curves(bend: float) -> np.ndarray:
    return true_sales(*_every_case(), bend).reshape(len(DRINKS), -1)


def fit(encoding: Encoding, days: Days, seed: int) -> Fit:
    """An FFM with the fields drink and temperature. Any number of days gets as many steps."""
    rows = Examples(encoding.rows(days.drink, days.degrees), days.cups)
    repeated = rows.subset(np.arange(_ROWS_AN_EPOCH) % len(days.cups))
    fields = np.repeat([0, 1], [len(DRINKS), len(encoding.features)])
    settings = Settings("FFM", n_factors=2, learning_rate=0.2, l2=0.0001, clip=False)
    model = train(Trainer(settings, repeated, fields, seed), _EPOCHS).trainer.model
    curves = model.predict(encoding.rows(*_every_case()))
    return Fit(encoding, model, curves.reshape(len(DRINKS), -1))
