"""Fields are the modeller's choice: split them, merge them, and make one from a number."""

import streamlit as st

from fm_app import controls, field_models, lesson
from fm_app.charts import field_choices as pictures
from fm_app.charts import palette
from fm_core.data.sparse_text import format_row
from fm_core.lessons import grouping, temperature
from fm_core.lessons.grouping import COLUMNS, FEATURES, N_FACTORS
from fm_core.lessons.temperature import Encoding
from fm_core.models.definitions import FFM

lesson.question(
    "You do. The data has **features**; a **field** is any group of them that you declare. An FFM "
    "gives each feature one vector for each field, so regrouping the same row changes the model."
)

with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
    merged = controls.choices("Merge two or more into one field", "merge", COLUMNS)
    maker = controls.choice("Who made the device", "maker", COLUMNS["Maker"])
    makers_merged = "Maker" in merged and len(merged) > 1
    split = controls.toggle("A field for each maker", "split", disabled=makers_merged)
split = split and not makers_merged
fields = grouping.group(merged, split)
row = ["ESPN", "Nike", "Male", maker]
ffm = field_models.grouped("FFM", fields)
fm = field_models.grouped("FM", grouping.group())
n, f = len(FEATURES), len(fields.fields)

st.html(pictures.vector_table(fields, row, ffm.model.V, fm.model.V))
left, right = st.columns([55, 45], gap="medium")
with left:
    if f == 1:
        st.markdown(
            "**One field: the FFM is an FM.** Each feature has a single vector. The two models "
            "were trained separately from the same start, and learnt the same arrows."
        )
    elif split:
        st.markdown(
            "**Three fields for the makers.** Every other feature now has a vector for each maker, "
            "and the one for Apple learns nothing from rows about Samsung."
        )
    elif len(merged) > 1:
        st.markdown(
            f"**Merged.** A feature now shows the same vector to all of {' + '.join(merged)}. "
            "Merge all four, and compare the FFM's arrows with the FM's."
        )
    else:
        st.markdown(
            "**Three makers are three features of one field.** They answer one question, and a row "
            f"has just one of them. ESPN keeps one vector for makers, and shows it to {maker}."
        )
    st.code(" ".join(fields.tokens(row)), language=None, wrap_lines=True)
right.markdown(f"""
    | $n={n}$ features, $f={f}$, $k={N_FACTORS}$ | FFM | FM |
    |---|--:|--:|
    | Numbers in vectors: $nfk$, $nk$ | {ffm.model.V.size} | {fm.model.V.size} |
    | This row's click chance | {ffm.click_chance(row):.1%} | {fm.click_chance(row):.1%} |
    | Mean miss, in points | {100 * ffm.miss:.1f} | {100 * fm.miss:.1f} |
""")
st.caption(
    "Each arrow is a vector of $k$ numbers, for one of $f$ fields. Strong cells: used by this row. "
    "A dot: used by no row. The miss is the distance from the true click rates of a made-up log, "
    "in percentage points."
)

lesson.prose(r"""
    A pair's weight is $\langle \mathbf v_{i,f(j)}, \mathbf v_{j,f(i)} \rangle$, where $f(i)$ is the
    field of feature $i$. With one field, $f(i) = f(j)$ always, and that is the FM's
    $\langle \mathbf v_i, \mathbf v_j \rangle$. For this row's first pair:
""")
lookups = [(own, fields.field_of(other)) for own, other in (row[:2], row[1::-1])]
symbols = ", ".join(
    rf"\mathbf v_{{{pictures.named(own, fields.fields[fields.field_of(own)])},"
    rf"{pictures.named(fields.fields[met].code, fields.fields[met])}}}"
    for own, met in lookups
)
vectors = ", ".join(
    r"({:.2f},\, {:.2f})".format(*ffm.model.V[FEATURES.index(own), met]) for own, met in lookups
)
weight = ffm.model.pair_weight(*map(FEATURES.index, row[:2]))
st.markdown(
    rf"$\langle {symbols} \rangle = \langle {vectors} \rangle \approx {weight:.2f}$",
    text_alignment="center",
)
lesson.prose("""
    A field for each column is the usual choice. In this log every pair of columns has a reason of
    its own and the data is plentiful, so merging all four fits worse, and splitting the makers
    only adds vectors. With sparse data, fewer fields can win, because they share evidence.
""")
controls.link("/compare", "See when sharing wins")

