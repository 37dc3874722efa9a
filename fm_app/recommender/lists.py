"""One user's list and the reasons for it. Several views show these."""

from typing import Any

import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson, state
from fm_app.charts import film_lists as charts
from fm_app.recommender.training import Scene
from fm_core.recommending import film_lists
from fm_core.recommending.film_lists import HIT, LIKED, LOWER
from fm_core.recommending.ranker import Ranker

KEY = ", ".join(f"{charts.MARKS[status]} {status}" for status in (HIT, LIKED, LOWER))
SCORES = (
    "Scores are not stars or chances: only their order counts. "
    "A bar is the lead over this user's average film."
)


def choose_user(scene: Scene) -> int:
    users, first = scene.prepared.users.tolist(), scene.prepared.first_user
    return controls.choice("User", "user", users, first, style="select", width=110)


def choose_length() -> int:
    return controls.steps("Films in the list", "n", [5, 10, 15, 20, 30], 10, width=170)


def show_list(scene: Scene, top: pd.DataFrame, key: str, **look: Any) -> None:
    """With `lit`, a click on a film chooses it."""
    names = scene.films.labels
    if top.empty:
        st.info("Every film is already rated, so there is none left to list.")
        return
    films = (f"{names[film.item]}, {film.status}" for film in top.itertuples())
    lesson.chart(
        charts.ranked_list(top, names, **look),
        f"In order: {'; '.join(films)}.",
        on_click=_choose_film if "lit" in look else None,
    )


def _choose_film(point: dict[str, Any]) -> None:
    state.update(film=point["customdata"][0])


def choose_film(scene: Scene, top: pd.DataFrame) -> int:
    return controls.choice(
        "**Why this film?**",
        "film",
        top["item"].tolist(),
        style="select",
        format_func=scene.films.labels.get,
    )


def show_reasons(scene: Scene, film: int, lines: pd.DataFrame) -> None:
    names = charts.reason_names(lines, scene.films.labels)
    terms = ", ".join(f"{n} {value:+.2f}" for n, value in zip(names, lines["value"], strict=True))
    lesson.chart(
        charts.why(lines, names),
        f"{scene.films.labels[film]} scores {lines['value'].sum():.2f}: {terms}.",
    )


def show_equation(scene: Scene, ranker: Ranker, user: Any, film: int) -> None:
    weights, pairs = film_lists.weights_and_pairs(ranker, user, film)
    st.markdown(f"The score of *{escape.markdown(scene.films.labels[film])}*:")
    st.latex(
        r"\begin{aligned}\hat y &= \sum_i w_i x_i + \sum_{i \in \text{user}}\;"
        r"\sum_{j \in \text{film}} \langle \mathbf v_i, \mathbf v_j \rangle\, x_i x_j \\"
        rf"&\approx {weights:.2f} {pairs:+.2f} \approx {weights + pairs:.2f}\end{{aligned}}"
    )
