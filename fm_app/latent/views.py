"""The views beyond the map: each shows one more thing that vectors hold."""

import numpy as np
import streamlit as st

from fm_app import controls, escape, lesson
from fm_app.charts import latent_map, latent_pairs
from fm_app.charts.waterfall import plain
from fm_app.latent import models
from fm_app.latent.pickers import listing, pick_colour, pick_feature, pick_field, pick_on_click
from fm_core.data.datasets import Dataset
from fm_core.errors import DataError
from fm_core.lab import alignment, film_vectors, latent, projection

N_LISTED, N_IN_MATRIX, N_FIELDS_SHOWN = 5, 10, 8


def _called(field: object, name: str) -> str:
    """A bare id says nothing, and looks like one of the numbers beside it."""
    return f"{field} {name}" if name.isdigit() else name


def users_among_films() -> None:
    learnt = models.vectors(None)
    films, users = learnt["film"], learnt["user"]
    picture, side = st.columns([7, 3])
    shadow = projection.pca(films.V)
    clearest = np.linalg.norm(users.V @ shadow.axes, axis=1).argmax()  # the longest arrow
    with side:
        user = pick_feature(users, users.names[clearest], "user")
    liked = film_vectors.liked_by(learnt, user)
    best = films.about.assign(dot=films.V @ users.V[user]).nlargest(N_LISTED, "dot")
    side.markdown(listing("Most to their taste", best, ["dot"]))
    with picture:
        lesson.chart(
            latent_map.user_among_films(
                *(films.V @ shadow.axes, films.names, users.V @ shadow.axes, users.names),
                *(user, liked, latent_map.axis_titles(shadow.kept)),
            ),
            f"User {users.names[user]} as an arrow among the films, with their {len(liked)} likes "
            f"marked. The highest dot product is with {best['name'].iloc[0]}.",
            on_click=pick_on_click(users, "user"),
        )
    lesson.prose(
        f"""Users and films live in one space. Read a user as a **direction**: the further a film
        lies along the arrow, the higher their dot product, even far beyond the tip. The page shows
        2 of {films.V.shape[1]} dimensions, and **{shadow.share_of(users.V[user]):.0%}** of this
        user's squared length lies in them. The list uses them all. Click a cross to change user."""
    )


def genre_vectors() -> None:
    genres = models.vectors(None, described=True)["genre"]
    picture, side = st.columns([7, 3])
    with side:
        chosen = pick_feature(genres, "Animation", "genre")
    others = latent.similarities(genres, chosen).sort_values("cosine", ascending=False)
    for title, table in [("Most alike", others[:3]), ("Most opposed", others[::-1][:3])]:
        side.markdown(listing(title, table, ["cosine"]))
    shadow = projection.pca(genres.V)
    with picture:
        lesson.chart(
            latent_map.directions(
                genres.V @ shadow.axes, genres.names, latent_map.axis_titles(shadow.kept), chosen
            ),
            f"{len(genres.V)} genre vectors. {genres.names[chosen]} points most like "
            f"{others['name'].iloc[0]} and least like {others['name'].iloc[-1]}.",
            on_click=pick_on_click(genres, "genre"),
        )
    lesson.prose(
        """This second FM is also told each film's genres and decade. A genre is a feature like any
        other, so it gets a vector, and a user meets the **sum** of a film's vectors. So a genre
        carries what its films have in common, and the film's own vector only the rest. Two genres
        point the same way when they appeal to the same users."""
    )


def bias_and_taste(own: Dataset | None) -> None:
    learnt = models.vectors(own)
    picture, side = st.columns([7, 3])
    with side:
        field = pick_field(learnt) if own else learnt["film"]
        colour, genres = pick_colour(field)
    taste = field.lengths if own else latent.taste(field, learnt["user"])
    title = "Length of its vector" if own else "Taste: how much it divides users"
    highest, widest = field.names[field.about["bias"].argmax()], field.names[taste.argmax()]
    with picture:
        lesson.chart(
            latent_map.bias_against_taste(field.about, taste, colour, title, genres),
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


def interactions(own: Dataset | None) -> None:
    learnt = models.vectors(own, described=True)
    picture, side = st.columns([7, 3])
    with side:
        down = pick_field(learnt, "Rows", "down", 0 if own else 1).first(N_IN_MATRIX)
        across = pick_field(learnt, "Columns", "across", 1 if own else 2).first(N_IN_MATRIX)
    weights, together = latent.pair_weights(down, across)
    rows, columns = ([_called(each.field, name) for name in each.names] for each in (down, across))
    with picture:
        lesson.chart(
            latent_pairs.interaction_matrix(weights, together, rows, columns),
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


def field_aware(own: Dataset | None) -> None:
    learnt = models.vectors(own, "FFM", described=True)
    if len(learnt) < 2:
        raise DataError("An FFM needs two fields or more. Add a column on the page “Your data”.")
    strengths = models.field_strengths(own, learnt)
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
            f"| {escape.markdown(other)} | {escape.markdown(_called(other, face.highest))}: "
            f"{plain(face.highest_weight)} | "
            f"{escape.markdown(_called(other, face.lowest))}: "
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
            "add together, leaving out the part that biases could supply. "
            f"The strongest is **{escape.markdown(a)} × {escape.markdown(b)}**."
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
    found = models.recovery(n_rows, (seed, other))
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

        “Off by” is the typical gap between an arrow and its ring, as a share of a typical vector's
        length. Each field is centred first, because the biases can undo a shift."""
    )
