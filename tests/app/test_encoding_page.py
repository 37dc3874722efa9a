import json
from html import escape

import pytest

from fm_app import escape as escaping
from tests.app.harness import move, open_page, press

NAMES = ["![x](pic.png)", "M*A*S*H", "Succe$s and Exce$s", "<b>bold</b>", "=1+1", '"><i>']


def with_ratings(rows, **query):
    return open_page("/encoding", ratings=json.dumps(rows), context="rated,time,last", **query)


def words(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption, *app.info])


def test_the_papers_matrix_leaks_until_it_is_mended():
    app = open_page("/encoding", context="rated,time,last")
    assert "= 16$ features" in words(app) and "leak** (12 here)" in words(app)
    assert "No leak" in words(move(app, past=True))
    assert 'class="on flagged"' not in "".join(table.proto.body for table in app.get("html"))
    assert "falls from 5.0 to **1.7**" in words(move(app, zeros=True))
    assert "**497,959** features" in words(press(move(app, context=[]), "The Netflix Prize"))


def test_names_stay_text():
    app = with_ratings([[name, name, 1, 5 - i / 2] for i, name in enumerate(NAMES)], zeros=1)
    tables = [table.proto.body for table in app.get("html") if "<table>" in table.proto.body]
    assert len(tables) == 2
    for table in tables:
        assert all(f"<span>{escape(name)}</span>" in table for name in NAMES)
        assert "<b>bold" not in table and "<i>" not in table
    assert escaping.markdown(NAMES[0]) in words(app) and NAMES[0] not in words(app)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([], "No ratings"),
        ([[None] * 4], "Left out, with no user: row 1"),
        ([["A", "X", 1, 5], ["A", "Y", 2, 1e300]], "no rating from 1 to 5: row 2"),
        ([["A", "X", 1, "five"]], "$N = 7$"),
        ([["A", "X", None, 5]], "$N = 1$"),
        ([["A", "X", 1, 5], ["A", "X", 2, 1]], "rated a film twice"),
        ([[i, i, i + 1, 3] for i in range(40)], "the first 30 ratings"),
    ],
    ids=["empty", "blank row", "huge", "not a number", "one user", "duplicate", "long"],
)
def test_any_table_gives_a_sensible_page(rows, expected):
    app = with_ratings(rows, past=1, zeros=1)
    assert expected in words(app)
    assert not app.error
