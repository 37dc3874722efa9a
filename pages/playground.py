import streamlit as st

from fm_app import controls, lesson, state
from fm_app.playground import knobs, player, words
from fm_app.playground.stories import STORIES, story_of
from fm_core.lab.recording import record
from fm_core.lab.script import as_python
from fm_core.models.trainer import Trainer

lesson.question()

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.markdown("Move any control, or watch a story:", width="content")
    for title, story in STORIES.items():
        controls.preset(title, story.settings())

with st.container(gap="xxsmall"):
    with st.container(horizontal=True, gap="small"):
        values = knobs.DEFAULTS | knobs.data_controls()
    with st.container(horizontal=True, gap="small"):
        values |= knobs.model_controls()

pin = state.get("pin", None, knobs.from_pin)
experiment, rival = knobs.experiment_of(values), knobs.experiment_of(pin) if pin else None
run = knobs.recorded(experiment)
planted = values["data"] == "planted"

player.play(experiment, rival, "The truth" if planted else "The paper's table")

with st.container(horizontal=True, vertical_alignment="top"):
    with st.container(gap="xsmall"):
        if told := story_of(values, pin):
            st.markdown(f"**{told.moral}**")
        if run.diverged_in:
            st.warning(words.outcome(run), icon=":material/trending_up:")
        else:
            st.markdown(words.outcome(run))
        if pin and rival:
            verdict = words.comparison(run, knobs.recorded(rival))
            st.markdown(f"The pinned run has {words.differences(values, pin)}. {verdict}")
    with st.container(horizontal=True, width="content", gap="xsmall"):
        longer = [epochs for epochs in knobs.KNOBS["epochs"].options if epochs > values["epochs"]]
        controls.preset(
            "Train on",
            {"epochs": min(longer, default=None)},
            reset=False,
            icon=":material/fast_forward:",
            disabled=not longer or bool(run.diverged_in),
        )
        controls.preset(
            "Pin",
            {"pin": knobs.as_pin(values)},
            reset=False,
            icon=":material/keep:",
            help="Keep this run, to compare the next one with it.",
        )
        if pin:
            swapped = knobs.as_settings(pin) | {"pin": knobs.as_pin(values)}
            controls.preset("Swap", swapped, help="Play the pinned run, and pin this one.")
            controls.preset("Unpin", {"pin": None}, reset=False, type="tertiary")

lesson.section("What you are watching")
if planted:
    lesson.prose("""
        A hidden model gives a true value to every user, item and context: one cell each. Training
        sees noisy rows from some cells. The **validation** rows come from the dotted, held-out
        cells, so their loss says whether the model found the pattern or only learnt its rows.
        The dashed line is the truth's own loss on them, which is what noise costs.
    """)
else:
    lesson.prose("""
        Each cell is the mean of the paper's rows for that pair; a question mark has none. The
        cells that you hold out become the **validation** rows. With so few cells their loss says
        little: change the seed and compare. Two fields leave FFM nothing to add to FM.
    """)
lesson.prose("""
    Only the dot products of vectors count, so another seed may turn the whole picture. For $k$
    above 2, the vectors are seen on one plane for the whole run: what moves on screen really moved.
""")

score, step = st.columns([3, 2], gap="large")
with score:
    if run.equation:
        cell, equation = words.worked_cell(run.toy, run.equation)
        st.markdown(f"**The score of {cell} at the end**")
        st.latex(equation)
        lesson.prose(words.score_symbols(values["model"], values["task"]))
    else:
        st.markdown("**A run that diverges leaves no model to score with.**")
        lesson.prose(
            "Step back through its last rows, and watch each step move only one row's features."
        )
with step:
    st.markdown("**Each training row takes one step**")
    st.latex(words.step_rule(experiment))
    lesson.prose(words.step_symbols(experiment, run))

lesson.guess(
    "Press Reset: the truth has rank 2, and so has the FM. Now raise k to 16. What happens to the "
    "two losses at the end?",
    ["Both fall", "Training falls, validation rises", "Both rise"],
    "Training falls, validation rises",
    "The spare factors have no pattern left to find, so they fit the noise of the training rows. "
    "Pin the first run to see both. Then raise λ to 0.1, and the gap narrows again.",
)

with st.expander("Copy as Python", icon=":material/content_copy:"):
    st.code(as_python(experiment, run.diverged_in))
lesson.code(Trainer.run_epoch, record)
lesson.takeaway(
    "Training loss shows that a model fits its rows. Only held-out rows show that it has learnt."
)
