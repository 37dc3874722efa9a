"""The kernels against the papers' definitions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix

from fm_core.models.definitions import FFM, FM, Linear, Poly2
from fm_core.models.kernels import loss_and_slope
from fm_core.models.model import KINDS
from fm_core.models.trainer import Examples, Settings, Trainer, model_from, one_step


def random_equation(kind, n, n_fields, k, rng):
    linear = rng.normal(), rng.normal(size=n)
    if kind == "Linear":
        return Linear(*linear)
    if kind == "Poly2":
        upper = np.triu(rng.normal(size=(n, n)) * (rng.random((n, n)) < 0.7), 1)
        return Poly2(*linear, upper + upper.T)
    if kind == "FM":
        return FM(*linear, 0.5 * rng.normal(size=(n, k)))
    return FFM(*linear, 0.5 * rng.normal(size=(n, n_fields, k)), rng.integers(n_fields, size=n))


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 12), st.integers(1, 5), st.integers(1, 21), st.integers(0, 2**32))
def test_kernel_equals_definition_for_any_x(kind, n, n_fields, k, seed):
    rng = np.random.default_rng(seed)
    equation = random_equation(kind, n, n_fields, k, rng)
    X = rng.normal(size=(6, n)) * (rng.random((6, n)) < rng.random((6, 1)))
    expected = [equation.score(x) for x in X]
    np.testing.assert_allclose(model_from(equation).scores(csr_matrix(X)), expected, atol=2e-4)


def test_definition_matches_a_score_worked_by_hand():
    V = np.array([[1.0, 2.0], [3.0, -1.0], [9.0, 9.0]])
    terms = FM(0.5, np.array([1.0, -2.0, 7.0]), V).terms(np.array([2.0, 0.5, 0.0]))
    assert terms == {(): 0.5, (0,): 2.0, (1,): -1.0, (0, 1): 1.0}


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_a_step_follows_the_finite_difference_gradient(kind, task, seed):
    rng = np.random.default_rng(seed)
    before = random_equation(kind, 6, 3, 5, rng)
    x, y, rate, l2 = rng.normal(size=6) * [1, 1, 0, 1, 1, 0], 1.0, 0.5, 0.2
    after = one_step(before, x, y, Settings(kind, task, learning_rate=rate, l2=l2, solver="sgd"))

    def loss(name, place, shift):
        values = np.array(getattr(before, name))
        values[place] += shift
        score = replace(before, **{name: values}).score(x)
        return 0.5 * (score - y) ** 2 if task == "regression" else np.logaddexp(0, -score)

    for name in {"w0", "w", "V", "W"} & set(vars(before)):
        old, new = np.array(getattr(before, name)), getattr(after, name)
        new = new.toarray() if name == "W" else np.array(new)
        for place in np.ndindex(old.shape):
            if name == "W" and (place[0] >= place[1] or old[place] == 0):
                continue  # Poly2 has each pair once, and only if training saw it
            is_active = x[list(place if name == "W" else place[:1])].all()
            gradient = (loss(name, place, 1e-6) - loss(name, place, -1e-6)) / 2e-6
            gradient += l2 * old[place] * (is_active and name != "w0")
            assert (old[place] - new[place]) / rate == pytest.approx(gradient, abs=2e-4, rel=1e-4)


def test_adagrad_divides_the_sgd_step_by_the_gradients_size():
    before = random_equation("FM", 3, 1, 4, np.random.default_rng(0))
    x = np.array([1.0, 2.0, -1.0])
    sgd, ada = (
        one_step(before, x, 3, Settings(learning_rate=1, solver=s)) for s in ("sgd", "adagrad")
    )
    for_w, for_v = before.w - sgd.w, before.V - sgd.V
    np.testing.assert_allclose(before.w - ada.w, for_w / np.sqrt(1 + for_w**2), atol=1e-5)
    size = np.sqrt(1 + (for_v**2).mean(axis=1, keepdims=True))
    np.testing.assert_allclose(before.V - ada.V, for_v / size, atol=1e-5)


@pytest.mark.parametrize(("kind", "k"), [("FM", 16), ("FFM", 5)])
def test_kernels_compiled_for_one_size_equal_those_for_any(kind, k, monkeypatch):
    rng = np.random.default_rng(k)
    X = csr_matrix(rng.normal(size=(60, 9)) * (rng.random((60, 9)) < 0.5))
    rows, fields = Examples(X, rng.normal(size=60)), np.arange(9) % 3

    def scores(expected_k):
        trainer = Trainer(Settings(kind, n_factors=k, l2=0.01), rows, fields, seed=0)
        assert len(trainer._scratch.k) == expected_k
        trainer.run_epoch()
        return trainer.model.scores(X)

    for_any_size = scores(expected_k=0)
    monkeypatch.setattr("fm_core.models.model.TAILORED_FROM", 0)
    np.testing.assert_allclose(scores(expected_k=k), for_any_size, atol=1e-5)


@pytest.mark.parametrize(("score", "y", "expected"), [(-800, 1, (800, -1)), (800, 0, (800, 1))])
def test_an_extreme_score_has_a_finite_loss_and_gradient(score, y, expected):
    assert loss_and_slope(float(score), float(y), True) == expected
