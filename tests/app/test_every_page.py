"""What every page of the course must survive."""

import pytest

from fm_app import course
from tests.app.harness import cancel_jobs, check, figures, open_page

every_page = pytest.mark.parametrize("page", course.PAGES, ids=lambda page: page.name)
KINDS = ["slider", "select_slider", "number_input", "radio", "selectbox", "button_group"]
KINDS += ["multiselect", "toggle", "text_input", "text_area"]


def widgets(app):
    return {widget.key: (kind, widget) for kind in KINDS for widget in app.get(kind) if widget.key}


def ends(app, kind, widget):
    domain = app.session_state["domains"][widget.key]
    if kind in ("slider", "number_input"):
        return domain[:2]
    if kind == "toggle":
        return [not widget.value]
    if kind in ("text_input", "text_area"):
        return ["", "<b>$*_[`\\{"[: widget.proto.max_chars]]
    options = [option for option, _ in domain]
    if isinstance(widget.value, list):
        return [[], options[: getattr(widget, "max_selections", 0) or 12]]
    return [options[0], options[-1]]


@every_page
def test_both_ends_of_every_control(page):
    """Controls stay where they were moved, so that those they reveal get their turn."""
    app = open_page(page.address)
    figures(app)
    done = set()
    while waiting := [
        key
        for key, (_, widget) in widgets(app).items()
        if key in app.session_state.get("domains", {}) and key not in done and not widget.disabled
    ]:
        key = waiting[-1]  # from the bottom up: controls near the top tend to hide those below
        done.add(key)
        kind, widget = widgets(app)[key]
        start = widget.value
        for value in ends(app, kind, widget):
            if key in widgets(app) and value != widgets(app)[key][1].value:
                check(widgets(app)[key][1].set_value(value).run())
        if kind in ("slider", "select_slider", "number_input") and key in widgets(app):
            widgets(app)[key][1].set_value(start)  # or every later run would be the largest
    app.run()
    check(app.button(key="reset").click().run())
    cancel_jobs(app)
    assert not app.query_params


@every_page
def test_nonsense_in_the_url(page):
    app = open_page(page.address, present=1)
    cancel_jobs(app)
    keys = app.session_state["visit"].settings.keys
    for nonsense in ["abc", "999999", "-1", "nan", "", "[[{}]]"]:
        cancel_jobs(open_page(page.address, **dict.fromkeys(keys, nonsense)))
