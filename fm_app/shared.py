"""Results that are computed once for all visitors."""

import dataclasses
import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

P = ParamSpec("P")
T = TypeVar("T")


def _read_only(value: Any) -> Any:
    """A view through which one visitor cannot change what the next one gets."""
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return view
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.copy(deep=False)  # pandas copies the data on the first write
    if type(value) is dict:
        return {key: _read_only(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_read_only, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(_read_only, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return dataclasses.replace(value, **{n: _read_only(getattr(value, n)) for n in names})
    return value


def shared(max_entries: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keep a function's last results, for pages, jobs and the warm-up alike.

    Callers that arrive together wait for one computation. Arguments must be hashable, but for
    keywords that start with `_`, such as a progress callback, which are no part of the key.
    Arrays and tables come back protected. Other objects, such as models, must be left unchanged.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        lookup = threading.Lock()

        @functools.lru_cache(max_entries)
        def slot(key: object) -> tuple[threading.Lock, list[T]]:
            return threading.Lock(), []

        @functools.wraps(function)
        def cached(*args: P.args, **kwargs: P.kwargs) -> T:
            named = frozenset(item for item in kwargs.items() if not item[0].startswith("_"))
            with lookup:
                computing, results = slot((args, named))
            with computing:
                if not results:
                    results.append(function(*args, **kwargs))
            return _read_only(results[0])

        return cached

    return decorate
