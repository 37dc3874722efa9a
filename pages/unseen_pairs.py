"""Pairs share evidence through vectors, so an FM predicts a pair that it never saw."""

import numpy as np
import streamlit as st

from fm_app import controls, lesson, pair_models, state
from fm_app import written_sums as tex
from fm_app.charts import pair_grids, palette
from fm_app.charts.grid import grid
from fm_app.charts.waterfall import plain, waterfall
from fm_app.charts.wiring import in_colour
from fm_app.pair_models import CLICKS, RATINGS
from fm_core.lessons.pair_tables import SEEDS, PairTable, click_chance
from fm_core.models.definitions import FM, Linear, Poly2
from fm_core.models.model import Kind

PENALTIES = [0.0, 0.003, 0.01, 0.03, 0.1, 0.3]
CELLS = {CLICKS.name(cell).replace("–", "-"): cell for cell in CLICKS.cells}
KEYS = {cell: key for key, cell in CELLS.items()}

lesson.question(
    "Three publishers showed adverts for three brands, but NBC never showed Gucci. "
    "Three models learn the chance of a click from the first table."
)

with st.container(horizontal=True):
    pair = controls.choice("Ask about", "pair", CELLS, "NBC-Gucci", style="select", width=170)
    hide = controls.choices(
        "Hide from the models (or click a cell of the data)",
        "hide",
        [KEYS[cell] for cell in CLICKS.seen],
        style="select",
        placeholder="Nothing hidden",
    )
cell, hidden = CELLS[pair], tuple(sorted(CELLS[key] for key in hide))
table = CLICKS.hiding(list(hidden))
k, l2 = controls.setting("k", [1, 2], 2), controls.setting("l2", PENALTIES, 0.03)


def ask_about(point: dict) -> None:
    state.update(pair=KEYS[tuple(point.get("customdata") or (point["y"], point["x"]))])


def hide_or_show(point: dict) -> None:
    ask_about(point)
    if CLICKS.counts[point["y"], point["x"]]:
        state.update(hide=sorted(set(hide) ^ {KEYS[point["y"], point["x"]]}))


data, *places = st.columns(4)
with data:
    st.subheader("Clicks / showings", anchor=False)
    counts = [
        f"{table.values[c] * table.counts[c]:.0f}/{table.counts[c]}" if table.counts[c] else "?"
        for c in table.cells
    ]
    lesson.chart(
        pair_grids.click_grid(table, np.where(table.counts, table.values, np.nan), counts, cell),
        "Clicks out of showings. " + ", ".join(map("{} {}".format, CELLS, counts)),
        on_click=hide_or_show,
    )
    st.caption(
        r"Dashed: never seen. A score $\hat y$ starts from $b = w_0 + w_i + w_j$: a bias for all, "
        r"one for publisher $i$ and one for brand $j$. The sigmoid $\sigma$ makes it a chance."
    )
if not table.seen:
    places[0].info("With every cell hidden there is nothing to learn from. Bring one back.")
    lesson.stop()

fits = {}
ideas: dict[Kind, tuple[str, str]] = {
    "Linear": ("", "No pair terms: a brand adds the same wherever it is shown."),
    "Poly2": ("w_{ij}", "A weight for each pair, learnt from that cell alone."),
    "FM": (tex.dot("i", "j"), r"A vector $\mathbf v$ for each name, learnt from all its cells."),
}
for place, (kind, (symbol, idea)) in zip(places, ideas.items(), strict=True):
    fits[kind] = model, chances = pair_models.clicks(hidden, kind, k if kind == "FM" else 1, l2)
    *biases, weight = terms = table.terms(model, cell)
    percents = [f"{chance:.0%}" for chance in chances[0].ravel()]
    with place:
        st.subheader(kind, anchor=False)
        lesson.chart(
            pair_grids.click_grid(table, chances[0], percents, cell),
            f"{kind} predicts " + ", ".join(map("{} {}".format, CELLS, percents)),
            on_click=ask_about,
        )
        symbols, numbers = "b", tex.number(sum(biases))
        if symbol:
            symbols += "+" + palette.in_katex(symbol, pair_grids.LIT)
            numbers += "+" + palette.in_katex(tex.factor(tex.number(weight)), pair_grids.LIT)
        chance = rf"\sigma(\hat y) &= \mathbf{{{100 * click_chance(terms):.0f}\%}}"
        st.latex(tex.aligned(rf"\hat y &= {symbols}", f"&= {numbers}", chance))
        st.caption(idea)

showings = table.counts[cell]
if showings:
    verdict = (
        f"The models saw **{table.name(cell)}** {'once' if showings == 1 else f'{showings} times'}."
        " Poly2's weight for it rests on that alone. FM's also rests on the rest of its row and "
        "column."
    )
