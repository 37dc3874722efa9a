"""Each question is solved again from its printed text alone, as a student would have to."""

import math
import re
from functools import cache
from itertools import combinations
from string import ascii_uppercase

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss, roc_auc_score

from fm_core.exercises.bank import EXERCISES, LAST_SEED

SEEDS = [*range(39), LAST_SEED]
every_exercise = pytest.mark.parametrize("key", EXERCISES)


@cache
def drawn(key):
    return [EXERCISES[key].draw(seed) for seed in SEEDS]


def numbers(text):
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d+(?:,\d{3})?(?:\.\d+)?", text)]


def cells(question):
    """The lines of the question's tables, without their first column."""
    lines = [line for line in question.given.splitlines() if line[:1] == "|" and "---" not in line]
    return [[cell.strip() for cell in line.split("|")[2:-1]] for line in lines]


def values(line):
    return np.array([numbers(cell) for cell in line]).squeeze()


def stated(question, symbol):
    return float(re.search(re.escape(symbol) + r" = (-?\d+(\.\d+)?)", question.given)[1])


def vectors(question):
    return np.array(re.findall(r"\((-?[\d.]+),\\, (-?[\d.]+)\)", question.given), float)


def option(question, wanted):
    (place,) = (place for place, text in enumerate(question.options) if wanted in text)
    return place


def slope(loss, at):
    return (loss(at + 1e-6) - loss(at - 1e-6)) / 2e-6


def encode(q):
    columns = ", ".join(re.findall(r"\((.*?)\)", q.given)).split(", ")
    return [f"**{name}**" in q.given for name in columns] + [numbers(q.given)[0]]


def columns(q):
    users, films, rated = numbers(q.given)
    return users + 2 * films + 1, rated + 3


def poly2_unseen(q):
    names, weights, pairs, _ = cells(q)
    user, film = re.search(r"for (.+) and (.+)\?", q.ask).groups()
    assert f"{user} × {film}" not in pairs
    return stated(q, "w_0") + values(weights)[[names.index(user), names.index(film)]].sum()


def fm_unseen(q):
    _, above, below = cells(q)
    (a, b), (c,) = values(above), numbers(below[0])
    (only,) = (d for d in range(-9, 10) if a * d - b * c == 0)  # rank 1: the determinant is 0
    return only


def fm_score(q):
    x, w, V = map(values, cells(q)[1:])
    return stated(q, "w_0") + w @ x + x @ np.triu(V @ V.T, 1) @ x


def fm_size(q):
    k, users, films = numbers(q.given)
    return 1 + (users + films) * (k + 1)


def square(q):
    x, v = map(values, cells(q)[1:])
    return sum(a * b for a, b in combinations(x * v, 2))


def work(q):
    m, k = int(stated(q, "m")), stated(q, "k")
    return math.comb(m, 2) * k, m * k


def meet(q):
    i, g, j, h = re.search(r"(\w+) is in field (\w), and (\w+) in field (\w)", q.given).groups()
    named = [re.findall(r"\\text\{(\w+)\}", text) for text in q.options]
    return named.index([i, h, j, g])


def ffm_score(q):
    V = np.array([values(line) for line in cells(q)[1:]])
    products = np.einsum("ijk,jik->ij", V, V)
    return numbers(q.given)[1] + np.triu(products, 1).sum()


def ffm_size(q):
    n, f, k = numbers(q.given)
    return 1 + n * (1 + f * k)


def number(q):
    (degrees,) = numbers(q.ask)
    return option(q, f"T:{degrees // 10 * 10:g}:1`" if "binned" in q.given else f"T:T:{degrees:g}")


def merge(q):
    sizes = values(cells(q)[1])
    return sizes.sum() * (len(sizes) - 1) * stated(q, "k")


def step(q):
    user, film = vectors(q)

    def loss(v):
        return (stated(q, "w_0") + v @ film - stated(q, "$y")) ** 2 / 2

    gradient = [slope(lambda t, axis=axis: loss(user + t * axis), 0) for axis in np.eye(2)]
    return user - stated(q, "eta") * np.array(gradient)


def penalty(q):
    start, x, y = stated(q, "w_i"), stated(q, "x_i"), stated(q, "$y")

    def loss(w):
        score = (w - start) * x
        return np.logaddexp(0, score) - y * score + stated(q, "lambda") / 2 * w**2

    return start - stated(q, "eta") * slope(loss, start)


