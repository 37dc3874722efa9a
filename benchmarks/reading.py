"""How fast files are read, beside the usual readers. Run `python benchmarks/reading.py`."""

import io
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import fm_core as fm
from fm_core import limits


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least processor time of a few runs, which leaves out compiling."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def tables(n_rows: int = 1_000_000) -> None:
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(
        {
            "user": rng.integers(1, 6_000, n_rows),
            "item": rng.integers(1, 4_000, n_rows),
            "rating": rng.integers(1, 11, n_rows) / 2,
            "timestamp": rng.integers(9e8, 16e8, n_rows),
        }
    )
    sales = pd.DataFrame(
        {
            "shop": "s" + ratings["user"].astype(str),
            "price": rng.lognormal(size=n_rows),
            "sold": pd.to_datetime(ratings["timestamp"], unit="s"),
        }
    )
    print(f"| {n_rows:,} rows | `read_table` | `pandas.read_csv` | Speed-up | Read and encode |")
    print("|---|---|---|---|---|")
    _table_row("Ratings", ratings, dates=[])
    _table_row("Text, floats and dates", sales, dates=["sold"])


def _table_row(name: str, table: pd.DataFrame, dates: list[str]) -> None:
    data = table.to_csv(index=False).encode()
    ours = cpu_seconds(lambda: fm.read_table(io.BytesIO(data)))
    peer = cpu_seconds(lambda: pd.read_csv(io.BytesIO(data), parse_dates=dates))
    both = cpu_seconds(lambda: fm.TableEncoder().fit_transform(fm.read_table(io.BytesIO(data))))
    print(f"| {name} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.1f}× | {both:.2f} s |")


def sparse_text(n_rows: int = 200_000, n_fields: int = 20) -> None:
    rng = np.random.default_rng(0)
    columns = (rng.integers(0, 5_000, (n_rows, n_fields)) + 5_000 * np.arange(n_fields)).ravel()
    starts = np.arange(0, len(columns) + 1, n_fields)
    y = rng.integers(0, 2, n_rows)
    print(f"| {n_rows:,} rows of {n_fields} features | FM Lab | scikit-learn | Speed-up |")
    print("|---|---|---|---|")
    for name, values in [("ones", np.ones(len(columns))), ("fractions", rng.random(len(columns)))]:
        _sparse_rows(name, sp.csr_matrix((values.astype(np.float32), columns, starts)), y)


def _sparse_rows(name: str, X: sp.csr_matrix, y: np.ndarray) -> None:
    file = io.BytesIO()
    fm.write_sparse(file, X, y)
    data = file.getvalue()
    contests = {
        "Read": (
            lambda: fm.read_sparse(io.BytesIO(data)),
            lambda: load_svmlight_file(io.BytesIO(data)),
        ),
        "Write": (
            lambda: fm.write_sparse(io.BytesIO(), X, y),
            lambda: dump_svmlight_file(X, y, io.BytesIO()),
        ),
    }
    for job, contest in contests.items():
        ours, peer = (cpu_seconds(work, repeats=2) for work in contest)
        label = f"{job} libsvm, {name} ({len(data) / 1e6:.0f} MB)"
        print(f"| {label} | {ours:.2f} s | {peer:.2f} s | {peer / ours:.1f}× |")


def refusals() -> None:
    print("| Past the limit on | Refused in |\n|---|---|")
    _refusal_row("Bytes", b"1,2\n" * (limits.MAX_FILE_BYTES // 4 + 1))
    _refusal_row("Rows", b"123456,123456,4.5,1234567890\n" * (limits.MAX_ROWS + 1_000))
    _refusal_row("Columns", (b"1," * limits.MAX_COLUMNS + b"1\n") * 90_000)


def _refusal_row(name: str, data: bytes) -> None:
    def attempt() -> None:
        with suppress(fm.DataError):
            fm.read_table(io.BytesIO(data))
            raise AssertionError(f"The limit on {name.lower()} did not hold.")

    print(f"| {name} ({len(data) / 1e6:.0f} MB) | {cpu_seconds(attempt, repeats=1):.2f} s |")


if __name__ == "__main__":
    for benchmark in (tables, sparse_text, refusals):
        benchmark()
        print()
