"""Try a student's function on random inputs, and recognise its slip from what it returns."""

import traceback
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import numpy as np

N_TRIALS = 5

Function = Callable[..., Any]
Random = np.random.Generator


@dataclass(frozen=True)
class Report:
    passed: bool
    message: str

    def __repr__(self) -> str:
        return f"{'✓ Passed.' if self.passed else '✗ Not yet.'} {self.message}"


class NotYet(Exception):
    """Ends a check with a hint."""


@dataclass(frozen=True)
class Trial:
    arguments: tuple[Any, ...]
    expected: Any
    hint: str  # for a wrong result that no slip explains
    slips: dict[str, Any] = field(default_factory=dict)  # under each hint, what that slip returns


def checker(check: Callable[[Function, Random], str]) -> Callable[..., Report]:
    """Inputs are fresh on every call, unless it gives a seed."""

    @wraps(check)
    def report(function: Function, seed: int | None = None) -> Report:
        try:
            return Report(True, check(function, np.random.default_rng(seed)))
        except NotYet as hint:
            return Report(False, str(hint))

    return report


def call(function: Function, arguments: Sequence[Any]) -> Any:
    """On copies, which the function is free to change."""
    try:
        result = function(*deepcopy(arguments))
    except NotImplementedError as error:
        unwritten = traceback.extract_tb(error.__traceback__)[-1].name
        raise NotYet(f"Write {unwritten} first, and run its cell.") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if "site-packages" not in frame.filename]
        place = f"\nIn {own[-1].name}: {own[-1].line}" if own else ""
        raise NotYet(f"Your code raised {type(error).__name__}: {error}{place}") from error
    if result is None:
        raise NotYet("Your function returned nothing. Is there a `return` at its end?")
    return result


def numbers(result: Any, like: Any) -> np.ndarray:
    """The result as one flat array, once it has the form of `like`."""
    if isinstance(like, tuple):
        if not isinstance(result, tuple | list) or len(result) != len(like):
            raise NotYet(f"Return {len(like)} things, in the order of the docstring.")
        return np.concatenate([numbers(*pair) for pair in zip(result, like, strict=True)])
    try:
        array = np.asarray(result, float)
    except (TypeError, ValueError) as error:
        raise NotYet(f"Return numbers, not a {type(result).__name__}.") from error
    if array.shape != np.shape(like):
        raise NotYet(f"You returned {_form(array)} where {_form(like)} belongs.")
    if not np.isfinite(array).all():
        raise NotYet("Your result holds NaN or infinity. If it trains, lower the learning rate.")
    return array.ravel()


def hold(function: Function, draw: Callable[[], Trial], tolerance: float = 1e-6) -> None:
    """A slip is named only if it explains every trial, so that chance never picks the hint."""
    trials = [draw() for _ in range(N_TRIALS)]
    results = [numbers(call(function, trial.arguments), trial.expected) for trial in trials]

    def all_equal(candidates: list[Any]) -> bool:
        return all(
            np.allclose(result, numbers(candidate, candidate), rtol=tolerance, atol=tolerance)
            for result, candidate in zip(results, candidates, strict=True)
        )

    if all_equal([trial.expected for trial in trials]):
        return
    for hint in trials[0].slips:
        if all_equal([trial.slips[hint] for trial in trials]):
            raise NotYet(hint)
    raise NotYet(trials[0].hint)


def _form(value: Any) -> str:
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "one number"
