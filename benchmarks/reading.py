"""Reading and encoding, beside the usual tools. Run `python -m benchmarks.reading`."""

import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.preprocessing import OneHotEncoder

import fm_core as fm
from benchmarks.timing import fastest, print_table
from fm_core import limits

Work = Callable[[], object]
Line = list[str]

SIZES = (1_000, 1_000_000)
SPARSE_SIZES = (1_000, 100_000)
HEADER = ["Job", "Rows", "FM Lab", "Fastest peer", "Its time", "Speed-up"]


def ratings(n_rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "user": rng.integers(1, 6_000, n_rows),
            "item": rng.integers(1, 4_000, n_rows),
            "rating": rng.integers(1, 11, n_rows) / 2,
            "timestamp": rng.integers(9e8, 16e8, n_rows),
        }
    )


def sales(n_rows: int) -> pd.DataFrame:
    table = ratings(n_rows)
    return pd.DataFrame(
        {
            "user": "u" + table["user"].astype(str),
            "item": "i" + table["item"].astype(str),
            "price": np.random.default_rng(0).lognormal(size=n_rows),
            "sold": pd.to_datetime(table["timestamp"], unit="s"),
        }
    )


def race(job: str, n_rows: int, ours: Work, peers: dict[str, Work]) -> Line:
    repeats = 20 if n_rows < 10_000 else 3
    own = fastest(ours, repeats)
    theirs, name = min((fastest(work, repeats), name) for name, work in peers.items())
    return [job, f"{n_rows:,}", _ms(own), name, _ms(theirs), f"{theirs / own:.1f}×"]


def table_races(name: str, table: pd.DataFrame) -> Iterator[Line]:
    data, ids = table.to_csv(index=False).encode(), ["user", "item"]
    dates = list(table.select_dtypes("datetime"))
    readers: dict[str, Callable[[], pd.DataFrame]] = {
        "pandas": lambda: pd.read_csv(io.BytesIO(data), parse_dates=dates),
        "pandas with pyarrow": lambda: pd.read_csv(io.BytesIO(data), engine="pyarrow"),
    }

    def read() -> pd.DataFrame:
        return fm.read_table(io.BytesIO(data))

    def ours(rows: pd.DataFrame) -> object:
        return fm.TableEncoder("category").fit_transform(rows[ids])

    def theirs(rows: pd.DataFrame) -> object:
        return OneHotEncoder().fit_transform(rows[ids])

    n_rows = len(table)
    yield race(f"Read {name}", n_rows, read, dict(readers))
    one_hot = {"OneHotEncoder": lambda: theirs(table)}
    yield race(f"Encode the ids of {name}", n_rows, lambda: ours(table), dict(one_hot))
    both: dict[str, Work] = {
        f"{peer}, OneHotEncoder": lambda reader=reader: theirs(reader())  # type: ignore[misc]
        for peer, reader in readers.items()
    }
    yield race(f"Read and encode {name}", n_rows, lambda: ours(read()), both)


def sparse_races(n_rows: int, n_fields: int = 20) -> Iterator[Line]:
    rng = np.random.default_rng(0)
    columns = (rng.integers(0, 5_000, (n_rows, n_fields)) + 5_000 * np.arange(n_fields)).ravel()
    values = np.where(rng.random(len(columns)) < 0.8, 1, rng.random(len(columns)))
    X = sp.csr_matrix((values, columns, np.arange(0, len(columns) + 1, n_fields)), dtype=np.float32)
    y, file = rng.integers(0, 2, n_rows), io.BytesIO()
    fm.write_sparse(file, X, y)
    data = file.getvalue()
    yield race(
        "Read libsvm",
        n_rows,
        lambda: fm.read_sparse(io.BytesIO(data)),
        {"load_svmlight_file": lambda: load_svmlight_file(io.BytesIO(data))},
    )
    yield race(
        "Write libsvm",
        n_rows,
        lambda: fm.write_sparse(io.BytesIO(), X, y),
        {"dump_svmlight_file": lambda: dump_svmlight_file(X, y, io.BytesIO())},
    )


def promises() -> Iterator[Line]:
    data = ratings(1_000_000).to_csv(index=False).encode()
    seconds = fastest(lambda: fm.TableEncoder().fit_transform(fm.read_table(io.BytesIO(data))))
    yield ["Read a million ratings, guess the roles and encode every column", _ms(seconds), "3 s"]
    too_long = b"1,2\n" * (limits.MAX_FILE_BYTES // 4 + 1)
    yield _refusal("bytes", too_long)
    yield _refusal("bytes, once unpacked", gzip.compress(too_long, 1))
    yield _refusal("rows", b"123456,123456,4.5,1234567890\n" * (limits.MAX_ROWS + 1))
    yield _refusal("columns", (b"1," * limits.MAX_COLUMNS + b"1\n") * 90_000)


def _refusal(what: str, data: bytes) -> Line:
    def attempt() -> None:
        with suppress(fm.DataError):
            fm.read_table(io.BytesIO(data))
            raise AssertionError(f"The limit on {what} did not hold.")

    return [f"Refuse too many {what} ({len(data) / 1e6:.0f} MB)", _ms(fastest(attempt, 1)), "2 s"]


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.{int(seconds < 0.1)}f} ms"


def main() -> None:
    kinds = {"ratings": ratings, "text and dates": sales}
    tables = (table_races(name, make(n)) for name, make in kinds.items() for n in SIZES)
    print_table("Tables", HEADER, (line for lines in tables for line in lines))
    print_table("Sparse text", HEADER, (line for n in SPARSE_SIZES for line in sparse_races(n)))
    print_table("Limits", ["Job", "Time", "Must be under"], promises())


if __name__ == "__main__":
    main()
