"""What an FM is for, in one live example, and the route through the course."""

from itertools import groupby

import streamlit as st

from fm_app import controls, course, lesson, state
from fm_app.charts import first_look as pictures
from fm_app.charts import palette
from fm_app.charts.waterfall import plain
from fm_core.lessons import first_look
from fm_core.models.definitions import FM, Linear

SHORTEST, LONGEST = 0.5, 2.0

lesson.question(
    "A **Factorization Machine** (FM) gives every person and every film an arrow. Arrows that "
    "agree mean many stars, so seven ratings can fill a whole table. **Turn Alice, and watch.**"
)


def point_alice_at(point: dict) -> None:
    degrees, length = first_look.to_polar(point["x"], point["y"])
    state.update(turn=5 * round(degrees / 5), length=min(max(round(length, 1), SHORTEST), LONGEST))


left, right = st.columns([46, 54], gap="medium")
with left:
    with st.container(horizontal=True, gap="medium"):
        turn = controls.slider("Alice's direction", "turn", 0, 360, 90, 5, format="%d°")
        length = controls.slider(
            "Her arrow's length", "length", SHORTEST, LONGEST, 1.0, 0.1, format="%.1f"
        )
    model = first_look.hand_set_model({"Alice": first_look.from_polar(turn, length)})
    predicted, known = first_look.predictions(model), first_look.KNOWN
    answer, miss = plain(predicted[0, -1], 1), first_look.miss(predicted[0], known[0])
    lesson.chart(
        pictures.taste_plane(model.V),
        f"Arrows for three people and four films. Alice's points at {turn} degrees. The further a "
        "film lies in that direction, the more stars she is predicted to give it.",
        on_click=point_alice_at,
    )
with right:
    fit = (
        ":material/check_circle: Her arrow fits the three ratings that she gave."
        if miss < 0.05
        else f":material/error: But this misses her real ratings by {miss:.1f} on average."
    )
    st.markdown(f"### Alice never rated Star Trek. The FM says {answer} stars.", anchors=False)
    if not 1 <= round(predicted[0, -1], 1) <= 5:
        fit += " Raw scores can leave 1 to 5."
    st.markdown(fit)
    lesson.chart(
        pictures.filled_table(predicted, known),
        f"Predicted stars for all twelve pairs, five of them unrated. Alice gets {answer} for Star "
        f"Trek, and her three real ratings are missed by {miss:.1f} stars on average.",
    )

alice, film = (
    palette.in_katex(rf"({plain(x)},\, {plain(y)})".replace("−", "-"), palette.field_colour(field))
    for field, (x, y) in enumerate(model.V[[0, -1]])
)
st.container(key="centred").markdown(
    r"$\hat y = w_0 + \langle "
    + palette.in_katex(r"\mathbf v_\text{Alice}", palette.field_colour(0))
    + ", "
    + palette.in_katex(r"\mathbf v_\text{Star Trek}", palette.field_colour(1))
    + rf"\rangle = {model.w0:g} + \langle {alice}, {film} \rangle = \mathbf{{{answer}}}$",
    text_alignment="center",
)
st.caption(
    r"A prediction $\hat y$ is a constant $w_0$ plus the dot product of two arrows, or vectors, "
    r"$\mathbf v$. **These arrows are set by hand, not learnt.** The ground shows what Alice would "
    "give a film whose arrow ended there. Click it to move her."
)
lesson.guess(
    "You turn Alice's arrow. Which of the twelve predictions can change?",
    ["One", "Her whole row", "All twelve"],
    "Her whole row",
    "She shows the same arrow to every film. So the ratings that she gave pin it down, and that "
    "settles the films that she has not rated too.",
)

lesson.section("The route")
lesson.prose("""
    The seven ratings come from Rendle's paper, *Factorization Machines* (2010). In the course,
    training finds the arrows, and with so few ratings it may disagree with ours. The same model
    predicts clicks on adverts, or anything else where most combinations have never been seen.

    You need linear regression and the dot product. Every control is in the page's address, so a
    link brings back exactly what you see.
""")
stops = [page for page in course.PAGES if page.address != "/"]
for section, group in groupby(stops, lambda page: page.section):
    pages = list(group)
    minutes = sum(page.minutes for page in pages)
    st.subheader(f"{section} · {minutes} min" if minutes else section, anchor=False)
    with st.container(horizontal=True, key=f"route {section}"):
        for page in pages:
            with st.container(border=True, width=250, height="stretch", gap=None):
                time = f" · {page.minutes} min" if page.minutes else ""
                controls.link(page.address, f"**{page.title}**{time}")
                st.caption(page.question)

lesson.code(first_look.predict, Linear.terms, FM)
lesson.takeaway("Give everything a vector, and every pair has a prediction, seen or not.")
