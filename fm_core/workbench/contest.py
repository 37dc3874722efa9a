"""Train every model on one split, with nothing tuned by hand."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from fm_core.errors import DataError
from fm_core.models.estimators import ESTIMATORS
from fm_core.models.stopping import Record
from fm_core.workbench.interactions import strongest_interactions
from fm_core.workbench.leaderboard import leaderboard_of, predictions
from fm_core.workbench.problem import Problem

# Each entrant's model and keywords.
ENTRANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "Linear": ("Linear", {}),
    "Poly2": ("Poly2", {}),
    "FM": ("FM", {}),
    "FFM": ("FFM", {}),
    "Bayesian FM": ("FM", {"solver": "gibbs"}),
}


@dataclass(frozen=True, eq=False)
class Entry:
    model: Any
    predicted: Any  # for the test rows
    seconds: float
    interactions: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Contest:
    problem: Problem
    board: pd.DataFrame
    entries: dict[str, Entry] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)  # the reason for each


Report = Callable[[float, str, Any], object]  # the share done, a line of text, the results so far


def new_model(name: str, problem: Problem, seed: int) -> Any:
    kind, keywords = ENTRANTS[name]
    if kind == "FFM" and problem.sparse and problem.fields is None:
        raise DataError("libsvm text names no fields. Write the file as libffm text.")
    return ESTIMATORS[kind, problem.task](roles=problem.roles, random_state=seed, **keywords)


def run_contest(problem: Problem, names: Sequence[str], seed: int, report: Report) -> Contest:
    """A model that cannot run is listed with its reason. If none can, that is an error."""
    contest = Contest(problem, leaderboard_of(problem, {}))
    for done, name in enumerate(sorted(names, key="Poly2".__eq__)):  # the slowest goes last

        def on_epoch(record: Record, done: int = done, name: str = name) -> None:
            report(done / len(names), f"{name}, epoch {record['epoch']}", None)

        report(done / len(names), name, contest)
        try:
            entries = contest.entries | {name: _enter(name, problem, seed, on_epoch)}
        except DataError as error:
            contest = replace(contest, absent=contest.absent | {name: str(error)})
        else:
            board = leaderboard_of(problem, {n: entry.predicted for n, entry in entries.items()})
            contest = replace(contest, board=board, entries=entries)
    if contest.absent and not contest.entries:
        raise DataError(next(iter(contest.absent.values())))
    return contest


def _enter(name: str, problem: Problem, seed: int, on_epoch: Callable[[Record], None]) -> Entry:
    model, train = new_model(name, problem, seed), problem.train
    start = time.thread_time()
    model.fit(train.X, train.y, fields=problem.fields, on_epoch=on_epoch)
    seconds = time.thread_time() - start
    pairs = strongest_interactions(model, problem) if name != "Linear" else pd.DataFrame()
    return Entry(model, predictions(model, problem.test.X), seconds, pairs)
