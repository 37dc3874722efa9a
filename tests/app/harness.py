"""Open the app's pages without a browser."""

import json
from pathlib import Path

import plotly.graph_objects as go
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from fm_app import course, state
from fm_app.jobs import APOLOGY

ENTRY = Path(__file__).with_name("entry.py")


def check(app):
    """Fail on a crash. A DataError's message is no crash: find it in `app.error`."""
    assert not app.exception, app.exception[0].value
    apologies = [error for error in app.error if error.value.startswith(APOLOGY[:5])]
    assert not apologies, f"Crashed with {app.query_params}; the traceback is in the log"
    assert app.title, "The page did not open with its question"
    return app


def go_to(app, address, **query):
    """Follow a link, in the same visit."""
    page = course.find(address)
    app.query_params = {key: state.encode(value) for key, value in query.items()}
    # switch_page() needs an earlier run, which would draw the home page first.
    app._page_hash = calc_hash(address.strip("/") or page.name)
    check(app.run())
    assert app.session_state["visit"].address == address
    return app


def open_page(address, **query):
    return go_to(AppTest.from_file(ENTRY, default_timeout=120), address, **query)


def control(app, key):
    """The widget that has this key in the URL."""
    name = f"{app.session_state['visit'].address}:{key}"
    return next(node for node in app.main if getattr(node, "key", None) == name)


def move(app, **values):
    for key, value in values.items():
        check(control(app, key).set_value(value).run())
    return app


def press(app, label):
    return check(next(button for button in app.button if button.label == label).click().run())


def finish_jobs(app):
    for job in app.session_state["jobs"].values():
        assert job.ended.wait(120), f"{job.label} did not end"
    return check(app.run())


def cancel_jobs(app):
    for job in app.session_state["jobs"].values():
        job.cancel()


def charts(app):
    """What each chart is sent: its `figure` as JSON, and its `alt`."""
    frames = (element.proto for element in app.get("bidi_component"))
    return [json.loads(frame.json) for frame in frames if frame.component_name == "chart_frame"]


def figures(app):
    """The page's charts, as Plotly figures. This is where their properties get validated."""
    return [go.Figure(json.loads(chart["figure"])) for chart in charts(app)]
