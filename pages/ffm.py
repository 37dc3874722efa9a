import numpy as np
import streamlit as st

from fm_app import advert_models, controls, lesson, state
from fm_app.advert_models import FIELD_COUNTS, KINDS
from fm_app.charts import palette
from fm_app.charts.field_awareness import model_curves, side_effects
from fm_app.charts.wiring import vector_table, wiring
from fm_core.lessons import adverts
from fm_core.models.definitions import FFM, FM, Linear

lesson.question(
    "A **field** is a column of the original table, and each feature belongs to one. "
    "Each dot below is a vector. Each wire is a dot product: the weight of one pair."
)

with st.container(horizontal=True):
    log = adverts.AdvertLog(controls.choice("Fields, f", "f", FIELD_COUNTS, 3))
    row = [
        controls.choice(
            palette.in_markdown(f"{field} ({field[0]})", palette.field_colour(position)),
            field.lower(),
            adverts.FIELDS[field],
            style="select",
            width=116,
        )
        for position, field in enumerate(log.fields)
    ]
    x = log.row(row)
    active = np.flatnonzero(x).tolist()
    pairs = {
        log.letters[a] + log.letters[b]: (a, b) for a, b in adverts.pairs_in(np.ones(len(row)))
    }
    names = {code: f"{row[a]} × {row[b]}" for code, (a, b) in pairs.items()}
    chosen = controls.choice(
        "Light up a pair",
        "pair",
        pairs,
        style="segmented" if len(pairs) <= 3 else "select",
        format_func=names.get,
        width="content" if len(pairs) <= 3 else 180,
    )
a, b = pairs[chosen]
i, j = active[a], active[b]
models = {kind: advert_models.fitted(log, kind, 2).model for kind in KINDS}


def light_up(point: dict) -> None:
    state.update(pair="".join(log.letters[int(end)] for end in point["customdata"]))


headings = {"FM": "one vector for everyone", "FFM": "one vector for each field it meets"}
for column, (kind, model) in zip(st.columns(2), models.items(), strict=True):
    with column:
        st.subheader(f"{kind}: {headings[kind]}", anchor=False)
        weights = {(g, h): model.pair_weight(active[g], active[h]) for g, h in pairs.values()}
        lesson.chart(
            wiring(row, log.letters, field_aware=kind == "FFM", lit=(a, b), weights=weights),
            f"{kind} wiring of {', '.join(row)}. Each feature has {headings[kind]}. "
            f"The pair {names[chosen]} is lit, and weighs {weights[a, b]:+.2f}.",
            on_click=light_up,
        )
        st.latex(advert_models.equation(log, model, x, (i, j)))

st.caption(
    r"$w_0$ is the bias, $w$ a feature's own weight and $\mathbf v$ a vector of $k=2$ factors. "
    r"The sigmoid $\sigma$ turns the score $\hat y$ into a chance. Each active feature has the "
    "value $x_i=1$, so that is left out. Both models were trained on a made-up advertising log, "
    f"in which this row's click rate is {log.click_rate(x):.0%}."
)

lesson.section("Look up by the other's field")
left, right = st.columns(2)
with left:
    fm, ffm = models.values()
    lesson.chart(
        vector_table(
            log.features, log.letters, np.array(log.field_of), fm.V, ffm.V, active, (i, j)
        ),
        f"All vectors of both models. For {names[chosen]}, FFM takes {row[a]}'s vector for "
        f"{log.fields[b]} and {row[b]}'s vector for {log.fields[a]}.",
    )
    st.caption(
        "Each cell is one vector. Tinted: used by this row. Framed: the lit pair. "
        "A dot: never used, as a row holds only one feature of each of these fields."
    )
with right:
    st.markdown("**FM** takes each feature's only vector.")
    st.latex(advert_models.worked_pair(log, fm, i, j))
    st.markdown(
        f"**FFM** takes {row[a]}'s vector *for {log.fields[b]}*, "
        f"and {row[b]}'s vector *for {log.fields[a]}*."
    )
    st.latex(advert_models.worked_pair(log, ffm, i, j))
    st.markdown("In general, with $f(i)$ the field of feature $i$:")
    st.latex(
        r"\begin{aligned}\hat y = w_0 &+ \sum_i w_i x_i \\ &+ \sum_{i<j} "
        r"\langle \mathbf v_{i,f(j)}, \mathbf v_{j,f(i)} \rangle\, x_i x_j\end{aligned}"
    )

if lesson.guess(
    "Keep only Publisher and Advertiser. What can the FFM express that the FM cannot?",
    ["Twice as many patterns", "A little more", "Nothing"],
    "Nothing",
    "Each feature then meets one field, so it uses one vector: the FFM *is* an FM. From the same "
    "start, both learn the same numbers. It takes three one-hot fields to tell them apart.",
):
    controls.preset("Set two fields, then look at the top", {"f": 2}, reset=False)

lesson.section("One vector has to please every field")
if log.n_fields == 2:
    lesson.prose(
        "With two fields there is only one to please, so the two models agree. Add a third."
    )
else:
    lesson.prose(
        """
        In this log ESPN goes well with Nike, and ESPN with Male. Yet Nike goes badly with Male:
        its advert is for women's running shoes. We gave each pair of fields one reason of its own,
        which suits an FFM. An FM must fit all those reasons into one vector.
        """
    )
