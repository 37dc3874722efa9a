"""The fast path: scores and gradient steps in float32. Tests hold it to `definitions`.

One set of kernels serves all four models. FM is FFM with one field, Linear is FM with no
factors, and Poly2 is Linear with a table of pair weights.
"""

from math import exp, log1p, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy import float32

from fm_core.jit import hot_kernel
from fm_core.simd import clear, dot, mix, prefetch, shaped

Float = Any  # float32 inside the kernels


class Rows(NamedTuple):
    """Sparse rows. Row r owns the entries from start[r] up to start[r + 1]."""

    start: np.ndarray
    feature: np.ndarray  # ascending within a row, so never repeated
    x: np.ndarray


class Weights(NamedTuple):
    w0: np.ndarray  # one number
    w: np.ndarray  # n
    V: np.ndarray  # n × f × k
    field: np.ndarray  # n
    pairs: Rows  # Poly2 only: row i lists the features j > i seen with i, and x their weights


class Squares(NamedTuple):
    """AdaGrad's running sums of squared gradients. A feature's vectors share one."""

    w0: np.ndarray
    w: np.ndarray
    V: np.ndarray
    pairs: np.ndarray


class Rule(NamedTuple):
    learning_rate: Float
    l2: Float
    adagrad: bool
    logistic: bool
    linear_terms: bool


@hot_kernel
def loss_and_slope(score: Float, y: Float, logistic: bool) -> tuple[Float, Float]:
    """The loss of one row, and its derivative by the score."""
    if not logistic:
        return 0.5 * (score - y) ** 2, score - y
    small = exp(-abs(score))  # cannot overflow, even for a score of -800
    probability = 1 / (1 + small) if score > 0 else small / (1 + small)
    return log1p(small) + max(score, 0) - score * y, probability - y


@hot_kernel
def field_of(model: Weights, i: int) -> int:
    return int(model.field[i]) if model.V.shape[1] > 1 else 0


@hot_kernel
def score_row(model: Weights, features: np.ndarray, x: np.ndarray, sums: np.ndarray) -> Float:
    """ŷ, without a loop over pairs. It leaves `sums` filled in for `step_row`."""
    w0, w, V, _, _ = model
    # sums[g, h] is Σ xⱼ v[j, g] over the row's features j in field h. For FM, just Σ xⱼ vⱼ.
    clear(sums)
    for a in range(len(features)):
        i, h, x_i = features[a], field_of(model, features[a]), x[a]
        for g in range(V.shape[1]):
            mix(sums[g, h], 1, sums[g, h], x_i, V[i, g])

    score = w0[0]
    for a in range(len(features)):
        i, h = features[a], field_of(model, features[a])
        square, diagonal = dot(V[i], sums[h]), x[a] * dot(V[i, h], V[i, h])
        score += x[a] * (w[i] + float32(0.5) * (square - diagonal))
    return score


