"""FMRanker's training loops, one epoch a call. They hold its only gradients.

With p the sum of a user's feature vectors, and q and b the sums of an item's vectors and weights,

    score = b + <p, q>        d score / d p = q        d score / d q = p        d score / d b = 1
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fm_core.jit import hot_kernel
from fm_core.recommending.losses import WARP_MARGIN, bpr_weight, warp_weight
from fm_core.simd import clear, dot, mix, prefetch

Float = Any  # float32 inside the kernels


class Rows(NamedTuple):
    """A CSR matrix: row r holds `values[starts[r]:starts[r + 1]]`, in sorted `columns`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Learner(NamedTuple):
    """One side of the model while it trains: the users or the items."""

    rows: Rows  # the features of each user or item
    V: np.ndarray  # a vector for each feature
    w: np.ndarray  # a weight for each feature
    V_squares: np.ndarray  # AdaGrad's sums of squared gradients, one for each vector
    w_squares: np.ndarray
    learning_rate: np.float32


@hot_kernel
def draw(random: np.ndarray, n: int) -> int:
    """A whole number below n. `random[0]` is the state of Knuth's linear congruential generator."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((random[0] >> np.uint64(32)) * np.uint64(n) >> np.uint64(32))  # type: ignore


@hot_kernel
def holds(rows: Rows, row: int, column: int) -> bool:
    """Binary search, written so that the processor has no branch to guess."""
    at = np.int64(rows.starts[row])
    size = rows.starts[row + 1] - at
    while size > 1:
        half = size >> 1
        at += half * (rows.columns[at + half] <= column)
        size -= half
    return size == 1 and rows.columns[at] == column


@hot_kernel
def add_vector(total: np.ndarray, scale: Float, side: Learner, row: int) -> None:
    """total += scale * (the vector of one user or item)"""
    for n in range(side.rows.starts[row], side.rows.starts[row + 1]):
        mix(total, 1, total, scale * side.rows.values[n], side.V[side.rows.columns[n]])


@hot_kernel
def score(p: np.ndarray, items: Learner, item: int) -> Float:
    total = np.float32(0)
    for n in range(items.rows.starts[item], items.rows.starts[item + 1]):
        feature = items.rows.columns[n]
        total += items.rows.values[n] * (items.w[feature] + dot(p, items.V[feature]))
    return total


@hot_kernel
def mean_square(vector: np.ndarray) -> np.float32:
    return dot(vector, vector) / np.float32(vector.size)


@hot_kernel
def move_vector(side: Learner, feature: int, pull: Float, toward: np.ndarray, size: Float) -> None:
    """An AdaGrad step along `pull * toward`, where `size` is mean_square(toward)."""
    side.V_squares[feature] += pull * pull * size
    step = side.learning_rate * pull / np.sqrt(side.V_squares[feature])
    mix(side.V[feature], 1, side.V[feature], step, toward)


@hot_kernel
def move_item(items: Learner, item: int, pull: Float, p: np.ndarray, size: Float) -> None:
    """Raise the item's score for the user whose vector is p; a negative pull lowers it."""
    for n in range(items.rows.starts[item], items.rows.starts[item + 1]):
        feature, share = items.rows.columns[n], np.float32(pull) * items.rows.values[n]
        move_vector(items, feature, share, p, size)
        items.w_squares[feature] += share * share
        items.w[feature] += items.learning_rate * share / np.sqrt(items.w_squares[feature])


@hot_kernel
def load_early(side: Learner, row: int) -> None:
    """For speed only: ask for an id's own vector before it is needed, 64 bytes at a time."""
    for at in range(0, side.V.shape[1], 16):
        prefetch(side.V, row * side.V.shape[1] + at)


