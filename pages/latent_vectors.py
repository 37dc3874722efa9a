"""What the vectors learnt: maps, neighbours, the interaction matrix, and planted truth."""

from typing import Any

import pandas as pd
import streamlit as st

from fm_app import controls, escape, latent_models, lesson, state, uploads
from fm_app.charts import latent_map, latent_pairs
from fm_app.charts.waterfall import plain
from fm_core.errors import DataError
from fm_core.lab import alignment, film_vectors, latent, projection
from fm_core.lab.latent import Vectors

N_NEAREST, N_IN_MATRIX, N_FIELDS_SHOWN = 5, 10, 10
VIEWS = {
    "map": "Map",
    "users": "Users",
    "genres": "Genres",
    "bias": "Bias and taste",
    "matrix": "Interactions",
    "ffm": "FFM",
    "planted": "Planted truth",
}
COLOURS = {"genre": "genres", "year": "year", "popularity": "likes"}
OWN_COLOURS = {"frequency": "rows", "bias": "bias"}
Learnt = dict[str, Vectors]


def pick_field(learnt: Learnt, label: str = "Field", key: str = "field", at: int = 0) -> Vectors:
    """The fields with most features come first, as they make the best pictures."""
    fields = sorted(learnt, key=lambda field: -len(learnt[field].V))
    return learnt[controls.choice(label, key, fields, fields[at % len(fields)], style="select")]


def pick_feature(field: Vectors, default: str | None = None) -> int:
    label = f"Search for a {escape.markdown(field.field) if own is None else 'feature'}"
    key = "user" if view == "users" else "pick"
    return field.names.index(controls.choice(label, key, field.names, default, style="select"))


def pick_colour() -> str:
    colours = OWN_COLOURS if own else COLOURS
    return colours[controls.choice("Colour by", "colour", colours)]


def picker(field: Vectors, key: str = "pick") -> Any:
    def clicked(point: dict[str, Any]) -> None:
        if point.get("customdata") is not None:
            state.update(**{key: field.names[point["customdata"]]})

    return clicked


def listing(table: pd.DataFrame, columns: list[str]) -> str:
    """A small Markdown table: a name, then numbers."""
    lines = [f"| | {' | '.join(columns)} |", "|---" + "|--:" * len(columns) + "|"]
    for name, *numbers in table[["name", *columns]].itertuples(index=False):
        lines.append(f"| {escape.markdown(name)} | {' | '.join(map(plain, numbers))} |")
    return "\n".join(lines)