else:
    verdict = f"**{table.name(cell)}** is unseen, so Poly2's weight for it is stuck at 0. " + (
        f"FM gets one through chains of seen cells, such as {' → '.join(map(table.name, chain))}."
        if (chain := table.chain(cell))
        else "No chain of seen cells links the two, so FM has no evidence either."
    )
    if CLICKS.counts[cell]:
        verdict += f" The hidden answer is **{CLICKS.values[cell]:.0%}**."
st.markdown(verdict)

lesson.section("Poly2 keeps a list. FM keeps a multiplication table")
left, right = st.columns([2, 3], gap="medium", vertical_alignment="bottom")
poly2, fm = fits["Poly2"].model, fits["FM"].model
assert isinstance(fm, FM)
with left:
    weights = np.reshape([table.terms(poly2, c)[-1] for c in table.cells], table.values.shape)
    lesson.chart(
        grid(
            weights,
            *pair_grids.headings(table),
            span=(-2, 2),
            shapes=pair_grids.frames(cell, table.unseen),
        ),
        f"Poly2's pair weights. {table.name(cell)} has {plain(weights[cell])}; unseen ones, 0.",
    )
    st.caption("**Poly2's pair weights.** A cell with no data is a hole: its weight stays at 0.")
with right:
    lesson.chart(
        pair_grids.product_grid(fm.V, table.rows, table.columns, cell, table.unseen),
        f"FM's pair weights, each the dot product of two vectors. {table.name(cell)} has "
        f"{plain(table.terms(fm, cell)[-1])}.",
        on_click=ask_about,
    )
    st.caption("**FM's pair weights.** Each is its row's vector times its column's, seen or not.")

lesson.section("A guess is only a guess")
left, right = st.columns([2, 3], gap="medium")
with left:
    controls.choice("Factors, k: the numbers in each vector", "k", [1, 2], 2)
    controls.steps("Penalty on large weights, λ", "l2", PENALTIES, 0.03)
with right:
    guesses = fits["FM"].predictions[:, cell[0], cell[1]]
    spread = f"FM puts {table.name(cell)} at {guesses.min():.0%} to {guesses.max():.0%}"
    observed = {"In the data": CLICKS.values[cell]} if CLICKS.counts[cell] else {}
    lesson.chart(
        pair_grids.seed_strip(guesses, (0, 1), observed, tickformat=".0%"), f"{spread}, by seed."
    )
    st.markdown(f"{spread}. Each dot is one of {len(SEEDS)} random starts.")
lesson.prose(
    """
    ESPN showed Adidas once, and got no click. Poly2 has nothing else to go on. With one factor and
    a light penalty, FM overrules that showing: ESPN's readers resemble NBC's, who like Adidas.
    With two factors and no penalty, FM has room to believe it. And eight cells are thin evidence:
    hide a big one, and FM can be far out.
    """
)
with st.container(horizontal=True):
    controls.preset("Overrule the one showing", {"pair": "ESPN-Adidas", "k": 1})
    controls.preset("Believe it", {"pair": "ESPN-Adidas", "l2": 0.0})
    controls.preset("Be far out", {"pair": "ESPN-Nike", "hide": ["ESPN-Nike"]})

lesson.section("Will Alice like Star Trek?")
guessed = lesson.guess(
    "Alice gave Star Wars 1 star. Bob gave it 4, and gave Star Trek 5. Nobody else has seen Star "
    "Trek. What does an FM with a moderate penalty predict for Alice?",
    ["1 or 2 stars", "Between 3 and 4", "5 stars"],
    "Between 3 and 4",
    "The FM paper argues that she will dislike it, and the pair term does count against it. But "
    "Star Trek's only rating is a 5, and most of that surprise goes into the film's own bias. "
    "Switch the biases off below, and the paper's story comes true.",
)
asked = {RATINGS.name(c).replace("–", "-"): c for c in RATINGS.unseen}
rated = {RATINGS.name(c).replace("–", "-"): (c,) for c in RATINGS.seen}
with st.container(horizontal=True, vertical_alignment="bottom"):
    cell = asked[controls.choice("Predict", "film", asked, style="select", width=200)]
    cut = controls.choice("Leave out", "cut", ["Nothing", *rated], style="select", width=200)
    film_l2 = controls.steps("Penalty, λ", "film_l2", [0.0, 0.03, 0.1, 0.3], 0.1, width=200)
    with_biases = controls.toggle("Biases for users and films", "biases", True)
table = RATINGS.hiding(list(rated.get(cut, ())))
model, stars = pair_models.ratings(rated.get(cut, ()), film_l2, with_biases)
user, film, chain = table.rows[cell[0]], table.columns[cell[1]], table.chain(cell)
left, right = st.columns(2, gap="medium")
with left:
    route = (
        f"The shortest link from {user} to {film}: {' → '.join(map(table.name, chain))}. Each "
        "rating shares a vector with the next."
        if chain
        else f"No chain of ratings links {user} to {film}, so the pair term rests on no evidence."
    )
    lesson.chart(pair_grids.rating_network(table, cell, chain), route)
    st.markdown(route)