@hot_kernel
def pairwise_epoch(
    users: Learner,
    items: Learner,
    likes: Rows,
    shuffled: tuple[np.ndarray, np.ndarray, np.ndarray],
    warp: bool,
    max_sampled: int,
    others: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """WARP or BPR: push each liked item above one other item. Returns the number of steps.

    `others` holds random items, and like number n draws from `others[n:]`. So its draws are
    random, yet mostly the last like's too, and their vectors are still in the processor's cache.
    """
    p, p_gradient = scratch[0], scratch[1]
    n_items, n_steps = len(items.rows.starts) - 1, 0
    for like in range(len(shuffled[0])):
        user, liked, weight = shuffled[0][like], shuffled[1][like], shuffled[2][like]
        if like + 2 < len(shuffled[0]):
            load_early(users, shuffled[0][like + 2])
            load_early(items, shuffled[1][like + 2])
            load_early(items, others[like + max_sampled])
        clear(p)
        add_vector(p, np.float32(1), users, user)
        liked_score = score(p, items, liked)

        # BPR takes the first item that the user has not liked. WARP draws until one is a rival.
        for draws in range(1, max_sampled + 1):  # noqa: B007
            other = others[like + draws - 1]
            margin = liked_score - score(p, items, other)
            if (margin < WARP_MARGIN or not warp) and not holds(likes, user, other):
                break
        else:
            continue
        pull = np.float32(weight * (warp_weight(n_items, draws) if warp else bpr_weight(margin)))

        clear(p_gradient)
        add_vector(p_gradient, pull, items, liked)
        add_vector(p_gradient, -pull, items, other)
        size = mean_square(p)
        move_item(items, liked, pull, p, size)
        move_item(items, other, -pull, p, size)
        size = mean_square(p_gradient)
        for n in range(users.rows.starts[user], users.rows.starts[user + 1]):
            move_vector(users, users.rows.columns[n], users.rows.values[n], p_gradient, size)
        n_steps += 1
    return n_steps


class Urn(NamedTuple):
    """Rivals are drawn by popularity: an item has one ticket, and one more for each like."""

    tickets: np.ndarray
    log_expected: np.ndarray  # for each item, the log of how often one user's draws will hold it


class Scratch(NamedTuple):
    vectors: np.ndarray  # p and its gradient
    line_up: np.ndarray  # the items in one user's softmax
    chances: np.ndarray
    x: np.ndarray  # the user's row, with the hidden likes switched off


@hot_kernel
def softmax_epoch(
    users: Learner,
    items: Learner,
    likes: Rows,
    order: np.ndarray,
    urn: Urn,
    hidden_share: float,
    n_rivals: int,
    random: np.ndarray,
    scratch: Scratch,
) -> None:
    """For each user: hide some likes, and learn to pick them out, given the others, from a line-up.

    A user's row starts with their likes. The loss is -Σ weight * log softmax(scores)[hidden like].
    """
    p, p_gradient = scratch.vectors[0], scratch.vectors[1]
    line_up, chances, x = scratch.line_up, scratch.chances, scratch.x
    for user in order:
        first, first_like = np.int64(users.rows.starts[user]), np.int64(likes.starts[user])
        n_features = users.rows.starts[user + 1] - first
        n_likes, n_hidden = likes.starts[user + 1] - first_like, 0
        for n in range(n_features):
            x[n] = users.rows.values[first + n]
            if n < n_likes and draw(random, 1000) < 1000 * hidden_share:
                x[n], line_up[n_hidden] = 0, likes.columns[first_like + n]
                n_hidden += 1
        if n_hidden == 0:
            continue
        clear(p)
        for n in range(n_features):
            if x[n]:
                if n < n_likes:  # as in dropout, what is left makes up for what is hidden
                    x[n] *= n_likes / (n_likes - n_hidden)
                mix(p, 1, p, x[n], users.V[users.rows.columns[first + n]])

        size = n_hidden
        for _ in range(n_rivals):
            line_up[size] = urn.tickets[draw(random, len(urn.tickets))]
            size += not holds(likes, user, line_up[size])
        for n in range(size):  # a rival also stands for the items like it that were not drawn
            correction = urn.log_expected[line_up[n]] if n >= n_hidden else np.float32(0)
            chances[n] = score(p, items, line_up[n]) - correction
        softmax_in_place(chances[:size])

        # d loss / d score = weight of all hidden likes * chance - the item's own weight
        total, hidden = np.float32(0), 0
        for n in range(n_likes):
            total += likes.values[first_like + n] * (x[n] == 0)
        for n in range(size):
            chances[n] *= -total
        for n in range(n_likes):
            if x[n] == 0:
                chances[hidden] += likes.values[first_like + n]
                hidden += 1

        clear(p_gradient)
        p_size, damping = mean_square(p), np.float32(1 / math.sqrt(n_hidden))
        for n in range(size):
            pull = damping * chances[n]  # damped, or a few keen users would drown out the rest
            add_vector(p_gradient, pull, items, line_up[n])
            move_item(items, line_up[n], pull, p, p_size)
        gradient_size = mean_square(p_gradient)
        for n in range(n_features):
            if x[n]:
                move_vector(users, users.rows.columns[first + n], x[n], p_gradient, gradient_size)


@hot_kernel
def softmax_in_place(values: np.ndarray) -> None:
    largest, total = values[0], np.float32(0)
    for value in values:
        largest = max(largest, value)
    for n in range(len(values)):
        values[n] = math.exp(values[n] - largest)
        total += values[n]
    for n in range(len(values)):
        values[n] /= total


@hot_kernel
def shrink_and_average(
    weights: np.ndarray, shrink: float, average: np.ndarray, share: float
) -> None:
    mix(weights, shrink, weights, 0, weights)
    mix(average, 1 - share, average, share, weights)
