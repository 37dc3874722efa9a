from dataclasses import replace
from functools import partial
from typing import NoReturn

import numpy as np
import streamlit as st

from fm_app import controls, escape, lesson, uploads
from fm_app.charts import sweeps as charts
from fm_app.charts.learning_curves import GIBBS, LOSS_NAMES, learning_curves
from fm_app.playground.knobs import KNOBS, width
from fm_app.sweeps import choices, job, words
from fm_app.sweeps.sources import TOYS
from fm_core.lab.sweeps import winners_curse
from fm_core.lab.trials import GIBBS_FACTORS, MOST_ROWS, gibbs_sweeps, run_trial


def close() -> NoReturn:
    lesson.code(run_trial, winners_curse)
    lesson.takeaway(
        "A bigger k pays only with the rows, the L2 or the early stop to hold it. "
        "Choose on validation rows, and report on test rows."
    )
    lesson.stop()


lesson.question()

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.markdown("Map any two settings, or try:", width="content")
    for title, story in choices.STORIES.items():
        controls.preset(title, story.settings)

with st.container(gap="xsmall"):
    with st.container(horizontal=True, gap="small"):
        source = choices.source_control()
        plan = choices.plan_controls(source)
    if source.name == "yours" and not source.upload:
        reason = escape.markdown(uploads.why_unusable()) or "You have not chosen a table yet."
        st.info(f"{reason} Choose one, with its target, and come back.", icon=":material/info:")
        controls.link("/your-data")
        lesson.stop()
    left, right = st.columns([4, 3], gap="medium")

with left, st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center"):
        measure = controls.choice(
            "Show",
            "show",
            choices.MEASURES,
            format_func=choices.MEASURES.get,
            label_visibility="collapsed",
        )
        stop_early = controls.toggle(
            "Stop early", "stop", help="Keep each run as it was at its best validation check."
        )
    map_place, progress_place = st.container(gap="xsmall"), st.container()

with st.container(horizontal=True, gap="medium"):
    told = choices.story_on_show()
    st.container().markdown(
        f"**{told.moral}**" if told else "Click a cell for its learning curves."
    )
    n_seeds = controls.steps(
        "Seeds", "seeds", [2, 3, 5], 3, width=width(), help="Runs for each cell, on the same rows."
    )
    controls.steps(
        "Data seed",
        "world",
        KNOBS["world"].options,
        0,
        width=width(),
        help="Plants other data, or splits real data anew.",
    )

plan = replace(plan, n_seeds=n_seeds)
with progress_place:
    outcome = job.outcome(source, plan)
if outcome is None:
    map_place.container(height=380, border=False)
    close()

result, gibbs = outcome
scores, loss = result.scores(stop_early), LOSS_NAMES[result.task]
line_to_beat = gibbs[0] if gibbs else None

with right, st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cell = choices.cell_controls(result, scores)
        if source.name in TOYS:
            controls.link(
                "/playground", "Watch it train", source.in_playground(plan, plan.at(cell))
            )
    summary = words.cell_summary(result, scores, cell)
    levels = {GIBBS: gibbs[0]} if gibbs else {}
    history = {str(plan.kind): result.history(cell)}
    curves = learning_curves(history, loss, levels=levels, log_epochs=True, height=330)
    lesson.chart(curves, f"Learning curves for {summary}")
    st.caption(summary)

with map_place:
    key = words.map_key(result, scores, measure)
    figure = charts.sweep_map(result, scores, measure, cell, height=358)
    lesson.chart(figure, key, on_click=partial(choices.look_at, plan))
    st.caption(key)

lesson.prose(r"""
    A **hyperparameter** is chosen before training. Each cell trains a model with one choice, and
    scores it on **validation** rows that it never trained on. $k$ is the number of factors,
    $\eta$ the size of a step, and $N$ the number of training rows. $\lambda$ sets a penalty on the
    parameters $\theta$ of a row's features, which is added to that row's loss $L$:
""")
penalty = r"L + \tfrac12 \cdot {} \sum \theta^2"
st.latex(penalty.format(r"\lambda") + " = " + penalty.format(f"{plan.at(cell)['l2']:g}"))
if source.upload and len(source.upload.y) > MOST_ROWS:
    st.caption(f"The map uses a random {MOST_ROWS:,} of your {len(source.upload.y):,} rows.")

lesson.guess(
    "On the *Bigger k* map, suppose that you chose by the training rows instead. Which cell wins?",
    ["The same one", "Large k, little L2", "Small k, much L2"],
    "Large k, little L2",
    "The freest model fits its own rows best, noise and all. Show *Gap to training* to see how "
    "far that score is from the one on new rows.",
)

if not gibbs or not np.isfinite(scores.validation).any():
    if gibbs:
        st.warning("Every cell diverged, so there is nothing to choose. Lower η, or use AdaGrad.")
    close()

lesson.section("One setting at a time")
for column, axis in zip(st.columns(2, gap="medium"), (plan.across, plan.down), strict=True):
    with column:
        summary = words.cut_summary(result, scores, axis, cell)
        st.markdown(summary)
        cut = charts.one_parameter_curve(result, scores, axis.name, cell, line_to_beat)
        lesson.chart(cut, summary)
lesson.prose("""
    These are the row and the column through the cell that you are looking at. The bars are the
    spread over seeds: do not trust a difference smaller than they are. The best value of one
    setting can depend on the other, which is why a map beats two curves.
""")

lesson.section("Choose on validation rows, report on test rows")
curse = winners_curse(result, scores)
optimism = words.optimism(curse)
left, right = st.columns(2, gap="medium")
with left:
    st.markdown(words.report_table(result, scores, gibbs))
    lesson.prose(f"""
        The **test** rows took no part in training or in choosing, so theirs is the score to report.
        The two scores differ for two reasons.

        1. **Luck of the rows.** {words.luck_of_the_rows(result, scores)}
        2. **The winner's curse.** Among close rivals, the one that wins is partly the one that
           suits those rows by chance. To measure this, the chart deals the held-out rows anew many
           times, so that the first kind of luck cancels out.
    """)
with right:
    lesson.chart(charts.promised_and_delivered(curse, words.loss_name(result)), optimism)
    st.caption(optimism)

lesson.section("The line to beat")
st.markdown(words.against_gibbs(scores, gibbs))
n_rows = max(round(max(plan.values_of("share")) * result.n_train), 1)
lesson.prose(f"""
    The dashed line is an FM trained with `solver="gibbs"` (Rendle, 2012), which nobody tuned. It
    takes no steps downhill, so it has no $\\eta$. It draws each parameter at random from the values
    that fit the data, given all the others. It draws $\\lambda$ too, for each field. Then it
    averages the predictions of all those draws, which keeps spare factors from overfitting. Here
    it had $k = {GIBBS_FACTORS}$, {n_rows:,} rows and {gibbs_sweeps(n_rows)} rounds of draws.
""")

close()
