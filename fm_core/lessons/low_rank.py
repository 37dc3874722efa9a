"""How well W = VVᵀ fits a matrix of pair weights, and predicts the pairs that it was not shown."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from fm_core.models.definitions import FM
from fm_core.models.stopping import train
from fm_core.models.trainer import Examples, Settings, Trainer

N_FEATURES, TRUE_RANK, NOISE, HIDDEN_SHARE = 16, 2, 0.4, 0.25
START_SCALE = 0.3  # of the vectors' entries, before training
K_VALUES = (1, 2, 3, 4, 6, 8, 16)


class Target(NamedTuple):
    W: np.ndarray  # symmetric, with NaN on the unused diagonal
    hidden: np.ndarray  # a symmetric mask of the pairs that training never sees


class Fit(NamedTuple):
    W: np.ndarray
    seen_miss: float  # RMSE
    hidden_miss: float


def draw_target(patterned: bool, seed: int) -> Target:
    """Two factors and some noise, or noise alone. Either way the weights have a size of about 1."""
    random, shape = np.random.default_rng(seed), (N_FEATURES, N_FEATURES)
    noise = np.triu(random.standard_normal(shape), 1)
    W = noise + noise.T
    if patterned:
        angles = np.sort(random.uniform(0, 2 * np.pi, N_FEATURES))  # sorted, so the pattern shows
        V = 1.15 * np.column_stack([np.cos(angles), np.sin(angles)])
        W = V @ V.T + NOISE * W
    np.fill_diagonal(W, np.nan)
    pairs = random.permutation(np.transpose(np.triu_indices(N_FEATURES, 1)))
    hidden = np.zeros(shape, bool)
    hidden[tuple(pairs[: round(HIDDEN_SHARE * len(pairs))].T)] = True
    return Target(W, hidden | hidden.T)


def fit(target: Target, k: int, seed: int) -> Fit:
    """Train an FM on rows that each hold one seen pair, with no penalty: only k restrains it."""
    seen = np.triu(~target.hidden, 1)
    first, second = (np.eye(N_FEATURES)[ends] for ends in np.nonzero(seen))
    # Each pair comes again with one sign flipped, so that w₀ can explain nothing and stays at 0.
    X = csr_matrix(np.tile(np.vstack([first + second, first - second]), (10, 1)))
    y = np.tile([*target.W[seen], *-target.W[seen]], 10)
    settings = Settings(
        "FM", n_factors=k, learning_rate=0.3, init_scale=START_SCALE, linear_terms=False
    )
    model = train(Trainer(settings, Examples(X, y), None, seed), 12).trainer.model.equation()
    assert isinstance(model, FM)
    W = model.V @ model.V.T
    np.fill_diagonal(W, np.nan)
    squares = (W - target.W) ** 2
    return Fit(W, float(squares[seen].mean() ** 0.5), float(squares[target.hidden].mean() ** 0.5))
