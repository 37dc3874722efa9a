"""The pages on field awareness, one training step and the contest, as a visitor meets them."""

import re
import threading
from itertools import combinations, product

import numpy as np
import pytest

from fm_app import contests
from fm_app.charts.wiring import wiring
from fm_core.data.datasets import Dataset
from fm_core.lessons import contest
from tests.app.harness import figures, finish_jobs, move, open_page, press


def text(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption])


def bare(katex):
    """Without colours, fonts, braces and spaces."""
    return re.sub(r"\\textcolor\{#\w+\}|\\(text|mathbf|quad|,)|[{}\s$]", "", katex)


def test_the_equations_name_the_papers_terms_and_add_up():
    fm, ffm = (bare(equation.value) for equation in open_page("/ffm").latex[:2])
    dots = r"\\langlev_([\w,]+),v_([\w,]+)\\rangle"
    assert re.findall(dots, fm) == [("ESPN", "Nike"), ("ESPN", "Male"), ("Nike", "Male")]
    assert re.findall(dots, ffm) == [
        ("ESPN,A", "Nike,P"),
        ("ESPN,G", "Male,P"),
        ("Nike,G", "Male,A"),
    ]
    for equation in (fm, ffm):
        assert "w_0+w_ESPN+w_Nike+w_Male&" in equation
        *terms, total = map(float, re.findall(r"[+-]\d+\.\d\d", equation))
        assert len(terms) == 4 and sum(terms) == pytest.approx(total, abs=0.03)


def test_a_pair_lights_up_in_wiring_equation_and_table():
    app = open_page("/ffm", f=4, publisher="NBC", pair="PD")
    assert r"\boxed\langlev_NBC,D,v_Phone,P\rangle" in bare(app.latex[1].value)
    _, wires, table, *_ = figures(app)
    dots = wires.data[-2]
    lit = [letter for letter, on in zip(dots.text, dots.marker.line.width, strict=True) if on]
    assert lit == ["D", "P"]
    framed = [box for box in table.layout.shapes if box.line.width]
    rows = [table.layout.yaxis.ticktext[round(box.y0 + 0.47)] for box in framed]
    assert [re.sub("<.*?>", "", name) for name in rows] == ["NBC", "NBC", "Phone", "Phone"]


def test_removing_the_lit_pairs_field_leaves_two_models_that_agree():
    app = move(open_page("/ffm", pair="AG"), f=2)
    fm, ffm = (re.findall(r"[+-]\d+\.\d\d", equation.value) for equation in app.latex[:2])
    assert fm == ffm and len(fm) == 3
    assert "Male" not in text(app)


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_wires_stay_out_of_the_rings(count):
    figure = wiring("abcde"[:count], "ABCDE"[:count], field_aware=True)
    wires = figure["data"][: len(list(combinations(range(count), 2)))]
    for wire, ring in product(wires, figure["layout"]["shapes"]):
        x, y = np.linspace(*wire["x"]), np.linspace(*wire["y"])
        distances = np.hypot(x - (ring["x0"] + ring["x1"]) / 2, y - (ring["y0"] + ring["y1"]) / 2)
        assert distances.min() > 0.499 * (ring["x1"] - ring["x0"])


def test_the_step_on_the_page_is_the_one_worked_by_hand():
    app = open_page("/training")
    # ŷ = 3 + 0.1 − 0.2 + (1.1, 0.1)·(−0.2, 1.1) = 2.79; (1.1, 0.1) + 0.221 × (−0.2, 1.1)
    predict, error, _, update = (bare(equation.value) for equation in app.latex[:4])
    assert "=2.79" in predict and "=-2.21" in error and r"1.06\\0.34" in update
    assert "moves 7 of 22" in text(app)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"zero": 1}, "moves 3 of 22"),
        ({"rate": 0.3}, "Overshot"),
        ({"rate": 1, "step": 2}, "Diverging"),
        ({"rate": 1, "step": 10}, "Diverged"),
        ({"loss": "logistic", "liked": 0, "rate": 1, "step": 10, "l2": 1}, "Step 10 moves"),
        ({"loss": "pairwise", "film": "Star Trek", "rival": "Star Trek"}, "moves 8 of 22"),
        ({"start": 0}, "longest vector has length 0.00"),
    ],
)
def test_training_says_what_happened(settings, words):
    app = open_page("/training", **settings)
    assert words in text(app) and len(figures(app)) == 3
    assert not re.search(r"\b(nan|inf)\b", " ".join(e.value for e in app.latex))


@pytest.fixture
def quick_contests(monkeypatch):
    """Contests of one epoch, on a small table, in caches of their own."""
    monkeypatch.setattr(contest, "MOST_EPOCHS", 1)
    monkeypatch.setattr(contest, "RATES_AND_L2", contest.RATES_AND_L2[:1])
    monkeypatch.setattr(contests, "_finished", set())
    for name in ("_round", "outcome"):
        fresh = contests.shared(256)(getattr(contests, name).__wrapped__)
        monkeypatch.setattr(contests, name, fresh)
    diamonds = contest.diamond_prices()
    few = Dataset("", diamonds.table[::50], diamonds.y[::50], "regression")
    monkeypatch.setitem(contests.REAL, "InstEval", lambda: few)


def test_the_map_is_played_once_for_all_visitors(quick_contests):
    first = finish_jobs(open_page("/compare"))
    assert len(figures(first)) == 5 and "…" not in figures(first)[0].data[0].text
    second = open_page("/compare", values=4, dependence=0)
    assert not second.session_state["jobs"]
    assert figures(second)[0].data[0].text == figures(first)[0].data[0].text
    assert figures(second)[1].data[1].y != figures(first)[1].data[1].y


def test_a_cancelled_contest_leaves_a_page_and_can_run_again(quick_contests, monkeypatch):
    go, play = threading.Event(), contest.World.play
    monkeypatch.setattr(contest.World, "play", lambda *both: go.wait(60) and play(*both))
    app = press(open_page("/compare", rank=0), "Cancel")
    go.set()
    assert figures(finish_jobs(app))[0].data[0].text == ("…",) * len(contests.SIZES)
    assert "…" not in figures(finish_jobs(press(app, "Run again")))[0].data[0].text
