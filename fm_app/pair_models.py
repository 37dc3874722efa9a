"""What the lessons on unseen pairs, the FM equation and linear time compute once for everyone."""

from typing import NamedTuple

import numpy as np

from fm_app.shared import shared
from fm_core.lessons import low_rank, pair_tables, timing
from fm_core.lessons.pair_tables import Cell
from fm_core.models.definitions import Linear
from fm_core.models.model import Kind

CLICKS, RATINGS = pair_tables.click_table(), pair_tables.rating_table()
PLANTED_SIZE = 20


class Fitted(NamedTuple):
    model: Linear  # the first seed's
    predictions: np.ndarray  # seed × row × column


@shared(max_entries=128)
def clicks(hidden: tuple[Cell, ...], kind: Kind, k: int, l2: float) -> Fitted:
    table = CLICKS.hiding(list(hidden))
    models = table.fit(kind, k, l2, pair_tables.SEEDS if kind == "FM" else range(1))
    return Fitted(models[0].equation(), table.predictions(models))


@shared(max_entries=128)
def ratings(hidden: tuple[Cell, ...], l2: float, biases: bool) -> Fitted:
    models = RATINGS.hiding(list(hidden)).fit("FM", 2, l2, linear_terms=biases)
    return Fitted(models[0].equation(), RATINGS.predictions(models))


@shared(max_entries=64)
def completion(hidden_share: float, seed: int) -> pair_tables.Completion:
    return pair_tables.complete(pair_tables.planted_table(PLANTED_SIZE, hidden_share, seed), seed)


@shared(max_entries=40)
def rank_sweep(patterned: bool, seed: int) -> tuple[low_rank.Target, list[low_rank.Fit]]:
    target = low_rank.draw_target(patterned, seed)
    return target, [low_rank.fit(target, k, seed) for k in low_rank.K_VALUES]


@shared(max_entries=len(timing.K_VALUES) * len(timing.M_VALUES))
def race(k: int, m: int) -> np.ndarray:
    return timing.race(k, m)


def warm_up() -> None:
    completion(0.5, 1)
    for k in timing.K_VALUES:
        for m in timing.M_VALUES:
            race(k, m)
