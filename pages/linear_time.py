"""Triangle = (square − diagonal) / 2, exactly."""

import streamlit as st

from fm_app import controls, lesson, pair_models
from fm_app import written_sums as tex
from fm_app.charts import palette
from fm_app.charts import tiles as pictures
from fm_core.lessons import square_trick, timing
from fm_core.lessons.square_trick import LARGEST, MOST_FEATURES
from fm_core.models.kernels import score_row

STEPS = {1: "Pairs", 2: "Mirror", 3: "Diagonal", 4: "Square", 5: "Take back"}
TRIANGLE = palette.in_katex(r"\sum_{i<j} a_i a_j", pictures.TRIANGLE)
DIAGONAL = palette.in_katex(r"\sum_i a_i^2", pictures.DIAGONAL)
SQUARE = palette.in_katex(r"\Big(\sum_i a_i\Big)^2", palette.VIOLET)

lesson.question(
    r"Take one factor $\ell$ at a time. Feature $i$ brings one number, $a_i = v_{i\ell}\,x_i$: its "
    "vector's entry times its value. A pair's term is then a tile with the area $a_i a_j$."
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    step = controls.choice("Step", "step", STEPS, format_func=lambda s: f"{s} · {STEPS[s]}")
    following = step % len(STEPS) + 1
    label = "Next step" if following > step else "Start again"
    controls.preset(label, {"step": following}, reset=False, type="primary", key="next", width=120)
    factor = controls.choice("Factor, ℓ", "factor", [1, 2]) - 1
numbers, floor, algebra = st.columns([22, 38, 40])
with numbers:
    typed = controls.table(
        "row",
        square_trick.example(),
        num_rows="dynamic",
        column_config={
            key: st.column_config.NumberColumn(
                label, min_value=-LARGEST, max_value=LARGEST, step=0.1, format="%g", width=52
            )
            for key, label in {"x": "xᵢ", "v1": "vᵢ₁", "v2": "vᵢ₂"}.items()
        },
    )
    st.caption(
        rf"Each line is a feature, and gives one side: $a_i = v_{{i\ell}}\,x_i$. Edit up to "
        f"{MOST_FEATURES} lines, in tenths up to ±{LARGEST:g}. An empty cell is 0, and a feature "
        "with $x_i = 0$ has no tiles."
    )
    x, V = square_trick.usable(typed)
    if len(typed) > MOST_FEATURES or (typed.abs() > LARGEST).any(axis=None):
        st.warning("What lies beyond these limits is cut off.")
factors = [square_trick.tiles(x, V, each) for each in range(V.shape[1])]
tiles = factors[factor]
triangle, square, diagonal = map(tex.exact, tiles[1:])
n_pairs = len(x) * (len(x) - 1) // 2
sides = tex.added(map(tex.exact, tiles.a))
story = {
    1: (
        f"**We want the triangle:** one tile for each pair. With $n = {len(x)}$ features that is "
        f"$n(n-1)/2 = {n_pairs}$ pairs. With 1,000 it is half a million.",
        [f"&{TRIANGLE}", f"&= {triangle}"],
    ),
    2: (
        "**Mirror it.** As $a_i a_j = a_j a_i$, the lower triangle is a copy of the upper one.",
        [rf"&\sum_{{i \ne j}} a_i a_j = 2 {TRIANGLE}", rf"&= 2 \cdot {tex.factor(triangle)}"],
    ),
    3: (
        "**Fill in the diagonal:** each feature with itself. An FM has no such terms, but there "
        "are only $n$ of them, and they complete the square.",
        [
            rf"&\sum_{{i,j}} a_i a_j = 2 {TRIANGLE} + {DIAGONAL}",
            rf"&= 2 \cdot {tex.factor(triangle)} + {diagonal} = {square}",
        ],
    ),
    4: (
        "**Forget the tiles.** A square's area is its side times itself, and the side is one sum "
        "of $n$ numbers.",
        [rf"&\sum_{{i,j}} a_i a_j = {SQUARE}", f"&= ({sides})^2", f"&= {square}"],
    ),
    5: (
        "**Take back what we added.** Remove the diagonal and halve the rest. Two sums of $n$ "
        "numbers give the triangle, and no pair was visited.",
        [
            f"&{TRIANGLE}",
            rf"&= \frac12 \Big[ {SQUARE} - {DIAGONAL} \Big]",
            rf"&= \frac{{{square} - {diagonal}}}{{2}} = \mathbf{{{tex.exact(tiles.trick)}}}",
        ],
    ),
}
with floor:
    lesson.chart(
        pictures.tiled_square(tiles.a, step),
        f"Step {step}, {STEPS[step]}. The square of area {square} is two triangles of {triangle} "
        f"each and a diagonal of {diagonal}.",
    )
    if tiles.a.min(initial=0) < 0 < tiles.a.max(initial=0):
        st.caption("Hatched tiles are negative: their area counts against the total.")
with algebra:
    words, lines = story[step]
    st.markdown(words)
    st.latex(tex.aligned(*lines))

lesson.section("Once for each factor, and both sides agree")
lesson.prose(
    "A dot product is a sum over the $k$ factors, so the whole sum over pairs is $k$ triangles. "
    "Change any number in the table: the totals stay equal. This is no approximation."
)
pair_terms = square_trick.by_definition(x, V)
left, middle, right = st.columns([28, 28, 44], border=True)
with left:
    st.markdown("**Pair by pair**, as defined")
    st.latex(rf"\sum_{{i<j}} {tex.dot('i', 'j')}\, x_i x_j")
    shown = list(map(tex.exact, pair_terms))
    st.markdown(f"${tex.added(shown)} = \\mathbf{{{tex.exact(sum(pair_terms))}}}$")
with middle:
    st.markdown("**Factor by factor:** $k$ triangles")
    st.latex(r"\sum_{\ell=1}^k \sum_{i<j} v_{i\ell} x_i \, v_{j\ell} x_j")
    triangles = [each.triangle for each in factors]
    total = tex.exact(sum(triangles))
    st.markdown(f"${tex.added(map(tex.exact, triangles))} = \\mathbf{{{total}}}$")
with right:
    st.markdown("**With the trick:** no pairs")
    st.latex(
        r"\frac12 \sum_{\ell=1}^k \Big[ \Big(\sum_i v_{i\ell} x_i\Big)^2 "
        r"- \sum_i v_{i\ell}^2 x_i^2 \Big]"
    )
    halves = [rf"\frac12({tex.exact(f.square)} - {tex.exact(f.diagonal)})" for f in factors]
    total = tex.exact(sum(each.trick for each in factors))
    st.markdown(f"${tex.added(halves)} = \\mathbf{{{total}}}$")
st.caption(
    "The compiled code that trains the models of this course uses the trick, with about seven "
    f"digits of precision. For this row it gives ${tex.number(square_trick.by_kernel(x, V))}$."
)

lesson.guess(
    "A catalogue grows from 1,000 features to 100,000, and a row still has 8 non-zeros. How much "
    "more arithmetic does an FM need for one prediction?",
    ["10,000 times as much", "100 times as much", "No more"],
    "No more",
    "Pair by pair it would be 10,000 times, and with the trick 100 times. But a feature with "
    "$x_i = 0$ adds nothing to either sum, so both can skip it. Only the $m$ non-zeros count.",
)

lesson.section("The race, with a stopwatch")
left, right = st.columns([2, 3], gap="medium")
with left:
    n = controls.steps("Features, n", "n", timing.N_VALUES, 1024)
    with st.container(horizontal=True):
        m = controls.choice("Non-zeros in a row, m", "m", timing.M_VALUES, 32)
        k = controls.choice("Factors, k", "k", timing.K_VALUES, 32)
    with st.spinner("Timing…"):
        seconds = pair_models.race(k, m)
    times = [pictures.duration(time) for time in seconds[:, timing.N_VALUES.index(n)]]
    results = list(zip(pictures.WAY_NAMES, timing.WAYS, times, strict=True))
    st.markdown(
        "| Way | Visits | Time |\n|---|--:|--:|\n"
        + "\n".join(f"| {name} | {way.visits(n, m):,} | {time} |" for name, way, time in results)
    )
    st.caption(
        "A visit is to one pair or one feature, and costs about $k$ multiplications. "
        "$O(kn)$ says that the work grows like $k$ times $n$."
    )
with right:
    lesson.chart(
        pictures.race_lines(timing.N_VALUES, seconds, n),
        f"Time for one row at n = {n}. " + "; ".join(f"{name}: {t}" for name, _, t in results),
    )
lesson.prose(
    """
    Double $n$, and all pairs take about four times as long, the trick twice as long, and the
    non-zeros no longer. So there are two savings. Skipping zeros removes $n$, and the trick turns
    $m^2$ into $m$. With $m = 2$ there is only one pair, and the trick saves nothing.
    """
)
st.caption(
    "All four run the same compiled dot product on the same rows. Each point is the quickest of "
    "several runs on the computer that serves this page, measured once for all visitors. A "
    "processor multiplies several factors at a stroke, so time need not grow in step with $k$."
)

lesson.code(timing.pair_by_pair, timing.by_squares, label="The two loops in the race")
lesson.code(score_row, label="The trick in the code that trains every model")
lesson.takeaway(
    "Triangle = (square − diagonal) / 2, exactly. So an FM scores every pair of a row in time "
    "$O(km)$: the factors times the non-zeros."
)
