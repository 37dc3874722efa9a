from functools import partial
from itertools import chain

import streamlit as st

from fm_app import background, contests, controls, lesson, state
from fm_app.charts import findings, win_map
from fm_app.contests import SIMPLE, SIZES
from fm_core.lessons import contest
from fm_core.models import definitions
from fm_core.workbench.leaderboard import compare

TRUTHS = {SIMPLE: "Simple", 8: "Intricate", 0: "None"}
DEPENDENCE = {0.0: "None", 0.2: "Some", 1.0: "Full"}
REAL = {
    "InstEval": "73,421 ratings of lectures at ETH Zurich, with six fields (from the R package "
    "lme4). Students and lecturers are sparse, and the fields mean very different things.",
    "MovieLens": "100,004 film ratings (from GroupLens), with two fields: user and film. No pair "
    "comes twice, so Poly2 has nothing to reuse. With two fields an FFM is an FM, so only chance "
    "and details of training can part them.",
    "Diamonds": "The prices in dollars of 53,940 diamonds (from the R package ggplot2), from "
    "binned carat, cut, colour and clarity. The data is dense, so Poly2 sees each pair many times.",
}

lesson.question(
    "Each cell is a contest on planted data: rows drawn from a truth that we chose. "
    "Click one to see its runs."
)

with st.container(horizontal=True):
    rank = controls.choice(
        "True pair effects",
        "rank",
        TRUTHS,
        format_func=TRUTHS.get,
        help="Simple: made from vectors with 2 factors. Intricate: with 8. None: a linear truth.",
    )
    n_seeds = controls.choice("Seeds", "seeds", contests.SEED_COUNTS)
    dependence = controls.choice(
        "Field dependence",
        "dependence",
        DEPENDENCE,
        1.0,
        format_func=DEPENDENCE.get,
        disabled=not rank,
    )
    size = controls.choice("Values in each field", "values", SIZES, 18)

grid = contests.win_map(rank, n_seeds)
chosen = contests.Planted(contest.World(size, dependence if rank else 0.0, rank), n_seeds)
by_field, *_, by_sharing = contests.win_map(SIMPLE, n_seeds)
top, progress, middle = st.container(), st.container(), st.container()

lesson.section("The same contest on real data")
with st.container(horizontal=True):
    name = controls.choice("Data", "data", contests.REAL)
    real = contests.Real(name, controls.choice("Random split", "split", [1, 2, 3]))

matches: list[contests.Match] = [*chain(*grid), *by_sharing, *by_field, real]
done = contests.finished(matches)
if len(done) < len(set(matches)):
    with progress:
        background.run("Contests", partial(contests.play, [chosen, *matches]), matches)


def choose(point: dict) -> None:
    world = grid[round(point["y"])][round(point["x"])].world
    state.update(values=world.n_values, dependence=world.field_dependence)


def in_words(row: list[contests.Planted]) -> str:
    level = DEPENDENCE[row[0].world.field_dependence].lower()
    cells = [win_map.verdict(done[match]) if match in done else "not played yet" for match in row]
    return f"Field dependence {level}, from dense to sparse: {'; '.join(cells)}."


with top:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.markdown("**The winner, and its lead in test RMSE** (root mean squared error)")
        lesson.chart(
            win_map.win_map(
                [[match.world for match in row] for row in grid],
                [[done.get(match) for match in row] for row in grid],
                chosen.world,
            ),
            " ".join(map(in_words, grid)),
            on_click=choose,
        )
    with right:
        if chosen in done:
            st.markdown(f"**In the framed cell, {win_map.verdict(done[chosen])}**")
            lesson.chart(
                win_map.seeds(done[chosen]),
                f"The test errors of {n_seeds} seeds. {win_map.verdict(done[chosen])}.",
            )
    lesson.prose(
        f"""
        **Across:** there are always {contest.N_TRAINING_ROWS:,} training rows of
        {contest.N_FIELDS} fields. With {size} values in each field, a pair of values comes up in
        {chosen.world.rows_per_pair:.2g} rows on average. **Up:** with no field dependence, the
        truth is an FM. With full dependence, a feature's vectors for different fields are
        unrelated.

        Each seed draws a new truth and new rows, and is one line on the right. The ± is a 95%
        interval for the lead. A lead that luck could explain is shown as a tie.
        """
    )

