"""A rating is a sparse row and a target. Zero means absent, not disliked."""

import numpy as np
import streamlit as st

from fm_app import controls, escape, lesson
from fm_app.charts import design_matrix as pictures
from fm_app.charts import palette
from fm_core.data.papers import film_ratings
from fm_core.lessons import design_matrix as maths

MOST_DRAWN = 30
N_USERS, N_FILMS = 3, 4  # of the one-hot example
SERVICES = {"MovieLens Small": (671, 9_066), "The Netflix Prize": (480_189, 17_770)}

lesson.question(
    "Give every user and every film a column, called a **feature**. A rating switches on two of "
    r"them. That row is $\mathbf{x}$, and the stars are its **target** $y$. Edit the ratings."
)

left, right = st.columns([36, 64])
with left:
    context = controls.choices(
        "Add context", "context", maths.CONTEXT, format_func=pictures.marked, width="stretch"
    )
    columns = st.column_config
    typed = controls.table(
        "ratings",
        film_ratings(),
        num_rows="dynamic",
        column_config={
            "user": columns.TextColumn(pictures.marked("user"), width=72, max_chars=30),
            "film": columns.TextColumn(pictures.marked("film"), width=96, max_chars=30),
            "time": columns.NumberColumn(
                pictures.marked("time"),
                width=72,
                min_value=maths.MONTHS[0],
                max_value=maths.MONTHS[1],
                step=1,
                help="In months. January 2009 is 1.",
            ),
            "rating": columns.NumberColumn(
                "Rating", width=64, min_value=maths.STARS[0], max_value=maths.STARS[1], format="%g"
            ),
        },
    )
    ratings, left_out = maths.usable_ratings(typed)
    for fault, rows in left_out.items():
        st.caption(f":material/info: Left out, with {fault}: row {', '.join(map(str, rows))}.")
    if len(ratings) > MOST_DRAWN:
        st.caption(f":material/info: This lesson draws the first {MOST_DRAWN} ratings.")
        ratings = ratings.head(MOST_DRAWN)

with right:
    if ratings.empty:
        st.info("No ratings, so no rows. Type one into the table, or press Reset.")
    else:
        past_only = controls.setting("past", [False, True], False)
        matrix = maths.encode_ratings(ratings, context, past_only)
        st.html(pictures.matrix_table(matrix, ratings))
        widths = " + ".join(
            palette.in_katex(str(len(features)), palette.field_colour(pictures.POSITIONS[field]))
            for field, features in matrix.blocks.items()
        )
        st.markdown(
            f"This **design matrix** has $N = {len(matrix.y)}$ rows and "
            f"$n = {widths} = {matrix.X.shape[1]}$ features, and is {(matrix.X == 0).mean():.0%} "
            "zeros. Each block of features is a **field**."
        )
        if len(set(zip(ratings["user"], ratings["film"], strict=True))) < len(ratings):
            st.caption("Somebody rated a film twice. That is simply two rows, each with its own y.")
        if context and ratings["time"].hasnans:
            st.caption("A rating with no month has no Time, and is neither earlier nor later.")

if "rated" in context and not ratings.empty:
    with st.container(border=True):
        if past_only:
            st.markdown(
                ":material/check_circle: **No leak.** Each row now holds only the films of earlier "
                "months, so a user's first rating has an empty block."
            )
        else:
            st.markdown(
                f":material/warning: **Dashed cells leak** ({matrix.leaks.sum()} here). As the "
                "paper draws it, *other films rated* includes the film being rated and later ones. "
                "When you predict, those have not happened yet, so a test on them can flatter."
            )
        controls.toggle("Mend it: count earlier films only", "past")

lesson.prose("""
    Context is just more columns. **Other films rated** shares a total of 1 among a user's films,
    so that a keen user weighs no more than a new one. **Time** is one column that holds a number.
    **Last film** is the one that the user rated before this one. With all three on, the starting
    table gives the matrix of Rendle's paper, *Factorization Machines* (2010).
""")

lesson.section("Read one row")
with st.container(horizontal=True, gap="medium"):
    user = controls.choice(pictures.marked("user"), "user", range(1, N_USERS + 1), 1)
    film = controls.choice(pictures.marked("film"), "film", range(1, N_FILMS + 1), 2)
    stars = controls.choice("Rating", "stars", range(1, 6), 5)
