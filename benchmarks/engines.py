"""FM Lab and its peers behind one interface, each fed in the form that it reads fastest."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

import fm_core as fm
from fm_core.models.estimators import ESTIMATORS


@dataclass(frozen=True)
class Case:
    """A binary task, and the model to fit to it."""

    name: str
    kind: str
    k: int
    X: csr_matrix
    y: np.ndarray
    X_val: csr_matrix
    y_val: np.ndarray
    fields: np.ndarray

    @property
    def epochs_to_try(self) -> tuple[int, ...]:
        return (1, 2, 4, 8) if len(self.y) < 1_000_000 else (1, 2)


class Trial(NamedTuple):
    learning_rate: float
    l2: float
    n_epochs: int
    n_threads: int = 1


Predict = Callable[[], np.ndarray]  # the validation rows' probabilities


class Engine(NamedTuple):
    name: str
    fit: Callable[[Trial], Predict]
    settings: list[tuple[float, float]]  # learning rates and L2s to try; its default is first


@contextmanager
def quiet() -> Iterator[None]:
    """The C++ libraries write straight to the process's standard output."""
    sys.stdout.flush()
    kept = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept, 1)
            os.close(kept)


def ours(case: Case, folder: Path) -> Engine:
    def fit(trial: Trial) -> Predict:
        model: Any = ESTIMATORS[case.kind, "classification"](
            n_factors=case.k,
            n_epochs=trial.n_epochs,
            learning_rate=trial.learning_rate,
            l2=trial.l2,
            early_stopping=False,
            random_state=0,
        ).fit(case.X, case.y, fields=case.fields)
        return lambda: model.predict_proba(case.X_val)[:, 1]

    return Engine("FM Lab", fit, [(0.1, 0.004), (0.05, 0.0005), (0.1, 0.002)])


def xlearn(case: Case, folder: Path) -> Engine:
    os.environ.setdefault("USER", "benchmark")  # it crashes without one
    import xlearn as xl

    train, validation, model, out = (str(folder / name) for name in ("t", "v", "model", "out"))
    fields = case.fields if case.kind == "FFM" else None
    fm.write_sparse(train, case.X, case.y, fields)
    fm.write_sparse(validation, case.X_val, case.y_val, fields)

    def fit(trial: Trial) -> Predict:
        learner = xl.create_ffm() if case.kind == "FFM" else xl.create_fm()
        learner.setTrain(train)
        learner.setQuiet()
        learner.disableEarlyStop()
        options = {"task": "binary", "k": case.k, "lr": trial.learning_rate, "lambda": trial.l2}
        options |= {"epoch": trial.n_epochs, "nthread": trial.n_threads, "log": f"{folder}/log"}
        with quiet():
            learner.fit(options, model)

        def predict() -> np.ndarray:
            learner.setTest(validation)
            learner.setSigmoid()
            with quiet():
                learner.predict(model, out)
            return np.loadtxt(out)

        return predict

    fit(Trial(0.2, 2e-5, 1))()  # leaves binary copies of both files, which later runs read
    return Engine("xLearn", fit, [(0.2, 2e-5), (0.5, 2e-5), (0.2, 3e-4)])


def libffm(case: Case, folder: Path) -> Engine:
    import pylibffm

    def mended(array: np.ndarray) -> np.ndarray:
        """Under NumPy 2, pylibffm 0.4.1 returns arrays that repeat their first number."""
        return np.lib.stride_tricks.as_strided(array, strides=(array.itemsize,))

    binary, _ = pylibffm.make_bin(folder, case.X, case.y, case.fields)

    def fit(trial: Trial) -> Predict:
        options = {"k": case.k, "eta": trial.learning_rate, "lambda": trial.l2}
        with quiet(), threadpool_limits(trial.n_threads, "openmp"):
            model = pylibffm.train_with_bin(binary, options | {"nr_iters": trial.n_epochs})
        model.W = mended(model.W)
        return lambda: mended(model.predict(case.X_val, case.fields))

    return Engine("LIBFFM", fit, [(0.2, 2e-5), (0.5, 2e-5), (0.2, 3e-4)])


def modern_fm(case: Case, folder: Path) -> Engine:
    import modern_fm as library

    def fit(trial: Trial) -> Predict:
        model = getattr(library, f"{case.kind}Classifier")(
            n_factors=case.k,
            max_iter=trial.n_epochs,
            learning_rate=trial.learning_rate,
            l2_linear=trial.l2,
            l2_factors=trial.l2,
            n_jobs=trial.n_threads,
            random_state=0,
        )
        model.fit(case.X, case.y, **({"field_ids": case.fields} if case.kind == "FFM" else {}))
        return lambda: model.predict_proba(case.X_val)[:, 1]

    return Engine("modern-fm", fit, [(0.05, 1e-5), (0.05, 0.004), (0.02, 0.004)])


def peers(case: Case) -> list[Callable[[Case, Path], Engine]]:
    """modern-fm would take hours on the large cases."""
    return [xlearn] + [libffm] * (case.kind == "FFM") + [modern_fm] * (case.X.nnz < 1_000_000)
