"""A list for the visitor, from a few picked films or from their own ratings."""

import io

import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson, uploads
from fm_app.recommender import lists
from fm_app.recommender.training import OPTIONS, Scene
from fm_core.errors import DataError
from fm_core.recommending import film_lists
from fm_core.recommending.exports import read_export
from fm_core.recommending.ranker import Ranker

ME = "me"
FIRST_PICKS = [1, 4306, 6377]  # Toy Story, Shrek and Finding Nemo
SOURCES = {"picks": "Pick films", "export": "Upload my ratings"}


def show(scene: Scene) -> None:
    left, middle, right = st.columns([5, 7, 6])
    with left:
        source = controls.choice("My taste", "from", SOURCES, format_func=SOURCES.get)
        liked, others = (_picks(scene), []) if source == "picks" else _export(scene)
        n = lists.choose_length()
    if not (liked and scene.run):
        middle.info(
            "Your list appears after the first epoch." if liked else "Name a film you like."
        )
        return

    trained, taste = scene.run.ranker, (liked, others)
    ranker: Ranker = scene.remembered("me", taste, lambda: trained.fold_in(ME, liked, others))
    top = film_lists.top_films(ranker, ME, n, True, scene.likes)
    if top.empty:
        lists.show_list(scene, top, "mine")
        return
    with right:
        film = lists.choose_film(scene, top)
        lists.show_reasons(scene, film, film_lists.reasons(ranker, ME, film))
    with middle:
        st.markdown(f"**{ranker.engine}'s top {len(top)} for you**")
        lists.show_list(scene, top, "mine", lit=film)
        st.caption(lists.SCORES)
    if scene.recipe.loss == "softmax":
        how = "This model describes a user by the films that they like, so you are one more row."
    else:
        how = (
            "Every film's vector is held still, and only yours is fitted: the one that makes your "
            "likes the likeliest picks from the catalogue. This is called **folding in**."
        )
    lesson.prose(f"Nothing was retrained. {how}")


def _picks(scene: Scene) -> list[int]:
    films = scene.films
    return controls.choices(
        "Films that I like",
        "picks",
        films.well_known,
        FIRST_PICKS,
        style="select",
        format_func=films.labels.get,
        wrap=True,
        help=f"Type to search the {len(films.well_known):,} most rated films.",
    )


def _export(scene: Scene) -> tuple[list[int], list[int]]:
    """The films that the visitor likes, and the others that they have rated."""
    upload = uploads.uploader("A ratings export from Letterboxd or IMDb", "export")
    if not upload:
        st.caption("The file stays in the server's memory for your visit, and nobody else sees it.")
        return [], []
    try:
        mine = uploads.remembered(
            "recommender:export",
            (upload.digest, scene.films.source),
            lambda: scene.films.titles.match(read_export(io.BytesIO(upload.content))),
        )
    except DataError as refusal:
        st.error(escape.markdown(refusal))
        return [], []
    found, unknown = mine[mine["item"].notna()], mine[mine["item"].isna()]
    stars = controls.steps("Fewest stars, out of 5, for a like", "mine", OPTIONS["stars"], 4.0)
    liked = found["stars"] >= stars
    st.markdown(f"Films matched: **{len(found):,}**, of which you like {liked.sum():,}.")
    if len(unknown):
        st.markdown(f"Unknown to this release: **{len(unknown):,}**.")
        table = pd.DataFrame({"Film": unknown["title"], "Year": unknown["year"].astype("string")})
        st.dataframe(table, hide_index=True, height=min(180, 38 + 35 * len(table)))
    return found["item"][liked].tolist(), found["item"][~liked].tolist()