@hot_kernel
def step_row(
    model: Weights,
    squares: Squares,
    rule: Rule,
    features: np.ndarray,
    x: np.ndarray,
    slope: Float,
    l2: Float,
    sums: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Move the row's own features downhill. Each gradient is slope × ∂ŷ/∂θ + λθ."""
    w0, w, V, _, _ = model
    descend(w0, squares.w0, 0, slope, rule)  # ∂ŷ/∂w₀ = 1
    for a in range(len(features)):
        i, h = features[a], field_of(model, features[a])
        pull, gradient = slope * x[a], gradients[a]
        if rule.linear_terms:
            descend(w, squares.w, i, pull + l2 * w[i], rule)  # ∂ŷ/∂wᵢ = xᵢ
        mix(gradient, pull, sums[h], l2, V[i])  # ∂ŷ/∂vᵢ = xᵢ (Σ xⱼvⱼ − xᵢvᵢ)
        mix(gradient[h], 1, gradient[h], -pull * x[a], V[i, h])

    for a in range(len(features) if V.size else 0):
        i, gradient = features[a], gradients[a]
        mean_square = dot(gradient, gradient) / float32(gradient.size)
        mix(V[i], 1, V[i], -step_size(squares.V, i, mean_square, rule), gradient)


@hot_kernel
def step_size(squares: np.ndarray, i: int, square: Float, rule: Rule) -> Float:
    """SGD keeps η. AdaGrad divides it by the size of all of this weight's gradients so far."""
    if not rule.adagrad:
        return rule.learning_rate
    squares[i] += square
    return rule.learning_rate / float32(sqrt(squares[i]))


@hot_kernel
def descend(values: np.ndarray, squares: np.ndarray, i: int, gradient: Float, rule: Rule) -> None:
    values[i] -= step_size(squares, i, gradient * gradient, rule) * gradient


@hot_kernel
def score_pairs(
    pairs: Rows, features: np.ndarray, x: np.ndarray, slots: np.ndarray, products: np.ndarray
) -> tuple[Float, int]:
    """Poly2's Σ wᵢⱼxᵢxⱼ. It lists the known pairs that it finds, for the step that follows."""
    score, found = float32(0), 0
    for a in range(len(features) if len(pairs.x) else 0):
        first, end = pairs.start[features[a]], pairs.start[features[a] + 1]
        for b in range(a + 1, len(features)):
            slot = _first_at_least(pairs.feature, first, end, features[b])
            if slot < end and pairs.feature[slot] == features[b]:
                slots[found], products[found] = slot, x[a] * x[b]
                score += pairs.x[slot] * products[found]
                found += 1
    return score, found


@hot_kernel
def _first_at_least(ascending: np.ndarray, low: int, high: int, value: int) -> int:
    return low + int(np.searchsorted(ascending[low:high], value))


class Scratch(NamedTuple):
    """Room for one row's working, so that the kernels never allocate."""

    sums: np.ndarray
    gradients: np.ndarray
    slots: np.ndarray
    products: np.ndarray
    f: tuple[bool, ...]  # see `_with_known_sizes`
    k: tuple[bool, ...]


@hot_kernel
def _with_known_sizes(model: Weights, scratch: Scratch) -> tuple[Weights, np.ndarray, np.ndarray]:
    """The model, `sums` and `gradients`. A tuple's length is known when compiling, so tuples of
    length f and k get code made for that size. Empty ones get code that suits any size."""
    w0, w, V, field, pairs = model
    n, f, k = len(V), len(scratch.f) or V.shape[1], len(scratch.k) or V.shape[2]
    model = Weights(w0, w, shaped(V, (n, f, k)), field, pairs)
    return (
        model,
        shaped(scratch.sums, (f, f, k)),
        shaped(scratch.gradients, (len(scratch.gradients), f, k)),
    )


@hot_kernel
def score_rows(model: Weights, rows: Rows, scratch: Scratch, scores: np.ndarray) -> None:
    model, sums, _ = _with_known_sizes(model, scratch)
    slots, products = scratch.slots, scratch.products
    for r in range(len(scores)):
        entries = slice(rows.start[r], rows.start[r + 1])
        features, x = rows.feature[entries], rows.x[entries]
        pair_score, _ = score_pairs(model.pairs, features, x, slots, products)
        scores[r] = score_row(model, features, x, sums) + pair_score


@hot_kernel
def run_epoch(
    model: Weights,
    squares: Squares,
    rule: Rule,
    rows: Rows,
    targets: np.ndarray,
    order: np.ndarray,
    scratch: Scratch,
) -> float:
    """One step for each row. `targets[r]` is its y and its weight. Returns the summed loss."""
    model, sums, gradients = _with_known_sizes(model, scratch)
    slots, products = scratch.slots, scratch.products
    total = 0.0
    for turn, r in enumerate(order):
        _fetch_ahead(model, rows, targets, order, turn)
        entries = slice(rows.start[r], rows.start[r + 1])
        features, x = rows.feature[entries], rows.x[entries]
        y, weight = targets[r, 0], targets[r, 1]
        pair_score, found = score_pairs(model.pairs, features, x, slots, products)
        score = score_row(model, features, x, sums) + pair_score
        loss, slope = loss_and_slope(score, y, rule.logistic)
        total += weight * loss
        slope, l2 = float32(weight * slope), weight * rule.l2
        step_row(model, squares, rule, features, x, slope, l2, sums, gradients)
        for p in range(found):  # ∂ŷ/∂wᵢⱼ = xᵢxⱼ
            pull = slope * products[p] + l2 * model.pairs.x[slots[p]]
            descend(model.pairs.x, squares.pairs, slots[p], pull, rule)
    return total


@hot_kernel
def summed_loss(scores: np.ndarray, y: np.ndarray, weights: np.ndarray, logistic: bool) -> float:
    total = 0.0
    for r in range(len(scores)):
        total += weights[r] * loss_and_slope(scores[r], y[r], logistic)[0]
    return total


@hot_kernel
def is_tame(model: Weights) -> bool:
    """False once a weight is NaN or absurdly large."""
    w0, w, V, _, pairs = model
    return dot(w0, w0) + dot(w, w) + dot(V, V) + dot(pairs.x, pairs.x) < 1e12


@hot_kernel
def raise_peaks(peaks: np.ndarray, feature: np.ndarray, x: np.ndarray) -> None:
    """The largest |x| of each feature, in one pass."""
    for entry in range(len(x)):
        peaks[feature[entry]] = max(peaks[feature[entry]], abs(x[entry]))


@hot_kernel
def _fetch_ahead(
    model: Weights, rows: Rows, targets: np.ndarray, order: np.ndarray, turn: int
) -> None:
    """Shuffled rows lie all over memory. Asking for them early hides the wait."""
    if turn + 16 < len(order):
        far, near, following = order[turn + 16], order[turn + 8], order[turn + 1]
        prefetch(rows.start, far)
        prefetch(targets, 2 * far)
        for entry in range(rows.start[near], rows.start[near + 1] + 15, 16):
            prefetch(rows.feature, entry)
            prefetch(rows.x, entry)
        size = model.V.shape[1] * model.V.shape[2]
        for entry in range(rows.start[following], rows.start[following + 1]):
            for offset in range(0, size, 16):
                prefetch(model.V, rows.feature[entry] * size + offset)
