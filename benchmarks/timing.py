"""What every benchmark shares: a stopwatch and a table."""

import time
from collections.abc import Callable, Iterable, Sequence


def fastest(function: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for the quickest of several calls. The quickest is the least disturbed."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time, so that a long run shows its progress."""
    print(f"\n### {title}\n")
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
