"""A checker for each step. Right answers come from the project's models, not from solutions."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from fm_core.homework import growth
from fm_core.homework.trial import Function, NotYet, Random, Trial, checker, hold
from fm_core.lessons.design_matrix import one_rating
from fm_core.models.definitions import FFM, FM, Linear
from fm_core.models.trainer import Settings, one_step

X_IS_NOT_ONE = "This would be right if every non-zero x were 1. Where do the values of x come in?"
SELF_PAIRS = "Each feature is also paired with itself. Which pairs does the sum i < j leave out?"
FLOAT32 = 1e-4  # the precision of the kernels, which take the training steps


def _row(random: Random, n: int) -> np.ndarray:
    """Two zeros, and values of either sign that are not 1."""
    x = random.uniform(0.3, 1.6, n) * random.choice([-1, 1], n)
    x[random.choice(n, 2, replace=False)] = 0
    return x


def _fm(random: Random) -> tuple[FM, np.ndarray]:
    n, k = int(random.integers(6, 9)), int(random.integers(2, 5))
    model = FM(random.normal(), random.normal(size=n), random.normal(0, 0.5, (n, k)))
    return model, _row(random, n)


def _score_slips(model: FM | FFM, x: np.ndarray) -> dict[str, float]:
    """Those that every way of scoring shares."""
    score, ones = model.score(x), (x != 0).astype(float)
    linear = Linear(model.w0, model.w).score(x)
    self_pairs = sum(model.pair_weight(i, i) * x[i] ** 2 for i in range(len(x)))
    return {
        "That is the linear model. No pair has been added.": linear,
        "The pairs are right. What else is in the equation?": score - linear,
        "One term is missing: the one that is the same for every row.": score - model.w0,
        "The linear terms are missing.": score - model.w @ x,
        X_IS_NOT_ONE: model.score(ones),
        "The pair terms treat x as 1. A pair's weight is multiplied by something.": (
            model.score(ones) + model.w @ (x - ones)
        ),
        "Features whose x is 0 are taking part. Each term needs its values of x.": (
            model.score(np.ones(len(x))) + model.w @ (x - 1)
        ),
        SELF_PAIRS: score + self_pairs,
        "Every pair counts twice, once in each order.": 2 * score - linear,
        "You sum over all i and all j: each pair twice, and each feature with itself.": (
            2 * score - linear + self_pairs
        ),
    }


@checker
def check_encode(encode: Function, random: Random) -> str:
    def draw() -> Trial:
        n_users, n_films = map(int, random.choice(range(4, 10), 2, replace=False))
        user, film = map(int, random.choice(range(1, 4), 2, replace=False))
        x, unit = one_rating(user + 1, film + 1, n_users, n_films), np.eye(n_users + n_films)
        return Trial(
            (user, film, n_users, n_films),
            x,
            "The row needs exactly two ones: one among the users, and one among the films.",
            {
                "The film's 1 is among the users. Where does its block start?": unit[user]
                + unit[film],
                "The users' block comes first.": np.roll(x, n_films),
                "Users and films count from 0 here.": np.roll(x, -1),
                "The film's column is off by one.": unit[user] + unit[n_users + film - 1],
            },
        )

    hold(encode, draw)
    return "A rating is now a row."


@checker
def check_score_by_pairs(score_by_pairs: Function, random: Random) -> str:
    def draw() -> Trial:
        model, x = _fm(random)
        hint = "Try a row with two non-zeros by hand: a bias, two linear terms and one pair."
        return Trial((x, model.w0, model.w, model.V), model.score(x), hint, _score_slips(model, x))

    hold(score_by_pairs, draw)
    return "That is the FM equation."


@checker
def check_score_fast(score_fast: Function, random: Random) -> str:
    def draw() -> Trial:
        model, x = _fm(random)
        V, score, linear = model.V, model.score(x), Linear(model.w0, model.w).score(x)
        square, diagonal = np.sum((x @ V) ** 2), np.sum((x[:, None] * V) ** 2)
        slips = {
            "The half is missing: the square holds every pair twice.": 2 * score - linear,
            SELF_PAIRS: linear + square / 2,
            "The diagonal must be taken away, not added.": linear + (square + diagonal) / 2,
            "On the diagonal, x is squared too.": linear + (square - np.sum(x @ V**2)) / 2,
            "The half applies to the diagonal as well.": linear + square / 2 - diagonal,
            "Square each factor's sum first, and only then add up the factors.": (
                linear + (np.sum(x @ V) ** 2 - diagonal) / 2
            ),
        }
        hint = "Compare it with your score_by_pairs for k = 1 and two features."
        others = {text: slip for text, slip in _score_slips(model, x).items() if text not in slips}
        return Trial((x, model.w0, model.w, V), score, hint, slips | others)

    hold(score_fast, draw)
    if growth.loops_over_pairs(score_fast):
        raise NotYet("The value is right, but it still loops over pairs. Use sums over features.")
    if growth.builds_all_pairs(score_fast):
        raise NotYet("The value is right, but it builds an n × n table. Use sums over features.")
    return "The same number, in linear time."


def _nudged(V: np.ndarray, x: np.ndarray) -> np.ndarray:
    """∂ŷ/∂V by raising each entry by 1. That is exact, as ŷ is linear in any single entry."""
    model = FM(0, np.zeros(len(x)), V)
    nudges = np.eye(V.size).reshape(-1, *V.shape)
    scores = [replace(model, V=V + nudge).score(x) for nudge in nudges]
    return np.reshape(scores, V.shape) - model.score(x)


@checker
def check_gradient(gradient: Function, random: Random) -> str:
    def draw() -> Trial:
        model, x = _fm(random)
        V, right, column = model.V, _nudged(model.V, x), x[:, None]
        return Trial(
            (x, V),
            right,
            "Write out ŷ for three features and k = 1. Which terms hold the first vector?",
            {
                "A feature's own vector is still in its sum. It has no pair with itself.": (
                    right + column**2 * V
                ),
                X_IS_NOT_ONE: _nudged(V, (x != 0).astype(float)),
                "In the feature's own share, x appears twice.": right + (column**2 - column) * V,
                "A feature whose x is 0 must get a gradient of 0.": x @ V - column * V,
                "Too small by half: the square's 2 cancels the ½.": right / 2,
                "Twice too large: the ½ cancels the square's 2.": right * 2,
                "The sign is wrong. This is the slope of ŷ; the step comes later.": -right,
            },
        )

    hold(gradient, draw)
    return "It agrees with nudging each entry of V."


def _stepped(model: FM, X: np.ndarray, y: np.ndarray, eta: float, l2: float) -> FM:
    for x, target in zip(X, y, strict=True):
        after = one_step(model, x, target, Settings(learning_rate=eta, l2=l2, solver="sgd"))
        assert isinstance(after, FM)
        model = after
    return model


@checker
def check_sgd_epoch(sgd_epoch: Function, random: Random) -> str:
    """One row, then one row with a penalty, then several: so a hint points at one thing."""

    def draw(n_rows: int, l2: float) -> Trial:
        (start, _), eta = _fm(random), random.uniform(0.02, 0.05)
        X = np.array([_row(random, len(start.w)) for _ in range(n_rows)])
        y = random.uniform(1, 5, n_rows)
        end = _stepped(start, X, y, eta, l2)
        if n_rows > 1:
            hint = "One row works. With several, score each in turn with the latest weights."
            slips = {
                "Only the first row is used. Is your `return` inside the loop?": _stepped(
                    start, X[:1], y[:1], eta, l2
                ),
                "Only the last row counts. Is the update outside the loop?": _stepped(
                    start, X[-1:], y[-1:], eta, l2
                ),
            }
        elif l2:
            hint = "It works for l2 = 0. The penalty adds l2 × the old weight to its gradient."
            shrink = 1 - eta * l2 * (X[0] == 0)
            everywhere = replace(end, w=shrink * end.w, V=shrink[:, None] * end.V)
            slips = {
                "l2 is not used.": _stepped(start, X, y, eta, 0),
                "Features that are not in the row shrink too. Leave them alone.": everywhere,
                "The bias w0 takes no penalty.": replace(end, w0=end.w0 - eta * l2 * start.w0),
                "The penalty pushes weights away from 0.": _stepped(start, X, y, eta, -l2),
                "The penalty is twice too strong.": _stepped(start, X, y, eta, 2 * l2),
            }
        else:
            hint = "One row with l2 = 0 goes wrong. Find the error once, before any weight moves."
            x_as_one = start.w + (end.w0 - start.w0) * (X[0] != 0)
            slips = {
                "The step goes uphill. Check the error's sign.": _stepped(start, X, y, -eta, 0),
                "The step is twice too long. The loss has a ½.": _stepped(start, X, y, 2 * eta, 0),
                "The learning rate is not used.": _stepped(start, X, y, 1, 0),
                "Nothing has moved. Return the new weights.": start,
                "The bias w0 has not moved.": replace(end, w0=start.w0),
                "The linear weights w have not moved.": replace(end, w=start.w),
                "The vectors V have not moved.": replace(end, V=start.V),
                X_IS_NOT_ONE: replace(end, w=x_as_one),
            }
        results = {text: (model.w0, model.w, model.V) for text, model in slips.items()}
        arguments = (X, y, start.w0, start.w, start.V, eta, l2)
        return Trial(arguments, (end.w0, end.w, end.V), hint, results)

    hold(sgd_epoch, lambda: draw(1, 0), FLOAT32)
    hold(sgd_epoch, lambda: draw(1, random.uniform(0.3, 0.6)), FLOAT32)
    hold(sgd_epoch, lambda: draw(4, random.uniform(0.3, 0.6)), FLOAT32)
    return "It takes the same steps as the project's compiled trainer."


@checker
def check_score_ffm(score_ffm: Function, random: Random) -> str:
    def draw() -> Trial:
        field = random.permutation([0, 0, 0, 1, 1, 1, 2, 2, 3])
        V, x = random.normal(size=(9, 4, random.integers(2, 4))), _row(random, 9)
        model = FFM(random.normal(), random.normal(size=9), V, field)
        own, pairs = V[range(9), field], list(combinations(range(9), 2))
        within = sum(own[i] @ own[j] * x[i] * x[j] for i, j in pairs if field[i] == field[j])
        alike = sum(V[i, field[j]] @ own[j] * x[i] * x[j] for i, j in pairs)
        mirrored = sum(own[i] @ V[j, field[i]] * x[i] * x[j] for i, j in pairs)
        linear = Linear(model.w0, model.w).score(x)
        slips = {
            "The fields are swapped: each feature uses the vector for its own field. Whose field "
            "should choose it?": FM(model.w0, model.w, own).score(x),
            "Both vectors are chosen by the same field, the later feature's.": linear + alike,
            "Both vectors are chosen by the same field, the earlier feature's.": linear + mirrored,
            "Two features of one field form a pair too.": model.score(x) - within,
        }
        hint = "For the pair i, j: which field chooses i's vector, and which chooses j's?"
        arguments = (x, model.w0, model.w, V, field)
        return Trial(arguments, model.score(x), hint, slips | _score_slips(model, x))

    hold(score_ffm, draw)
    return "That is the FFM equation."
