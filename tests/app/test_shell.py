import subprocess
import sys

import pytest

from fm_app import course, launcher
from fm_app.jobs import APOLOGY
from tests.app import sample_course, test_every_page
from tests.app.harness import control, go_to, move, open_page, press

DEFAULTS = "FM 2 0 0.1 ['a'] -1 [5, 3]"


@pytest.fixture(autouse=True)
def sample_pages(monkeypatch):
    monkeypatch.setattr(course, "PAGES", [course.find("/glossary"), *sample_course.PAGES])


def test_a_link_sets_the_controls_and_reset_clears_them():
    app = open_page("/sample", k=4, factor=3, rate=0.02, tags=["b,c"], bar=1, rows='[["Cy",1]]')
    assert app.text[0].value == "FM 4 3 0.02 ['b,c'] 1 [1]"
    assert press(app, "Reset").text[0].value == DEFAULTS
    assert not app.query_params


@pytest.mark.parametrize("text", ["abc", "999999", "nan", "[[{},{}]]"])
def test_nonsense_falls_back_to_the_default(text):
    app = open_page("/sample", **dict.fromkeys(["k", "model", "rate", "tags", "rows"], text))
    assert app.text[0].value == DEFAULTS
    assert not app.query_params


def test_hidden_and_dependent_controls_keep_their_values():
    app = move(open_page("/sample"), k=5, factor=4, model="Linear")
    assert control(app, "factor").value == 0
    assert move(app, model="FM").text[0].value.startswith("FM 5 4")


def test_pages_keep_their_own_settings():
    app = press(open_page("/sample"), "Big")
    assert go_to(app, "/other").text[0].value == "other 3"
    assert go_to(app, "/sample").text[0].value.startswith("FFM 8")
    assert set(app.query_params) == {"model", "k"}


def test_errors_become_messages():
    app = open_page("/sample", fail="data")
    assert app.error[0].value == r"Column \*y\* is empty\."
    control(app, "fail").set_value("bug").run()
    assert [error.value for error in app.error] == [APOLOGY]
    assert not app.exception


def test_every_kind_of_control_passes_the_sweep():
    test_every_page.test_both_ends_of_every_control(sample_course.PAGES[0])


def test_only_share_leaves_loopback():
    assert "--server.address=127.0.0.1" in launcher.streamlit_arguments(launcher.parse([]))
    assert "--server.address=0.0.0.0" in launcher.streamlit_arguments(launcher.parse(["--share"]))


def test_the_shell_imports_no_compiler():
    script = "import sys, app; assert not {'numba', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=course.SITE, check=True)
