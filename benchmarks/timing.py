"""What every benchmark shares: a stopwatch and a table."""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Sequence
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def fastest(function: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for the quickest of several calls. The quickest is the least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def apart(function: Callable[P, T]) -> Callable[P, T]:
    """Run in a copy of this process. xLearn never frees its data, and would fill the memory."""

    def in_a_child(*args: P.args, **kwargs: P.kwargs) -> T:
        context = multiprocessing.get_context("fork")
        results = context.SimpleQueue()
        child = context.Process(target=lambda: results.put(function(*args, **kwargs)))
        child.start()
        child.join()
        if child.exitcode:
            raise RuntimeError(f"{function.__name__} ended with the status {child.exitcode}")
        return results.get()

    return in_a_child


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time, so that a long run shows its progress."""
    print(f"\n### {title}\n")
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
