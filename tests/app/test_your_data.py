import asyncio
import html
import io
import runpy
import tomllib

import numpy as np
import pandas as pd
import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

import fm_core as fm
from fm_app import course, escape
from fm_app.charts.findings import short_name
from fm_app.workbench import downloads, runs
from fm_app.workbench.files import JOB
from fm_core import limits
from fm_core.workbench.leaderboard import compare
from tests.app.harness import (
    check,
    control,
    figures,
    finish_jobs,
    go_to,
    move,
    open_page,
    press,
)
from tests.core import awkward_files as files


def upload(app, content, name="mine.csv"):
    app.get("file_uploader")[0].set_value((name, content, "text/plain"))
    return finish_jobs(check(app.run()))


def page_with(content, name="mine.csv", models="FM"):
    return upload(open_page("/your-data", models=models), content, name)


def csv(table):
    return table.to_csv(index=False).encode()


def job(app):
    return app.session_state["jobs"][JOB]


def download(app, label, model="FM"):
    return downloads.files(job(app).settings, job(app).result, model)[label][1]()


def words(elements):
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def test_awkward_tables_one_after_another():
    app = open_page("/your-data", models="FM")
    for name, (content, rows, target) in files.TABLES.items():
        upload(app, content, name)
        assert app.dataframe[0].value.to_numpy().tolist() == rows
        assert job(app).result.entries and job(app).settings.choices["target"] == target
        assert "Too little data to judge" in words(app.markdown)
        press(app, "Remove")
    assert job(finish_jobs(app)).settings.origin.name == "Titanic"
    assert name not in repr(app.session_state["remembered"])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (files.BIG_NUMBERS, "40 rows and 3 columns"),
        (files.GRID, "5 rows and 3 columns"),
        (files.HUGE_INDEX, "2 rows, with 4 features in 2 fields"),
        (files.REPEATS, "FFM did not run. libsvm text names no fields"),
    ],
    ids=["big numbers", "grid", "huge index", "repeats"],
)
def test_awkward_files_train(content, said):
    app = page_with(content, models="FM,FFM")
    assert said in words(app.caption) and not app.error and len(figures(app)) >= 3
    assert "whisker" not in words(app.caption)  # too few rows for an interval to mean much


@pytest.mark.parametrize(
    ("content", "message"),
    [*files.REFUSED.values(), (files.ONE_CLASS, "'clicked' has only one value")],
    ids=[*files.REFUSED, "one class"],
)
def test_refusals_are_shown(content, message):
    app = page_with(content)
    assert message in words(app.error) and not figures(app)


def test_markup_stays_text():
    app = page_with(files.MARKED_UP, "*a*.csv")
    assert escape.markdown("*a*.csv") in " ".join(text.value for text in app.markdown)
    for row, name in enumerate(files.MARKUP, 1):
        labels = figures(move(app, **{"own.row": row}))[-1].layout.yaxis.ticktext
        assert escape.plotly(f"**item**={name}") in labels
        assert f"**item**={name}" in map(html.unescape, labels)
    items = pd.read_csv(io.BytesIO(download(app, "Predictions")))["**item**"]
    assert items.tolist() == [f"'{name}" if name[0] == "=" else name for name in files.MARKUP]


def test_a_long_label_keeps_its_range_whole():
    assert short_name("date of the order=[2005-03-23, 2008-01-31)") == (
        "date …der=[2005-03-23, 2008-01-31)"
    )
    assert short_name("age=<17") == "age < 17"


def test_an_unclear_column_is_asked_about():
    app = page_with(b"who,day,rating\nann,01/02/2024,1\nbo,03/04/2024,2\nann,05/06/2024,4\n")
    assert "Line 2, column 'day'" in words(app.warning)
    assert press(app, "Day first").dataframe[0].value["day"][0] == pd.Timestamp("2024-02-01")
    assert press(app, "Ask again about unclear columns").warning


