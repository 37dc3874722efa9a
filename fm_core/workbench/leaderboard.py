"""Score fitted models on the same test rows, and say which differences are more than luck."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import xlogy
from sklearn.metrics import roc_auc_score

from fm_core.data.datasets import Task
from fm_core.models.base import Estimator
from fm_core.workbench.problem import Problem

BASELINE = "Baseline"  # predicts the training rows' average, whatever the row
FEWEST_CASES_TO_JUDGE = 30
BEST, TIED, BEHIND, UNSURE = "best", "could be luck", "clearly behind", "too few to tell"


def predictions(model: Any, X: Any) -> np.ndarray:
    """The predicted number, or the probability of yes."""
    return model.predict_proba(X)[:, 1] if model.task == "classification" else model.predict(X)


def leaderboard(problem: Problem, models: Mapping[str, Estimator]) -> pd.DataFrame:
    """`compare` for the models and the baseline, by RMSE or log loss on the test rows."""
    X = problem.test.X
    return leaderboard_of(problem, {name: predictions(model, X) for name, model in models.items()})


def leaderboard_of(problem: Problem, predicted: Mapping[str, np.ndarray]) -> pd.DataFrame:
    y, task = problem.test.y, problem.task
    guesses = {BASELINE: np.full(len(y), problem.train.y.mean()), **predicted}
    board = compare({name: _row_shares(y, guess, task) for name, guess in guesses.items()})
    others = {name: _other_scores(y, guess, task) for name, guess in guesses.items()}
    return board.join(pd.DataFrame(others).T)


def compare(scores: Mapping[str, np.ndarray], higher_is_better: bool = False) -> pd.DataFrame:
    """One line for each entrant, best first, from its score on each test case.

    The first entrant is the baseline: `gain` is the lead over it, and `gap` the distance behind
    the best. Each `±` is a 95% interval. Those of gain and gap compare two entrants case by case,
    so a case that is hard for both does not widen them.
    """
    sign = -1 if higher_is_better else 1
    order = sorted(scores, key=lambda name: sign * scores[name].mean())
    baseline, best = next(iter(scores.values())), scores[order[0]]
    lines = {}
    for name in order:
        own = scores[name]
        compared = {"score": own, "gap": sign * (own - best), "gain": sign * (baseline - own)}
        line: dict[str, float | str] = {}
        for what, values in compared.items():
            line |= {what: values.mean(), f"{what} ±": _margin(values)}
        verdict = BEHIND if compared["gap"].mean() > _margin(compared["gap"]) else TIED
        if len(own) < FEWEST_CASES_TO_JUDGE:
            verdict = UNSURE
        elif name == order[0]:
            verdict = BEST
        lines[name] = line | {"verdict": verdict}
    return pd.DataFrame.from_dict(lines, orient="index")


def _row_shares(y: np.ndarray, guess: np.ndarray, task: Task) -> np.ndarray:
    """Numbers whose mean is the loss, and whose spread is its sampling error."""
    if task == "classification":
        guess = guess.clip(1e-15, 1 - 1e-15)
        return -xlogy(y, guess) - xlogy(1 - y, 1 - guess)
    squares = (guess - y) ** 2
    rmse = np.sqrt(squares.mean())
    return (rmse + squares / rmse) / 2 if rmse else squares  # the tangent of √ at the mean


def _margin(values: np.ndarray) -> float:
    if len(values) < 2:
        return np.nan
    return float(stats.t.ppf(0.975, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values)))


def _other_scores(y: np.ndarray, guess: np.ndarray, task: Task) -> dict[str, float]:
    if task == "regression":
        return {"mean absolute error": float(np.abs(guess - y).mean())}
    auc = roc_auc_score(y, guess) if 0 < y.mean() < 1 else np.nan
    return {"AUC": auc, "accuracy": float(np.mean((guess > 0.5) == y))}
