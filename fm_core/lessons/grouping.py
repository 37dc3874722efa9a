"""The same features, grouped into fields in different ways, and an FFM fitted to each grouping."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fm_core.data.papers import ADVERTISERS, PUBLISHERS
from fm_core.data.planted import plant
from fm_core.lessons.temperature import Encoding
from fm_core.models.definitions import FFM, FM
from fm_core.models.model import Kind
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

COLUMNS = {
    "Publisher": PUBLISHERS,
    "Advertiser": ADVERTISERS,
    "Gender": ["Male", "Female"],
    "Maker": ["Apple", "Samsung", "Google"],
}
FEATURES = [feature for features in COLUMNS.values() for feature in features]
N_FACTORS = 2
_REPEATS, _EPOCHS = 20, 30


class Field(NamedTuple):
    code: str  # its name in a libffm line
    title: str
    features: tuple[str, ...]


@dataclass(frozen=True)
class Grouping:
    fields: tuple[Field, ...]

    def field_of(self, feature: str) -> int:
        return next(g for g, field in enumerate(self.fields) if feature in field.features)

    @property
    def numbers(self) -> np.ndarray:
        """The field of each of `FEATURES`: all that an FFM is told about the grouping."""
        return np.array([self.field_of(feature) for feature in FEATURES])

    def tokens(self, row: Collection[str]) -> list[str]:
        """A row in the libffm format, with names where the file has numbers."""
        return [f"{self.fields[self.field_of(feature)].code}:{feature}:1" for feature in row]

    def can_meet(self, feature: str, field: int) -> bool:
        """Does any row use this vector? Two values of one column never share a row."""
        column = next(features for features in COLUMNS.values() if feature in features)
        return not set(self.fields[field].features) <= set(column)

    def vectors_used(self, row: Collection[str]) -> set[tuple[str, int]]:
        """(feature, field) for every vector that the row's pairs look up."""
        return {(own, self.field_of(other)) for own, other in permutations(row, 2)}


def group(merged: Collection[str] = (), split_makers: bool = False) -> Grouping:
    """A field for each column, but `merged` columns share one, and each maker may get its own."""
    together = [column for column in COLUMNS if column in merged]
    fields = []
    for column, features in COLUMNS.items():
        if len(together) > 1 and column in together:
            if column == together[0]:
                code = "".join(name[0] for name in together)
                members = tuple(feature for name in together for feature in COLUMNS[name])
                fields.append(Field(code, " + ".join(together), members))
        elif column == "Maker" and split_makers:
            fields += [Field(f"M{i + 1}", f"M{i + 1}", (name,)) for i, name in enumerate(features)]
        else:
            fields.append(Field(column[0], column, tuple(features)))
    return Grouping(tuple(fields))


def encode(row: Collection[str]) -> np.ndarray:
    return np.isin(FEATURES, list(row)).astype(float)


def with_temperature(
    grouping: Grouping, row: Collection[str], encoding: Encoding, degrees: float
) -> tuple[np.ndarray, np.ndarray]:
    """The row's x and each feature's field, with the temperature as one more field."""
    block, (feature, value) = np.zeros(len(encoding.features)), encoding.entry(degrees)
    block[feature] = value
    fields = [*grouping.numbers, *[len(grouping.fields)] * len(block)]
    return np.concatenate([encode(row), block]), np.array(fields)


class Fit(NamedTuple):
    model: FM | FFM
    miss: float  # the mean distance from the log's true click rates

    def click_chance(self, row: Collection[str]) -> float:
        return float(expit(self.model.score(encode(row))))


def fit(kind: Kind, grouping: Grouping, seed: int = 0) -> Fit:
    """Fit a made-up log in which each pair of columns goes together for a reason of its own."""
    sizes = tuple(map(len, COLUMNS.values()))
    random = np.random.default_rng(seed)
    world = plant(sizes, random, N_FACTORS, field_dependence=1, task="classification")
    codes = np.array(list(product(*map(range, sizes))) * _REPEATS)
    rows = Examples(world.matrix(codes), expit(world.scores(codes)))
    settings = Settings(kind, "classification", N_FACTORS, 0.1, l2=0.0005, solver="sgd")
    model = train(Trainer(settings, rows, grouping.numbers, seed), _EPOCHS).trainer.model
    equation = model.equation()
    assert isinstance(equation, FM | FFM)
    return Fit(equation, float(np.abs(model.predict(rows.X) - rows.y).mean()))
