"""Questions that mark themselves, and open challenges. Every number comes from the sheet's seed."""

import secrets
from functools import partial
from string import ascii_uppercase

import numpy as np
import streamlit as st

from fm_app import controls, lesson, state, worksheet
from fm_app.charts import exercises as pictures
from fm_app.charts.grid import grid
from fm_app.charts.learning_curves import learning_curves
from fm_app.charts.waterfall import plain, waterfall
from fm_core.data.papers import FILMS
from fm_core.exercises import challenges
from fm_core.exercises.answers import LONGEST
from fm_core.exercises.bank import LAST_SEED, Exercise
from fm_core.exercises.question import Question
from fm_core.exercises.rows import USERS
from fm_core.models.model import KINDS

LESSONS = worksheet.by_lesson()
EXERCISES = {exercise.key: exercise for group in LESSONS.values() for exercise in group}
KEYS = list(EXERCISES)
SLIDER = (-2.0, 2.0, 0.0, 0.1)  # from, to, start, step


def answer_key(key: str) -> str:
    """An answer belongs to one question of one sheet."""
    return f"{key}.{seed}"


def start_a_new_sheet() -> None:
    """With the same question on show, for another try."""
    place = {key: text for key, text in state.visit().url.items() if key in ("part", "q")}
    state.reset()
    state.update(seed=secrets.randbelow(10_000), **place)


def status(key: str) -> str:
    typed = state.get(answer_key(key), "", str)
    return EXERCISES[key].draw(seed).mark(typed).status if typed else "empty"


def take_an_answer(question: Question, name: str) -> str:
    if not question.options:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = controls.text(
                "Your answer",
                name,
                max_chars=LONGEST,
                placeholder=question.form,
                autocomplete="off",
            )
            st.button("Check")  # leaving the box sends its text
        return typed
    typed = controls.setting(name, ascii_uppercase[: len(question.options)], "")
    with st.container(horizontal=True):
        for letter, option in zip(ascii_uppercase, question.options, strict=False):
            look = "primary" if letter == typed else "secondary"
            controls.preset(
                f"**{letter}** {option}", {name: letter}, reset=False, type=look, wrap=True
            )
    return typed


def ask(exercise: Exercise) -> None:
    question, name = exercise.draw(seed), answer_key(exercise.key)
    st.markdown(question.given)
    if question.curves:
        lesson.chart(pictures.run_to_read(question.curves), pictures.describe(question.curves))
    st.markdown(f"**{question.ask}**")
    verdict = question.mark(take_an_answer(question, name))
    with st.container():
        if verdict.status == "right":
            st.success(f"**Right:** {question.answer_text}", icon=":material/check_circle:")
        elif verdict.status == "wrong":
            st.warning(f"**Not yet.** {verdict.message}", icon=":material/lightbulb:")
        elif verdict.status == "unreadable":
            st.info(verdict.message)
    revealed = controls.setting("solution", [name], "") == name
    with st.container(horizontal=True, vertical_alignment="center"):
        following = KEYS[(KEYS.index(exercise.key) + 1) % len(KEYS)]
        look = "primary" if verdict.status == "right" else "secondary"
        controls.preset("Next question", {"q": following}, reset=False, type=look)
        label = f"{'Hide' if revealed else 'Show'} the worked solution"
        controls.preset(label, {"solution": None if revealed else name}, reset=False)
        controls.link(exercise.address, "Back to the lesson")
    if revealed:
        st.markdown(
            f"{worksheet.numbered(question.solution)}\n\n**Answer:** {question.answer_text}"
        )
        if terms := question.terms:
            parts = ", ".join(f"{term} {plain(value)}" for term, value in terms.items())
            picture = waterfall(list(terms), list(terms.values()))
            lesson.chart(picture, f"The terms add up to {question.answer_text}: {parts}.")


def questions() -> None:
    left, right = st.columns([7, 3], gap="medium")
    with left:
        key = controls.choice(
            "Question",
            "q",
            KEYS,
            style="select",
            format_func=lambda key: f"{KEYS.index(key) + 1}. {EXERCISES[key].title}",
            label_visibility="collapsed",
        )
        ask(EXERCISES[key])
    with right:
        statuses = {key: status(key) for key in KEYS}
        tally = f"{list(statuses.values()).count('right')} of {len(KEYS)} right"
        st.markdown(f"**{tally}.** Pick any dot.")
        lesson.chart(
            pictures.progress(LESSONS, statuses, key),
            f"A dot for each question, lesson by lesson: {tally}.",
            on_click=lambda point: state.update(q=point["customdata"]),
        )
    lesson.section("On paper")
    lesson.prose(
        "Open a file in your browser and print it. The same sheet number gives the same questions."
    )
    titles = controls.choices("Only these lessons", "print", LESSONS)
    chosen = {title: group for title, group in LESSONS.items() if title in titles or not titles}
    with st.container(horizontal=True):
        for label, with_answers in [("Worksheet", False), ("Answer key", True)]:
            st.download_button(
                label,
                partial(worksheet.worksheet, chosen, seed, with_answers=with_answers),
                f"fm-lab-{label.lower().replace(' ', '-')}-{seed}.html",
                "text/html",
                on_click="ignore",
                icon=":material/download:",
            )
    lesson.code(Exercise.draw, Question.mark, label="The code that marks")


def hand_in(answer: list[object], error: float, target: float, won: str, lost: str) -> bool:
    """The held-out error shows only for the very answer that was handed in."""
    signature = state.encode([seed, *answer])
    controls.preset("Hand it in", {"handed": signature}, reset=False, type="primary")
    if not controls.setting("handed", [signature], ""):
        return False
    result = f"The held-out RMSE is {error:.3f}, and the target is {target:.2f}."
    if error <= target:
        st.success(f"**Done.** {result} {won}", icon=":material/check_circle:")
    else:
        st.warning(f"**Not yet.** {result} {lost}", icon=":material/lightbulb:")
    return True


