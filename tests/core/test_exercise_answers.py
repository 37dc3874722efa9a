"""Answers are read as people type them, and never run."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_core.exercises.answers import read_number, read_row
from fm_core.exercises.question import TWO_DECIMALS, Question

SPELLINGS = {
    0.5: ["0.5", "0,5", "1/2", "0.50", ".5", ",5", " +0.5 ", "½", "50%", "5e-1", "1 / 2", "０．５"],
    -1.5: ["-1.5", "−1,5", "– 1.5", "-3/2", "-1 1/2", "-1½", "(-1.5)", "ŷ = -1.5", "≈ -1.50."],
    12345: ["12345", "12,345", "12.345", "12 345", "12'345", "12\u202f345", "12,345.0", "12.345,0"],
}


@pytest.mark.parametrize("value", SPELLINGS)
def test_spellings(value):
    for typed in SPELLINGS[value]:
        assert value in read_number(typed), typed


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "abc",
        "1/0",
        "nan",
        "inf",
        "1e999",
        "2*3",
        "2²",
        "1 2",
        "1,2,3",
        "--1",
        "1/2/3",
        "abs(1)",
    ],
)
def test_what_is_no_number(typed):
    assert read_number(typed) == []


def test_a_comma_is_read_both_ways_only_where_both_make_sense():
    assert read_number("1,500") == [1.5, 1500]
    assert read_number("0,125") == [0.125]
    assert read_number("1,50") == [1.5]


@pytest.mark.parametrize(
    "typed",
    [
        "1 0 0.5",
        "1,0,0.5",
        "(1, 0, 1/2)",
        "[1; 0; 0,5]",
        "x = 1 0 0,5",
        "1, 0, 0,5",
        "1 | 0 | 1 / 2",
    ],
)
def test_rows(typed):
    assert (1, 0, 0.5) in read_row(typed)


def test_rows_with_thousands():
    assert (1200, 80) in read_row("1,200 80")
    assert (1200, 80) in read_row("1200,80")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("0123456789.,/-+e% ½=();", max_size=12) | st.text(max_size=20))
def test_any_text_gives_finite_numbers_or_none(typed):
    numbers = [*read_number(typed), *(entry for row in read_row(typed) for entry in row)]
    assert all(map(math.isfinite, numbers))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.floats(-1e9, 1e9))
def test_a_printed_number_is_read_back(value):
    assert value in read_number(repr(value))
    assert value in read_number(repr(value).replace(".", ","))


def test_how_close_is_close_enough():
    question = Question("", "", 2 / 3, [], "A hint.", [], tolerance=TWO_DECIMALS)
    assert {question.mark(typed).status for typed in ("2/3", "0.67", "0,66", "67%")} == {"right"}
    assert question.mark("0.7").message.startswith("Nearly")
    assert question.mark("0.68") == ("wrong", "A hint.")
    assert question.mark("two thirds").status == "unreadable"
    assert question.mark("9" * 5000).status == "unreadable"
    assert question.mark(" ").status == "empty"
