"""The homework's checkers: the solutions pass, and each usual slip gets its own hint."""

import ast
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from fm_core.homework import checks, contest
from fm_core.homework.handout import handout

ROOT = Path(__file__).parents[2]
SOLUTIONS, STUDENTS = ROOT / "solutions/homework.ipynb", ROOT / "notebooks/homework.ipynb"
STEPS = ["encode", "score_by_pairs", "score_fast", "gradient", "sgd_epoch", "score_ffm"]


@cache
def solutions() -> dict[str, str]:
    """The source of each function in the lecturer's notebook."""
    cells = json.loads(SOLUTIONS.read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    functions = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef)]
    return {node.name: ast.get_source_segment(code, node) for node in functions}


def written(step, changes=None):
    """A step's solution, with pieces of its text replaced as a student might have typed them."""
    source = solutions()[step]
    for right, wrong in (changes or {}).items():
        assert right in source
        source = source.replace(right, wrong)
    names = {"np": np}
    exec("\n".join((solutions() | {step: source}).values()), names)
    return names[step]


def check(step, function, seed=0):
    return getattr(contest if step == "recommend" else checks, f"check_{step}")(function, seed)


@pytest.mark.parametrize("step", STEPS)
def test_the_solution_passes_for_many_seeds(step):
    for seed in range(10):
        report = check(step, written(step), seed)
        assert report.passed, report


@pytest.mark.parametrize("seed", range(2))
def test_the_solution_beats_popularity(seed):
    report = check("recommend", written("recommend"), seed)
    assert report.passed, report