with middle:
    lesson.guess(
        "An FFM can copy any FM exactly. Why, then, does it ever lose to one?",
        ["It was tuned less", "It cannot express the truth", "It has more vectors to learn"],
        "It has more vectors to learn",
        f"With {contest.N_FIELDS} fields, each feature uses {contest.N_FIELDS - 1} vectors in an "
        "FFM, and each must be learnt from its own pairs alone. An FM pools all of those pairs "
        "into one vector. If the truth needs only one, pooling wins wherever rows are scarce.",
    )
    lesson.section("FM beats FFM when sharing is right")
    stories = [
        ("The truth is an FM", by_sharing, "Pooling is right, so FM lasts into sparser data."),
        ("The truth is an FFM", by_field, "Pooling mixes unrelated things, so FM fails first."),
    ]
    for column, (title, row, story) in zip(st.columns(2, gap="medium"), stories, strict=True):
        with column:
            st.markdown(f"**{title}.** {story}")
            if all(match in done for match in row):
                outcomes = [done[match] for match in row]
                lesson.chart(
                    win_map.along_sparsity([match.world for match in row], outcomes),
                    in_words(row),
                )
    lesson.prose(
        """
        These are the bottom and top rows of the map for simple pair effects; whiskers span the
        seeds. On dense data Poly2 sees every pair often, and needs no vectors. On the sparsest,
        no model learns much about pairs, and all end up near Linear.
        """
    )

left, right = st.columns([3, 2], gap="medium")
right.markdown(REAL[name])
if real in done:
    board, baseline, (n_train, n_validation, n_test) = done[real]
    *others, last = contest.leaders(board)
    result = f"{', '.join(others)} and {last} tie" if others else f"{last} wins"
    with left:
        st.markdown(
            f"**{result}.** Always predicting the mean gives {findings.rounded(baseline, 4)}."
        )
        lesson.chart(
            findings.leaderboard(board, "Test RMSE, lower is better"),
            f"Test RMSE on {name}: "
            + ", ".join(f"{kind} {score:.4g}" for kind, score in board["score"].items())
            + f". {result}.",
        )
        st.caption("A whisker that reaches the dashed line is a tie with the leader.")
    with right:
        chosen_lines = [
            f"| {kind} | {int(line.k) or '–'} | {line.rate:g} | {line.l2:g} | {line.epochs:.0f} |"
            for kind, line in board.iterrows()
        ]
        head = ["| Chosen | k | η | λ | Epochs |", "|---|--:|--:|--:|--:|"]
        st.markdown("\n".join(head + chosen_lines))
        st.caption(f"Rows: {n_train:,} training, {n_validation:,} validation, {n_test:,} test.")
else:
    left.caption("No result yet. The progress is shown under the map.")

lesson.prose(
    """
    For comparison, the FFM paper (Juan, Zhuang, Chin and Lin, 2016) found FFM ahead on large,
    sparse, categorical data, and no clear gain on two small dense tables or on numeric fields.
    """
)

lesson.section("The rules")
left, right = st.columns(2, gap="medium")
with left:
    st.markdown(
        r"""
        All four predict $\hat y = w_0 + \sum_i w_i x_i + \sum_{i<j} w_{ij} x_i x_j$.
        They differ only in the weight $w_{ij}$ of a pair of features.
        """
    )
    counts = chosen.world.pair_parameters(SIMPLE)
    st.markdown(
        rf"""
        | Model | $w_{{ij}}$ | Numbers to learn |
        |---|---|--:|
        | Linear | 0 | {counts["Linear"]:,} |
        | Poly2 | its own number | {counts["Poly2"]:,} |
        | FM | $\langle \mathbf v_i, \mathbf v_j \rangle$ | {counts["FM"]:,} |
        | FFM | $\langle \mathbf v_{{i,f(j)}}, \mathbf v_{{j,f(i)}} \rangle$ | {counts["FFM"]:,} |
        """
    )
    st.caption(
        rf"For all pairs in the framed cell. A vector $\mathbf v$ has $k={SIMPLE}$ factors here, "
        "and $f(i)$ is the field of feature $i$. An FFM's unused own-field vectors are left out."
    )
with right:
    lesson.prose(
        f"""
        1. All four get the same rows and the same optimiser, AdaGrad.
        2. All try the same {len(contest.RATES_AND_L2)} pairs of learning rate η and L2 penalty λ.
           FM and FFM try each with k = {" and ".join(map(str, contest.K_VALUES))}.
        3. Validation rows stop each run, within {contest.MOST_EPOCHS} epochs, and pick the best.
        4. Only that one meets the test rows.
        5. A model ties with the leader if its gap is inside the 95% interval, or under
           {contest.NEGLIGIBLE:.1%} of the error.

        A wider search, or another solver, could change a close result.
        """
    )

lesson.code(contest.tuned, contest.World, compare, definitions.Poly2)
lesson.takeaway(
    "The data picks the winner. Poly2 needs to see each pair often, FM stretches scarce rows by "
    "sharing, and FFM pays off when fields differ and there are rows enough to learn how."
)
