"""What a visitor can take away. Each file is made in memory, when its button is pressed."""

import io
from collections.abc import Callable
from typing import Any

import streamlit as st

from fm_app import escape
from fm_core.saving.model_file import save
from fm_core.workbench import exports
from fm_core.workbench.contest import Contest
from fm_core.workbench.ranking import RankingContest, top_items
from fm_core.workbench.recipe import Recipe, script

Files = dict[str, tuple[str, Callable[[], bytes | str]]]  # by label: the name and the maker


def buttons(recipe: Recipe, contest: Contest | RankingContest, name: str) -> None:
    with st.container(horizontal=True):
        for label, (file_name, make) in files(recipe, contest, name).items():
            st.download_button(
                label, make, file_name, on_click="ignore", icon=":material/download:"
            )
    with st.expander("The script that repeats this run", icon=":material/code:"):
        st.code(script(recipe, contest))


def files(recipe: Recipe, contest: Contest | RankingContest, name: str) -> Files:
    offered = _lists(contest, name) if isinstance(contest, RankingContest) else _fit(contest, name)
    return offered | {"Script": ("repeat_run.py", lambda: script(recipe, contest))}


def _fit(contest: Contest, name: str) -> Files:
    model, problem = contest.entries[name].model, contest.problem
    learnt = "Vectors" if model.kind in ("FM", "FFM") else "Weights"
    return {
        "Predictions": (
            "predictions.csv",
            lambda: escape.csv(exports.prediction_table(model, problem)),
        ),
        learnt: (f"{learnt.lower()}.csv", lambda: escape.csv(exports.vector_table(model, problem))),
        "Rows for libFM and LIBFFM": ("rows.zip", lambda: exports.sparse_archive(model, problem)),
        "Model": ("model.fm", lambda: _saved(model)),
    }


def _lists(contest: RankingContest, name: str) -> Files:
    ranker = contest.rankers[name]
    offered: Files = {
        "Everyone's top ten": ("top_ten.csv", lambda: escape.csv(top_items(ranker, contest.likes)))
    }
    if name == "FMRanker":  # the others cannot be saved
        offered["Model"] = ("model.fm", lambda: _saved(ranker))
    return offered


def _saved(model: Any) -> bytes:
    file = io.BytesIO()
    save(model, file)
    return file.getvalue()