as_asked = (user, film, cut, film_l2, with_biases) == ("Alice", "Star Trek", "Nothing", 0.1, True)
with right:
    if as_asked and not guessed:
        st.info("Make your guess above, and the FM's prediction appears here, term by term.")
    else:
        names = in_colour(user, 0), in_colour(film, 1)
        labels = ["Bias for all", *(f"Bias of {name}" for name in names), " × ".join(names)]
        terms = table.terms(model, cell)
        lesson.chart(
            waterfall(labels, terms, total="Stars", span=(0, 5), lit=[3], height=180),
            f"The biases add up to {plain(sum(terms[:3]))} and the pair adds {plain(terms[3])}.",
        )
        guesses = stars[:, cell[0], cell[1]]
        spread = f"{plain(guesses.min(), 1)} to {plain(guesses.max(), 1)} stars"
        mean = {"Mean rating": float(table.values[table.counts > 0].mean())}
        lesson.chart(pair_grids.seed_strip(guesses, (0, 5), mean), f"The seeds predict {spread}.")
        st.markdown(
            f"{len(SEEDS)} random starts with $k=2$ predict **{spread}**. The bars show one."
        )
with st.container(horizontal=True):
    no_biases = {"film": None, "cut": None, "film_l2": None, "biases": False}
    controls.preset("The paper's story: no biases", no_biases, reset=False)
    controls.preset(
        "Cut the link, and the start decides", no_biases | {"cut": "Bob-Star Wars"}, reset=False
    )
    controls.preset("No penalty, and the start decides", no_biases | {"film_l2": 0.0}, reset=False)

lesson.section("With enough cells, the guesses come true")
lesson.prose(
    f"""
    Here are {pair_models.PLANTED_SIZE} made-up users and as many items, whose tastes follow two
    hidden factors. Blue is high, orange low. *Miss* is the root mean squared error on the hidden
    cells. The support vector machine (SVM) has a polynomial kernel of degree 2.
    """
)
with st.container(horizontal=True):
    percent = controls.slider("Cells hidden", "hidden", 10, 90, 50, 10, format="%d%%", width=320)
    seed = controls.slider("Another table", "seed", 1, 20, 1, width=200)
    errors = controls.choice("Show each model's", "show", ["Predictions", "Errors"]) == "Errors"
result = pair_models.completion(percent / 100, seed)
truth, seen = result.table.values, result.table.counts > 0
pictures = {"<b>Truth</b>": truth, "<b>Seen</b>": np.where(seen, truth, np.nan)} | {
    f"<b>{name}</b><br>miss {result.misses[name]:.2f}": filled - truth if errors else filled
    for name, filled in result.filled.items()
}
misses = ", ".join(f"{name} {miss:.2f}" for name, miss in result.misses.items())
alts = [f"The true table, and its {seen.sum()} seen cells.", f"Misses on hidden cells: {misses}."]
for half, (place, alt) in enumerate(zip(st.columns(2, gap="xxsmall"), alts, strict=True)):
    with place:
        three = dict(list(pictures.items())[3 * half : 3 * half + 3])
        lesson.chart(pair_grids.panels(three, reach=2, height=215), alt)
lesson.prose(
    """
    Poly2 and the SVM learn the seen cells by heart, and fall back on biases for the rest: there,
    they do little better than Linear. FM needs only several cells for each vector. Hide too many,
    and it fails as well.
    """
)

lesson.section("FM beside its two parents")
st.markdown(
    f"""
    | | Polynomial SVM | Matrix factorization | FM |
    |---|---|---|---|
    | **A pair's weight** | Its own, as in Poly2 | A dot product | A dot product |
    | **Sparse data** | Unseen pairs weigh 0 | Shares evidence | Shares evidence |
    | **Inputs** | Any row of numbers | One user and one item | Any row of numbers |
    | **Context, such as time** | More columns | Needs a new model | More columns |
    | **Cost of a prediction** | A pass over its support vectors | $k$ products \
| $k$ products for each non-zero |
    | **What it keeps** | Training rows as support vectors: above, {result.n_support_vectors} of \
{seen.sum()} | Only weights | Only weights: above, {result.n_fm_parameters} |
    """
)
st.caption(
    "The click table is from Juan, Zhuang, Chin and Lin (2016), the films from Rendle (2010)."
)

lesson.code(Linear, Poly2, FM, PairTable.fit)
lesson.takeaway(
    "Poly2 needs data on the pair itself. An FM borrows it from other pairs, because all of a "
    "feature's pairs share one vector."
)
