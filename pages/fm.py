"""A dot product is a pair's weight, and a prediction is a sum of terms."""

from typing import Any

import numpy as np
import streamlit as st

from fm_app import controls, lesson, pair_models, state
from fm_app import written_sums as tex
from fm_app.charts import pair_grids, palette
from fm_app.charts.arrows import arrows
from fm_app.charts.fm_equation import DEGREES, LENGTHS, misses_by_k, movable_arrows
from fm_app.charts.waterfall import plain, waterfall
from fm_app.charts.wiring import in_colour
from fm_core.data.papers import FILMS
from fm_core.lessons import hand_made, low_rank
from fm_core.lessons.hand_made import ROW, USERS
from fm_core.models.definitions import FM, Linear

DIALS: dict[str, tuple[str, Any]] = {
    "degrees": ("Direction, in degrees", DEGREES),
    "length": ("Length", LENGTHS),
    "w": ("Its own weight, w", [tenth / 10 for tenth in range(-10, 11)]),
    "x": ("Its value in the row, x", [quarter / 4 for quarter in range(9)]),
}
NAMES = [feature.name for feature in ROW.values()]
PAIRS = {f"{NAMES[i]}-{NAMES[j]}": (i, j) for i, j in [(0, 1), (0, 2), (1, 2)]}

lesson.question(
    "How many stars will Alice give Titanic on a day with some rain? Each feature has a vector. "
    "Two that point the same way add to the score; two that point apart take away."
)

dials, plane, terms_place = st.columns([26, 34, 40])
with dials:
    moving = controls.choice("Move (or click a dot)", "move", NAMES, "Titanic")
    features = [
        start._replace(
            **{
                dial: controls.steps(label, key, values, getattr(start, dial))
                if start.name == moving
                else controls.setting(key, values, getattr(start, dial))
                for dial, (label, values) in DIALS.items()
                for key in [f"{field}_{dial}"]
            }
        )
        for field, start in ROW.items()
    ]
model, x = hand_made.model_and_row(features)
terms = hand_made.every_term(model, x)
i, j = PAIRS[controls.setting("pair", PAIRS, "Alice-Titanic")]


def place_tip(point: dict) -> None:
    field, (degrees, length) = list(ROW)[NAMES.index(moving)], point["customdata"]
    state.update(**{f"{field}_degrees": degrees, f"{field}_length": length})


def light_up(point: dict) -> None:
    bars = {list(terms).index(ends): key for key, ends in PAIRS.items()}
    if point["y"] in bars:
        state.update(pair=bars[point["y"]])


with plane:
    lesson.chart(
        movable_arrows(features, NAMES.index(moving), (i, j)),
        "; ".join(f"{f.name} points at {f.degrees}° with length {f.length:g}" for f in features),
        on_click=place_tip,
    )
with terms_place:
    words = ["Bias for all", "{} alone", "{} × {}"]
    labels = [words[len(term)].format(*(in_colour(NAMES[f], f) for f in term)) for term in terms]
    lesson.chart(
        waterfall(
            labels,
            list(terms.values()),
            total="Stars, ŷ",
            span=(0, 5),
            lit=[list(terms).index((i, j))],
            height=390,
        ),
        f"The terms {', '.join(map(plain, terms.values()))} add up to {plain(model.score(x))}.",
        on_click=light_up,
    )

own, paired = (
    f"({tex.added(tex.number(value) for term, value in terms.items() if len(term) == size)})"
    for size in (1, 2)
)
with st.container(horizontal=True, horizontal_alignment="center", gap="small"):
    for part in [
        rf"\hat y = \underbrace{{w_0 \vphantom{{\sum_{{i<j}}}}}}_{{\textstyle {model.w0:g}}}",
        rf"+ \underbrace{{\sum_{{i \vphantom{{j}}}} w_i x_i}}_{{\textstyle {own}}}",
        rf"+ \underbrace{{\sum_{{i<j}} {tex.dot('i', 'j')}\, x_i x_j}}"
        rf"_{{\textstyle {paired}}} = \mathbf{{{tex.number(model.score(x))}}}",
    ]:
        st.latex(part, width="content")
st.caption(
    r"$w_0$ is a bias for all rows. Feature $i$ has a value $x_i$ in this row, a weight $w_i$ and "
    r"a vector $\mathbf v_i$ of $k = 2$ numbers, its **factors**. The sum over $i<j$ takes each "
    "pair once. Here you set the numbers; usually training does."
)

lesson.section("One pair, in slow motion")
left, right = st.columns([2, 3], gap="medium")
with left:
    controls.choice("Pair", "pair", PAIRS, format_func=lambda key: key.replace("-", " × "))
    lesson.prose(
        """
        The dot product is the pair's **weight**. It is then multiplied by both values. A user or
        a film is usually just there, with $x = 1$, but rain comes in amounts. Twice the rain
        doubles every term that it is in, and $x = 0$ removes them all.
        """
    )
    with st.container(horizontal=True):
        for label, amount in {"No rain": 0, "Downpour": 2}.items():
            changes = {"move": "Rain", "pair": "Alice-Rain", "weather_x": amount}
            controls.preset(label, changes, reset=False)
