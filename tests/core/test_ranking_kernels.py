"""FMRanker's steps against finite differences of the losses, written out again in NumPy."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.special import log_expit, logsumexp

from fm_core.recommending import kernels
from fm_core.recommending.fm_ranker import _rows
from fm_core.recommending.losses import bpr_loss, bpr_weight, warp_weight

K = 5
HUGE_SQUARES = 1e4  # AdaGrad then takes plain steps of a hundredth of the learning rate
STEP = 1e-3


def learner(X, rng):
    n = X.shape[1]
    return kernels.Learner(
        _rows(csr_matrix(X, dtype=np.float32)),
        rng.normal(0, 0.15, (n, K)).astype(np.float32),
        rng.normal(0, 0.05, n).astype(np.float32),
        *np.full((2, n), HUGE_SQUARES, np.float32),
        np.float32(100 * STEP),
    )


def assert_steps_down(loss, run, X_user, X_item, seed):
    """`loss` maps the one user's scores to a number."""
    rng = np.random.default_rng(seed)
    users, items = learner(X_user, rng), learner(X_item, rng)
    live = users.V, items.V, items.w
    U, V, w = before = [array.astype(float) for array in live]
    run(users, items)
    for start, end in zip(before, live, strict=True):
        gradient = np.zeros_like(start)
        for place in np.ndindex(start.shape):
            for sign in (1, -1):
                start[place] += sign * 1e-5
                gradient[place] += sign * loss(X_item @ (w + V @ (X_user[0] @ U))) / 2e-5
                start[place] -= sign * 1e-5
        assert abs(gradient).max() > 0.01
        np.testing.assert_allclose((start - end) / STEP, gradient, atol=2e-3)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("warp", [False, True])
def test_a_pairwise_step_follows_the_gradient(warp, seed):
    likes, others = _rows(csr_matrix(np.float32([[1, 0]]))), np.uint32([1, 0, 0])
    pair = np.int32([0]), np.int32([0]), np.float32([0.7])

    def loss(scores):
        margin = scores[0] - scores[1]
        return 0.7 * (np.log(2) * (1 - margin) if warp else -log_expit(margin))

    def run(users, items):
        scratch = np.zeros((2, K), np.float32)
        assert kernels.pairwise_epoch(users, items, likes, pair, warp, 2, others, scratch) == 1

    assert_steps_down(loss, run, np.array([[1, 0.5]]), np.array([[1, 0, 2], [0, 1, -0.5]]), seed)


@pytest.mark.parametrize("seed", range(3))
def test_a_softmax_step_follows_the_gradient(seed):
    """Both likes are hidden, and the only rival is drawn three times and stands for itself."""
    likes = _rows(csr_matrix(np.float32([[1, 0.4, 0]])))
    urn = kernels.Urn(np.int32([2]), np.log(np.float32([1, 1, 3])))
    scratch = kernels.Scratch(
        np.zeros((2, K), np.float32), np.zeros(9, np.int32), *np.zeros((2, 9), np.float32)
    )

    def run(users, items):
        users = users._replace(rows=_rows(csr_matrix(np.float32([[0.6, 0.6, 0, 2]]))))
        random = np.array([seed], np.uint64)
        kernels.softmax_epoch(users, items, likes, np.arange(1), urn, 1.0, 3, random, scratch)

    def loss(scores):
        return -np.dot([1, 0.4, 0], scores - logsumexp(scores)) / np.sqrt(2)

    X_item = np.c_[np.eye(3), [0.5, 0, -1]]
    assert_steps_down(loss, run, np.array([[0, 0, 0, 2.0]]), X_item, seed)


@pytest.mark.parametrize("margin", [-800.0, -2.0, 0.0, 0.3, 800.0])
def test_bpr_loss_and_its_slope(margin):
    assert bpr_loss(margin) == pytest.approx(-log_expit(margin))
    slope = (bpr_loss(margin + 1e-5) - bpr_loss(margin - 1e-5)) / 2e-5
    assert bpr_weight(margin) == pytest.approx(-slope, abs=1e-6)


def test_warp_pulls_less_the_longer_it_searched():
    assert [warp_weight(101, draws) for draws in (1, 10, 200)] == pytest.approx(
        np.log([101, 11, 1])
    )


def test_holds_agrees_with_the_dense_matrix():
    dense = np.random.default_rng(0).random((12, 17)) < np.linspace(0, 1, 12)[:, None]
    rows = _rows(csr_matrix(dense, dtype=np.float32))
    found = [kernels.holds(rows, *place) for place in np.ndindex(dense.shape)]
    assert found == dense.ravel().tolist()