LATER, X_PAIR = "range(i + 1, len(x))", " * x[i] * x[j]"
FAST, SLOPE = "(square - diagonal).sum() / 2", "column * (x @ V - column * V)"
X_AS_ONE = {"    # BEGIN SOLUTION": "    x = (x != 0) * 1.0"}
PARTNERS = "V[i, field[j]] @ V[j, field[i]]"
ROWS = "zip(X, y, strict=True)"
SLIPS = [
    ("encode", {"x[n_users + film]": "x[film]"}, "among the users. Where"),
    ("encode", {"x[user] = x[n_users + film]": "x[film] = x[n_films + user]"}, "comes first"),
    ("encode", {"x[user]": "x[user - 1]", "+ film]": "+ film - 1]"}, "count from 0"),
    ("encode", {"+ film]": "+ film - 1]"}, "off by one"),
    ("encode", {"x[user] = ": ""}, "exactly two ones"),
    ("encode", {"n_users + n_films)": "n_users * n_films)"}, "an array of shape"),
    ("score_by_pairs", {LATER: "range(i, len(x))"}, "paired with itself"),
    ("score_by_pairs", {LATER: "range(len(x))"}, "all i and all j"),
    ("score_by_pairs", {LATER: "set(range(len(x))) - {i}"}, "counts twice"),
    ("score_by_pairs", X_AS_ONE, "every non-zero x were 1"),
    ("score_by_pairs", {X_PAIR: " if x[i] and x[j] else 0"}, "treat x as 1"),
    ("score_by_pairs", {X_PAIR: ""}, "whose x is 0"),
    ("score_by_pairs", {"w0 + w @ x": "w @ x"}, "the same for every row"),
    ("score_by_pairs", {"w0 + w @ x": "w0"}, "linear terms are missing"),
    ("score_by_pairs", {"w0 + w @ x": "0"}, "pairs are right"),
    ("score_by_pairs", {"return score": "return w0 + w @ x"}, "the linear model"),
    ("score_by_pairs", {"V[i] @ V[j]": "V[i] * V[j]"}, "where one number belongs"),
    ("score_by_pairs", {"V[i] @ V[j]": "V[i, 0] * V[j, 0]"}, "by hand"),
    ("score_fast", {" / 2": ""}, "half is missing"),
    ("score_fast", {"square - diagonal": "square"}, "paired with itself"),
    ("score_fast", {"square - diagonal": "square + diagonal"}, "taken away"),
    ("score_fast", {"x**2 @": "x @"}, "x is squared too"),
    ("score_fast", {FAST: "0.5 * square.sum() - diagonal.sum()"}, "diagonal as well"),
    ("score_fast", {FAST: "(np.sum(x @ V) ** 2 - diagonal.sum()) / 2"}, "each factor's sum"),
    ("score_fast", X_AS_ONE, "every non-zero x were 1"),
    ("score_fast", {"w0 + w @ x + " + FAST: "score_by_pairs(x, w0, w, V)"}, "loops over pairs"),
    ("score_fast", {FAST: "x @ np.triu(V @ V.T, 1) @ x"}, "n × n table"),
    ("gradient", {" - column * V": ""}, "own vector is still"),
    ("gradient", X_AS_ONE, "every non-zero x were 1"),
    ("gradient", {"- column * V": "- V"}, "x appears twice"),
    ("gradient", {SLOPE: "x @ V - column * V"}, "gradient of 0"),
    ("gradient", {SLOPE: "0.5 * " + SLOPE}, "Too small by half"),
    ("gradient", {SLOPE: "2 * " + SLOPE}, "Twice too large"),
    ("gradient", {SLOPE: "-" + SLOPE}, "sign is wrong"),
    ("sgd_epoch", {"= score_fast": "= target - score_fast", ") - target": ")"}, "uphill"),
    ("sgd_epoch", {"= score_fast": "= 2 * (score_fast", "- target": "- target)"}, "twice too long"),
    ("sgd_epoch", {"eta * ": ""}, "learning rate is not used"),
    ("sgd_epoch", {"w0 -=": "new_w0 =", "w[active] =": "a =", "V[active] =": "b ="}, "Nothing has"),
    ("sgd_epoch", {"w0 -= eta * error": "pass"}, "w0 has not moved"),
    ("sgd_epoch", {"w[active] =": "weights ="}, "w have not moved"),
    ("sgd_epoch", {"V[active] =": "vectors ="}, "V have not moved"),
    ("sgd_epoch", {"error * x": "error"}, "every non-zero x were 1"),
    (
        "sgd_epoch",
        {"w0 -= eta * error": "w0 -= eta * error; error -= eta * error"},
        "Find the error once",
    ),
    ("sgd_epoch", {" + l2 * weights": "", " + l2 * vectors": ""}, "l2 is not used"),
    ("sgd_epoch", {"row.nonzero()[0]": "np.arange(len(row))"}, "not in the row shrink"),
    ("sgd_epoch", {"w0 -= eta * error": "w0 -= eta * (error + l2 * w0)"}, "takes no penalty"),
    ("sgd_epoch", {"+ l2": "- l2"}, "away from 0"),
    ("sgd_epoch", {"+ l2": "+ 2 * l2"}, "twice too strong"),
    ("sgd_epoch", {"    return": "        return"}, "Only the first row"),
    ("sgd_epoch", {"        w0 -=": "    w0 -=", "    w[": "w[", "    V[": "V["}, "the last row"),
    ("sgd_epoch", {ROWS: "zip(X[::-1], y[::-1])"}, "One row works"),
    ("sgd_epoch", {"return w0, w, V": "return w, V"}, "Return 3 things"),
    ("score_ffm", {PARTNERS: "V[i, field[i]] @ V[j, field[j]]"}, "fields are swapped"),
    ("score_ffm", {PARTNERS: "V[i, field[j]] @ V[j, field[j]]"}, "the later feature's"),
    ("score_ffm", {PARTNERS: "V[i, field[i]] @ V[j, field[i]]"}, "the earlier feature's"),
    ("score_ffm", {X_PAIR: X_PAIR + " if field[i] != field[j] else 0"}, "of one field"),
    ("score_ffm", {LATER: "range(i, len(x))"}, "paired with itself"),
    ("score_ffm", X_AS_ONE, "every non-zero x were 1"),
    ("score_ffm", {"return score": "pass"}, "returned nothing"),
    ("score_ffm", {"return score": "return 'score'"}, "not a str"),
    ("score_ffm", {"return score": "return score * np.nan"}, "NaN"),
]


