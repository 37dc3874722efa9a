"""/evaluation, on a corner of MovieLens."""

import importlib
import sys

import pytest

from fm_app import evaluation_runs, movies
from fm_core.lab import mistakes
from fm_core.recommending.lightfm_ranker import lightfm_available
from tests.app.harness import cancel_jobs, figures, finish_jobs, move, open_page, press
from tests.small_movielens import small_movielens

PAGE = "/evaluation"


@pytest.fixture(scope="module", autouse=True)
def fresh_results_on_few_ratings():
    movies.labels()  # so that its shared cache holds the whole of MovieLens
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(movies, "movielens", small_movielens)
        importlib.reload(evaluation_runs)
        yield
    importlib.reload(evaluation_runs)


def board(app):
    """AUC and precision@10: with no mistakes, as reported, and rescored."""
    return [trace.x for trace in figures(app)[0].data if trace.type == "bar"][::2]


def texts(app):
    return " ".join(block.value for block in [*app.markdown, *app.caption])


def test_after_one_run_any_first_switch_is_ready_for_every_visitor():
    finish_jobs(open_page(PAGE))
    for switch in ["positional", "ids", "all", "seen", "random", "nol2"]:
        app = open_page(PAGE, **{switch: True})
        cancel_jobs(app)
        auc, precision = board(app)
        assert len(auc) == 3
        assert (auc[0] == auc[1]) == (switch == "positional")
        assert ("Nothing changed" in texts(app)) == (switch == "positional")
        if switch == "seen":
            assert precision[1] < precision[2] == precision[0]
    assert not open_page(PAGE).session_state["jobs"]


def test_a_positional_rate_gives_the_default_rates_model():
    default = board(finish_jobs(open_page(PAGE)))[0][0]
    auc, _ = board(finish_jobs(open_page(PAGE, rate=0.01, positional=True)))
    assert auc[0] != auc[1] == default


def test_no_baseline_hides_popularity_and_duds_empty_the_top_ten():
    app = move(finish_jobs(open_page(PAGE)), nobase=True, duds=True)
    assert "Popularity" not in [trace.name for trace in figures(app)[0].data]
    assert "No number changed" in texts(app) and "$0 / 10 =" in texts(app)
    assert press(app, "Draw again").query_params["draw"] in ("1", ["1"])


def test_the_page_names_its_engine_and_works_without_lightfm(monkeypatch):
    if lightfm_available():
        assert "Engine: **LightFM**" in texts(finish_jobs(open_page(PAGE)))
    monkeypatch.setitem(sys.modules, "lightfm", None)  # importing it now fails
    assert mistakes.available_engine() == "FMRanker"
    app = finish_jobs(open_page(PAGE, positional=True, ids=True))
    assert "Engine: **FMRanker**" in texts(app) and "not installed" in texts(app)
    auc, _ = board(app)
    assert auc[1] > auc[0] and len(figures(app)) == 6
