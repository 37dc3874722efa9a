from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, root_mean_squared_error

from fm_core import DataError, FMClassifier, FMRegressor
from fm_core.data.datasets import Dataset
from fm_core.lab.sweeps import Axis, Plan, filling, sweep, winners_curse
from fm_core.lab.toys import Recipe, make_toy
from fm_core.lab.trials import run_gibbs, split_dataset, split_toy

K, L2, EPOCHS = Axis("k", (1, 4, 16)), Axis("l2", (0.0, 0.1)), Axis("epochs", (2, 4, 30))
ORACLES = {
    "regression": (FMRegressor, "predict", root_mean_squared_error),
    "classification": (FMClassifier, "predict_proba", log_loss),
}


def by_estimator(toy, n_rows, **keywords):
    """Training, validation and test score, by the public estimators and scikit-learn."""
    estimator, method, metric = ORACLES[toy.task]
    train = toy.train._make(part[:n_rows] for part in toy.train)
    model = estimator(early_stopping=False, **keywords)
    model.fit(toy.grid.X[train.cells], train.y, fields=toy.grid.fields)
    samples = train, toy.validation, toy.test
    return [metric(s.y, getattr(model, method)(toy.grid.X[s.cells])) for s in samples]


@pytest.mark.parametrize("task", ORACLES)
def test_a_cell_is_what_the_estimators_give(task):
    recipe, plan = Recipe(task=task), Plan(EPOCHS, Axis("share", (0.5, 1.0)), k=3, rate=0.2)
    scores = sweep(split_toy(recipe), plan).scores()
    same = {"n_factors": 3, "learning_rate": 0.2, "l2": plan.l2, "init_scale": plan.init_scale}
    for cell, n_rows, n_epochs in [((0, 1), 150, 4), ((1, 2), 300, 30)]:
        seeds = np.array(
            [
                by_estimator(make_toy(recipe), n_rows, n_epochs=n_epochs, random_state=s, **same)
                for s in range(3)
            ]
        )
        found = [scores.train[cell], scores.validation[cell], scores.test[cell]]
        np.testing.assert_allclose(found, seeds.mean(axis=0), atol=1e-6)
        assert scores.spread[cell] == pytest.approx(seeds[:, 1].std(ddof=1), abs=1e-6)


@pytest.mark.parametrize("task", ORACLES)
def test_the_line_to_beat_is_the_gibbs_solver_with_its_defaults(task):
    recipe = Recipe(task=task)
    _, *expected = by_estimator(make_toy(recipe), 300, solver="gibbs", random_state=0)
    np.testing.assert_allclose(run_gibbs(split_toy(recipe), 1.0), expected, atol=1e-6)


def test_the_test_rows_take_no_part_in_any_choice():
    honest, spoilt = split_toy(Recipe(noise=0.8)), split_toy(Recipe(noise=0.8))
    spoilt.held_out.y[300:] *= -1
    a, b = (
        sweep(split, Plan(K, L2, epochs=30)).scores(stop_early=True) for split in (honest, spoilt)
    )
    assert np.array_equal(a.validation, b.validation) and (a.test < b.test).all()


def test_stopping_early_takes_the_best_checkpoint_so_far():
    result = sweep(split_toy(Recipe(noise=1.0)), Plan(EPOCHS, K, l2=0.0, n_seeds=1))
    early, late = result.scores(stop_early=True), result.scores()
    for cell in np.ndindex(3, 3):
        history = result.history(cell)
        assert history.epoch.iloc[-1] == EPOCHS.values[cell[1]]
        assert early.validation[cell] == pytest.approx(history.validation_loss.min())
        assert late.validation[cell] == pytest.approx(history.validation_loss.iloc[-1])
    assert early.validation[2, 2] < late.validation[2, 2]


def test_the_map_fills_in_one_seed_at_a_time():
    filled = [
        (np.isfinite(result.scores().validation).sum(), np.isfinite(result.scores().spread).sum())
        for _, result in filling(split_toy(Recipe()), Plan(K, L2, n_seeds=2))
    ]
    assert filled == [(n, 0) for n in range(1, 7)] + [(6, n) for n in range(1, 7)]


def test_a_diverged_cell_never_wins():
    plan = Plan(Axis("rate", (1.0, 0.02)), L2, solver="sgd")
    result = sweep(split_toy(Recipe()), plan)
    scores = result.scores()
    assert np.isinf(scores.validation[:, 0]).all() and np.isinf(scores.gap[:, 0]).all()
    assert scores.best()[1] == 1 and result.history((0, 0)).empty


def test_choosing_flatters_the_winner_and_fewer_rows_flatter_more():
    excess = []
    for world in range(20):
        result = sweep(split_toy(Recipe(noise=0.5, world=world)), Plan(K, L2, n_seeds=1))
        curse = winners_curse(result, result.scores())
        excess.append(curse.test - curse.validation)
    assert curse.validation_rows.tolist() == [30, 60, 150, 300]
    assert np.min(excess) > -1e-12 and all(gaps[0] > gaps[3] for gaps in excess)


def test_with_nothing_to_choose_there_is_no_curse():
    result = sweep(split_toy(Recipe()), Plan(Axis("k", (2,)), Axis("l2", (0.1,))))
    curse = winners_curse(result, result.scores())
    np.testing.assert_allclose(curse.validation, curse.test)


def test_a_table_is_split_without_overlap():
    table = pd.DataFrame({"a": list("abc") * 345, "b": list("vwxyz") * 207})
    dataset = Dataset("Mine", table, np.arange(1035.0), "regression")
    split = split_dataset(dataset)
    assert sorted([*split.train.y, *split.held_out.y]) == list(range(1035))
    assert len(split.held_out.y) == 200
    with pytest.raises(DataError, match="Mine has 99 usable rows"):
        split_dataset(replace(dataset, table=table[:99], y=dataset.y[:99]))


@pytest.mark.parametrize("other", [K, Axis("depth", (1, 2))])
def test_the_axes_must_be_two_known_settings(other):
    with pytest.raises(DataError, match="two different"):
        Plan(K, other)