lesson.section("A number needs a field too")
lesson.prose("""
    A made-up stall logs the drink, the temperature and the cups sold. The temperature can be a
    **dummy field**: a single feature, whose value $x$ is the number. Or it can be **binned**: a
    feature for each range, with $x = 1$. The same FFM is fitted to both.
""")
with st.container(horizontal=True, gap="medium"):
    degrees = controls.slider("Today, °C", "degrees", 0.0, 39.9, 34.2, 0.1, format="%.1f")
    bend = controls.slider("How far the truth bends", "bend", 0.0, 1.0, 0.0, 0.1, format="%.1f")
    n_rows = controls.steps("Rows to learn from", "rows", [20, 50, 100, 200, 500, 1000], 200)
    width = controls.steps("Bin width, °C", "width", [2, 5, 10, 20], 10)
with st.container(horizontal=True, vertical_alignment="bottom"):
    drink = temperature.DRINKS.index(controls.choice("Drink", "drink", temperature.DRINKS))
    seed = controls.number("Sample", "seed", 1, 999, 1, width=130)
    for story, settings in temperature.STORIES.items():
        controls.preset(story, settings._asdict(), reset=False)

days = temperature.draw_days(n_rows, bend, seed)
encodings = {"Dummy field": Encoding(), "Binned": Encoding(width)}
fits = {name: field_models.stall(way, n_rows, bend, seed) for name, way in encodings.items()}
errors = {name: round(fit.error(bend), 1) for name, fit in fits.items()}
for column, (name, fit) in zip(st.columns(2, gap="medium"), fits.items(), strict=True):
    base, slope, cups = fit.parts(drink, degrees)
    x = palette.in_katex(f"{fit.encoding.entry(degrees)[1]:g}", pictures.TEMPERATURE)
    closer = " :material/check_circle: **Closer.**" * (errors[name] < max(errors.values()))
    with column:
        st.subheader(f"{name}: `{fit.encoding.token(degrees)}`", anchor=False)
        st.markdown(f"Misses the truth by **{errors[name]}** cups (RMSE, both drinks).{closer}")
        lesson.chart(
            pictures.fitted_sales(fit, days, bend, drink, degrees),
            f"{name}: {'a staircase' if fit.encoding.bin_width else 'a straight line'} that misses "
            f"the true sales by {errors[name]} cups, and predicts {cups:.1f} at {degrees} degrees.",
        )
        st.latex(rf"\hat y = {base:.2f} {slope:+.3f} \times {x} \approx {cups:.1f}")
st.markdown(
    r"Both are $\hat y = (w_0 + w_d) + (w_t + \langle \mathbf v_{d,\text T}, \mathbf v_{t,\text D} "
    r"\rangle)\, x_t$, for the drink $d$ of field D and the active feature $t$ of field T."
)

lesson.guess(
    "The truth has a peak. Can a larger k let the dummy field follow it?",
    ["Yes, from k = 2", "Yes, with a very large k", "No"],
    "No",
    "With any number of factors, a dot product is one number, and it multiplies $x_t$. "
    "That is a slope. The encoding sets the shapes that a model can draw.",
)

lesson.prose("""
    A dummy field can only draw a straight line for each drink, but every row helps to place it.
    Bins can follow any shape, but they forget the order of temperatures: each learns from its own
    rows only, and an empty one keeps a weight of 0. Try the three buttons. Neither always wins.
""")

lesson.section("The libffm line")
lesson.prose("""
    LIBFFM reads one row a line: the target, then `field:feature:value` for each non-zero. Here is
    the advert from the top of the page, with today's temperature.
""")
with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
    encoding = encodings[controls.choice("Temperature", "encoding", encodings)]
    clicked = int(controls.toggle("Clicked", "clicked", True))
x_row, field_numbers = grouping.with_temperature(fields, row, encoding, degrees)
st.caption("With names")
tokens = [str(clicked), *fields.tokens(row)]
if encoding.entry(degrees)[1]:
    tokens.append(encoding.token(degrees))
st.code(" ".join(tokens), language=None, wrap_lines=True)
st.caption("In the file, where fields and features are counted from 0")
st.code(format_row(x_row, clicked, field_numbers), language=None, wrap_lines=True)
lesson.prose("""
    Zeros are left out. Regrouping changes only the first number of an entry; drop that number, and
    the line is in the libsvm format that an FM reads.
""")

lesson.code(grouping.group, Encoding.feature_and_value, FFM)
lesson.takeaway(
    "Fields and encodings are your choices, like $k$. Start with a field for each column, and let "
    "held-out rows judge the alternatives."
)