@pytest.mark.parametrize(("step", "changes", "hint"), SLIPS, ids=[f"{s[0]}: {s[2]}" for s in SLIPS])
def test_a_slip_gets_its_hint(step, changes, hint):
    for seed in range(3):
        report = check(step, written(step, changes), seed)
        assert not report.passed
        assert hint in report.message


ONE_EPOCH = {"np.linspace(0.12, 0.01, 8)": "[0.05]"}


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ({"random.normal(0, 0.1, (n, k))": "np.zeros((n, k))"}, "same order of films"),
        ({"return np.reshape": "return -np.reshape"}, "upside down"),
        ({"permutation(len(y))": "permutation(np.flatnonzero(y))"}, "rows with y = 0"),
        ({}, "You need 0."),
    ],
)
def test_a_poor_recommender_gets_its_hint(changes, hint):
    report = check("recommend", written("recommend", ONE_EPOCH | changes))
    assert not report.passed
    assert hint in report.message


def test_popularity_does_not_beat_itself():
    report = check("recommend", lambda likes: np.tile(likes.sum(axis=0), (len(likes), 1)))
    assert not report.passed


def test_the_recommender_never_gets_the_hidden_likes():
    known, hidden = contest.split_likes(np.random.default_rng(0))
    given = []
    check("recommend", given.append, seed=0)
    assert np.array_equal(given[0], known)
    assert not (known * hidden).any()
    assert hidden.sum() / (known + hidden).sum() == pytest.approx(0.25, abs=0.03)


def test_another_right_answer_passes():
    def with_plain_loops(x, w0, w, V):
        score = w0 + sum(w[i] * x[i] for i in range(len(x)))
        for factor in V.T:
            a = [factor[i] * x[i] for i in range(len(x))]
            score += (sum(a) ** 2 - sum(term**2 for term in a)) / 2
        return score

    assert check("score_fast", with_plain_loops).passed


def test_inputs_are_fresh_unless_a_seed_is_given():
    def first_row(seed):
        rows = []
        checks.check_gradient(lambda x, V: rows.append(x.tolist()), seed)
        return rows[0]

    assert first_row(None) != first_row(None)
    assert first_row(1) == first_row(1)


def test_an_error_is_reported_with_its_line():
    def gradient(x, V):
        return V[len(x)]

    message = check("gradient", gradient).message
    assert "IndexError" in message
    assert "In gradient: return V[len(x)]" in message


def test_an_unwritten_earlier_step_is_named():
    def score_fast():
        raise NotImplementedError

    assert "Write score_fast first" in check("sgd_epoch", lambda *_: score_fast()).message


def test_the_students_notebook_is_what_the_command_makes(tmp_path):
    made = tmp_path / "homework.ipynb"
    command = [sys.executable, "-m", "fm_core.homework.handout", SOLUTIONS, made]
    subprocess.run(command, cwd=ROOT, check=True)
    assert made.read_text("utf-8") == STUDENTS.read_text("utf-8")


def test_the_students_notebook_holds_no_solution():
    text = STUDENTS.read_text("utf-8")
    assert text.count("raise NotImplementedError") == len(solutions()) == 7
    assert "    return " not in text
    assert "lecturer" not in text


def test_a_handout_drops_outputs():
    notebook = json.loads(SOLUTIONS.read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell |= {"execution_count": 1, "outputs": [{"output_type": "stream", "text": "0.4"}]}
    assert handout(json.dumps(notebook)) == STUDENTS.read_text("utf-8")


@pytest.mark.parametrize("marker", ["# BEGIN SOLUTION", "# END SOLUTION"])
def test_a_solution_with_a_missing_marker_is_refused(marker):
    with pytest.raises(ValueError, match="lacks its BEGIN or END"):
        handout(SOLUTIONS.read_text("utf-8").replace(marker, "", 1))
