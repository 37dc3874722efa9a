"""/latent-vectors, on MovieLens and on a visitor's own table."""

import numpy as np
import pandas as pd
import pytest

from fm_app.latent import models
from fm_core.data.datasets import Dataset
from tests.app.harness import control, figures, finish_jobs, go_to, move, open_page

PAGE = "/latent-vectors"
NASTY = "<b>$x*_[a](b)"


def texts(app):
    return " ".join(block.value for block in app.markdown)


def with_upload(table, task="regression", **query):
    y = (np.arange(len(table)) % 7 < 3).astype(float)
    app = open_page("/glossary")
    app.session_state["offered"] = ("settings", lambda: Dataset("mine", table, y, task))
    return finish_jobs(go_to(app, PAGE, data="own", **query))


def test_every_view_draws_and_a_second_visitor_trains_nothing():
    app = open_page(PAGE)
    for view in ["map", "users", "genres", "bias", "matrix", "ffm", "planted"]:
        assert figures(finish_jobs(move(app, view=view))), view
    second = open_page(PAGE, view="ffm")
    assert len(figures(second)) == 2 and not second.session_state["jobs"]


def test_a_search_finds_a_films_neighbours_on_any_kind_of_map():
    app = finish_jobs(open_page(PAGE))
    move(app, pick="Star Wars: Episode IV - A New Hope (1977)", colour="year")
    assert "Return of the Jedi" in texts(app)
    assert "of the variance" in figures(app)[0].layout.xaxis.title.text
    solid = figures(move(app, d=3, colour="genre"))[0]
    assert {trace.type for trace in solid.data} == {"scatter3d"}
    assert sum(len(trace.x) for trace in solid.data if trace.showlegend) == 1000


def test_own_data_is_shown_as_text_and_to_its_owner_alone():
    rows = np.arange(120)
    table = pd.DataFrame({NASTY: [f"{NASTY}{i % 12}" for i in rows], "shop": rows % 7})
    before = set(models._ready)
    app = with_upload(table.astype(str), "classification")
    assert control(app, "pick").value.startswith(NASTY)
    for change in [{"method": "t-SNE"}, {"view": "bias"}, {"view": "matrix"}, {"view": "ffm"}]:
        drawn = figures(finish_jobs(move(app, **change)))
        assert drawn and "<b>$" not in texts(app) + "".join(str(f.to_dict()) for f in drawn)
    assert models._ready == before

    stranger = finish_jobs(open_page(PAGE, data="own"))
    assert control(stranger, "pick").value == "Toy Story (1995)"


@pytest.mark.parametrize("view", ["map", "bias", "matrix", "ffm"])
def test_a_table_with_one_feature_gets_a_page(view):
    app = with_upload(pd.DataFrame({"only": ["same"] * 20}), view=view)
    assert "two fields" in app.error[0].value if view == "ffm" else figures(app)
