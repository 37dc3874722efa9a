import streamlit as st

from fm_app import controls, escape, glossary, lesson
from fm_app.recommender import cold_start, data_steps, for_me, library, one_user, training, walk
from fm_core.errors import DataError
from fm_core.recommending import pipeline
from fm_core.recommending.fold_in import fit_user_vector
from fm_core.recommending.ranker import Ranker

VIEWS = {
    "user": ("One user's list", one_user.show),
    "pipeline": ("How it is built", walk.show),
    "me": ("Recommend for me", for_me.show),
    "cold": ("A new film", cold_start.show),
}

lesson.question(
    "A model learns from four fifths of the films that people liked. The rest are **held out**, "
    "to test it."
)

with st.container(horizontal=True, horizontal_alignment="distribute"):
    view = controls.choice(
        "View", "view", VIEWS, format_func=lambda name: VIEWS[name][0], label_visibility="collapsed"
    )
    source = library.choose()
films = library.load(source)
recipe = training.read_recipe(films)
try:
    with st.spinner("Splitting the likes"):
        prepared = training.prepare(films, recipe)
except DataError:  # too few likes: keep the controls that mend it within reach
    data_steps.choose_stars()
    data_steps.choose_split()
    raise

with st.container(gap=None):
    with st.container():
        run, finished = training.result_of("Training", pipeline.train, films, recipe)
    status = f"Engine: **{recipe.engine}**"
    if "LightFM" not in training.engines():
        status += ", as LightFM is not available here"
    status += f" ({training.loss_name(recipe.loss)}, k = {recipe.k})"
    if run:
        now, popular = run.curve[-1], prepared.baseline.curve[-1]
        status += (
            f" after epoch {now.epoch}. On held-out likes: precision@10 "
            f"**{now.test.precision:.3f}** (popularity {popular.test.precision:.3f}), "
            f"AUC **{now.test.auc:.3f}** (popularity {popular.test.auc:.3f})"
        )
        status += ". A random split flatters both" * (recipe.split == "random")
    meanings = (f"**{term}:** {glossary.TERMS[term]}" for term in ("Precision@10", "AUC"))
    st.caption(f"{status}.", help="\n\n".join(meanings))

with st.container():
    VIEWS[view][1](training.Scene(films, recipe, prepared, run, finished))

common = pipeline.common_recipe(recipe.engine)
if lesson.guess(
    f"Tutorials often train {common.k} factors for {common.epochs} epochs with no regularisation. "
    "On the bundled ratings, how do those lists compare with the smaller default model's?",
    ["Better on all likes", "Better only on training likes", "Worse on all likes"],
    "Better only on training likes",
    "The large model has room to memorise each user's likes. That fills its top ten with films "
    "that it was told about, and it finds fewer of the held-out ones.",
):
    training.preset(
        "Train it and watch the curves", common, view="pipeline", step=5, data="bundled"
    )

lesson.code(Ranker.scores, Ranker.recommend, Ranker.explain, fit_user_vector, pipeline.train)
st.caption(
    f"Data: {escape.markdown(films.movies.name)}, {len(films.movies.ratings):,} ratings, from "
    "GroupLens (Harper and Konstan, 2015). LightFM: Kula, 2015."
)
lesson.takeaway(
    "A recommender is an FM trained to put liked films first. Judge it on likes that it never "
    "saw, beside popularity."
)
