"""A run's results in the forms in which users take them away."""

import io
import zipfile
from typing import Any

import numpy as np
import pandas as pd

from fm_core.data.sparse_text import write_sparse
from fm_core.models.definitions import FFM, FM
from fm_core.workbench.interactions import encoded, feature_names
from fm_core.workbench.leaderboard import predictions
from fm_core.workbench.problem import Problem

MOST_FACTORS = 32


def prediction_table(model: Any, problem: Problem) -> pd.DataFrame:
    """The test rows, or the rows of a test file that has no target, with their predictions."""
    rows, X = problem.test, problem.unlabelled
    if X is None:
        X, added = rows.X, {"row": rows.numbers, "actual": rows.y}
    else:
        added = {"row": np.arange(len(X)) + 1}
    added["predicted" if problem.task == "regression" else "chance of yes"] = predictions(model, X)
    results = pd.DataFrame(added)
    if not isinstance(X, pd.DataFrame):
        return results
    clashes = {name: f"{name} (in the file)" for name in results}
    return pd.concat([results, X.rename(columns=clashes).reset_index(drop=True)], axis=1)


def vector_table(model: Any, problem: Problem) -> pd.DataFrame:
    """Each feature's weight and vector. An FFM has one line for each field that it meets."""
    equation = model.equation()
    table = pd.DataFrame({"feature": feature_names(model, problem), "w": equation.w})
    if isinstance(equation, FFM):
        table = table.merge(pd.DataFrame({"towards": model.field_names_}), how="cross")
        V = equation.V.reshape(len(table), -1)
    elif isinstance(equation, FM):
        V = equation.V
    else:
        return table
    if V.shape[1] > MOST_FACTORS:  # Gibbs lays all its draws end to end: keep the main directions
        V = V @ np.linalg.eigh(V.T @ V)[1][:, ::-1][:, :MOST_FACTORS]
    return table.join(pd.DataFrame(V, columns=[f"v{f + 1}" for f in range(V.shape[1])]))


def sparse_archive(model: Any, problem: Problem) -> bytes:
    """A zip of the encoded split, as libsvm text for libFM and libffm text for LIBFFM."""
    fields = problem.sparse.fields if problem.sparse else model.encoder_.fields_
    forms = {"libsvm": None} | ({} if fields is None else {"libffm": fields})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, rows in {"train": problem.train, "test": problem.test}.items():
            X = encoded(model, rows)
            for form, form_fields in forms.items():
                with archive.open(f"{name}.{form}", "w", force_zip64=True) as file:
                    write_sparse(file, X, rows.y, form_fields)
        names = enumerate(feature_names(model, problem))
        archive.writestr("features.txt", "".join(f"{i}\t{name!r}\n" for i, name in names))
    return buffer.getvalue()
