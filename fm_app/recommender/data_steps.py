"""The pipeline's first four steps: from ratings to the matrices that training reads."""

import streamlit as st

from fm_app import controls, lesson
from fm_app.charts import pipeline_steps as charts
from fm_app.recommender.training import OPTIONS, Scene
from fm_core.data.movielens import short_title
from fm_core.recommending import corners, pipeline

FEATURES = {"ids": "Id only", "genres": "+ genres", "decades": "+ genres and decade"}
SPLITS = {"random": "At random", "time": "Each user's latest"}
USUAL = pipeline.Recipe()


def choose_stars() -> float:
    return controls.steps("Fewest stars for a like", "stars", OPTIONS["stars"], USUAL.stars)


def choose_split() -> None:
    controls.choice("Hold out a fifth of the likes", "split", SPLITS, format_func=SPLITS.get)


def likes(scene: Scene) -> None:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        stars = choose_stars()
        lesson.prose(
            """
            A ranker learns an order, not stars. It reads every row that it is given as a like,
            even half a star, so the rows have to be chosen first.
            """
        )
    counts = scene.films.movies.ratings["rating"].value_counts().sort_index()
    kept = counts[counts.index >= stars].sum()
    finding = f"{kept:,} of the {counts.sum():,} ratings are likes: {kept / counts.sum():.0%}."
    left.markdown(f"**{finding}**")
    with right:
        lesson.chart(charts.ratings_to_likes(counts, stars), finding)


def ids(scene: Scene) -> None:
    films = scene.films
    known, shown = films.movies.items.index, films.well_known[:300]
    left, right = st.columns([1, 2], gap="medium")
    with left:
        film = controls.choice(
            "Follow a film", "follow", shown, 58559, style="select", format_func=films.labels.get
        )
        lesson.prose(
            """
            A matrix numbers its columns from 0, but ids have gaps. So each film gets the next
            free column, and each user the next free row. Keep the mapping: the model answers in
            columns, and people want films.
            """
        )
        empty = 1 - len(known) / max(known[-1] + 1, len(known))
        st.markdown(f"**With ids as column numbers, {empty:.0%} of the columns would be no film.**")
    column = known.get_loc(film)
    with right:
        lesson.chart(
            charts.id_wires(known, column, films.labels[film]),
            f"{len(known):,} ids up to {known[-1]:,} are packed into as many columns. "
            f"{films.labels[film]} has id {film} and column {column}.",
        )


def matrices(scene: Scene) -> None:
    films, recipe, data = scene.films, scene.recipe, scene.films.movies
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        controls.choice(
            "A film's features", "features", FEATURES, USUAL.features, format_func=FEATURES.get
        )
        controls.toggle("Scale each row to sum to 1", "normalize")
        controls.toggle(
            "Users' age, gender and job",
            "people",
            disabled=data.users.columns.empty,
            help="Only ml-100k and ml-1m describe their users.",
        )
    users, shown = corners.users_around(scene.likes, 100, 6), films.well_known[:5]
    names = {film: short_title(data.items.at[film, "title"]) for film in shown}
    liked = corners.likes_corner(scene.likes, users, shown)
    table = pipeline.film_features(data.items.loc[shown], recipe.features)
    described = corners.features_corner(table, recipe.normalize)
    n_likes = len(scene.likes.train) + len(scene.likes.test)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        size = (
            f"{len(data.users):,} users × {len(data.items):,} films, "
            f"{n_likes / len(data.users) / len(data.items):.1%} filled"
        )
        st.markdown(f"**Interactions:** {size}")
        lesson.chart(
            charts.matrix_corner(liked.rename("User {}".format).rename(columns=names)),
            f"A corner of the matrix of {size}, with {liked.to_numpy().sum()} likes in it.",
        )
    with right:
        st.markdown("**Film features:** a row for each film")
        lesson.chart(
            charts.matrix_corner(described.rename(names)),
            f"{len(shown)} films' rows, with the columns {', '.join(described.columns)}.",
        )
    lesson.prose(
        """
        These are the corners for the most rated films. Among the interactions a 1 is a like, and a
        dot is anything else, most often a film never seen. Among the features each film has a
        column of its own, and may share others. A film's vector is the sum of its features'
        vectors, each times the number in its cell.
        """
    )


def split(scene: Scene) -> None:
    train, test = scene.likes.train, scene.likes.test
    left, right = st.columns([1, 2], gap="medium")
    with left:
        choose_split()
        controls.steps("Seed, for the split and training", "seed", OPTIONS["seed"], 0)
        lesson.prose(
            """
            The model never sees the held-out likes, so they show whether it can find films. A real
            service has to predict the future, which is harder than filling gaps in the past.
            """
        )
    finding = (
        f"{len(train):,} likes train and {len(test):,} are held out. Of those, "
        f"{corners.share_before_training_ends(scene.likes):.0%} are older than one of their user's "
        f"training likes, and {corners.n_cold_likes(scene.likes):,} have a film or a user with no "
        "training like at all."
    )
    users = corners.users_around(scene.likes, 24, 8)
    with right:
        shown = (table[table["user"].isin(users)] for table in (train, test))
        lesson.chart(charts.split_timelines(*shown), finding)
    st.markdown(finding)
