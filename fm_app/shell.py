"""The frame around every page: navigation, Reset, Present, and errors as messages."""

import logging
from pathlib import Path
from typing import Any

import streamlit as st

from fm_app import background, course, escape, housekeeping, lesson, state, warmup
from fm_app.jobs import APOLOGY
from fm_core.errors import DataError

_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
_PRESENTING_STYLE = "html { font-size: 20px !important; }"


def _navigation() -> tuple[course.Page, Any]:
    sections: dict[str, list[Any]] = {}
    for page in course.PAGES:
        entry = st.Page(
            page.file,
            title=page.title,
            icon=page.icon,
            url_path=page.address.strip("/") or None,
            default=page.address == "/",
        )
        sections.setdefault(page.section, []).append(entry)
    chosen = st.navigation(sections, expanded=True)
    return next(page for page in course.PAGES if page.title == chosen.title), chosen


def _switch_presenting() -> None:
    state.visit().presenting = st.session_state[state.PRESENT]
    state.update()


def _toolbar() -> None:
    st.session_state[state.PRESENT] = state.presenting()
    with st.container(key="toolbar", horizontal=True, vertical_alignment="center", width="content"):
        st.toggle("Present", key=state.PRESENT, on_change=_switch_presenting)
        st.button(
            "Reset", key="reset", icon=":material/replay:", type="tertiary", on_click=state.reset
        )


def show_current_page() -> None:
    projected = state.presenting() or st.query_params.get(state.PRESENT) == "1"
    # This comes first, or the browser fetches the page's Material icon from Google for the tab.
    st.set_page_config(
        page_icon=Path(__file__).with_name("icon.svg"),
        layout="wide",
        initial_sidebar_state="collapsed" if projected else 240,
    )
    housekeeping.note_visitor()
    page, script = _navigation()
    state.read_url(page.address)
    state.visit().n_charts = 0
    st.set_page_config(page_title=f"{page.title} · FM Lab")
    st.html(f"<style>{_STYLE}{_PRESENTING_STYLE if state.presenting() else ''}</style>")
    _toolbar()
    seen = background.news()
    with st.container(key="notice"):
        if warmup.compiling():
            st.caption(f":material/hourglass_top: {warmup.NOTICE}")
    with st.container(key="page"):
        try:
            script.run()
        except lesson.PageEnded:
            pass
        except DataError as error:
            st.error(escape.markdown(error), icon=":material/error:")
        except Exception:
            logging.getLogger(__name__).exception("The page %s failed", page.address)
            st.error(APOLOGY, icon=":material/error:")
    state.write_url()
    with st.container(key="poller"):
        background.poll(seen)
