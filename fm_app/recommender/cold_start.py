"""A film that nobody has rated: who would get it, and how well that works."""

import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson
from fm_app.charts import film_lists as charts
from fm_app.charts.pipeline_steps import METRIC_NAMES, paired_bars
from fm_app.recommender import training
from fm_app.recommender.training import Scene
from fm_core.recommending import film_lists, pipeline
from fm_core.recommending.ranker import Ranker

MODELS = {"ids": "Ids only", "decades": "Ids and features"}
FILMS = {"known": "Known films", "new": "New films"}


def show(scene: Scene) -> None:
    if scene.recipe.features == "ids":
        st.info("This model knows a film only by its id, so every new film looks the same to it.")
        controls.preset("Give it genres and decades", {"features": "decades"}, reset=False)
    elif scene.run:
        _invent(scene, scene.run.ranker)
    lesson.section("Do features help with new films?")
    lesson.prose(
        """
        Take a fifth of the liked films out before training, as if they came out later. Train once
        from ids alone and once with genres and decades too. Then rank the new films for each user.
        """
    )
    if scene.finished:
        _contest(scene)
    else:
        st.caption("This is measured once the model above has finished training.")


def _invent(scene: Scene, ranker: Ranker) -> None:
    films, features = scene.films, scene.recipe.features
    years = films.movies.items["year"].dropna()
    first, last = (int(years.min()), int(years.max())) if len(years) else (2000, 2000)
    left, middle, right = st.columns([5, 8, 5])
    with left:
        genres = controls.choices(
            "Invent a film: its genres",
            "genres",
            films.genres,
            ["Animation", "Children"],
            format_func=escape.markdown,
        )
        year = controls.slider(
            "Its year",
            "year",
            first,
            last,
            2005,
            disabled=features != "decades",
            help="The model sees the decade, if decades are among its features.",
        )
    if not genres:
        middle.info("Give the film a genre.")
        return
    users = scene.remembered(
        "audience",
        (genres, year // 10),
        lambda: film_lists.audience_of_new_film(ranker, films.movies, features, genres, year),
    )
    keenest = users.dropna()
    finding = (
        f"These genres make up {keenest['taste'].mean():.0%} of the likes of the {len(keenest)} "
        f"keenest users, and {users['taste'].mean():.0%} of the average user's."
    )
    with middle:
        lesson.chart(charts.audience(users), finding)
    with right:
        st.markdown("**Who would get it**")
        table = {"User": keenest.index, "Place in their list": keenest["place"].astype(int)}
        st.dataframe(pd.DataFrame(table), hide_index=True, row_height=29)
    st.markdown(finding)
    lesson.prose(
        """
        The film has no vector of its own yet, so it is the sum of its features' vectors. Each dot
        is a user. Its height is the film's score above that user's average, in standard deviations.
        """
    )


def _contest(scene: Scene) -> None:
    results, _ = training.result_of(
        "Cold start", pipeline.cold_start_contest, scene.films, scene.recipe
    )
    if not results:
        return
    for column, (metric, name) in zip(st.columns(2), METRIC_NAMES.items(), strict=True):
        scores = {
            model: {
                films: getattr(results[features][kind], metric) for kind, films in FILMS.items()
            }
            for features, model in MODELS.items()
        }
        without, with_features = scores.values()
        finding = " ".join(
            f"{films}: {name} is {without[films]:.3f} from ids only and "
            f"{with_features[films]:.3f} with features."
            for films in FILMS.values()
        )
        with column:
            lesson.chart(paired_bars(scores, metric), finding)
    ids, features = (results[model]["new"].precision for model in MODELS)
    verdict = "features win" if features > ids else "features do not win"
    st.markdown(
        f"**On new films, {verdict}:** precision@10 is {features:.3f} with them and {ids:.3f} "
        "without. From ids alone all new films tie, which is the same as a random order."
    )
    st.caption("New films are ranked only against each other, so compare bars within a pair.")