def the_map() -> None:
    learnt = latent_models.vectors(own)
    picture, side = st.columns([7, 3])
    with side:
        field = pick_field(learnt) if own else learnt["film"]
        chosen = pick_feature(field, "Toy Story (1995)")
        colour = pick_colour()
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
            places, titles = latent_models.tsne(own, field, dimensions), []
        note = "t-SNE keeps neighbours together. Its axes and long distances mean little."
    side.markdown(f"Each point is a latent vector of $k={k}$ numbers. {note}")
    side.caption(
        f"Red rings: your choice and its {len(by_cosine)} nearest by cosine. "
        + ("Click a point to choose it." if dimensions == 2 else "Drag to turn the map.")
        + " A film takes the first genre in the key that it has." * (colour == "genres")
    )
    with picture:
        lesson.chart(
            latent_map.feature_map(
                places, field.about, colour, titles=titles, chosen=chosen, near=by_cosine.index
            ),
            f"A {method} map of {len(places):,} vectors, coloured by {colour}. Nearest to {name}: "
            f"{', '.join(by_cosine['name']) or 'nothing'}.",
            key="map",
            on_click=picker(field) if dimensions == 2 else None,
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
        rows = listing(table, ["cosine", "length", "dot"])
        lists.markdown(rows.replace("| |", f"| Nearest by {title} |", 1))
    with picture:
        n_both = len(by_cosine.index.intersection(by_dot.index))
        verdict = f"the two lists share {n_both} of {len(by_dot)} places."
        lesson.chart(
            latent_pairs.angle_against_length(others, N_NEAREST),
            f"Cosine against length for the vectors near {name}: {verdict}",
            key="near",
            on_click=picker(field),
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


def users_among_films() -> None:
    learnt = latent_models.vectors(None)
    films, users = learnt["film"], learnt["user"]
    picture, side = st.columns([7, 3])
    with side:
        user = pick_feature(users, "8")
    shadow, liked = projection.pca(films.V), film_vectors.liked_by(learnt, user)
    best = films.about.assign(dot=films.V @ users.V[user]).nlargest(N_NEAREST, "dot")
    side.markdown(listing(best, ["dot"]).replace("| |", "| Most to their taste |", 1))
    with picture:
        lesson.chart(
            latent_map.user_among_films(
                *(films.V @ shadow.axes, films.names, users.V @ shadow.axes, users.names),
                *(user, liked, latent_map.axis_titles(shadow.kept)),
            ),
            f"User {users.names[user]} as an arrow among the films, with their {len(liked)} likes "
            f"marked. The highest dot product is with {best['name'].iloc[0]}.",
            key="users",
            on_click=picker(users, "user"),
        )
    lesson.prose(
        f"""Users and films live in one space. Read a user as a **direction**: the further a film
        lies along the arrow, the higher their dot product, even far beyond the tip. The page shows
        2 of {films.V.shape[1]} dimensions, and **{shadow.share_of(users.V[user]):.0%}** of this
        user's squared length lies in them. The list uses them all. Click a cross to change user."""
    )


def genre_vectors() -> None:
    genres = latent_models.vectors(None, described=True)["genre"]
    picture, side = st.columns([7, 3])
    with side:
        chosen = pick_feature(genres, "Animation")
    others = latent.similarities(genres, chosen).sort_values("cosine", ascending=False)
    for title, table in [("Most alike", others[:3]), ("Most opposed", others[::-1][:3])]:
        side.markdown(listing(table, ["cosine"]).replace("| |", f"| {title} |", 1))
    shadow = projection.pca(genres.V)
    with picture:
        lesson.chart(
            latent_map.directions(
                genres.V @ shadow.axes, genres.names, latent_map.axis_titles(shadow.kept)
            ),
            f"{len(genres.V)} genre vectors. {genres.names[chosen]} points most like "
            f"{others['name'].iloc[0]} and least like {others['name'].iloc[-1]}.",
            key="genres",
            on_click=picker(genres),
        )
    lesson.prose(
        """This second FM is also told each film's genres and decade. A genre is a feature like any
        other, so it gets a vector, and a user meets the **sum** of a film's vectors. So a genre
        carries what its films have in common, and the film's own vector only the rest. Two genres
        point the same way when they appeal to the same users."""
    )


def bias_and_taste() -> None:
    learnt = latent_models.vectors(own)
    picture, side = st.columns([7, 3])
    with side:
        field = pick_field(learnt) if own else learnt["film"]
        colour = pick_colour()
    taste = field.lengths if own else latent.taste(field, learnt["user"])
    title = "Length of its vector" if own else "Taste: how much it divides users"
    highest, widest = field.names[field.about["bias"].argmax()], field.names[taste.argmax()]
    with picture:
        lesson.chart(
            latent_map.bias_against_taste(field.about, taste, colour, title),
            f"Bias against taste. {highest} has the highest bias, and {widest} lies highest.",
        )
    side.markdown(
        f"""A feature $i$ learns two things. Its **bias** $w_i$ is added whatever else is in the
        row: {escape.markdown(highest)} has the highest. Its **vector** $\\mathbf{{v}}_i$ helps
        with some partners and hurts with others: most of all for {escape.markdown(widest)}."""
    )
    if not own:
        side.markdown(
            "Taste is the standard deviation, over users, of the film's dot product with them. "
            "The bias is largely popularity: its correlation with the log of a film's likes is "
            f"**{film_vectors.bias_follows_likes(field):.2f}**."
        )


def interactions() -> None:
    learnt = latent_models.vectors(own, described=True)
    picture, side = st.columns([7, 3])
    with side:
        down = pick_field(learnt, "Rows", "down", 0 if own else 1).first(N_IN_MATRIX)
        across = pick_field(learnt, "Columns", "across", 1 if own else 2).first(N_IN_MATRIX)
    weights, together = latent.pair_weights(down, across)
    with picture:
        lesson.chart(
            latent_pairs.interaction_matrix(weights, together, down.names, across.names),
            f"Pair weights of the commonest features of {down.field} and {across.field}. "
            f"{(together == 0).sum()} of these pairs were in no training row.",
        )
    side.markdown(
        r"""One corner of $W = VV^\top$, for each field's commonest features. The rows of $V$ are
        the vectors, so a cell is $\langle \mathbf{v}_i, \mathbf{v}_j \rangle$: what the pair adds
        to a score when both are 1."""
    )
    side.markdown(
        "A weight **in brackets** belongs to a pair that no training row held. Poly2 would leave "
        "it at 0. The FM works it out from the pairs that it did see."
        + " Try film against film: no row holds two films, so every cell is a by-product."
        * (not own)
    )


def field_aware() -> None:
    learnt = latent_models.vectors(own, "FFM", described=True)
    if len(learnt) < 2:
        raise DataError("An FFM needs two fields or more. Add a column on the page “Your data”.")
    strengths = latent_models.field_strengths(own, learnt)
    strongest = strengths.max().nlargest(N_FIELDS_SHOWN).index
    shown = [field for field in learnt if field in strongest]
    left, right = st.columns([6, 5], gap="medium")
    with left:
        first, second = st.columns([2, 3])
        with first:
            field = pick_field(learnt)
        with second:
            chosen = pick_feature(field, "Toy Story (1995)")
        faces = latent.faces(learnt, field.field, chosen)
        faces = faces.loc[strengths[field.field].nlargest(4).index.intersection(faces.index)]
        lesson.chart(
            latent_pairs.faces(faces),
            f"The vectors that {field.names[chosen]} shows to {', '.join(faces.index)}.",
        )
        lines = [
            f"| {escape.markdown(other)} | {escape.markdown(face.highest)}: "
            f"{plain(face.highest_weight)} | {escape.markdown(face.lowest)}: "
            f"{plain(face.lowest_weight)} |"
            for other, face in faces.iterrows()
        ]
        st.markdown("\n".join(["| For | Highest pair | Lowest pair |", "|--|--|--|", *lines]))
    with right:
        a, b = strengths.stack().idxmax()
        st.markdown("**How much each pair of fields matters**")
        lesson.chart(
            latent_pairs.field_strengths(strengths.loc[shown, shown]),
            f"The strength of each pair of fields. The strongest is {a} with {b}.",
        )
        st.markdown(
            "A cell is the standard deviation, over the training rows, of what those two fields "
            f"add together. The strongest is **{escape.markdown(a)} × {escape.markdown(b)}**."
        )
    lesson.prose(
        r"""In an FFM, feature $i$ keeps a vector $\mathbf{v}_{i,f(j)}$ for each field $f(j)$ that
        it meets; up to four are shown. Each pair of fields has a space of its own, so factor 1
        of one vector has nothing to do with factor 1 of the next. Compare what they pair with."""
    )


def planted_truth() -> None:
    first, second, third, fourth = st.columns(4, vertical_alignment="bottom")
    with first:
        turned = controls.toggle("Rotate to match", "align")
    with second:
        n_rows = controls.steps("Training rows", "rows", [20, 50, 100, 200, 500, 2000], 500)
    with third:
        seed = controls.slider("Seed of this run", "seed", 1, 20, 1)
    with fourth:
        other = controls.slider("Seed of another", "other", 1, 20, 2)
    found = latent_models.recovery(n_rows, (seed, other))
    targets = {"the truth": found.truth, f"seed {other}": found.runs[1]}
    for column, (called, target) in zip(st.columns(2), targets.items(), strict=True):
        best = alignment.align(found.runs[0], target)
        before, after = (alignment.mismatch(V, target) for V in (found.runs[0], best.V))
        verdict = (
            f"Off by {before:.0%} as learnt, and by {after:.0%} after "
            f"{'a mirroring and ' * best.mirrored}a turn of {abs(best.degrees):.0f}°."
        )
        V, names = best.V if turned else found.runs[0], (f"seed {seed}", called)
        with column:
            lesson.chart(
                latent_pairs.twins(V, target, found.names, found.fields, names),
                f"The vectors of seed {seed} against {called}. {verdict}",
            )
            st.markdown(verdict)
    lesson.prose(
        """Here we know the answer: the rows were made, with noise, by an FM with $k=2$ and three
        fields, A, B and C. Turning or mirroring all vectors together changes no dot product, so
        the data cannot say which way is up, and each seed picks its own. With enough rows, that
        is nearly all that differs. With few, no turn helps: the model has learnt something else.

        "Off by" is the typical gap between an arrow and its ring, as a share of a typical vector's
        length. Each field is centred first, because the biases can undo a shift."""
    )


lesson.question()
upload = uploads.current()
with st.container(horizontal=True):
    sources = {"movielens": "MovieLens", "own": "Your data"} if upload else {}
    source = sources and controls.choice(
        "Data", "data", sources, format_func=sources.get, label_visibility="collapsed"
    )
    own = upload if source == "own" else None
    views = [name for name in VIEWS if not (own and name in ("users", "genres"))]
    view = controls.choice(
        "View", "view", views, format_func=VIEWS.get, label_visibility="collapsed"
    )
if reason := uploads.why_unusable():
    st.info(f"Your data cannot be shown here yet. {escape.markdown(reason)}")

{
    "map": the_map,
    "users": users_among_films,
    "genres": genre_vectors,
    "bias": bias_and_taste,
    "matrix": interactions,
    "ffm": field_aware,
    "planted": planted_truth,
}[view]()

if view == "map" and not own:
    near, anywhere = latent_models.genre_agreement()
    lesson.guess(
        f"This model never saw a genre. Two random films share one {anywhere:.0%} of the time. "
        "How often does a film share one with its ten nearest?",
        ["About as often", "Clearly more often", "Always"],
        "Clearly more often",
        f"{near:.0%} of the time. People who like one film of a genre tend to like others, so "
        "those films get similar vectors. Colour by year to see a second thing that it found.",
    )
lesson.code(latent.learn_vectors, latent.similarities, latent.field_strengths, alignment.align)
if not upload:
    controls.link("/your-data", "Upload a table, then come back to see its vectors")
lesson.takeaway("Features that behave alike get vectors that point alike. The axes mean nothing.")
