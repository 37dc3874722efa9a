"""Train in the background, and put the leaderboard into words."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from fm_app import background, escape, uploads
from fm_app.charts.findings import rounded
from fm_app.jobs import Job
from fm_app.shared import shared
from fm_app.workbench.columns import set_roles
from fm_app.workbench.files import JOB, OWN, Source
from fm_core.workbench.contest import run_contest
from fm_core.workbench.leaderboard import BEHIND, BEST, FEWEST_CASES_TO_JUDGE, TIED, UNSURE
from fm_core.workbench.leaks import find_leaks
from fm_core.workbench.problem import Problem, make_problem
from fm_core.workbench.ranking import Likes, make_likes, run_ranking_contest
from fm_core.workbench.recipe import Recipe

MOST_VALUES_UNASKED = 1_000_000  # larger data waits for a button
BRIEF_SECONDS = 0.8  # a run that ends this soon shows no progress bar


def prepare(source: Source, recipe: Recipe) -> Problem | Likes:
    make: Callable[..., Problem | Likes] = make_problem if recipe.models else make_likes
    return uploads.remembered(
        "problem",
        (recipe.origin, recipe.choices),
        lambda: make(source.data, test_data=source.test_data, **recipe.choices),
    )


def warn_of_leaks(source: Source, recipe: Recipe, problem: Problem) -> None:
    leaks = uploads.remembered(
        "leaks", (recipe.origin, recipe.choices), lambda: find_leaks(problem)
    )
    for name, share in list(leaks.items())[:3]:
        what = f"{'Feature ' * bool(problem.sparse)}**{escape.markdown(name)}**"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"{what} alone explains {share:.0%} of the target. If it is known only afterwards, "
                "it gives the answer away, and these scores are too good to be true.",
                icon=":material/water_drop:",
            )
            if not problem.sparse:
                arguments = [source, {name: "ignore"}]
                st.button("Leave it out", key=f"leak:{name}", on_click=set_roles, args=arguments)


def train(source: Source, recipe: Recipe, problem: Problem | Likes) -> Job | None:
    def run(report: Callable[..., object]) -> Any:
        if isinstance(problem, Likes):
            return run_ranking_contest(problem, recipe.seed, report)
        return run_contest(problem, recipe.models, recipe.seed, report)

    def work(job: Job) -> Any:
        if source.tag == OWN:
            return run(job.report)
        return _on_example(repr(recipe), _run=lambda: run(job.report))

    data = source.data
    if (data.size if isinstance(data, pd.DataFrame) else data.X.nnz) > MOST_VALUES_UNASKED:
        return background.run(JOB, work, recipe, button="Train")
    latest = background.latest(JOB)
    if latest is None or latest.settings != recipe:
        background.start(JOB, work, recipe).ended.wait(BRIEF_SECONDS)
    return background.run(JOB, work, recipe)


@shared(max_entries=4)
def _on_example(recipe: str, *, _run: Callable[[], Any]) -> Any:
    """Only the installed examples come here, never an upload."""
    return _run()


def verdict(board: pd.DataFrame, baseline: str, cases: str) -> str:
    """What the leaderboard allows one to say, and no more."""
    name, best = board.index[0], board.iloc[0]
    if best["verdict"] == UNSURE:
        return f"**Too little data to judge.** That takes at least {FEWEST_CASES_TO_JUDGE} {cases}."
    if board.at[baseline, "verdict"] != BEHIND:
        return f"**No model clearly beats {baseline}.** Try more rows, or other columns."
    lead = f"{rounded(best['gain'], 2)} ± {rounded(best['gain ±'], 2)}"
    text = f"**{name} leads**, ahead of {baseline} by {lead}. "
    tied = board.index[board["verdict"] == TIED].tolist()
    if "Linear" in board.index[board["verdict"].isin([BEST, TIED])] and len(board) > 2:
        return text + "No model with pairs is clearly better than Linear here."
    if tied:
        return text + f"Its lead over {_listed(tied)} could be luck."
    return text + "Every other model is clearly behind." * (len(board) > 2)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
