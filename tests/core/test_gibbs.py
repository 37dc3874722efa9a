import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.metrics import root_mean_squared_error

import fm_core as fm
from fm_core.data.datasets import held_out, movielens_ratings
from fm_core.data.planted import plant
from fm_core.models.definitions import FM
from fm_core.models.gibbs import Sampler, draw_features
from fm_core.models.trainer import Examples, Settings


def planted(task, seed, n_rows=3000, noise=0.3):
    rng = np.random.default_rng(seed)
    world = plant((25, 25, 4), rng, task=task)
    codes = world.draw_codes(n_rows, rng)
    return world.table(codes), world.draw_targets(codes, noise, rng), world.scores(codes)


def test_repeated_draws_follow_the_exact_posterior_of_bayesian_linear_regression():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(-1, 1, (30, 3)), rng.normal(size=30)
    X /= abs(X).max(axis=0)
    sampler = Sampler(Settings(n_factors=0), Examples(csr_matrix(X), y), None, 0)
    theta, error = sampler.theta, (-y).astype(np.float32)
    mean, precision = np.full((3, 1), 0.5, np.float32), np.full((3, 1), 4, np.float32)
    trust, draws = np.full(30, 2, np.float32), []
    for noise in rng.standard_normal((8000, 3, 1), np.float32):
        rest = sampler.columns, trust, error, sampler.sums, sampler.scratch
        draw_features(theta, mean, precision, noise, *rest)
        draws.append(theta[:, 0].copy())
    covariance = np.linalg.inv(4 * X.T @ X + 4 * np.eye(3))
    np.testing.assert_allclose(np.mean(draws, 0), covariance @ (4 * X.T @ y + 2), atol=0.01)
    np.testing.assert_allclose(np.cov(np.transpose(draws)), covariance, atol=0.002)


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_running_errors_and_the_centred_draw_agree_with_the_definition(task):
    table, y, _ = planted(task, 0, n_rows=200)
    encoder = fm.TableEncoder({"t": "scaled"})
    X = encoder.fit_transform(table.assign(t=np.random.default_rng(0).normal(size=200)))
    sampler = Sampler(Settings(task=task, n_factors=3), Examples(X, y), encoder.fields_, 0)
    for _ in range(20):
        sampler.sweep()
    draw, model = sampler.centred(), sampler.model
    equation = FM(draw.w0, draw.w, draw.V[:, 0])
    scores = [equation.score(x / model.x_scale) for x in X.toarray()]
    assert abs(sampler.means[:3]).min() > 0
    np.testing.assert_allclose(
        sampler.scores(), model.y_offset + model.y_scale * np.array(scores), atol=1e-3
    )


@pytest.mark.parametrize("seed", range(3))
def test_regression_recovers_the_truth_and_its_intervals_cover(seed):
    table, y, truth = planted("regression", seed)
    model = fm.FMRegressor(solver="gibbs", n_epochs=100, random_state=seed)
    model.fit(table[:2000], y[:2000], X_val=table[2000:], y_val=y[2000:])
    mean, spread = model.predict(table[2000:], return_std=True)
    assert root_mean_squared_error(truth[2000:], mean) < 0.15
    assert 0.92 < np.mean(abs(y[2000:] - mean) < 1.96 * spread) < 0.985
    reached = root_mean_squared_error(y[2000:], mean)
    assert model.history_.validation_loss.iloc[-1] == pytest.approx(reached)
    assert model.explain(table.iloc[[0]]).value.sum() == pytest.approx(
        model.raw_score(table[:1])[0], abs=1e-5
    )
    stranger = pd.DataFrame({"A": ["new"], "B": ["B1"], "C": ["C1"]})
    assert model.predict(stranger, return_std=True)[1][0] > 1.2 * np.median(spread)


@pytest.mark.parametrize("seed", range(3))
def test_classification_recovers_the_true_chances(seed):
    table, y, truth = planted("classification", seed, n_rows=5000, noise=0)
    model = fm.FMClassifier(solver="gibbs", n_epochs=100, random_state=seed)
    chances, spread = model.fit(table[:4000], y[:4000]).predict_proba(table[4000:], True)
    errors = abs(chances[:, 1] - expit(truth[4000:]))
    assert errors.mean() < 0.08
    assert np.mean(errors < 2.5 * spread) > 0.9


def test_it_matches_the_figure_measured_for_myfm_on_movielens():
    data = movielens_ratings()
    test = held_out(len(data.y), 0.2, seed=0)
    model = fm.FMRegressor(solver="gibbs", n_factors=10, n_epochs=100, random_state=0)
    model.fit(data.table[~test], data.y[~test])
    assert root_mean_squared_error(data.y[test], model.predict(data.table[test])) < 0.867 + 0.002


def test_what_gibbs_cannot_do_is_refused():
    table, y, _ = planted("classification", 0, n_rows=50)
    with pytest.raises(fm.DataError, match="FM only"):
        fm.FFMClassifier(solver="gibbs").fit(table, y)
    with pytest.raises(fm.DataError, match="all rows at once"):
        fm.FMClassifier(solver="gibbs").partial_fit(table, y)
    with pytest.raises(fm.DataError, match="no sample weights"):
        fm.FMClassifier(solver="gibbs").fit(table, y, 1 + y)
    with pytest.raises(fm.DataError, match="Only solver='gibbs'"):
        fm.FMClassifier().fit(table, y).predict_proba(table, return_std=True)
