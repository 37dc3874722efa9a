"""The trick is exact, and the four ways in the race do the same job."""

import numpy as np
import pandas as pd
import pytest

from fm_core.lessons import square_trick, timing


@pytest.mark.parametrize("seed", range(30))
def test_every_route_gives_the_same_sum(seed):
    random = np.random.default_rng(seed)
    shape = (seed % 9, 3)
    x, V = square_trick.usable(
        pd.DataFrame(random.normal(0, 2, shape) * (random.random(shape) > 0.2))
    )
    expected = sum(V[i] @ V[j] * x[i] * x[j] for j in range(len(x)) for i in range(j))
    factors = [square_trick.tiles(x, V, factor) for factor in range(2)]
    assert all(tiles.trick == pytest.approx(tiles.triangle, abs=1e-9) for tiles in factors)
    assert sum(tiles.trick for tiles in factors) == pytest.approx(expected, abs=1e-9)
    assert sum(square_trick.by_definition(x, V)) == pytest.approx(expected, abs=1e-9)
    assert square_trick.by_kernel(x, V) == pytest.approx(expected, abs=1e-3)


def test_a_typed_table_is_brought_within_its_limits():
    x, V = square_trick.usable(pd.DataFrame([[None, 1e300, -0.26]] * 20))
    assert x.tolist() == [0] * 8 and V.tolist() == [[9, -0.3]] * 8


@pytest.mark.parametrize("way", timing.WAYS, ids=str)
@pytest.mark.parametrize("m", timing.M_VALUES)
def test_all_four_ways_compute_the_same_sums(way, m):
    rows = timing.draw_rows(64, 8, m, n_rows=20)
    assert (np.diff(rows.features.astype(int)) > 0).all() and rows.features.max() < 64
    scaled = rows.V[rows.features] * rows.x[:, :, None]
    expected = np.triu(scaled @ scaled.transpose(0, 2, 1), 1).sum(axis=(1, 2))
    run, totals = timing.prepare(way, rows, 20)
    run()
    run()  # a repeat must not add to the first
    assert totals == pytest.approx(expected, abs=1e-4)


def test_only_the_non_zeros_count_in_a_larger_catalogue():
    growth = [way.visits(100_000, 8) / way.visits(1_000, 8) for way in timing.WAYS]
    assert growth == pytest.approx([10_000, 100, 1, 1], rel=0.01)
