from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, root_mean_squared_error

from fm_core.errors import DivergenceError
from fm_core.lab.recording import Experiment, record
from fm_core.lab.script import as_python
from fm_core.lab.toys import Recipe, known_cells, make_toy
from fm_core.lab.views import flattened
from fm_core.models.model import KINDS
from fm_core.models.trainer import Settings

TASKS = ["regression", "classification"]


def experiment(recipe=None, n_epochs=8, seed=3, **settings):
    recipe = recipe or Recipe()
    return Experiment(recipe, Settings(task=recipe.task, clip=False, **settings), n_epochs, seed)


def test_training_validation_and_test_share_no_cell():
    for world in range(5):
        toy = make_toy(Recipe(rows=1000, sparsity=0.7, world=world))
        train, validation, test = (set(s.cells) for s in (toy.train, toy.validation, toy.test))
        assert not (train & validation or train & test or validation & test)
        assert toy.held_out.mean() == pytest.approx(0.7, abs=0.002)


def test_fewer_rows_are_the_first_of_more():
    few, many = (make_toy(Recipe(rows=rows)) for rows in (300, 1000))
    assert np.array_equal(few.train.y, many.train.y[:300])
    assert np.array_equal(few.validation.y, many.validation.y)


def test_the_truth_loses_only_to_noise():
    toys = [make_toy(Recipe(noise=0.5, world=world)) for world in range(20)]
    assert np.mean([t.loss_of_truth(t.validation) for t in toys]) == pytest.approx(0.5, abs=0.02)
    toy = make_toy(Recipe(task="classification", noise=1.5))
    expected = log_loss(toy.validation.y, toy.truth[toy.validation.cells])
    assert toy.loss_of_truth(toy.validation) == pytest.approx(expected)


def test_the_papers_tables():
    nan = np.nan
    ratings = [[5, 3, 1, nan], [nan, nan, 4, 5], [1, nan, 5, nan]]
    np.testing.assert_array_equal(make_toy(Recipe("films")).truth.reshape(3, 4), ratings)
    clicks = make_toy(Recipe("clicks", "classification", hidden=(0,)))
    np.testing.assert_allclose(clicks.truth, [0.8, 0.1, 0, 0.15, 0.9, 0.1, 0.85, nan, 0.9])
    assert (len(clicks.validation.y), clicks.validation.y.sum()) == (100, 80)
    assert np.flatnonzero(clicks.held_out).tolist() == [0, 7]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_pictures_agree_with_the_definition_and_with_scikit_learn(kind, task):
    run = record(experiment(Recipe(task=task), kind=kind))
    toy, metric = run.toy, log_loss if task == "classification" else root_mean_squared_error
    scores = np.array([run.equation.score(x) for x in toy.grid.X[::23].toarray()])
    expected = expit(scores) if task == "classification" else scores
    np.testing.assert_allclose(run.predictions[-1, ::23], expected, atol=1e-5)
    for rows, losses in [(toy.train, run.train_loss), (toy.validation, run.validation_loss)]:
        for snapshot in (0, 3, -1):
            predicted = run.predictions[snapshot, rows.cells].astype(float)
            assert losses[snapshot] == pytest.approx(metric(rows.y, predicted), abs=1e-5)


@pytest.mark.parametrize("kind", ["FM", "FFM"])
def test_dot_products_on_screen_are_the_pair_weights(kind):
    run = record(experiment(Recipe(noise=3.0), kind=kind))  # noisy enough to be rescaled
    assert run.y_scale > 2
    *arrows, stems = run.views
    assert len(arrows) == (3 if kind == "FFM" else 1)
    for view in arrows:
        first, last = view.features[[0, -1], 0]
        shown = view.places[-1, 0] @ view.places[-1, -1]
        assert shown == pytest.approx(run.equation.pair_weight(first, last), abs=1e-5)
    np.testing.assert_allclose(stems.places[-1, :, 0], run.equation.w, atol=1e-5)


def test_poly2_shows_each_pair_under_its_own_name():
    run = record(experiment(kind="Poly2"))
    pairs = run.views[0]
    expected = [run.equation.pair_weight(i, j) for i, j in pairs.features]
    np.testing.assert_allclose(pairs.places[-1, :, 0], expected, atol=1e-6)


def test_a_vector_that_stands_still_stands_still_on_screen():
    vectors = np.random.default_rng(0).standard_normal((6, 10, 5))
    vectors[:, 0] = vectors[0, 0]
    places, share = flattened(vectors)
    assert np.ptp(places[:, 0], axis=0).max() < 1e-12
    energies = np.linalg.eigvalsh(vectors[-1].T @ vectors[-1])
    assert share == pytest.approx(energies[-2:].sum() / energies.sum())
    assert share == pytest.approx(np.sum(places[-1] ** 2) / np.sum(vectors[-1] ** 2))


def test_training_on_keeps_the_past():
    short, long = (record(experiment(Recipe(rows=50), n_epochs=n)) for n in (100, 300))
    assert np.array_equal(short.predictions, long.predictions[:101])
    assert long.epochs[-1] == 300 and len(long.epochs) < 150


def test_the_epoch_that_diverges_is_shown_row_by_row():
    for seed in range(20):
        run = record(experiment(solver="sgd", learning_rate=1.0, seed=seed))
        assert run.diverged_in - 1 < run.epochs[-1] < run.diverged_in
        assert np.isfinite(run.predictions).all() and run.train_loss[-1] > 10 * run.train_loss[0]
        assert np.diff(run.epochs)[-1] == pytest.approx(1 / 300)
        moved = np.diff(run.views[0].places[-2:], axis=0).any(axis=2)
        assert moved.sum() == 3  # one user, one item and one context


SCRIPTS = [
    *(experiment(Recipe(task=task), kind=kind, l2=0.01) for kind in KINDS for task in TASKS),
    experiment(Recipe(rows=50, sparsity=0.9, rank=4, world=2), kind="FFM", n_factors=8),
    experiment(Recipe(noise=1.5, field_dependence=1.0), solver="sgd", learning_rate=0.02),
    experiment(Recipe("films"), init_scale=0.0),
    experiment(Recipe("films", "classification", hidden=tuple(known_cells("films")[1:3]))),
    experiment(Recipe("clicks", "regression", hidden=(8,)), n_epochs=120),
]


@pytest.mark.parametrize("chosen", SCRIPTS)
def test_the_copied_script_prints_the_runs_numbers(chosen, capsys):
    exec(as_python(chosen), {})
    printed = dict(line.split() for line in capsys.readouterr().out.splitlines())
    run = record(chosen)
    shown = {"training": run.train_loss[-1], "validation": run.validation_loss[-1]}
    assert printed == {rows: f"{loss:.3f}" for rows, loss in shown.items() if np.isfinite(loss)}


def test_the_copied_script_diverges_where_the_run_did():
    wild = replace(experiment(solver="sgd", learning_rate=0.3), n_epochs=100)
    epoch = record(wild).diverged_in
    with pytest.raises(DivergenceError, match=f"epoch {epoch}:"):
        exec(as_python(wild, epoch), {})
