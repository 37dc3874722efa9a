"""What the lesson on one training step claims."""

import numpy as np
import pytest

from fm_core.lessons import starts
from fm_core.lessons.one_step import Example, parameters, repeat, starting_model, take_step
from fm_core.models.definitions import FM

SEEDS = range(20)
every_loss = pytest.mark.parametrize("loss", ["squared", "logistic", "pairwise"])


def random_case(loss, seed):
    random = np.random.default_rng(seed)
    model = FM(random.normal(), random.normal(size=7), random.normal(size=(7, 2)))
    user, (film, rival) = int(random.integers(3)), (3 + random.permutation(4)[:2]).tolist()
    y = int(random.integers(1, 6) if loss == "squared" else random.integers(2))
    return model, Example(loss, user, film, y, rival if loss == "pairwise" else None)


def textbook_loss(numbers, example, l2):
    w0, w, V = numbers[0], numbers[1:8], numbers[8:].reshape(7, 2)
    user, *films = active = example.active
    score, *rival = (w0 + w[user] + w[film] + V[user] @ V[film] for film in films)
    penalty = l2 / 2 * ((w[active] ** 2).sum() + (V[active] ** 2).sum())
    if example.loss == "squared":
        return (score - example.y) ** 2 / 2 + penalty
    if example.loss == "logistic":
        return np.log1p(np.exp(-score if example.y else score)) + penalty
    return np.log1p(np.exp(rival[0] - score))


@every_loss
def test_the_step_goes_down_the_textbook_loss(loss):
    for seed in SEEDS:
        model, example = random_case(loss, seed)
        l2, numbers = 0.3 * (seed % 2), parameters(model)
        slopes = [
            (textbook_loss(numbers + h, example, l2) - textbook_loss(numbers - h, example, l2))
            / 2e-5
            for h in 1e-5 * np.eye(len(numbers))
        ]
        step = take_step(model, example, 0.1, l2)
        np.testing.assert_allclose(parameters(step.gradient), slopes, atol=1e-4)
        assert step.losses[0] == pytest.approx(textbook_loss(numbers, example, 0))


@every_loss
def test_only_active_features_move(loss):
    for seed in SEEDS:
        model, example = random_case(loss, seed)
        step = take_step(model, example, 0.5, 0.2)
        moved = np.abs(step.after.V - model.V).max(axis=1) > 1e-6
        assert np.flatnonzero(moved).tolist() == sorted(example.active)
        # The pairwise step moves three vectors and two weights: w₀ and the user's cancel.
        assert step.n_moved == (8 if loss == "pairwise" else 7)


@every_loss
def test_a_short_step_lowers_the_loss(loss):
    for seed in SEEDS:
        step = take_step(*random_case(loss, seed), 0.01, 0)
        assert step.losses[1] < step.losses[0] and not step.overshot


def test_a_long_step_overshoots_and_repeating_it_ends_before_the_numbers_overflow():
    steps = repeat(starting_model("squared"), Example("squared", 0, 3, 5), 1.0, 0, 10)
    assert steps[0].overshot and len(steps) < 10
    assert np.isfinite(steps[-1].losses).all()


@every_loss
def test_zero_vectors_stay_while_the_weights_learn(loss):
    for seed in SEEDS:
        model, example = random_case(loss, seed)
        last = repeat(FM(model.w0, model.w, 0 * model.V), example, 0.1, 0.1, 3)[-1].after
        assert not last.V.any() and not np.allclose(last.w, model.w)


def test_from_zero_an_fm_is_linear_and_from_a_smaller_start_it_stays_so_longer():
    for seed in SEEDS:
        linear = np.array(starts.run_on_ratings("Linear", 0, seed).rmse)
        zero, tiny, usual = (starts.run_on_ratings("FM", s, seed) for s in (0, 0.001, 0.1))
        assert zero.longest_vector == 0
        np.testing.assert_allclose(zero.rmse, linear, atol=1e-5)
        assert usual.rmse[-1] < 0.1 * linear[-1]
        assert np.sum(tiny.rmse > linear / 2) > np.sum(usual.rmse > linear / 2)


def test_without_vectors_the_logistic_loss_gives_logistic_regression():
    for seed in SEEDS:
        chances = starts.beside_logistic_regression(seed)
        np.testing.assert_allclose(chances.ours, chances.theirs, atol=0.005)
