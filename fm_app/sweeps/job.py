"""A map as a background job. Runs on public data are made once for all visitors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from fm_app import background
from fm_app.jobs import Job
from fm_app.shared import shared
from fm_app.sweeps.sources import Source
from fm_core.lab.sweeps import Axis, Plan, Sweep, filling
from fm_core.lab.trials import Curve, Split, Trial, run_gibbs, run_trial

LABEL = "Map"
HEAD_START_SECONDS = 0.08  # enough for a map whose runs are all known, so it never blinks
MAP_SHARE = 0.9  # of the progress bar; the rest is for Gibbs


class Outcome(NamedTuple):
    sweep: Sweep
    gibbs: tuple[float, float] | None = None  # validation and test; it comes last


@shared(max_entries=4096)  # about 3 kB each
def _public_curve(source: Source, trial: Trial, *, _run: Callable[[], Curve]) -> Curve:
    return _run()


@shared(max_entries=64)
def _public_gibbs(
    source: Source, share: float, *, _run: Callable[[], tuple[float, float]]
) -> tuple[float, float]:
    return _run()


def make_map(source: Source, plan: Plan, job: Job) -> Outcome:
    def carry_on() -> None:  # Cancel takes effect here, within an epoch
        job.report(job.fraction, job.text)

    def curve_of(split: Split, trial: Trial) -> Curve:
        run = partial(run_trial, split, trial, carry_on)
        return run() if source.upload else _public_curve(source, trial, _run=run)

    job.report(0, "preparing the rows")
    split = source.split()
    result = Sweep.empty(split, plan)
    job.report(0, "training", Outcome(result))
    for done, result in filling(split, plan, curve_of):
        copy = replace(result, train=result.train.copy(), folds=result.folds.copy())
        job.report(MAP_SHARE * done, f"{done:.0%} of the runs", Outcome(copy))
    job.report(MAP_SHARE, "Gibbs sampling")
    share = max(plan.values_of("share"))
    run = partial(run_gibbs, split, share, carry_on)
    return Outcome(result, run() if source.upload else _public_gibbs(source, share, _run=run))


def outcome(source: Source, plan: Plan) -> Outcome | None:
    """As much of the map as there is. Its progress bar is drawn here."""
    work, last = partial(make_map, source, plan), background.latest(LABEL)
    if last is None or last.settings != (source, plan):
        if any(job.active and job is not last for job in st.session_state["jobs"].values()):
            st.info("The map will start when your run from another page ends, or is cancelled.")
            return None  # starting now would throw that run away
        background.start(LABEL, work, (source, plan)).ended.wait(HEAD_START_SECONDS)
    job = background.run(LABEL, work, (source, plan))
    assert job is not None
    return job.result or job.partial


def warm_up() -> None:
    """The map that the page opens with."""
    source = Source("planted")
    values, usual = source.ladders()
    make_map(source, Plan(Axis("k", values["k"]), Axis("l2", values["l2"]), **usual), Job(LABEL))