x = maths.one_rating(user, film, N_USERS, N_FILMS)
colours = [palette.field_colour(0)] * N_USERS + [palette.field_colour(1)] * N_FILMS
entries = [
    palette.in_katex(r"\mathbf{1}" if value else "0", colour)
    for value, colour in zip(x, colours, strict=True)
]
products = [
    palette.in_katex(rf"w_{i + 1}\!\cdot\!1", colours[i])
    if value
    else palette.in_katex(rf"\cancel{{w_{i + 1}\!\cdot\!0}}", palette.GREY)
    for i, value in enumerate(x)
]
survivors = [palette.in_katex(f"w_{i + 1}", colours[i]) for i in np.flatnonzero(x)]
st.latex(
    rf"\mathbf{{x}} = (\underbrace{{{','.join(entries[:N_USERS])}}}_{{\text{{user {user}}}}},\;"
    rf"\underbrace{{{','.join(entries[N_USERS:])}}}_{{\text{{film {film}}}}}) \qquad y = {stars}"
)
lesson.prose(r"""
    A block with a single 1 is **one-hot**. Writing "film 4" as the number 4 would claim that it is
    twice film 2. A linear regression gives feature $i$ a weight $w_i$, multiplies it by the row's
    value $x_i$ and adds a constant $w_0$, to get its prediction $\hat y$:
""")
st.markdown(
    rf"$\hat y = w_0 + \sum_i w_i x_i = w_0 + {' + '.join(products)} "
    rf"= w_0 + {' + '.join(survivors)}$",
    text_alignment="center",
)

lesson.guess(
    "A user has not rated a film. How does that pair appear in the design matrix?",
    ["As a row with y = 0", "As a row with y = 1", "It has no row"],
    "It has no row",
    """Only what happened gets a row. The pairs without one are the questions that the model is
    for. A zero *inside* a row only switches a term off: this rating is not about that film.""",
)

if not ratings.empty:
    lesson.section("Zero means absent, not disliked")
    left, right = st.columns([36, 64])
    grid = maths.rating_grid(ratings)
    with left:
        zero_filled = controls.toggle("Make the mistake: fill the gaps with 0", "zeros")
        loser, mean, sunk = maths.worst_hit_by_zeros(grid)
        if sunk == mean:
            st.markdown("Everybody has rated everything, so there is no gap. Delete a rating.")
        elif zero_filled:
            st.markdown(
                f"**{escape.markdown(loser)}** falls from {mean:.1f} to **{sunk:.1f}** stars. "
                "Nobody changed their mind: the zeros punish a film for being little known."
            )
        else:
            st.markdown(
                f"The same ratings as a grid. **{escape.markdown(loser)}** has a mean of "
                f"**{mean:.1f}** stars. A gap says nothing about what that user would think."
            )
    right.html(pictures.grid_table(grid, zero_filled))

lesson.section("Rows grow wide, and stay nearly empty")
left, right = st.columns([36, 64])
with left:
    round_counts = [int(count) for count in controls.log_steps(5, 1_000_000)]
    user_counts, film_counts = (
        sorted({small, *round_counts, *real})
        for small, *real in zip((N_USERS, N_FILMS), *SERVICES.values(), strict=True)
    )
    n_users = controls.steps("Users", "users", user_counts, 200, format_func="{:,}".format)
    n_films = controls.steps("Films", "films", film_counts, 100, format_func="{:,}".format)
    n_rated = 1
    if "rated" in context:
        counts = [count for count in (2, 5, 20, 50, 200) if count <= n_films]
        n_rated = controls.steps("Films that this user rated", "rated", counts, 20)
    with st.container(horizontal=True):
        for service, (users, films) in SERVICES.items():
            controls.preset(service, {"users": users, "films": films}, reset=False)
size = maths.row_size(n_users, n_films, n_rated, context)
decimals = len(str(size.n // size.m))  # enough never to round up to 100%
with right:
    st.markdown(
        f"One row, wrapped to fit: $n$ = **{size.n:,}** features, of which $m$ = **{size.m:,}** "
        f"are not zero.  \nIts **sparsity** is $1 - m/n$ = **{size.sparsity:.{decimals - 1}%}**."
    )
    lesson.chart(
        pictures.folded_row(size),
        f"One row of {size.n:,} cells, wrapped into a rectangle. Only {size.m:,} are not zero.",
    )
lesson.prose("""
    More users and films add columns, but no non-zeros. So a row is stored as a short list of
    (column, value) pairs, and the models of this course spend their time on those $m$ entries only.
""")

lesson.code(maths.switch_on, maths.encode_ratings, maths.films_before)
lesson.takeaway("A rating is a sparse row and a target. Zero means absent, not disliked.")
