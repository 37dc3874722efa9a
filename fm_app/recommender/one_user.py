"""The first view: a user's history, their list, and why."""

import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson
from fm_app.recommender import lists
from fm_app.recommender.training import Scene
from fm_core.recommending import film_lists
from fm_core.recommending.film_lists import HIT


def show(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        user = lists.choose_user(scene)
        n = lists.choose_length()
        hide = controls.toggle("Hide films already rated", "hide", True)
    popular, n_held_out, rated = scene.remembered(
        "user", (user, n, hide), lambda: _without_a_model(scene, user, n, hide)
    )
    left, middle, right = st.columns([5, 7, 6])
    with left:
        st.markdown(f"**User {user}'s {len(rated):,} known ratings**")
        st.dataframe(rated, hide_index=True, height=320, row_height=29, column_config=_NARROW)
        st.caption(f"Another {n_held_out} films that they like are held out: can a list find them?")
    if not scene.run:
        with middle:
            _show_popular(scene, popular, "Until there is a model: the most liked films")
        return

    ranker = scene.run.ranker
    top = scene.remembered(
        "top", (user, n, hide), lambda: film_lists.top_films(ranker, user, n, hide, scene.likes)
    )
    if top.empty:
        lists.show_list(scene, top, "top")
        return
    with right:
        film = lists.choose_film(scene, top)
        lines = scene.remembered(
            "why", (user, film), lambda: film_lists.reasons(ranker, user, film)
        )
        lists.show_reasons(scene, film, lines)
    with middle:
        st.markdown(f"**{ranker.engine}'s top {len(top)}** {_finds(top)}")
        lists.show_list(scene, top, "top", lit=film)
        st.caption(f"{lists.KEY}. {lists.SCORES}")

    lesson.section("A score is a sum of terms")
    left, right = st.columns(2, gap="medium")
    with left:
        lists.show_equation(scene, ranker, user, film)
    with right:
        lesson.prose(
            r"""
            This is the FM equation with only the pairs that join the user's side to the film's.
            Each feature $i$, such as the user, the film or a genre, has a value $x_i$, a weight
            $w_i$ and a vector $\mathbf v_i$. In the chart, a line with **w** is a weight: a film's
            counts for every user, and a user's lifts or lowers all films alike. A line with **×**
            is a dot product. Only those make the list personal.
            """
        )

    lesson.section("Two other ways to make a list")
    left, right = st.columns(2, gap="medium")
    with left:
        _show_popular(scene, popular, "The same popular films for everybody")
    with right:
        st.markdown(f"**Films similar to {escape.markdown(scene.films.labels[film])}**")
        similar = scene.remembered("similar", (film, n), lambda: ranker.similar_items(film, n))
        cosines = similar["similarity"]
        as_list = similar.assign(score=cosines, lead=cosines, status="similar")
        lists.show_list(scene, as_list, "similar", heading="cosine")
        st.caption("Their vectors point most nearly the same way. A cosine of 1 is the same way.")


_NARROW = {"Stars": st.column_config.NumberColumn(width=48, format="%.1f")}


def _without_a_model(
    scene: Scene, user: int, n: int, hide: bool
) -> tuple[pd.DataFrame, int, pd.DataFrame]:
    popular = film_lists.top_films(scene.prepared.baseline.ranker, user, n, hide, scene.likes)
    rated = film_lists.history(scene.likes, user)
    table = {"Stars": rated["rating"], "Film": [scene.films.labels[i] for i in rated["item"]]}
    return popular, int((scene.likes.test["user"] == user).sum()), pd.DataFrame(table)


def _finds(top: pd.DataFrame) -> str:
    hits = int((top["status"] == HIT).sum())
    return f"finds {hits} held-out like{'s' * (hits != 1)}"


def _show_popular(scene: Scene, popular: pd.DataFrame, title: str) -> None:
    st.markdown(f"**{title}**")
    lists.show_list(scene, popular, "popular", heading="likes")
    st.caption(f"The baseline, which a model has to beat. For this user it {_finds(popular)}.")
