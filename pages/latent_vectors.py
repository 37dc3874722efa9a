"""What the vectors learnt: maps, neighbours, the interaction matrix, and planted truth."""

import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson, state, uploads
from fm_app.charts import latent_map, latent_pairs
from fm_app.latent import models, views
from fm_app.latent.pickers import listing, pick_colour, pick_feature, pick_field, pick_on_click
from fm_core.data.datasets import Dataset
from fm_core.lab import alignment, latent, projection
from fm_core.lab.latent import Vectors

N_NEAREST = 5
VIEWS = {
    "map": "Map",
    "users": "Users",
    "genres": "Genres",
    "bias": "Bias and taste",
    "matrix": "Interactions",
    "ffm": "FFM",
    "planted": "Planted truth",
}


def the_map(own: Dataset | None) -> None:
    learnt = models.vectors(own)
    picture, side = st.columns([7, 3])
    with side:
        field = pick_field(learnt) if own else learnt["film"]
        chosen = pick_feature(field, "Toy Story (1995)")
        colour, genres = pick_colour(field)
        methods = ["PCA", "t-SNE"] if len(field.V) >= projection.FEWEST_FOR_TSNE else ["PCA"]
        with st.container(horizontal=True):
            method = controls.choice("Flatten by", "method", methods)
            dimensions = controls.choice("Dimensions", "d", [2, 3])
    others = latent.similarities(field, chosen)
    by_cosine, by_dot = (others.nlargest(N_NEAREST, measure) for measure in ("cosine", "dot"))
    name, k = field.names[chosen], field.V.shape[1]
    if method == "PCA":
        shadow = projection.pca(field.V, dimensions)
        places, titles = field.V @ shadow.axes, latent_map.axis_titles(shadow.kept)
        note = f"PCA keeps **{shadow.kept.sum():.0%}** of the variance. What it drops can make "
        note += "strangers look close."
    else:
        with picture:
            places, titles = models.tsne(own, field, dimensions), []
        note = "t-SNE keeps neighbours together. Its axes and long distances mean little."
    side.markdown(f"Each point is a latent vector of $k={k}$ numbers. {note}")
    side.caption(
        f"Red rings: your choice and its {len(by_cosine)} nearest by cosine. "
        + ("Click a point to choose it." if dimensions == 2 else "Drag to turn the map.")
    )
    with picture:
        lesson.chart(
            latent_map.feature_map(
                places,
                field.about,
                colour,
                titles=titles,
                chosen=chosen,
                near=by_cosine.index,
                genres=genres,
                height=470 if state.presenting() else 540,  # enlarged, it must fit one screen
            ),
            f"A {method} map of {len(places):,} vectors, coloured by {colour}. Nearest to {name}: "
            f"{', '.join(by_cosine['name']) or 'nothing'}.",
            on_click=pick_on_click(field) if dimensions == 2 else None,
        )
    if not own:
        lesson.prose(
            f"""An FM was asked one question: does this user like this film? A rating of 4 or more
            was a yes, and a random film that the user had not liked was a no. It saw only ids, of
            the {len(places):,} most liked films in MovieLens (GroupLens; Harper and Konstan,
            2015). Titles, genres and years were added to the picture afterwards."""
        )
    if len(others):
        neighbours(field, chosen, others, by_cosine, by_dot)


def neighbours(
    field: Vectors, chosen: int, others: pd.DataFrame, by_cosine: pd.DataFrame, by_dot: pd.DataFrame
) -> None:
    lesson.section("Two meanings of “near”")
    name, best = field.names[chosen], by_dot.iloc[0]
    picture, lists = st.columns([6, 5])
    for title, table in [("cosine", by_cosine), ("dot product", by_dot)]:
        lists.markdown(listing(f"Nearest by {title}", table, ["cosine", "length", "dot"]))
    with picture:
        n_both = len(by_cosine.index.intersection(by_dot.index))
        verdict = f"the two lists share {n_both} of {len(by_dot)} places."
        lesson.chart(
            latent_pairs.angle_against_length(others, N_NEAREST),
            f"Cosine against length for the vectors near {name}: {verdict}",
            on_click=pick_on_click(field),
        )
        st.latex(
            r"\begin{aligned}\langle \mathbf{v}_i, \mathbf{v}_j \rangle"
            r" &= \|\mathbf{v}_i\| \times \|\mathbf{v}_j\| \times \cos\theta \\"
            rf" {best['dot']:.2f} &= {field.lengths[chosen]:.2f} \times {best['length']:.2f}"
            rf" \times {best['cosine']:.2f}\end{{aligned}}"
        )
    lesson.prose(
        rf"""Here $i$ is {escape.markdown(name)}, $j$ is {escape.markdown(best["name"])},
        $\|\mathbf{{v}}\|$ is a vector's length and $\theta$ the angle between the two. The cosine
        looks at direction alone: its list lies right of the straight line. The dot product also
        rewards length: its list lies above the curve. This time {verdict}"""
    )


lesson.question()
upload, own = uploads.current(), None
with st.container(horizontal=True):
    if upload:
        sources = {"movielens": "MovieLens", "own": "Your data"}
        source = controls.choice(
            "Data", "data", sources, format_func=sources.get, label_visibility="collapsed"
        )
        own = upload if source == "own" else None
    offered = [name for name in VIEWS if not (own and name in ("users", "genres"))]
    view = controls.choice(
        "View", "view", offered, format_func=VIEWS.get, label_visibility="collapsed"
    )
if reason := uploads.why_unusable():
    st.info(f"Your data cannot be shown here yet. {escape.markdown(reason)}")

match view:
    case "map":
        the_map(own)
    case "users":
        views.users_among_films()
    case "genres":
        views.genre_vectors()
    case "bias":
        views.bias_and_taste(own)
    case "matrix":
        views.interactions(own)
    case "ffm":
        views.field_aware(own)
    case "planted":
        views.planted_truth()

if own and view != "planted":
    st.caption(
        f"Trained on up to {latent.MOST_ROWS:,} of your rows; a field shows its "
        f"{latent.MOST_FEATURES:,} commonest features. If this model does no better than Linear "
        "on the page “Your data”, its vectors are mostly noise."
    )
if view == "map" and not own:
    near, anywhere = models.genre_agreement()
    lesson.guess(
        f"This model never saw a genre. Two random films share one {anywhere:.0%} of the time. "
        "How often does a film share one with its ten nearest?",
        ["About as often", "Clearly more often", "Always"],
        "Clearly more often",
        f"{near:.0%} of the time. People who like one film of a genre tend to like others, so "
        "those films get similar vectors. It sorted them by year in the same way.",
    )
lesson.code(latent.learn_vectors, latent.similarities, latent.field_strengths, alignment.align)
if not upload:
    controls.link("/your-data", "Upload a table, then come back to see its vectors")
lesson.takeaway("Features that behave alike get vectors that point alike. The axes mean nothing.")
