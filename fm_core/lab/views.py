"""Flat pictures of a model's parameters that keep one viewpoint for a whole run."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fm_core.lab.toys import Grid
from fm_core.models.model import Model


class Parameters(NamedTuple):
    w: np.ndarray
    V: np.ndarray
    pair_weights: np.ndarray


class View(NamedTuple):
    name: str
    features: np.ndarray  # marks × the one or two features that a mark belongs to
    places: np.ndarray  # snapshots × marks × (two numbers for an arrow, one for a weight)
    reach: float  # how far from zero the picture must extend
    share_shown: float | None = None  # of the squared lengths at the end, if k is above 2


def parameters_of(model: Model) -> Parameters:
    """A copy in the data's units. A toy's x is always 0 or 1, so only y has a scale."""
    weights, scale = model.weights, model.y_scale
    return Parameters(scale * weights.w, scale**0.5 * weights.V, scale * weights.pairs.x)


def flattened(vectors: np.ndarray) -> tuple[np.ndarray, float | None]:
    """Snapshots × vectors × k, seen on the one plane that shows the last snapshot best.

    The plane passes through the origin, because dot products are measured from there.
    """
    if vectors.shape[2] <= 2:
        return vectors, None
    _, lengths, directions = np.linalg.svd(vectors[-1].astype(float))
    plane = directions[:2].T
    plane *= np.sign(plane[np.abs(plane).argmax(axis=0), [0, 1]])  # so that it rarely flips
    total = np.sum(lengths**2)
    return vectors @ plane, float(np.sum(lengths[:2] ** 2) / total) if total else 1.0


def views_of(model: Model, run: Sequence[Parameters], grid: Grid, calm: np.ndarray) -> list[View]:
    """The most telling view comes first. Only `calm` snapshots set the scale."""
    w, V, pair_weights = (np.array(snapshots) for snapshots in zip(*run, strict=True))
    everyone, field, names = np.arange(w.shape[1]), grid.fields, list(grid.table)

    def view(name: str, features: np.ndarray, values: np.ndarray) -> View:
        places, share = flattened(values)
        reach = max(float(np.abs(places[calm]).max()), 0.5 if calm.all() else 2.0)
        return View(name, features.reshape(len(features), -1), places, reach, share)

    views = []
    if model.kind == "Poly2":
        table = model.pair_table()
        pairs = np.column_stack([np.repeat(everyone, np.diff(table.indptr)), table.indices])
        views.append(view("Pair weights", pairs, pair_weights[..., None]))
    if model.kind == "FM":
        views.append(view("Vectors", everyone, V[:, :, 0]))
    if model.kind == "FFM":  # each pair of fields meets in a space of its own
        for a, b in combinations(range(len(names)), 2):
            members = everyone[(field == a) | (field == b)]
            facing = V[:, members, a + b - field[members]]
            views.append(view(f"Vectors, {names[a]} × {names[b]}", members, facing))
    return [*views, view("Linear weights", everyone, w[..., None])]
