"""The home page's example: an FM over the paper's seven ratings, with vectors set by hand.

Nothing here is trained, so the page opens without the compiler.
"""

import numpy as np

from fm_core.data.papers import FILMS, film_ratings
from fm_core.lessons.design_matrix import rating_grid
from fm_core.models.definitions import FM

USERS = ["Alice", "Bob", "Charlie"]
FEATURES = USERS + FILMS
MIDDLE = 3.0  # w0: the middle of one to five stars

# Chosen so that the seven ratings come out exactly. Other choices would do that too.
HAND_SET = {
    "Alice": (0.0, 1.0),
    "Bob": (1.0, 0.0),
    "Charlie": (0.0, -1.0),
    "Titanic": (-1.3, 2.0),
    "Notting Hill": (-1.2, 0.0),
    "Star Wars": (1.0, -2.0),
    "Star Trek": (2.0, -1.2),
}
# Users × films, NaN where there is no rating.
KNOWN = rating_grid(film_ratings()).to_numpy()


def from_polar(degrees: float, length: float) -> tuple[float, float]:
    return length * np.cos(np.radians(degrees)), length * np.sin(np.radians(degrees))


def to_polar(x: float, y: float) -> tuple[float, float]:
    return float(np.degrees(np.arctan2(y, x)) % 360), float(np.hypot(x, y))


def hand_set_model(moved: dict[str, tuple[float, float]]) -> FM:
    """No linear weights, so the arrows tell the whole story."""
    return FM(MIDDLE, np.zeros(len(FEATURES)), np.array(list((HAND_SET | moved).values())))


def predict(model: FM, user: str, film: str) -> float:
    x = np.array([feature in (user, film) for feature in FEATURES], float)
    return model.score(x)


def predictions(model: FM) -> np.ndarray:
    return np.array([[predict(model, user, film) for film in FILMS] for user in USERS])


def taste_map(alice: tuple[float, float], places: np.ndarray) -> np.ndarray:
    """Alice's prediction for a film whose vector is (x, y), with y down the rows."""

    def at(x: float, y: float) -> float:
        return predict(hand_set_model({"Alice": alice, FILMS[0]: (x, y)}), "Alice", FILMS[0])

    return np.array([[at(x, y) for x in places] for y in places])


def miss(predicted: np.ndarray, known: np.ndarray) -> float:
    """The mean distance from the ratings that exist, in stars."""
    return float(np.nanmean(np.abs(predicted - known)))
