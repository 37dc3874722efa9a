"""The views of a finished run."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from fm_app import controls, escape, lesson, uploads
from fm_app.charts import findings
from fm_app.charts.findings import rounded
from fm_app.charts.learning_curves import LOSS_NAMES, learning_curves
from fm_app.workbench import runs
from fm_app.workbench.columns import PREVIEW_ROWS, counted
from fm_app.workbench.files import Source
from fm_core.workbench.contest import Contest, Entry
from fm_core.workbench.interactions import row_terms
from fm_core.workbench.leaderboard import BASELINE, BEHIND, UNSURE
from fm_core.workbench.ranking import LIST_LENGTH, RankingContest, top_items
from fm_core.workbench.recipe import Recipe


def leaderboard(contest: Contest | RankingContest, finished: bool) -> None:
    if isinstance(contest, RankingContest):
        title = f"Precision at {LIST_LENGTH} (higher is better)"
        said = runs.verdict(contest.board, "Popularity", "users with a test like")
        about = "Popularity gives everyone the most liked items."
    else:
        problem = contest.problem
        title = f"{LOSS_NAMES[problem.task]} (lower is better)"
        said = runs.verdict(contest.board, BASELINE, "test rows")
        about = f"{len(problem.train.y):,} training and {counted(len(problem.test.y), 'test row')}."
        if problem.test is problem.train:
            about = "Too few rows to hold any out, so these are scores on the training rows."
        if problem.unlabelled is not None:
            about += " The test file has no target, so it gets predictions to download, not scores."
        about += " Baseline always predicts the average."
    if finished:
        st.markdown(said)
    lesson.chart(findings.leaderboard(contest.board, title), said.replace("*", ""))
    if contest.board["verdict"].iloc[0] != UNSURE:
        about += (
            " A whisker is the 95% interval of the gap to the best: if it reaches the dashed "
            "line, the gap could be luck."
        )
    st.caption(about)
    for name, reason in getattr(contest, "absent", {}).items():
        st.caption(f"{name} did not run. {escape.markdown(reason)}")


def all_scores(contest: Contest | RankingContest) -> None:
    board = contest.board
    name = LOSS_NAMES[contest.problem.task] if isinstance(contest, Contest) else "precision"
    shown = pd.DataFrame(index=board.index)
    for column, title in {"score": name, "gain": "lead over the baseline"}.items():
        pairs = zip(board[column], board[f"{column} ±"], strict=True)
        shown[title] = [f"{rounded(value, 4)} ± {rounded(margin, 2)}" for value, margin in pairs]
    shown = shown.join(board.loc[:, "verdict":].iloc[:, 1:].round(4))
    if isinstance(contest, Contest):
        shown["seconds"] = pd.Series({n: round(e.seconds, 2) for n, e in contest.entries.items()})
    with st.expander("All the scores"):
        st.dataframe(shown)


def choose_model(board: pd.DataFrame, names: list[str]) -> str:
    """At first, the best that has vectors."""
    best = next((name for name in board.index if name in names and "FM" in name), None)
    return controls.choice("Look inside", "inside", names, best, label_visibility="collapsed")


def strongest_pairs(contest: Contest, name: str) -> None:
    entry, board = contest.entries[name], contest.board
    st.markdown("**The strongest pairs**")
    if entry.interactions.empty:
        st.info(
            "Linear has no pairs: it adds up one weight for each feature."
            if name == "Linear"
            else f"None stands out: one weight for each feature could give the same scores as "
            f"{name} on these training rows."
        )
        return
    first, second, effect = entry.interactions.iloc[0][["first", "second", "effect"]]
    lesson.chart(
        findings.interactions(entry.interactions, "Extra score together"),
        f"The strongest pair is {first} with {second}, worth {rounded(effect, 2)} extra.",
    )
    unproven = "Linear" in board.index and board.at["Linear", "verdict"] != BEHIND
    st.caption(
        "How much higher or lower the model scores rows with both features than their separate "
        "effects would add up to."
        + " Linear is not clearly worse, so these may be noise."
        * unproven
    )


def curves(contest: Contest, name: str) -> None:
    model = contest.entries[name].model
    st.markdown("**How it learnt**")
    figure = learning_curves({name: model.history_}, LOSS_NAMES[contest.problem.task])
    first, last = map(rounded, model.history_["train_loss"].iloc[[0, -1]])
    lesson.chart(figure, f"The training loss of {name} goes from {first} to {last}.")
    if model.solver == "gibbs":
        st.caption(
            "Each epoch draws another plausible FM, and the prediction is their average. So the "
            "loss wanders instead of settling, and there is no moment at which to stop."
        )
    elif "validation_loss" in model.history_:
        st.caption(
            "An epoch is one pass over the rows. Validation rows, set aside from the training "
            f"rows, chose the penalty λ = {model.settings_.l2:g} and the starred epoch. The test "
            "rows chose nothing."
        )
    else:
        st.caption("There are too few rows to set any aside for choosing when to stop.")


def one_row(source: Source, recipe: Recipe, contest: Contest, name: str) -> None:
    problem, entry = contest.problem, contest.entries[name]
    test, key = problem.test, source.key("row")
    left, right = st.columns([2, 3], gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            position = controls.number("Test row", key, 1, len(test.y), 1, width=150) - 1
            worst = int(np.abs(entry.predicted - test.y).argmax()) + 1
            controls.preset("The worst miss", {key: worst}, reset=False)
        terms = uploads.remembered(
            "terms", (recipe, name, position), lambda: row_terms(entry.model, problem, position)
        )
        st.markdown(_outcome(contest, entry, position))
        if isinstance(test.X, pd.DataFrame):
            cells = test.X.iloc[position].astype(object).fillna("").map(str)
            st.dataframe(cells.rename("Value"), height=min(35 * len(cells) + 38, 320))
    with right:
        said = f"The terms add up to a score of {rounded(terms.score)}."
        for names, value in terms.largest[:1]:
            said += f" The largest after the bias is {' with '.join(names)}, at {rounded(value)}."
        lesson.chart(findings.explained_row(terms), said)
    parts = [rounded(terms.w0), rounded(terms.alone)]
    symbols = [r"w_0", r"\textstyle\sum_i w_i x_i"]
    if name != "Linear":
        parts.append(rounded(terms.pairs))
        symbols.append(rf"\textstyle\sum_{{i<j}} {_PAIR_WEIGHTS[entry.model.kind][0]}\, x_i x_j")
    numbers = " + ".join(parts).replace("+ −", "− ") + f" = {rounded(terms.score)}"
    plus = r" \\ &\quad + " if entry.model.kind == "FFM" else " + "  # too wide for a phone
    formula = plus.join([" + ".join(symbols[:2]), *symbols[2:]])
    with left:
        st.latex(
            rf"\begin{{aligned}} \hat y &= {formula} \\ "
            rf"&= {numbers.replace('−', '-').replace(',', '{,}')} \end{{aligned}}"
        )
        st.caption(
            f"ŷ is the score, w₀ the bias, xᵢ the value of feature i and wᵢ its weight. "
            f"{_PAIR_WEIGHTS[entry.model.kind][1]} {_from_score_to_prediction(entry.model)}"
        )


_PAIR_WEIGHTS = {
    "Linear": ("", ""),
    "Poly2": ("w_{ij}", "Each pair has its own weight wᵢⱼ."),
    "FM": (r"\langle v_i, v_j \rangle", "vᵢ is its vector."),
    "FFM": (
        r"\langle v_{i,f(j)}, v_{j,f(i)} \rangle",
        "It has a vector v for each field f(j) it meets.",
    ),
}


def _outcome(contest: Contest, entry: Entry, position: int) -> str:
    test = contest.problem.test
    actual, predicted = test.y[position], entry.predicted[position]
    row = f"Row {test.numbers[position]:,} of its file"
    if contest.problem.task == "classification":
        truth = "yes" if actual else "no"
        return f"{row} gets a **{predicted:.1%}** chance of yes. It was **{truth}**."
    return f"{row} gets the prediction **{rounded(predicted)}**. It was **{rounded(actual)}**."


def _from_score_to_prediction(model: Any) -> str:
    if model.solver == "gibbs":
        link = "chances, Φ(ŷ)" if model.task == "classification" else "predictions"
        return (
            f"This is the mean score of many drawn FMs. The prediction is the mean of their {link}."
        )
    if model.task == "classification":
        return "The chance of yes is the sigmoid of the score, 1 / (1 + exp(−ŷ))."
    return "The prediction is this score, kept within the range of the training targets."


def one_list(source: Source, contest: RankingContest, name: str) -> None:
    ranker, likes = contest.rankers[name], contest.likes
    users = ranker.user_ids_
    user = users[controls.number("User number", source.key("who"), 1, len(users), 1, width=150) - 1]
    left, right = st.columns(2, gap="large")
    with left:
        liked = likes.train.loc[likes.train["user"] == user, ["item"]]
        st.markdown(f"**User {escape.markdown(user)} liked** ({len(liked):,} in training)")
        st.dataframe(liked.head(PREVIEW_ROWS).astype(str), hide_index=True)
    with right:
        st.markdown(f"**{name} suggests**")
        suggested = top_items(ranker, likes, [user])[["item", "score"]]
        st.dataframe(suggested.astype({"item": str}).round(2), hide_index=True)
