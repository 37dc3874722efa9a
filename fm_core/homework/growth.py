"""Tell a linear-time score from a quadratic one by counting, since clocks are too noisy."""

import sys
import tracemalloc
from typing import Any

import numpy as np

from fm_core.homework.trial import Function, call


def _row(n: int) -> tuple[Any, ...]:
    return np.ones(n), 0.0, np.ones(n), np.ones((n, 2))


def loops_over_pairs(score: Function) -> bool:
    """Four times the features make four times the work, or sixteen."""
    return _lines_run(score, 160) > 6 * _lines_run(score, 40)


def builds_all_pairs(score: Function, n: int = 1000) -> bool:
    """Whether it needs as much as a byte for each pair."""
    tracemalloc.start()
    try:
        call(score, _row(n))
        return tracemalloc.get_traced_memory()[1] > n * n
    finally:
        tracemalloc.stop()


def _lines_run(score: Function, n: int) -> int:
    lines = 0

    def count(*_: Any) -> Any:
        nonlocal lines
        lines += 1
        return count

    debugger = sys.gettrace()
    sys.settrace(count)
    try:
        call(score, _row(n))
    finally:
        sys.settrace(debugger)
    return lines
