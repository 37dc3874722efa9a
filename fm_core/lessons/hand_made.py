"""Small FMs whose numbers are set by hand, so that each can be moved and watched."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fm_core.data.papers import FILMS
from fm_core.models.definitions import FM

USERS = ["Alice", "Bob", "Charlie"]
GLOBAL_BIAS = 3.0


class Feature(NamedTuple):
    name: str
    degrees: int  # the direction of its vector
    length: float
    w: float
    x: float


ROW = {
    "user": Feature("Alice", 105, 1.25, -0.3, 1.0),
    "film": Feature("Titanic", 60, 1.5, 0.2, 1.0),
    "weather": Feature("Rain", 330, 1.25, 0.4, 0.5),
}


def vector(degrees: float, length: float) -> np.ndarray:
    return length * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def angle_between(a: Feature, b: Feature) -> int:
    return 180 - abs((a.degrees - b.degrees) % 360 - 180)


def model_and_row(features: Sequence[Feature]) -> tuple[FM, np.ndarray]:
    _, degrees, lengths, w, x = zip(*features, strict=True)
    V = np.array(list(map(vector, degrees, lengths)))
    return FM(GLOBAL_BIAS, np.array(w), V), np.array(x)


def every_term(model: FM, x: np.ndarray) -> dict[tuple[int, ...], float]:
    """As `terms`, with a zero for each term of an absent feature."""
    return dict.fromkeys(model.terms(np.ones(len(x))), 0.0) | model.terms(x)


def film_model() -> FM:
    """Users, then films. Factor 1 is set to look like science fiction, factor 2 like romance."""
    users = [(-0.8, 1.0), (1.2, 0.5), (0.5, -1.2)]
    films = [(-0.2, 1.4), (-1.0, 0.3), (1.3, -0.5), (1.4, 0.0)]
    w = np.array([-0.3, 0.3, 0.0, 0.2, 0.0, 0.1, -0.1])
    return FM(GLOBAL_BIAS, w, np.array(users + films))


def rotated(model: FM, degrees: float) -> FM:
    """Every vector turned anticlockwise by the same angle."""
    cos, sin = vector(degrees, 1)
    return replace(model, V=model.V @ np.array([[cos, sin], [-sin, cos]]))


def film_row(user: int, film: int) -> np.ndarray:
    return np.r_[np.eye(len(USERS))[user], np.eye(len(FILMS))[film]]