def row_loss(q):
    click = 1 / (1 + math.exp(-stated(q, "hat y")))
    return log_loss([int("not clicked" not in q.given)], [click], labels=[0, 1])


def diagnose(q):
    """The three descriptions of the hints, of which exactly one must fit."""
    training, validation, noise = (
        q.curves.training[-1],
        q.curves.validation[-1],
        numbers(q.given)[0],
    )
    falls = -np.diff(q.curves.validation)[-4:]
    high = min(training, validation) > 1.5 * noise
    fits = {
        "overfits": training < noise and validation > 1.5 * noise,
        "held back": high and abs(falls.sum()) < 0.006 and abs(training - validation) < 0.2,
        "not finished": high and falls.min() > 0 and falls.sum() > 0.012,
    }
    (name,) = (name for name, fit in fits.items() if fit)
    return option(q, name)


def stop(q):
    epochs, losses = map(values, cells(q))
    assert losses.tolist() == q.curves.validation
    return epochs[losses.argmin()]


def report(q):
    _, _, validation, test = map(values, cells(q))
    assert (validation == validation.min()).sum() == 1
    return test[validation.argmin()]


def linear(q):
    X = [[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1]]
    y = np.concatenate([values(line) for line in cells(q)[1:]])
    return LinearRegression().fit(X[:3], y[:3]).predict(X[3:])[0]


def evidence(q):
    n_rows, publishers, advertisers = numbers(q.given)
    return n_rows / publishers / advertisers, n_rows / publishers


def cosine(q):
    a, b = (math.atan2(*vector) for vector in vectors(q))
    return math.cos(a - b)


def turn(q):
    before, after = (numbers(part)[-1] for part in q.solution[0].split("After"))
    assert before == after == np.dot(*vectors(q))
    return option(q, "No prediction")


def lightfm_score(q):
    V, biases = map(values, cells(q)[1:])
    return sum(V[0] @ v for v in V[1:]) + biases.sum()


def bug(q):
    """Against the lines that most of the other scripts agree on."""
    scripts = [other.given.splitlines()[3:-1] for other in drawn("bug")]
    sound = [max(lines, key=lines.count) for lines in zip(*scripts, strict=True)]
    (line,) = set(q.given.splitlines()[3:-1]) - set(sound)
    return numbers(line)[0]


def hits(q):
    return ["H" in cell for cell in cells(q)[1] if cell != "T"]


def precision(q):
    return np.mean(hits(q)[: int(numbers(q.ask)[0])])


def auc(q):
    return roc_auc_score(hits(q), -np.arange(len(hits(q))))


@every_exercise
def test_the_answer_follows_from_the_text(key):
    oracle = row_loss if key == "log-loss" else globals()[key.replace("-", "_")]
    for question in drawn(key):
        np.testing.assert_allclose(question.answer, oracle(question), atol=1e-5)
        if question.terms:
            assert sum(question.terms.values()) == pytest.approx(question.answer)


def typed(question, value):
    if question.options:
        return ascii_uppercase[value]
    return " ".join(f"{entry:.4f}" for entry in np.ravel(value))


@every_exercise
def test_no_slip_passes_and_each_gets_its_own_hint(key):
    for question in drawn(key):
        assert len(question.slips) >= 2
        for mark in ".,":
            right = typed(question, question.answer).replace(".", mark)
            assert question.mark(right).status == "right"
            for slip in question.slips:
                wrong = typed(question, slip.value).replace(".", mark)
                assert question.mark(wrong) == ("wrong", slip.hint)


@every_exercise
def test_the_answer_key_passes_and_the_working_arrives_at_it(key):
    for question in drawn(key):
        printed = question.answer_text[0] if question.options else question.answer_text
        assert question.mark(printed).status == "right"
        if not question.options:
            working = np.array(numbers(" ".join(question.solution)))
            for entry in np.ravel(question.answer):
                assert np.abs(working - entry).min() <= question.tolerance


@every_exercise
def test_a_seed_repeats_its_question_and_seeds_differ(key):
    assert EXERCISES[key].draw(SEEDS[3]) == drawn(key)[3]
    assert len({(q.given, q.ask, str(q.curves)) for q in drawn(key)}) >= 6


def test_a_row_of_the_wrong_length_is_told_so():
    assert "yours has 2" in drawn("encode")[0].mark("1 0").message
