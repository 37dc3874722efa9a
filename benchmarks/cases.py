"""The data that training is timed on."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix

import fm_core as fm
from benchmarks.engines import Case
from fm_core.data.datasets import held_out, insteval_ratings
from fm_core.data.planted import plant


def split(name: str, kind: str, k: int, X: csr_matrix, y: np.ndarray, fields: np.ndarray) -> Case:
    X, held = X.astype(np.float32), held_out(len(y), min(0.2, 50_000 / len(y)), seed=0)
    return Case(name, kind, k, X[~held], y[~held], X[held], y[held], fields)


def clicks(kind: str, k: int, n_rows: int, n_fields: int) -> Case:
    """Fields of 10 to 10,000 values with Zipf frequencies, and clicks from a planted model."""
    random = np.random.default_rng(n_fields)
    sizes = tuple(np.geomspace(10, 10_000, n_fields).round().astype(int).tolist())
    dependence = 0.5 if kind == "FFM" else 0.0
    world = plant(sizes, random, 4, dependence, linear_share=0.4, task="classification")
    codes = world.draw_codes(n_rows + 50_000, random, skew=1.1)
    X, y = world.matrix(codes), world.draw_targets(codes, 0, random)
    return split(f"{n_rows:,} × {n_fields} fields", kind, k, X, y, world.truth.field)


def lectures(kind: str, k: int) -> Case:
    """InstEval: was a lecture rated 4 or 5?"""
    data = insteval_ratings()
    encoder = fm.TableEncoder("category").fit(data.table)
    X = encoder.transform(data.table)
    return split("InstEval", kind, k, X, (data.y >= 4).astype(float), encoder.fields_)


def cases(kind: str) -> Iterator[Case]:
    usual, other = (16, (4, 64)) if kind == "FM" else (4, (8,))
    yield clicks(kind, usual, 400_000, 10)
    yield clicks(kind, usual, 200_000, 39)
    yield lectures(kind, usual)
    for k in other:
        yield clicks(kind, k, 400_000, 10)
    yield clicks(kind, usual, 4_000_000, 10)
