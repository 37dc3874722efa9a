"""A fair race between four ways to an FM's sum over pairs.

There are two loops, and each is run on all n features and on the non-zeros alone. All four get the
same rows and vectors, in float32, and are built from the same compiled dot product.
"""

import timeit
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fm_core.jit import hot_kernel
from fm_core.simd import clear, dot, mix

N_VALUES = (32, 64, 128, 256, 512, 1024, 2048)
K_VALUES = (8, 32, 128)
M_VALUES = (2, 8, 32)
_VISITS_A_BATCH, _REPEATS = 20_000, 5  # enough that the call from Python does not show


@hot_kernel
def pair_by_pair(features: np.ndarray, x: np.ndarray, V: np.ndarray) -> np.float32:
    total = np.float32(0)
    for a in range(len(features)):
        for b in range(a + 1, len(features)):
            total += dot(V[features[a]], V[features[b]]) * x[a] * x[b]
    return total


@hot_kernel
def by_squares(features: np.ndarray, x: np.ndarray, V: np.ndarray, sums: np.ndarray) -> np.float32:
    clear(sums)
    diagonal = np.float32(0)
    for a in range(len(features)):
        v = V[features[a]]
        mix(sums, 1, sums, x[a], v)  # sums += x[a] * v, for all k factors
        diagonal += dot(v, v) * x[a] * x[a]
    return (dot(sums, sums) - diagonal) / np.float32(2)


@hot_kernel
def _sum_rows(
    trick: bool,
    features: np.ndarray,
    x: np.ndarray,
    V: np.ndarray,
    sums: np.ndarray,
    totals: np.ndarray,
) -> None:
    for r in range(len(totals)):
        if trick:
            totals[r] = by_squares(features[r], x[r], V, sums)
        else:
            totals[r] = pair_by_pair(features[r], x[r], V)


class Way(NamedTuple):
    trick: bool
    skips_zeros: bool

    def visits(self, n: int, m: int) -> int:
        """The pairs or features that one row takes. Each costs about k multiplications."""
        size = m if self.skips_zeros else n
        return size if self.trick else size * (size - 1) // 2


WAYS = [Way(False, False), Way(True, False), Way(False, True), Way(True, True)]


class Rows(NamedTuple):
    features: np.ndarray  # rows × m
    x: np.ndarray  # rows × m
    V: np.ndarray  # n × k


def draw_rows(n: int, k: int, m: int, n_rows: int, seed: int = 0) -> Rows:
    """Each row has one non-zero in each of m equal fields."""
    random = np.random.default_rng(seed)
    features = np.arange(m) * (n // m) + random.integers(n // m, size=(n_rows, m))
    x, V = (random.random(shape, np.float32) for shape in ((n_rows, m), (n, k)))
    return Rows(features.astype(np.uint32), x, V - np.float32(0.5))


def prepare(way: Way, rows: Rows, n_rows: int) -> tuple[Callable[[], None], np.ndarray]:
    """A call that sums the first rows and does nothing else, and the array that it fills."""
    features, x, V = rows.features[:n_rows], rows.x[:n_rows], rows.V
    if not way.skips_zeros:
        with_zeros = np.zeros((n_rows, len(V)), np.float32)
        np.put_along_axis(with_zeros, features, x, axis=1)
        features, x = np.tile(np.arange(len(V), dtype=np.uint32), (n_rows, 1)), with_zeros
    sums, totals = np.zeros(V.shape[1], np.float32), np.zeros(n_rows, np.float32)
    return lambda: _sum_rows(way.trick, features, x, V, sums, totals), totals


def seconds_a_row(n: int, k: int, m: int) -> list[float]:
    """The time of each way: the quickest of several batches, which is the least disturbed."""
    batches = [max(1, _VISITS_A_BATCH // way.visits(n, m)) for way in WAYS]
    rows, seconds = draw_rows(n, k, m, max(batches)), []
    for way, n_rows in zip(WAYS, batches, strict=True):
        run, _ = prepare(way, rows, n_rows)
        seconds.append(min(timeit.repeat(run, number=1, repeat=_REPEATS)) / n_rows)
    return seconds


def race(k: int, m: int) -> np.ndarray:
    """Seconds for one row, for each way and each n."""
    return np.transpose([seconds_a_row(n, k, m) for n in N_VALUES])
