"""A model's state as a JSON tree plus numeric arrays, and back.

Only the classes listed here can come out of a file, and none of their code runs on the way.
Their attribute names are part of the format: renaming one takes a new version and a migration.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from fm_core.data.columns import Binned, Category, Date, MultiValued, Number
from fm_core.data.encoding import Field, TableEncoder
from fm_core.errors import DataError
from fm_core.models.estimators import ESTIMATORS
from fm_core.models.kernels import Rows, Squares, Weights
from fm_core.models.model import Model
from fm_core.models.posterior import Draw, Posterior
from fm_core.models.trainer import Settings, Trainer
from fm_core.recommending.fm_ranker import FMRanker
from fm_core.recommending.sides import Design, Side

MODELS = (*ESTIMATORS.values(), FMRanker)
PARTS = (
    *(TableEncoder, Field, Binned, Category, Date, MultiValued, Number),
    *(Model, Rows, Squares, Weights, Draw, Posterior, Settings, Trainer, Design, Side),
)
CLASSES: dict[str, Any] = {cls.__name__: cls for cls in (*MODELS, *PARTS)}


def to_tree(value: Any, arrays: dict[int, np.ndarray]) -> Any:
    """Anything but a plain value or a list becomes {tag: contents}. Arrays go into `arrays`."""

    def tagged(tag: str, *contents: Any) -> dict[str, Any]:
        return {tag: [to_tree(part, arrays) for part in contents]}

    if CLASSES.get(type(value).__name__) is type(value):
        state = value._asdict() if hasattr(value, "_asdict") else vars(value)
        return tagged(type(value).__name__, {k: v for k, v in state.items() if k[0] != "_"})
    match value:
        case np.number() | np.bool_():
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [to_tree(part, arrays) for part in value]
        case tuple():
            return tagged("tuple", *value)
        case Mapping():
            return tagged("dict", *map(list, value.items()))
        case np.ndarray() if value.dtype == object:
            return tagged("objects", *value)
        case np.ndarray():
            arrays.setdefault(id(value), value)  # an array that two parts share is stored once
            return {"array": [list(arrays).index(id(value))]}
        case csr_matrix():
            return tagged("sparse", value.data, value.indices, value.indptr, value.shape)
        case pd.DataFrame():
            return tagged("table", {name: column.to_numpy() for name, column in value.items()})
        case pd.Index():
            return tagged("index", np.asarray(value), value.name)
        case np.random.Generator():
            return tagged("generator", value.bit_generator.state)
        case np.random.RandomState():
            return tagged("random_state", value.get_state())
    raise DataError(
        f"The model holds a {type(value).__name__}, which cannot be saved. Use text or numbers "
        "for ids and classes, and train again."
    )


def from_tree(tree: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(tree, list):
        return [from_tree(part, arrays) for part in tree]
    if not isinstance(tree, dict):
        return tree
    ((tag, contents),) = tree.items()
    parts = from_tree(contents, arrays)
    match tag:
        case "tuple":
            return tuple(parts)
        case "dict":
            return dict(parts)
        case "objects":
            return np.fromiter(parts, object)
        case "array":
            return arrays[parts[0]]
        case "sparse":
            matrix = csr_matrix(tuple(parts[:3]), parts[3])
            matrix.check_format()
            return matrix
        case "table":
            return pd.DataFrame(parts[0])
        case "index":
            return pd.Index(parts[0], name=parts[1], tupleize_cols=False)
        case "generator":
            generator = np.random.default_rng()
            generator.bit_generator.state = parts[0]
            return generator
        case "random_state":
            legacy = np.random.RandomState()
            legacy.set_state(parts[0])
            return legacy
    cls, state = CLASSES[tag], parts[0]
    if issubclass(cls, tuple):
        return cls(**state)
    instance = object.__new__(cls)
    vars(instance).update(state)
    if not _fits_together(instance):
        raise ValueError(f"the arrays of its {tag} do not fit together")
    return instance


def _fits_together(part: Any) -> bool:
    """The kernels check no bounds, so a file must not be able to send them outside an array."""
    if isinstance(part, Model):
        w0, w, V, field, pairs = part.weights
        n = len(part.x_scale)
        return bool(
            (w0.shape, w.shape, field.shape, V.shape[:-2]) == ((1,), (n,), (n,), (n,))
            and all(index.dtype == np.uint32 for index in (field, pairs.start, pairs.feature))
            and (field < V.shape[1]).all()
            and pairs.start.shape == (n + 1,)
            and (pairs.start[:-1] <= pairs.start[1:]).all()
            and pairs.x.shape == pairs.feature.shape == (pairs.start[-1],)
        )
    if isinstance(part, Trainer):
        w0, w, _, _, pairs = part.model.weights
        return [sums.shape for sums in part.squares] == [w0.shape, w.shape, w.shape, pairs.x.shape]
    if isinstance(part, Posterior):
        together = zip(part.draws[:3], part.units.weights[:3], strict=True)
        return all(draws.shape == (len(part), *one.shape) for draws, one in together)
    return True
