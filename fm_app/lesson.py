"""The parts that every lesson is made of."""

import inspect
import textwrap
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

import streamlit as st

from fm_app import chart_frame, controls, course, state
from fm_app.charts import base


class PageEnded(BaseException):  # not an Exception, so that no handler on a page swallows it
    """Raised by `stop` and caught by the shell."""


def stop() -> NoReturn:
    """End the page here."""
    raise PageEnded


def question(lead: str = "") -> None:
    """Open the page with its question from the course, and a line or two under it."""
    page = course.find(state.visit().address)
    st.title(page.question, anchor=False)
    if lead and not state.presenting():
        st.markdown(inspect.cleandoc(lead))


def section(title: str) -> None:
    st.header(title, anchor=False)


def prose(text: str) -> None:
    """Markdown that folds away while presenting."""
    place = st.expander("Notes", type="compact") if state.presenting() else st.container()
    place.markdown(inspect.cleandoc(text))


def guess(ask: str, options: Sequence[str], answer: str, why: str, *, key: str = "guess") -> bool:
    """Guess first, then reveal. Returns whether the answer is showing."""
    if answer not in options:
        raise ValueError(f"The answer {answer!r} is not among the options.")
    picked = controls.setting(key, range(len(options) + 1), -1)  # the last is "Just show me"
    with st.container(border=True):
        st.markdown(f":material/psychology_alt: **Guess first.** {ask}")
        with st.container(horizontal=True):
            for position, option in enumerate([*options, "Just show me"]):
                plain: Any = "secondary" if position < len(options) else "tertiary"
                controls.preset(
                    option,
                    {key: position},
                    reset=False,
                    key=controls.widget_key(f"{key}:{position}"),
                    type="primary" if position == picked else plain,
                    wrap=True,
                )
        if picked >= 0:
            right = picked == options.index(answer)
            verdict = "Right:" if right else "The answer:"
            (st.success if right else st.info)(f"**{verdict}** {answer}\n\n{inspect.cleandoc(why)}")
    return picked >= 0


_reading = threading.Lock()  # Python 3.11's parser fails when two threads use it at once


@cache
def _source(function: Any) -> str:
    with _reading:
        return textwrap.dedent(inspect.getsource(function))


def code(*functions: Any, label: str = "The code that runs") -> None:
    """A fold with the source of functions or classes, compiled ones included."""
    with st.expander(label, icon=":material/code:"):
        for function in functions:
            st.code(_source(getattr(function, "py_func", function)))


def takeaway(text: str) -> None:
    """Close the page with its one line, and the way on."""
    with st.container(border=True, key="takeaway"):
        st.markdown(f"**Takeaway.** {text}")
        if following := course.after(state.visit().address):
            controls.link(following.address, f"Next: {following.question}")


def chart(figure: dict[str, Any], alt: str, *, on_click: chart_frame.OnClick | None = None) -> None:
    """Show a figure from `charts.base.figure`. `alt` says in words what it shows.

    `on_click` gets the clicked point's `x`, `y` and `customdata`. A trace whose `hoverinfo` is
    "skip" takes no clicks. Keep the click with `state.update`, and draw the highlight from that.
    """
    if not alt.strip():
        raise ValueError("A chart needs a text alternative.")
    visit = state.visit()
    visit.n_charts += 1
    key = controls.widget_key(f"chart:{visit.n_charts}")
    chart_frame.show(base.enlarged(figure) if visit.presenting else figure, alt, key, on_click)
