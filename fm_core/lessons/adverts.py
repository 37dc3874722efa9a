"""A made-up advertising log around the FFM paper's row, and an FM and an FFM fitted to it."""

from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fm_core.data.papers import ADVERTISERS, PUBLISHERS
from fm_core.data.planted import Planted
from fm_core.models.definitions import FFM, FM
from fm_core.models.model import Kind
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

FIELDS = {
    "Publisher": PUBLISHERS,
    "Advertiser": ADVERTISERS,
    "Gender": ["Male", "Female"],
    "Device": ["Phone", "Laptop"],
    "Time": ["Day", "Night"],
}
# Each pair of fields matches for a reason of its own. A feature has one number for each field,
# and two features go well together when the numbers that they keep for each other agree in sign.
_TRAITS = {
    "ESPN": (0, 1.0, 0.9, 0.6, -0.7),
    "Vogue": (0, -1.3, -0.5, 0.4, 0.3),
    "NBC": (0, 0.3, -0.4, -1.0, 0.4),
    "Nike": (0.9, 0, -0.8, 0.7, 0.4),
    "Gucci": (-1.3, 0, 0.5, -0.3, -0.9),
    "Adidas": (0.4, 0, 0.3, -0.4, 0.5),
    "Male": (0.8, 0.8, 0, -0.6, 0.6),
    "Female": (-0.8, -0.8, 0, 0.6, -0.6),
    "Phone": (0.7, 0.7, 0.7, 0, 0.7),
    "Laptop": (-0.7, -0.7, -0.7, 0, -0.7),
    "Day": (0.7, 0.7, 0.7, 0.7, 0),
    "Night": (-0.7, -0.7, -0.7, -0.7, 0),
}
_EPOCHS, _START_SCALE = 300, 0.3


@dataclass(frozen=True)
class AdvertLog:
    """Every possible row of the first `n_fields` fields, each with its true click rate."""

    n_fields: int

    @property
    def fields(self) -> list[str]:
        return list(FIELDS)[: self.n_fields]

    @property
    def features(self) -> list[str]:
        return [feature for field in self.fields for feature in FIELDS[field]]

    @property
    def letters(self) -> list[str]:
        return [field[0] for field in self.fields]

    @property
    def field_of(self) -> list[int]:
        return [g for g, field in enumerate(self.fields) for _ in FIELDS[field]]

    @property
    def truth(self) -> Planted:
        sizes = tuple(len(FIELDS[field]) for field in self.fields)
        V = np.array([_TRAITS[name][: self.n_fields] for name in self.features])[:, :, None]
        field = np.array(self.field_of)
        return Planted(sizes, FFM(-0.5, np.zeros(len(V)), V, field), "classification")

    def row(self, active: list[str]) -> np.ndarray:
        return np.isin(self.features, active).astype(float)

    def click_rate(self, x: np.ndarray) -> float:
        return click_chance(self.truth.truth, x)

    def fit(self, kind: Kind, k: int, seed: int = 0) -> "Fit":
        """For one seed, FM and FFM start from the same vectors and meet the rows in one order."""
        world = self.truth
        codes = np.array(list(product(*map(range, world.sizes))))
        rows = Examples(world.matrix(codes), expit(world.scores(codes)))
        settings = Settings(kind, "classification", k, learning_rate=0.05, l2=0.002, solver="sgd")
        trainer = Trainer(settings, rows, world.truth.field, seed)
        trainer.random = np.random.default_rng(seed)
        start = trainer.random.normal(0, _START_SCALE, (len(self.features), 1, k))
        trainer.model.weights.V[:] = start
        model = train(trainer, _EPOCHS).trainer.model
        equation = model.equation()
        assert isinstance(equation, FM | FFM)
        return Fit(equation, float(np.abs(model.predict(rows.X) - rows.y).mean()))


class Fit(NamedTuple):
    model: FM | FFM
    miss: float  # the mean distance from the true click rates


def click_chance(model: FM | FFM, x: np.ndarray) -> float:
    return float(expit(model.score(x)))


def pairs_in(x: np.ndarray) -> list[tuple[int, int]]:
    return list(combinations(np.flatnonzero(x).tolist(), 2))


def slot(model: FM | FFM, i: int, j: int) -> tuple[int, ...]:
    """Where in V the vector is that feature i shows to feature j."""
    return (i, int(model.field[j])) if isinstance(model, FFM) else (i,)


def strengthen(model: FM | FFM, i: int, j: int, amount: float) -> FM | FFM:
    """Add `amount` to one pair's weight, by the shortest move of the vector that i shows to j."""
    V, partner = model.V.copy(), model.V[slot(model, j, i)]
    V[slot(model, i, j)] += amount * partner / (partner @ partner)
    return replace(model, V=V)


def weight_changes(
    model: FM | FFM, i: int, j: int, amount: float, partners: list[int]
) -> list[float]:
    """What `strengthen` does to the weights of i with each of `partners`."""
    after = strengthen(model, i, j, amount)
    return [float(after.pair_weight(i, p) - model.pair_weight(i, p)) for p in partners]


class Cost(NamedTuple):
    stored: int  # numbers in V
    read: int  # numbers of V that one row uses


def costs(n: int, f: int, k: int) -> dict[Kind, Cost]:
    """For rows with one active feature in each field, so that m = f."""
    return {"FM": Cost(n * k, f * k), "FFM": Cost(n * f * k, f * (f - 1) * k)}