left, right = st.columns(2, gap="medium")
with left:
    amount = controls.slider(
        f"Move {row[a]}'s vector, to add this much to {names[chosen]}", "add", -1.0, 1.0, 0.5, 0.1
    )
    partners = [p for p, field in enumerate(log.field_of) if field != a]
    changes = {k: adverts.weight_changes(m, i, j, amount, partners) for k, m in models.items()}
    moved = {kind: np.count_nonzero(changes[kind]) for kind in KINDS}
    spill = (
        f"Of {row[a]}'s {len(partners)} pair weights, FM changes {moved['FM']} and FFM "
        f"{moved['FFM']}. In FFM the change stays inside the field {log.fields[b]}."
    )
    lesson.chart(
        side_effects(
            {str(kind): values for kind, values in changes.items()},
            [log.features[p] for p in partners],
            [log.field_of[p] for p in partners],
            reach=max(1, float(np.abs(list(changes.values())).max())),
        ),
        spill,
    )
    st.markdown(spill)
with right:
    ks = advert_models.K_VALUES
    k = controls.steps("Factors, k, for both models", "k", ks, 1)
    misses = {
        str(kind): [100 * advert_models.fitted(log, kind, size).miss for size in ks]
        for kind in KINDS
    }
    miss = {kind: curve[ks.index(k)] for kind, curve in misses.items()}
    fit = (
        f"With k = {k}, FM misses the log's click rates by {miss['FM']:.1f} percentage points on "
        f"average, and FFM by {miss['FFM']:.1f}."
    )
    lesson.chart(
        model_curves(
            ks,
            misses,
            ks.index(k),
            {kind: f"<b>{kind}</b> {value:.1f}" for kind, value in miss.items()},
            xaxis={"title": "Factors, k", "tickvals": list(ks)},
            yaxis={"title": "Miss, in points"},
        ),
        fit,
    )
    st.markdown(fit)
lesson.prose(
    """
    An FM is not stuck: given more factors, it can set some aside for each reason. An FFM is told
    where the walls between reasons are, so if pairs of fields do have reasons of their own, it
    needs a smaller $k$. But walls also keep evidence out: ESPN's vector for advertisers tells it
    nothing about genders.
    """
)
controls.link("/compare", "See when that sharing makes FM the winner")

lesson.section("The price: f times the memory, and no shortcut")
left, right = st.columns(2, gap="medium")
with left:
    n = controls.steps(
        "Features, n", "n", [10**power for power in range(2, 8)], 10**6, format_func="{:,}".format
    )
    f = controls.slider("Fields, f, and so non-zeros in a row, m", "width", 2, 40, 20)
    factors = controls.steps("Factors, k", "factors", [1, 2, 4, 8, 16, 32, 64], 4)
    cost = adverts.costs(n, f, factors)
    st.markdown(
        f"""
        | Numbers in the vectors | FM | FFM |
        |---|--:|--:|
        | Stored | $nk$ = {cost["FM"].stored:,} | $nfk$ = {cost["FFM"].stored:,} |
        | Read for one row | $mk$ = {cost["FM"].read:,} | $m(m-1)k$ = {cost["FFM"].read:,} |
        """
    )
with right:
    widths = range(2, 41)
    reads = {str(kind): [adverts.costs(n, m, factors)[kind].read for m in widths] for kind in KINDS}
    lesson.chart(
        model_curves(
            widths,
            reads,
            widths.index(f),
            {kind: f"<b>{kind}</b> {cost[kind].read:,}" for kind in KINDS},
            xaxis={"title": "Non-zeros in a row, m = f"},
            yaxis={"title": "Numbers read for one row"},
        ),
        f"FM's work grows in a line and FFM's as a square. With {f} non-zeros, FM reads "
        f"{cost['FM'].read:,} numbers and FFM {cost['FFM'].read:,}.",
    )
    lesson.prose(
        """
        FM's linear-time trick adds up a row's $m$ vectors once, and reuses the sum. Here every
        wire has two vectors of its own, so there is nothing to reuse: FFM is quadratic in $m$.
        """
    )

lesson.section("The ancestor: PITF")
left, right = st.columns(2, gap="medium", vertical_alignment="center")
with left:
    lesson.chart(
        wiring(["User", "Item", "Tag"], "UIT", field_aware=True, height=260),
        "PITF has the wiring of an FFM with three fields: user, item and tag.",
    )
with right:
    st.latex(
        r"\begin{aligned}\hat y = {}"
        r"& \langle \mathbf v_\text{user,T}, \mathbf v_\text{tag,U} \rangle \\"
        r"+\, & \langle \mathbf v_\text{item,T}, \mathbf v_\text{tag,I} \rangle \\"
        r"+\, & \langle \mathbf v_\text{user,I}, \mathbf v_\text{item,U} \rangle\end{aligned}"
    )
    lesson.prose(
        """
        Which tag will a user put on an item? Pairwise interaction tensor factorization
        (Rendle and Schmidt-Thieme, 2010) gave a tag one vector for users and another for items.
        The last term is the same for every tag, so it drops out when tags are ranked. FFM (Juan,
        Zhuang, Chin and Lin, 2016) is this wiring for any number of fields. Their LIBFFM
        has no bias or linear weights; ours has both.
        """
    )

lesson.code(FM, FFM, Linear.terms)
lesson.takeaway(
    "An FFM gives each feature one vector for each field it meets, so each pair of fields can "
    "match for its own reasons. It pays with $f$ times the vectors and up to $f$ times the work."
)