with right:
    a, b = features[i], features[j]
    weight = tex.number(model.pair_weight(i, j))
    products = [
        rf"{tex.factor(tex.number(p))} \cdot {tex.factor(tex.number(q))}"
        for p, q in zip(model.V[i], model.V[j], strict=True)
    ]
    scaled = r" \cdot ".join(map(tex.factor, [weight, f"{a.x:g}", f"{b.x:g}"]))
    angle = hand_made.angle_between(a, b)
    st.latex(
        tex.aligned(
            "&" + tex.dot(tex.name(a.name, i), tex.name(b.name, j)),
            rf"&\quad = {tex.added(products)}",
            rf"&\quad = {a.length:g} \cdot {b.length:g} \cdot \cos {angle}^\circ = {weight}",
            rf"&{tex.dot('i', 'j')}\, x_i x_j",
            rf"&\quad = {scaled} = "
            + palette.in_katex(rf"\mathbf{{{tex.number(terms[i, j])}}}", pair_grids.LIT),
        )
    )
    st.caption("Multiply factor by factor and add; or multiply the lengths and the angle's cosine.")

lesson.section("User and film alone: matrix factorization")
lesson.prose(
    """
    Drop the rain, and a row has two non-zeros and so one pair. Stack the users' vectors in one
    thin matrix and the films' in another. Their product holds the weight of every pair. The
    vectors here are again set by hand.
    """
)
lesson.guess(
    "Factor 1 below looks like science fiction, and factor 2 like romance. Turn every vector by "
    "90°. What happens to the predictions?",
    ["The two genres swap", "They change sign", "Nothing"],
    "Nothing",
    "A dot product depends only on lengths and the angle between, and turning keeps both. Every "
    "turn fits the data equally well, so training lands on whichever its random start leads to. "
    "**Axes are not genres.** Read which vectors lie together, not their single numbers.",
)
with st.container(horizontal=True):
    turn = controls.slider("Turn every vector", "turn", 0, 360, 0, 5, format="%d°", width=340)
    user = USERS.index(controls.choice("User", "user", USERS, style="select", width=130))
    film = FILMS.index(controls.choice("Film", "film", FILMS, style="select", width=150))
turned = hand_made.rotated(hand_made.film_model(), turn)
parts = list(turned.terms(hand_made.film_row(user, film)).values())
left, right = st.columns([2, 3], gap="medium", vertical_alignment="center")
with left:
    lesson.chart(
        arrows(turned.V, USERS + FILMS, [0] * len(USERS) + [1] * len(FILMS), reach=2, height=350),
        f"The vectors of three users and four films, all turned by {turn}°.",
    )
with right:
    lesson.chart(
        pair_grids.product_grid(turned.V, USERS, FILMS, (user, film), height=310),
        f"Turned by {turn}°, {USERS[user]}'s vector is ({', '.join(map(plain, turned.V[user]))}). "
        f"The weight with {FILMS[film]} is {plain(parts[-1])}, as at every turn.",
        on_click=lambda point: state.update(
            user=USERS[point["customdata"][0]], film=FILMS[point["customdata"][1]]
        ),
    )
    st.caption("Framed: the vectors, which change as you turn. Coloured: their dot products.")
ends = tex.name(USERS[user], 0), tex.name(FILMS[film], 1)
st.latex(
    tex.aligned(
        rf"\hat y &= w_0 + w_{{{ends[0]}}} + w_{{{ends[1]}}} + {tex.dot(*ends)}",
        rf"&= {tex.added(map(tex.number, parts))} = \mathbf{{{tex.number(sum(parts))}}}",
    )
)

lesson.section("Large k fits anything. Small k generalises")
n = low_rank.N_FEATURES
lesson.prose(
    rf"""
    Stack all $n$ vectors as the rows of $V$. Then $W = VV^\top$ is the $n \times n$ table of pair
    weights; its diagonal is never used. Here an FM with $n = {n}$ has to match a given table, with
    {low_rank.HIDDEN_SHARE:.0%} of the pairs hidden. Blue is positive, orange negative.
    """
)
with st.container(horizontal=True):
    k = controls.steps("Factors, k", "k", low_rank.K_VALUES, low_rank.TRUE_RANK, width=300)
    kinds = {"pattern": "Two factors and noise", "noise": "Pure noise"}
    patterned = controls.choice("The table", "table", kinds, format_func=kinds.get) == "pattern"
    seed = controls.slider("Another table", "seed", 1, 20, 1, width=180)
target, fits = pair_models.rank_sweep(patterned, seed)
fit = fits[low_rank.K_VALUES.index(k)]
best = low_rank.K_VALUES[int(np.argmin([each.hidden_miss for each in fits]))]
outcome = (
    f"With k = {k}, the FM's {n * k} numbers miss the {np.triu(~target.hidden, 1).sum()} seen "
    f"pairs by {fit.seen_miss:.2f} and the hidden ones by {fit.hidden_miss:.2f}."
)
left, right = st.columns([3, 2], gap="medium")
with left:
    shown = np.where(target.hidden, np.nan, target.W)
    pictures = {"<b>Whole table</b>": target.W, "<b>Seen pairs</b>": shown}
    pictures[f"<b>VV<sup>T</sup></b>, k = {k}"] = fit.W
    lesson.chart(pair_grids.panels(pictures, reach=2, height=250), outcome)
with right:
    lesson.chart(
        misses_by_k(low_rank.K_VALUES, fits, k),
        f"The miss on seen pairs falls to {fits[-1].seen_miss:.2f} as k grows. "
        f"The miss on hidden pairs is lowest at k = {best}.",
    )
st.markdown(outcome)
lesson.prose(
    """
    Enough factors match any table, noise and all. Few factors force pairs to share, and that
    carries a pattern over to hidden pairs, if there is one. At the largest $k$ the hidden miss
    tends to fall again: many exact fits exist, and training from short vectors finds a mild one.
    """
)

lesson.code(FM, Linear.terms, hand_made.rotated)
lesson.takeaway(
    "An FM is a linear model plus one term for each pair of features, and the pair's weight is "
    "the dot product of their vectors."
)
