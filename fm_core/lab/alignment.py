"""Learnt vectors held against planted ones. Predictions fix them only up to a rotation."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import orthogonal_procrustes

from fm_core.data.planted import plant
from fm_core.models.trainer import Examples, Settings, Trainer

SIZES = (4, 4, 4)
NOISE = 0.3
N_STEPS = 40_000  # few rows get more epochs, so that every run has time to settle


class Recovery(NamedTuple):
    names: list[str]
    fields: np.ndarray
    truth: np.ndarray
    runs: list[np.ndarray]  # the learnt V for each seed


class Alignment(NamedTuple):
    V: np.ndarray  # turned to face the target
    degrees: float  # anticlockwise, after any mirroring in the first axis
    mirrored: bool


def recover(n_rows: int, seeds: tuple[int, ...], world_seed: int = 0) -> Recovery:
    """Plant vectors of two factors, draw rows from them, and train an FM once for each seed."""
    random = np.random.default_rng(world_seed)
    world = plant(SIZES, random, rank=2)
    codes = world.draw_codes(n_rows, random)
    rows = Examples(world.matrix(codes), world.draw_targets(codes, NOISE, random))
    fields, runs = world.truth.field, []
    for seed in seeds:
        trainer = Trainer(Settings(n_factors=2, learning_rate=0.2, l2=0.002), rows, None, seed)
        for _ in range(N_STEPS // n_rows):
            trainer.run_epoch()
        runs.append(centred(trainer.model.equation().V, fields))  # type: ignore[attr-defined]
    names = [name for _, column in world.table(codes).items() for name in column.cat.categories]
    return Recovery(names, fields, centred(world.truth.V[:, 0], fields), runs)


def centred(V: np.ndarray, fields: np.ndarray) -> np.ndarray:
    """Shifting all of a one-hot field's vectors can be undone by the biases, so take that out."""
    return V - np.array([V[fields == field].mean(axis=0) for field in fields])


def align(V: np.ndarray, target: np.ndarray) -> Alignment:
    """The rotation, or mirror image, of V that is closest to the target. Nothing is stretched."""
    turn, _ = orthogonal_procrustes(V, target)
    degrees = np.degrees(np.arctan2(turn[0, 1], turn[0, 0]))
    return Alignment(V @ turn, float(degrees), bool(np.linalg.det(turn) < 0))


def mismatch(V: np.ndarray, target: np.ndarray) -> float:
    """The typical distance between partners, as a share of the target's typical length."""
    return float(np.linalg.norm(V - target) / np.linalg.norm(target))