def be_the_optimiser() -> None:
    table, target = challenges.HiddenRatings.draw(seed), challenges.HAND_TARGET
    st.markdown(
        rf"This FM predicts $\hat y = {challenges.MIDDLE:g} + v_\text{{user}} \, v_\text{{film}}$. "
        f"Set its eight numbers by hand. **Reach an RMSE of {target} on the four hidden ratings.**"
    )
    for_users, for_films, right = st.columns([1, 1, 3], gap="medium")
    with for_users:
        users = [controls.slider(USERS[i], f"u{i + 1}", *SLIDER) for i in range(4)]
    with for_films:
        films = [controls.slider(FILMS[i], f"f{i + 1}", *SLIDER) for i in range(4)]
    predictions = challenges.by_hand(np.array(users), np.array(films))
    seen_error, hidden_error = table.errors(predictions)
    handed = hand_in(
        [*users, *films],
        hidden_error,
        target,
        "You predicted pairs that you never saw, from what they share with the others.",
        "Set a user with strong opinions to 1, and fit the films to that row. Then the others.",
    )
    truths = np.where(table.hidden, "?", np.char.mod("%.1f", table.ratings))
    text = [
        [f"<b>{truth}</b><br>you: {plain(guess, 1)}" for truth, guess in zip(*line, strict=True)]
        for line in zip(truths, predictions, strict=True)
    ]
    misses = np.where(table.hidden & (not handed), np.nan, predictions - table.ratings)
    unseen = np.argwhere(table.hidden).tolist()
    with right:
        lesson.chart(
            grid(misses, USERS[:4], FILMS, span=(-2, 2), text=text, unseen=unseen, height=300),
            "The ratings, user by user: " + "; ".join(", ".join(line) for line in truths) + ".",
        )
        st.caption(
            f"Blue: too high. Orange: too low. RMSE on the known ratings: **{seen_error:.2f}**."
        )


def show_run(attempt: challenges.Attempt, name: str, target: float) -> None:
    history = {key: [record[key] for record in attempt.history] for key in attempt.history[0]}
    result = f"The validation RMSE ends at {attempt.validation:.3f}."
    lesson.chart(learning_curves({name: history}, "RMSE", levels={"Target": target}), result)
    st.caption(result)


def tame_the_overfit() -> None:
    target = challenges.tame_target(seed)
    st.markdown(
        "This FM has learnt the noise in its training rows. There is more than one cure. "
        f"**Reach an RMSE of {target:.2f} on the test rows.**"
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        k = controls.steps("Factors, k", "k", [1, 2, 4, 8, 16, 32], 32)
        l2 = controls.steps("Regularisation, λ", "l2", [0.0, *controls.log_steps(0.002, 1)], 0.0)
        n_epochs = controls.slider("Epochs", "epochs", 2, 60, 60)
        attempt = challenges.tame(seed, k, l2, n_epochs)
        hand_in(
            [k, l2, n_epochs],
            attempt.test,
            target,
            "Can you also get there another way?",
            "A wide gap between the curves means overfitting. Two high curves mean underfitting.",
        )
    with right:
        show_run(attempt, "FM", target)


def trust_the_right_columns() -> None:
    target = challenges.choose_target(seed)
    st.markdown(
        "An imaginary restaurant wants to predict, *as the order is placed*, how a diner will rate "
        f"the meal. Choose a model and its columns. **Reach an RMSE of {target:.2f} on "
        f"new orders.**"
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        kind = controls.choice("Model", "model", KINDS, "FM")
        columns = controls.choices("Columns", "columns", challenges.COLUMNS, challenges.COLUMNS)
        st.caption("  \n".join(f"**{name}**: {text}" for name, text in challenges.COLUMNS.items()))
        attempt = challenges.choose(seed, kind, columns)
        if "tip" in columns:
            advice = "The validation rows come from the old log. Is every column known in time?"
        elif set(columns) != set(challenges.SOUND_COLUMNS):
            advice = "Keep each column that could bear on the rating, and no other."
        else:
            advice = "The columns are sound. Try another model."
        won = "The tip comes after the meal, so it was a leak. The receipt was only noise."
        hand_in([kind, *columns], attempt.test, target, won, advice)
    with right:
        show_run(attempt, kind, target)


PARTS = {
    "questions": ("Questions", questions),
    "hand": ("Challenge 1: be the optimiser", be_the_optimiser),
    "tame": ("2: tame the overfit", tame_the_overfit),
    "columns": ("3: trust the right columns", trust_the_right_columns),
}

lesson.question()
with st.container(horizontal=True, vertical_alignment="bottom"):
    part = controls.choice("Part", "part", PARTS, format_func=lambda name: PARTS[name][0])
    about = "Each number gives its own questions. Use your student number."
    seed = controls.number("Sheet", "seed", 0, LAST_SEED, 1, width=150, help=about)
    st.button("New sheet", icon=":material/casino:", on_click=start_a_new_sheet)
PARTS[part][1]()

if part != "questions":
    lesson.guess(
        "You hand in twenty answers and keep the best. On fresh rows, it will probably do…",
        ["better", "just as well", "worse"],
        "worse",
        "Part of the best score was luck. Rows that help you choose are no longer a fair test.",
    )
    lesson.code(
        challenges.HiddenRatings,
        challenges.tame,
        challenges.choose,
        label="The code, with spoilers",
    )
lesson.takeaway("If you can do it by hand, you know what the code does.")
