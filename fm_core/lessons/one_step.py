"""Single steps of SGD on the FM paper's users and films. The kernels take every one of them."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from fm_core.data.papers import FILMS
from fm_core.models.definitions import FM
from fm_core.models.kernels import loss_and_slope
from fm_core.models.trainer import Settings, one_step
from fm_core.recommending.losses import bpr_loss, bpr_weight

Loss = Literal["squared", "logistic", "pairwise"]
USERS = ["Alice", "Bob", "Charlie"]
FEATURES = [*USERS, *FILMS]
FIELD_OF = [0] * len(USERS) + [1] * len(FILMS)
RUNAWAY = 50  # a vector with an entry this large has diverged

# A start chosen so that no two arrows overlap.
_W = (0.1, 0.2, -0.1, -0.2, 0.1, 0.3, 0.0)
_V = ((1.1, 0.1), (-0.9, 0.7), (-0.3, -1.1), (-0.2, 1.1), (-1.0, -0.4), (0.7, 0.8), (0.7, -0.8))


def starting_model(loss: Loss, zero_vectors: bool = False) -> FM:
    """The global bias starts at three stars, or at even odds."""
    V = np.zeros_like(_V) if zero_vectors else np.array(_V)
    return FM(3.0 if loss == "squared" else 0.0, np.array(_W), V)


def row(*active: int) -> np.ndarray:
    return np.isin(range(len(FEATURES)), active).astype(float)


@dataclass(frozen=True)
class Example:
    """A user and a film, with a target `y` or, for the pairwise loss, a `rival` film to beat."""

    loss: Loss
    user: int
    film: int
    y: float = 1.0
    rival: int | None = None

    @property
    def active(self) -> list[int]:
        return [self.user, self.film] + ([] if self.rival is None else [self.rival])

    def score(self, model: FM) -> float:
        """What the loss looks at: ŷ, or the film's lead over its rival."""
        own = model.score(row(self.user, self.film))
        return own if self.rival is None else own - model.score(row(self.user, self.rival))

    def loss_and_error(self, score: float) -> tuple[float, float]:
        """The error e is the slope of the loss."""
        if self.loss == "pairwise":
            return bpr_loss(score), -bpr_weight(score)
        return loss_and_slope(score, float(self.y), self.loss == "logistic")


class Step(NamedTuple):
    example: Example
    before: FM
    after: FM
    learning_rate: float
    l2: float

    @property
    def scores(self) -> tuple[float, float]:
        return self.example.score(self.before), self.example.score(self.after)

    @property
    def losses(self) -> list[float]:
        return [self.example.loss_and_error(score)[0] for score in self.scores]

    @property
    def error(self) -> float:
        return self.example.loss_and_error(self.scores[0])[1]

    @property
    def overshot(self) -> bool:
        """Whether the score passed the lowest point of the loss, by enough to see."""
        error_after = self.example.loss_and_error(self.scores[1])[1]
        return self.error * error_after < 0 and abs(error_after) > 0.005

    @property
    def chance(self) -> float:
        return float(expit(self.scores[0]))

    @property
    def gradient(self) -> FM:
        """Read off the step that the kernels took, since after = before − η × gradient."""
        old, new, eta = self.before, self.after, self.learning_rate
        return FM((old.w0 - new.w0) / eta, (old.w - new.w) / eta, (old.V - new.V) / eta)

    @property
    def n_moved(self) -> int:
        """How many parameters changed by more than the kernels' rounding."""
        old, new = parameters(self.before), parameters(self.after)
        return int((~np.isclose(old, new, rtol=3e-7, atol=1e-6)).sum())


def parameters(model: FM) -> np.ndarray:
    return np.concatenate([[model.w0], model.w, model.V.ravel()])


def take_step(model: FM, example: Example, learning_rate: float, l2: float) -> Step:
    """The pairwise step takes no L2: our ranker applies that once an epoch."""
    settings = Settings("FM", learning_rate=learning_rate, solver="sgd")
    if example.loss == "pairwise":
        return Step(example, model, _pairwise_step(model, example, settings), learning_rate, 0.0)
    if example.loss == "logistic":
        settings = replace(settings, task="classification")
    after = one_step(model, row(*example.active), example.y, replace(settings, l2=l2))
    assert isinstance(after, FM)
    return Step(example, model, after, learning_rate, l2)


def _pairwise_step(model: FM, example: Example, settings: Settings) -> FM:
    """Two rows, two moves, added up: the film's row has the error e, and the rival's has −e."""
    _, error = example.loss_and_error(example.score(model))
    user, film, rival = example.active
    up, down = (
        one_step(model, x, model.score(x) - e, settings)  # the target that gives this error
        for x, e in ((row(user, film), error), (row(user, rival), -error))
    )
    assert isinstance(up, FM) and isinstance(down, FM)
    return FM(up.w0 + down.w0 - model.w0, up.w + down.w - model.w, up.V + down.V - model.V)


def repeat(model: FM, example: Example, learning_rate: float, l2: float, times: int) -> list[Step]:
    """Step on the same example again and again. It ends early if the vectors run away."""
    steps = [take_step(model, example, learning_rate, l2)]
    while len(steps) < times and np.abs(steps[-1].after.V).max() < RUNAWAY:
        steps.append(take_step(steps[-1].after, example, learning_rate, l2))
    return steps
