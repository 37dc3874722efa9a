"""The one way in which this project compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS: dict[str, Any] = {
    "nogil": True,  # so that threads train side by side
    "error_model": "numpy",  # x / 0 gives inf, which the divergence check then sees
    "fastmath": {"contract", "reassoc", "arcp"},  # full fastmath would hide NaN
}


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use and keep the result on disk. Kernels check no bounds."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder is writable
        compiled = numba.njit(**_OPTIONS, **options)(function)
    return cast(Function, compiled)


def hot_kernel(function: Function) -> Function:
    """A kernel that allocates no array, and so takes rows such as `V[i]` at no cost.

    Its caller passes in all scratch space. Other kernels inline it.
    """
    return kernel(function, _nrt=False, forceinline=True)
