"""The contest is fair, and the data picks its winner."""

from functools import cache

import numpy as np
import pytest

from fm_core.data.datasets import Dataset
from fm_core.data.planted import plant
from fm_core.lessons import contest
from fm_core.lessons.contest import World, over_seeds, tuned
from fm_core.models.model import KINDS
from fm_core.models.trainer import Examples


@cache
def outcome(world):
    return over_seeds([world.play(seed) for seed in range(20)])


def test_fm_beats_ffm_when_the_truth_is_an_fm_and_rows_are_scarce():
    result = outcome(World(30, 0.0, 2))
    assert result.leaders == ["FM"]
    assert (result.rmse["FM"] < result.rmse["FFM"]).all()


def test_ffm_wins_when_fields_differ_and_fm_has_failed_already():
    result = outcome(World(30, 1.0, 2))
    assert result.leaders == ["FFM"]
    assert result.rmse["FM"].mean() > 0.95 * result.rmse["Linear"].mean()


def test_on_dense_data_poly2_needs_no_vectors():
    result = outcome(World(4, 1.0, 2))
    assert (result.rmse["Poly2"] < 1.1 * contest.NOISE).all()
    assert "Linear" not in result.leaders


def test_on_the_sparsest_data_all_end_up_near_linear():
    scores = outcome(World(300, 0.0, 2)).board["score"]
    np.testing.assert_allclose(scores, scores["Linear"], rtol=0.01)


def test_test_rows_have_no_say_in_the_tuning():
    split = World(10, 0.2, 2).split(0)
    spoilt = split._replace(test=Examples(split.test.X, np.full(len(split.test.y), np.nan)))
    for kind in KINDS:
        first, second = (tuned(kind, rows, 0).model for rows in (split, spoilt))
        np.testing.assert_array_equal(first.scores(split.test.X), second.scores(split.test.X))


@pytest.mark.parametrize(
    ("gaps", "leaders"),
    [
        ([0.02, 0.021, 0.019, 0.02, 0.02], ["FM"]),  # steady, though far less than seeds differ
        ([0.1, -0.08, 0.09, -0.07, 0.06], ["FM", "FFM"]),  # the same mean, but it could be luck
        ([0.001] * 5, ["FM", "FFM"]),  # steady, but negligible
        ([0] * 5, ["FM", "FFM"]),
    ],
)
def test_a_lead_counts_only_if_it_is_steady_and_large_enough(gaps, leaders):
    rounds = [
        {"Linear": fm + 1, "Poly2": fm + 1, "FM": fm, "FFM": fm + gap}
        for fm, gap in zip([0.5, 0.9, 0.6, 1.0, 0.7], gaps, strict=True)
    ]
    result = over_seeds(rounds)
    assert result.leaders == leaders
    assert ("best" in set(result.board["verdict"])) == (len(leaders) == 1)


def test_counts_are_those_of_the_pairs_in_the_data():
    world = World(4, 0.0, 2)
    X = world.split(0).train.X
    together = np.triu((X.T @ X).toarray(), 1)
    assert np.count_nonzero(together) == world.pair_parameters(2)["Poly2"]
    assert together[together > 0].mean() == world.rows_per_pair


def test_a_table_is_split_three_ways_and_its_pairs_are_found():
    random = np.random.default_rng(0)
    truth = plant((6, 6, 6), random)
    codes = truth.draw_codes(1500, random)
    data = Dataset("", truth.table(codes), truth.draw_targets(codes, 0.3, random), "regression")
    board, baseline, n_rows = contest.play_on(data, 1)
    assert sum(n_rows) == 1500 and min(n_rows) > 100
    assert board["score"]["FM"] < 0.4 < board["score"]["Linear"] < baseline
