import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson, uploads
from fm_app.workbench import choices, columns, downloads, files, results, runs
from fm_core.errors import DataError
from fm_core.workbench import interactions, leaderboard
from fm_core.workbench.contest import Contest
from fm_core.workbench.problem import Problem

lesson.question("Your file stays in the server's memory, for this visit and for you alone.")

left, right = st.columns([2, 3], gap="large")
with left:
    source = files.choose_data(problems=right)
if source is None:
    lesson.stop()

recipe = contest = None
try:
    with left:
        recipe = choices.choose_recipe(source)
    problem = runs.prepare(source, recipe)
    with right:
        with st.container():
            if isinstance(problem, Problem):
                runs.warn_of_leaks(source, recipe, problem)
        if job := runs.train(source, recipe, problem):
            contest = job.result if job.status == "done" else None
            if so_far := contest or job.partial:
                results.leaderboard(so_far, finished=contest is not None)
except DataError as refusal:  # the columns stay on the page, since the remedy is often there
    right.error(escape.markdown(refusal), icon=":material/error:")

lesson.section("What the models see")
if recipe and recipe.models and isinstance(source.data, pd.DataFrame):
    rows, roles = st.columns([2, 3], gap="large")
    with rows:
        columns.preview(source)
    with roles:
        columns.edit_roles(source, recipe.choices["target"])
else:
    columns.preview(source)

if recipe and contest:
    if isinstance(contest, Contest):
        lesson.section("What one model found")
        name = results.choose_model(
            contest.board, [n for n in recipe.models if n in contest.entries]
        )
        pairs, curves = st.columns([3, 2], gap="large")
        with pairs:
            results.strongest_pairs(contest, name)
        with curves:
            results.curves(contest, name)

        lesson.section("One prediction, term by term")
        results.one_row(source, recipe, contest, name)
    else:
        lesson.section("One user's list")
        name = results.choose_model(contest.board, list(contest.rankers))
        results.one_list(source, contest, name)

    lesson.section(f"Take {name} with you")
    downloads.buttons(recipe, contest, name)
    if source.tag == files.OWN and recipe.models:
        if reason := uploads.why_unusable():
            st.caption(escape.markdown(reason))
        else:
            st.markdown("Open your data on two more pages:")
            with st.container(horizontal=True):
                controls.link("/hyperparameters", settings={"data": "yours"})
                controls.link("/latent-vectors", settings={"data": "own"})

lesson.section("How sure is the leaderboard?")
lesson.guess(
    "To halve the whiskers, how much more test data do you need?",
    ["Twice as much", "Four times as much", "Ten times as much"],
    "Four times as much",
    """A score is an average over n test cases, so its error shrinks like 1/√n. Try other seeds:
    models whose gap could be luck often change places.""",
)
if contest:
    results.all_scores(contest)
lesson.code(leaderboard.compare, interactions.strongest_interactions)

lesson.takeaway(
    "Beat the baseline first, then Linear, and believe only gaps that luck cannot explain."
)
