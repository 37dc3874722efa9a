"""A visitor's side of the job runner: start a job, show it, and refresh the page while it runs."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fm_app import escape, warmup
from fm_app.jobs import APOLOGY, RUNNER, Job

POLL_SECONDS = 0.4


def _jobs() -> dict[str, Job]:
    return st.session_state.setdefault("jobs", {})


def start(label: str, work: Callable[[Job], Any], settings: Any = None) -> Job:
    """Run `work(job)` in another thread, where it must not call Streamlit.

    This cancels the visitor's running job, and replaces their last result with this label.
    """
    context = get_script_run_ctx()
    assert context is not None
    server, session = runtime.get_instance(), context.session_id
    job = _jobs()[label] = Job(label, settings, lambda: server.is_active_session(session))
    RUNNER.submit(session, job, work)
    return job


def latest(label: str) -> Job | None:
    """The visitor's last job with this label, whatever its state and settings."""
    return _jobs().get(label)


def run(label: str, work: Callable[[Job], Any], settings: Any, *, button: str = "") -> Job | None:
    """The job for these settings, with its progress shown. Compare `settings` with `==`.

    It starts when `button` is pressed (None until then) or, with no button, by itself.
    """
    job = latest(label)
    if job and job.settings != settings:
        job = None
    if button:
        busy = bool(job and job.active)
        wanted = st.button(button, key=f"start:{label}", type="primary", disabled=busy)
    else:
        # A refusal would only be repeated, but a crash may not be.
        stopped = job is not None and (job.status == "cancelled" or job.error == APOLOGY)
        wanted = job is None or (stopped and st.button("Run again", key=f"start:{label}"))
    if wanted:
        job = start(label, work, settings)
    with st.container():  # always there, so that what follows keeps its place
        if job:
            show(job)
    return job


def show(job: Job) -> None:
    """Progress and Cancel, the place in the queue, or why there is no result."""
    if job.active:
        st.session_state["job_on_page"] = job
        _progress(job)
    elif job.status == "failed":
        st.error(escape.markdown(job.error))
    elif job.status == "cancelled":
        st.caption("Stopped before the end.")


def _progress(job: Job) -> None:
    place = RUNNER.place_in_queue(job)
    text = f"waiting, number {place} in the queue" if place else job.text or "starting"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, escape.markdown(f"{job.label}: {text}"))
        st.button("Cancel", key=f"cancel:{job.label}", on_click=job.cancel)


def _running() -> Job | None:
    return next((job for job in _jobs().values() if job.active), None)


def news() -> tuple[Any, ...]:
    """A value that changes whenever background work has something new to show."""
    jobs = [(id(j), j.status, j.reports, RUNNER.place_in_queue(j)) for j in _jobs().values()]
    return (warmup.loading(), warmup.compiling(), *jobs)


def poll(seen: tuple[Any, ...]) -> None:
    """The app's one poller. `seen` is the news from before the page was drawn."""
    job, on_page = _running(), st.session_state.pop("job_on_page", None)
    if not (job or warmup.loading() or news() != seen):
        return
    elsewhere = job if job is not on_page else None
    first = True

    @st.fragment(run_every=POLL_SECONDS)
    def poller() -> None:
        nonlocal first
        # Another page's job needs only its bar redrawn, until it ends.
        due = not elsewhere.active if elsewhere else news() != seen
        if due and not first:
            st.rerun()
        first = False
        if elsewhere:
            _progress(elsewhere)

    poller()