def test_a_leak_is_left_out_with_one_press_and_the_url_holds_no_names():
    table = files.shop(100).drop(columns="till").eval("tax = sales / 5").iloc[:, [3, 0, 1, 2]]
    table.loc[0, "drink"] = "TEA"
    app = page_with(csv(table))
    assert "**tax** alone explains" in words(app.warning) and "“TEA” and “tea”" in words(app.info)
    finish_jobs(press(app, "Leave it out"))
    assert job(app).result.entries["FM"].model.field_names_ == ["drink", "region"]
    assert not app.warning and "0-ignore" in app.query_params["own.roles"]


def test_the_downloads_repeat_the_run(tmp_path, monkeypatch):
    train, test = files.shop(80), files.shop(40, seed=1)
    app = upload(page_with(csv(train)), csv(test), "test.csv")
    assert control(app, "test").disabled
    assert "80 training and 40 test rows" in words(app.caption)
    finish_jobs(move(app, seed=5))
    predicted = pd.read_csv(io.BytesIO(download(app, "Predictions")))["predicted"]
    model = fm.load(io.BytesIO(download(app, "Model")))
    assert model.predict(test) == pytest.approx(predicted)

    monkeypatch.chdir(tmp_path)
    train.to_csv("mine.csv", index=False)
    test.to_csv("test.csv", index=False)
    (tmp_path / "run.py").write_text(download(app, "Script"), encoding="utf-8")
    pd.testing.assert_frame_equal(runpy.run_path("run.py")["board"], job(app).result.board)


def test_a_user_item_file_goes_to_the_rankers():
    app = page_with(csv(files.purchases()))
    assert "ahead of Popularity" in words(app.markdown)
    ranker = fm.load(io.BytesIO(download(app, "Model", "FMRanker")))
    assert len(ranker.recommend("c1", n=3)) == 3


def test_an_upload_survives_a_change_of_page_and_stays_with_its_visitor(monkeypatch):
    app = open_page("/your-data", models="FM")
    with monkeypatch.context() as patch:
        patch.delattr(runs, "_on_example")  # the page's only way into a cache for all visitors
        first = job(upload(finish_jobs(app), csv(files.shop(50)), "secret.csv"))
        go_to(go_to(app, "/glossary"), "/your-data")
    assert job(app) is first and first.result and "secret.csv" in words(app.markdown)
    dataset = app.session_state["remembered"]["dataset"][1]
    assert (list(dataset.table), dataset.task) == (["drink", "region", "till"], "regression")
    other = finish_jobs(open_page("/your-data", models="FM"))
    assert "secret" not in words(other.markdown) and "survived" in other.dataframe[0].value


def test_a_large_file_waits_for_the_button(monkeypatch):
    app = open_page("/your-data", models="Linear")
    monkeypatch.setattr(runs, "MOST_VALUES_UNASKED", 100)
    assert not figures(upload(app, csv(files.shop(50))))
    assert figures(finish_jobs(press(app, "Train")))


def test_the_web_server_keeps_a_large_upload_in_memory():
    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="a"\r\n\r\n'
        yield b"x" * 3_000_000 + b"\r\n--b--\r\n"

    headers = Headers({"content-type": "multipart/form-data; boundary=b"})
    file = asyncio.run(MultiPartParser(headers, body()).parse())["f"]
    assert file.size == 3_000_000 and file.file.name is None  # on disk it would have a descriptor


def test_the_upload_limit_is_the_stated_one():
    config = tomllib.loads((course.SITE / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * 1_000_000 == limits.MAX_FILE_BYTES


@pytest.mark.parametrize(
    ("losses", "said"),
    [
        ({"Linear": 1, "FM": 0.99}, "No model clearly beats Baseline"),
        ({"Linear": 0.51, "FM": 0.5}, "No model with pairs is clearly better than Linear"),
        ({"Linear": 0.9, "FM": 0.5, "FFM": 0.51}, "Its lead over FFM could be luck"),
        ({"Linear": 0.9, "FM": 0.5}, "Every other model is clearly behind"),
    ],
)
def test_the_verdict_claims_no_more_than_the_scores_show(losses, said):
    rng, noise = np.random.default_rng(0), [0.1, -0.1] * 20
    scores = {
        name: loss + rng.permutation(noise) for name, loss in ({"Baseline": 1} | losses).items()
    }
    assert said in runs.verdict(compare(scores), "Baseline", "rows")
