import hashlib
import json

import pytest

import fm_core as fm
from fm_app import movies, uploads
from fm_app.recommender import library, training
from fm_core.recommending import lightfm_ranker, pipeline
from tests.app import harness
from tests.app.harness import check, figures, finish_jobs, move, open_page, press
from tests.core.test_rating_exports import LETTERBOXD
from tests.small_releases import mock_site, release_files, zipped

PAGE = "/recommender"
needs_lightfm = pytest.mark.skipif(not fm.lightfm_available(), reason="LightFM is not installed")


@pytest.fixture(scope="module", autouse=True)
def warm_server():
    training.warm_up()


def text(app):
    return " ".join(part.value for kind in ("markdown", "caption") for part in app.get(kind))


def listed(app, position=0):
    """The films of one of the page's lists, as (id, mark)."""
    charts = [json.loads(chart["figure"])["data"][0] for chart in harness.charts(app)]
    bars = [trace for trace in charts if "customdata" in trace][position]
    marks = [hover.rpartition(": ")[2] for hover in bars["hovertext"]]
    return [(film, mark) for (film,), mark in zip(bars["customdata"], marks, strict=True)]


def give(app, slot, content):
    digest = hashlib.sha256(content).hexdigest()
    app.session_state[f"upload:{slot}"] = uploads.Upload("a file", content, digest)
    return check(app.run())


def on_small_release(name="ml-100k", **query):
    app = give(open_page(PAGE, data="upload", **query), "release", zipped(release_files(name)))
    return finish_jobs(finish_jobs(app))


def test_a_visitor_gets_the_shared_model_with_no_job():
    app = open_page(PAGE, user=15)
    assert not app.session_state["jobs"]
    figures(app)
    own = movies.movielens().ratings.query("user == 15").set_index("item")["rating"]
    assert len(listed(app)) == 10
    for film, mark in listed(app):
        assert mark == ("held-out like" if film in own else "not rated")
        assert own.get(film, 5) >= 4
    assert "already liked" in dict(listed(move(app, hide=False, n=20))).values()


def test_without_lightfm_the_page_works_and_names_its_engine(monkeypatch):
    monkeypatch.setattr(lightfm_ranker, "find_spec", lambda name: None)
    app = on_small_release(engine="LightFM", loss="warp-kos")
    assert "Engine: **FMRanker**, as LightFM is not available here" in text(app)
    assert len(listed(app)) == 10 and not app.error
    assert len(listed(move(app, view="me"))) == 10
    assert "On new films" in text(finish_jobs(move(app, view="cold")))
    assert "LightFM has no softmax" in text(move(app, view="pipeline", step=5))
    figures(app)


@pytest.mark.parametrize("end", [0, -1])
def test_every_step_and_view_at_the_ends_of_the_settings(end):
    settings = {key: options[end] for key, options in training.OPTIONS.items()}
    app = on_small_release(view="pipeline", **settings | {"epochs": 2})
    for step in range(1, 8):
        assert figures(move(app, step=step)) and not app.error
        assert f"Step {step} in plain LightFM" in text(app)
    for view in ("user", "me", "cold"):
        assert figures(finish_jobs(move(app, view=view))) and not app.error


def test_the_presets_set_every_training_control():
    app = on_small_release(view="pipeline", step=5, k=2, seed=3)
    engine = training.engines()[0]
    press(app, "The common recipe: k = 150, 100 epochs")
    assert app.session_state["jobs"]["Training"].settings[1] == pipeline.common_recipe(engine)
    finish_jobs(press(app, "A good default"))
    assert set(app.query_params) == {"data", "view", "step"}


@needs_lightfm
def test_a_refused_training_says_why_and_keeps_its_controls():
    app = on_small_release(view="pipeline", step=5, loss="logistic", stars=0.5)
    assert "needs dislikes" in app.error[0].value
    assert not finish_jobs(move(app, loss="bpr")).error


def test_picked_films_steer_the_list():
    app, genres = open_page(PAGE, view="me"), movies.movielens().items["genres"]
    counts = []
    for picks in ([1, 4306, 6377], [858, 1213, 296]):  # cartoons, then crime
        films = [film for film, _ in listed(move(app, picks=picks))]
        assert len(films) == 10 and not set(films) & set(picks)
        counts.append(sum("Crime" in genres[film] for film in films))
    assert counts[0] < counts[1]
    assert move(app, picks=[]).info and not app.session_state["jobs"]


def test_an_export_gives_three_matches_one_unknown_and_a_list():
    app = give(open_page(PAGE, view="me", **{"from": "export"}), "export", LETTERBOXD.encode())
    assert "Films matched: **3**" in text(app)
    assert app.dataframe[0].value["Film"].tolist() == ["A Film Not In MovieLens"]
    assert len(listed(app)) == 10 and not {1, 2571, 4973} & set(dict(listed(app)))
    assert "not a ratings export" in give(app, "export", b"a,b\n1,2\n").error[0].value


def test_a_release_is_downloaded_only_when_asked(monkeypatch, tmp_path):
    monkeypatch.setattr(library, "public", library.shared(2)(library.public.__wrapped__))
    with mock_site(monkeypatch, tmp_path) as site:
        app = open_page(PAGE, data="ml-1m", people=1)
        assert not site.asked
        site.replies["ml-1m"] = b"<html>"
        assert "checksum" in finish_jobs(press(app, "Download ml-1m (0.1 MB)")).error[0].value
        site.replies["ml-1m"] = site.zips["ml-1m"]
        finish_jobs(finish_jobs(press(app, "Download ml-1m (0.1 MB)")))
    assert "MovieLens 1M" in text(app) and len(listed(app)) == 10
    assert app.session_state["jobs"]["Training"].settings[1].people


def test_an_upload_is_its_visitors_alone_and_its_titles_stay_text():
    app = on_small_release("ml-latest-small", hide=0, n=30)
    specs = "".join(chart["figure"] for chart in harness.charts(app))
    assert "&#60;b&#62;*Test*" in specs
    assert not harness.charts(open_page(PAGE, data="upload"))
    assert "not a whole" in finish_jobs(give(app, "release", b"PK")).error[0].value
