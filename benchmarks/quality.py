"""What the defaults score on real data, and Gibbs sampling against myFM."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, ShuffleSplit

import fm_core as fm
from benchmarks.timing import print_table
from fm_core.data.datasets import Dataset, held_out, insteval_ratings, movielens_ratings
from fm_core.models.estimators import ESTIMATORS

SEEDS = range(5)


class Split(NamedTuple):
    name: str
    task: str
    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray


def split(data: Dataset, test: np.ndarray | None = None) -> Split:
    test = held_out(len(data.y), 0.2, seed=0) if test is None else test
    X, y = data.table, data.y
    return Split(data.name, data.task, X[~test], y[~test], X[test], y[test])


def splits(files: dict[str, Path | None]) -> Iterator[Split]:
    yield split(movielens_ratings())
    yield split(insteval_ratings())
    if files["ml_100k"]:  # user, item, rating, with the official u1.test as its first rows
        table = fm.read_table(files["ml_100k"])
        y = table.iloc[:, 2].to_numpy(float)
        data = Dataset("MovieLens 100K, u1", table.iloc[:, :2], y, "regression")
        yield split(data, np.arange(len(y)) < 20_000)
    if files["phishing"]:
        table = fm.read_table(files["phishing"])
        y = (table.iloc[:, -1] == 1).to_numpy(float)
        yield split(Dataset("phishing", table.iloc[:, :-1], y, "classification"))
    if files["a9a"]:
        train = fm.read_sparse(files["a9a"])
        test = fm.read_sparse(f"{files['a9a']}.t", like=train)
        yield Split("a9a", "classification", train.X, train.y, test.X, test.y)


def loss(model: Any, task: Split, X_test: Any) -> float:
    if task.task == "regression":
        return root_mean_squared_error(task.y_test, model.predict(X_test))
    return log_loss(task.y_test, model.predict_proba(X_test))


def baseline(task: Split) -> float:
    """Ridge or logistic regression, with its penalty chosen on a part of the training rows."""
    X, X_test = task.X, task.X_test
    if hasattr(X, "columns"):
        encoder = fm.TableEncoder().fit(X)
        X, X_test = encoder.transform(X).astype(float), encoder.transform(X_test)
    model, grid, scoring = Ridge(), {"alpha": [1, 3, 10, 30]}, "neg_mean_squared_error"
    if task.task == "classification":
        model, grid, scoring = LogisticRegression(max_iter=999), {"C": [0.1, 1, 10]}, "neg_log_loss"
    search = GridSearchCV(model, grid, scoring=scoring, cv=ShuffleSplit(1, random_state=0))
    return loss(search.fit(X, task.y), task, X_test)


def over_seeds(task: Split, kind: str, **keywords: Any) -> str:
    losses, seconds = [], []
    for seed in SEEDS:
        start = time.perf_counter()
        model = ESTIMATORS[kind, task.task](random_state=seed, **keywords).fit(task.X, task.y)
        seconds.append(time.perf_counter() - start)
        losses.append(loss(model, task, task.X_test))
    return f"{np.mean(losses):.4f} (worst {max(losses):.4f}), {np.median(seconds):.1f} s"


def defaults(task: Split) -> list[object]:
    has_fields = hasattr(task.X, "columns")
    return [
        task.name,
        f"{baseline(task):.4f}",
        over_seeds(task, "FM"),
        over_seeds(task, "FFM") if has_fields else "no fields",
        over_seeds(task, "FM", solver="gibbs"),
    ]


def against_myfm(task: Split) -> list[object]:
    """Fit and predict at k=10. myFM gets the encoded rows, the fields and its usual 200 sweeps."""
    import myfm

    encoder = fm.TableEncoder().fit(task.X)
    X, X_test = (encoder.transform(rows).astype(float) for rows in (task.X, task.X_test))
    start = time.perf_counter()
    peer = myfm.MyFMRegressor(rank=10, random_seed=0)
    peer.fit(X, task.y, n_iter=200, n_kept_samples=195, grouping=encoder.fields_.tolist())
    peer_loss, peer_seconds = loss(peer, task, X_test), time.perf_counter() - start
    row: list[object] = [task.name, f"{peer_loss:.4f}", f"{peer_seconds:.1f} s"]
    for n_sweeps in (200, "auto"):
        start = time.perf_counter()
        model = fm.FMRegressor(solver="gibbs", n_factors=10, n_epochs=n_sweeps, random_state=0)
        our_loss = loss(model.fit(task.X, task.y), task, task.X_test)
        row += [f"{our_loss:.4f}", f"{peer_seconds / (time.perf_counter() - start):.1f}×"]
    return row


def main(**files: Path | None) -> None:
    tasks = list(splits(files))
    header = ["Data", "Ridge or logistic", "FM", "FFM", "FM, Gibbs"]
    print_table("Defaults: test RMSE or log loss, and time to fit", header, map(defaults, tasks))
    header = ["Data", "myFM", "Its time", "Ours, 200 sweeps", "Speed", "Ours, default", "Speed"]
    ratings = [task for task in tasks if task.task == "regression"]
    print_table("Gibbs sampling against myFM: test RMSE", header, map(against_myfm, ratings))
