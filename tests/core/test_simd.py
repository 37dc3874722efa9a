import numpy as np
import pytest
from numba import njit

from fm_core.simd import clear, dot, mix


@njit
def exercise(a, b, mixed, cleared):
    mix(mixed[:-1], 2, a, -0.5, b)
    clear(cleared[:-1])
    return dot(a, b)


@pytest.mark.parametrize("size", [0, 1, 3, 4, 7, 8, 12, 15, 16, 29, 157])
def test_operations_equal_numpy_and_stay_in_bounds(size):
    a, b = np.random.default_rng(size).normal(size=(2, size)).astype(np.float32)
    mixed, cleared = np.full((2, size + 1), 7, np.float32)
    assert exercise(a, b, mixed, cleared) == pytest.approx(a @ b, abs=1e-4)
    np.testing.assert_allclose(mixed, [*(2 * a - 0.5 * b), 7], atol=1e-6)
    np.testing.assert_array_equal(cleared, [0] * size + [7])
