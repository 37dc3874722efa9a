import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

import fm_core as fm
from fm_core.data.datasets import held_out, insteval_ratings, movielens_ratings
from fm_core.data.planted import plant
from fm_core.models.estimators import ESTIMATORS

every_estimator = pytest.mark.parametrize("Estimator", ESTIMATORS.values())


def planted(task="regression", n_rows=400, sizes=(8, 8, 3), seed=0, noise=0.1, **world):
    rng = np.random.default_rng(seed)
    truth = plant(sizes, rng, task=task, **world)
    codes = truth.draw_codes(n_rows, rng)
    return truth.table(codes), truth.draw_targets(codes, noise, rng), truth.scores(codes)


@every_estimator
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(Estimator):
    reason = "shuffled steps on weighted and on repeated rows differ, as in SGDRegressor"
    expected = {f"check_sample_weight_equivalence_on_{k}_data": reason for k in ("dense", "sparse")}
    # Two checks want a DataFrame to equal its matrix, which is what the role "number" means.
    model = Estimator(n_epochs=30, roles="number")
    results = check_estimator(model, expected_failed_checks=expected, on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_pipeline_and_grid_search_find_the_planted_rank():
    table, y, _ = planted(n_rows=900, rank=3)
    pipeline = make_pipeline(OneHotEncoder(), fm.FMRegressor(l2=0.001, random_state=0))
    search = GridSearchCV(pipeline, {"fmregressor__n_factors": [1, 3]}, cv=2).fit(table, y)
    assert search.best_params_ == {"fmregressor__n_factors": 3}
    direct = GridSearchCV(fm.FFMClassifier(random_state=0), {"l2": [0.001, 5]}, cv=2)
    assert direct.fit(table, y > 0).best_params_ == {"l2": 0.001}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("Estimator", "dependence"), [(fm.FMRegressor, 0), (fm.FFMRegressor, 1)])
def test_defaults_recover_a_planted_model(Estimator, dependence, seed):
    table, y, truth = planted(
        n_rows=4000, sizes=(20, 20, 8), seed=seed, field_dependence=dependence
    )
    model = Estimator(random_state=seed).fit(table[:3000], y[:3000])
    assert root_mean_squared_error(truth[3000:], model.raw_score(table[3000:])) < 0.15 * truth.std()


@every_estimator
@pytest.mark.parametrize("solver", ["sgd", "adagrad"])
def test_five_and_five_epochs_equal_ten(Estimator, solver):
    table, y, _ = planted(Estimator.task)
    same = {"early_stopping": False, "random_state": 3, "solver": solver}
    whole = Estimator(n_epochs=10, **same).fit(table, y)
    halves = pickle.loads(pickle.dumps(Estimator(n_epochs=5, **same).fit(table, y)))
    halves.partial_fit(table, y, n_epochs=5)
    np.testing.assert_array_equal(whole.raw_score(table), halves.raw_score(table))
    pd.testing.assert_frame_equal(whole.history_, halves.history_)


@every_estimator
def test_the_seed_decides_the_model(Estimator):
    table, y, _ = planted(Estimator.task)
    a, b, c = (Estimator(random_state=s).fit(table, y).raw_score(table) for s in (1, 1, 2))
    np.testing.assert_array_equal(a, b)
    assert not np.array_equal(a, c)


def test_ffm_with_one_field_is_fm():
    table, y, _ = planted()
    X, same = fm.TableEncoder().fit_transform(table), {"n_factors": 3, "random_state": 0}
    ffm = fm.FFMRegressor(**same).fit(X, y, fields=["all"] * X.shape[1])
    np.testing.assert_array_equal(ffm.predict(X), fm.FMRegressor(**same).fit(X, y).predict(X))


def test_the_espn_nike_male_terms_are_those_of_the_paper():
    table = pd.DataFrame({"P": ["ESPN", "NBC"], "A": ["Nike", "Gucci"], "G": ["Male", "Female"]})
    linear = ["w0", "w[P=ESPN]", "w[A=Nike]", "w[G=Male]"]
    plain, aware = (E().fit(table, [1, 0]) for E in (fm.FMClassifier, fm.FFMClassifier))
    assert plain.explain(table.iloc[[0]]).term.tolist() == linear + [
        "v[P=ESPN]·v[A=Nike]",
        "v[P=ESPN]·v[G=Male]",
        "v[A=Nike]·v[G=Male]",
    ]
    terms = aware.explain(table.iloc[0])
    assert terms.term.tolist() == linear + [
        "v[P=ESPN, A]·v[A=Nike, P]",
        "v[P=ESPN, G]·v[G=Male, P]",
        "v[A=Nike, G]·v[G=Male, A]",
    ]
    V, (espn, nike, male), (P, A, G) = aware.equation().V, (0, 2, 4), range(3)
    by_hand = [V[espn, A] @ V[nike, P], V[espn, G] @ V[male, P], V[nike, G] @ V[male, A]]
    np.testing.assert_allclose(terms.value[4:], by_hand)


@every_estimator
def test_explained_terms_sum_to_the_raw_score_in_any_units(Estimator):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4)) * [1, 1e4, 1e-3, 7] * (rng.random((80, 4)) < 0.8)
    y = 5e6 + 1e4 * X[:, 0] * X[:, 3]
    model = Estimator(random_state=0).fit(X, y if Estimator.task == "regression" else y > 5e6)
    sums = [model.explain(X[[r]]).value.sum() for r in range(10)]
    np.testing.assert_allclose(sums, model.raw_score(X[:10]), rtol=1e-6, atol=1e-5)
    assert model.equation().score(X[0]) == pytest.approx(sums[0])


def test_the_targets_units_do_not_matter():
    table, y, _ = planted()
    small, large = (fm.FMRegressor(random_state=0).fit(table, y * s + s) for s in (1e-4, 1e9))
    np.testing.assert_allclose(small.predict(table) / 1e-4, large.predict(table) / 1e9, atol=1e-3)


def test_weights_count_as_repeats_and_zero_weights_as_absent():
    table, y = pd.DataFrame({"ad": ["a", "a", "a"]}), [0.0, 1.0, 100.0]
    model = fm.LinearRegressor(random_state=0).fit(table, y, sample_weight=[1000, 3000, 0])
    assert model.predict(table)[0] == pytest.approx(0.75, abs=0.03)


def test_early_stopping_goes_back_to_the_best_epoch():
    table, y, _ = planted("classification", sizes=(15, 15, 5), n_rows=600)
    model = fm.FFMClassifier(l2=0, random_state=0)
    history = model.fit(table[:300], y[:300], X_val=table[300:], y_val=y[300:]).history_
    assert model.n_epochs_ == history.epoch[history.validation_loss.idxmin()] < len(history) < 100
    reached = log_loss(y[300:], model.predict_proba(table[300:]))
    assert reached == pytest.approx(history.validation_loss.min())


def test_divergence_names_the_epoch_and_leaves_no_model():
    table, y, _ = planted()
    model = fm.FMRegressor(random_state=0).fit(table, y)
    with pytest.raises(fm.DivergenceError, match="epoch 1.*Lower the learning rate"):
        model.set_params(solver="sgd", learning_rate=50).fit(table, y)
    with pytest.raises(ValueError, match="not fitted"):
        model.predict(table)


def test_a_model_too_big_is_refused():
    X = csr_matrix(([1.0, 2.0], [0, 1], [0, 1, 2]), shape=(2, 2_000_000))
    with pytest.raises(fm.DataError, match="GB.*Lower n_factors"):
        fm.FMRegressor(n_factors=100_000).fit(X, [0, 1])


def test_a_repeated_index_is_merged_and_a_row_of_zeros_trains():
    repeated = csr_matrix(([1.0, 1.0, 1.0, 1.0], [1, 0, 1, 2], [0, 3, 3, 4]), shape=(3, 3))
    merged = np.array([[1.0, 2, 0], [0, 0, 0], [0, 0, 1]])
    a, b = (fm.FMRegressor(random_state=0).fit(X, [1, 2, 3]).predict(X) for X in (repeated, merged))
    np.testing.assert_array_equal(a, b)
    assert repeated.nnz == 4


def test_unseen_categories_and_pairs_predict_from_the_rest():
    table = pd.DataFrame({"user": ["a", "a", "b"], "film": ["x", "y", "x"]})
    model = fm.FMRegressor(random_state=0).fit(table, [5, 1, 4])
    stranger = pd.DataFrame({"film": ["y"], "user": ["nobody"]})
    assert model.explain(stranger).term.tolist() == ["w0", "w[film=y]"]
    poly2 = fm.Poly2Regressor(random_state=0).fit(table, [5, 1, 4])
    new_pair = pd.DataFrame({"user": ["b"], "film": ["y"]})
    assert poly2.explain(new_pair).value.iloc[-1] == 0
    known = poly2.explain(table.iloc[[0]]).value.iloc[-1]
    assert poly2.partial_fit(new_pair, [5]).explain(new_pair).value.iloc[-1] > 0
    assert poly2.explain(table.iloc[[0]]).value.iloc[-1] == known


def test_a_rating_stays_within_the_training_range():
    X = np.linspace(0, 1, 50)[:, None]
    model = fm.LinearRegressor(random_state=0).fit(X, 1 + 4 * X[:, 0])
    assert model.predict([[-9], [9]]).tolist() == [1, 5]
    assert model.raw_score([[9]])[0] > 5


TABLE = pd.DataFrame({"site": ["a", "b", "c"]})


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (
            lambda: fm.FMClassifier().fit(TABLE, pd.Series([0] * 3, name="clicked")),
            "'clicked'.*one",
        ),
        (lambda: fm.FMClassifier().fit(TABLE, ["x", "y", "z"]), "Only binary"),
        (lambda: fm.FMClassifier().fit(TABLE, ["x", None, "z"]), "empty.*row 2"),
        (lambda: fm.FMRegressor().fit(TABLE, [1, "five", 2]), "'five' in row 2"),
        (lambda: fm.FMRegressor().fit(TABLE, [1, 2]), "3 rows but y has 2"),
        (lambda: fm.FMRegressor().fit(TABLE[:0], []), "no rows"),
        (lambda: fm.FMRegressor().fit(TABLE, [1, 2, 3], [1, -1, 1]), "negative"),
        (lambda: fm.FMRegressor(n_factors=0).fit(TABLE, [1, 2, 3]), "n_factors"),
        (lambda: fm.FMRegressor().fit(TABLE, [1, 2, 3]).explain(TABLE), "one row"),
        (lambda: fm.FMRegressor().fit(TABLE, [1, 2, 3]).predict(np.eye(3)), "Expected a table"),
        (lambda: fm.FFMRegressor().fit(np.eye(3), [1, 2, 3]), "fields="),
        (lambda: fm.FFMRegressor().fit(np.eye(3), [1, 2, 3], fields=[0]), "each of X's 3"),
    ],
)
def test_refusals_name_the_cause(attempt, message):
    with pytest.raises(fm.DataError, match=message):
        attempt()


@pytest.mark.parametrize(("load", "share"), [(movielens_ratings, 1), (insteval_ratings, 1.005)])
def test_defaults_hold_their_own_against_tuned_ridge(load, share):
    data = load()
    test = held_out(len(data.y), 0.2, seed=0)

    def error(model):
        model.fit(data.table[~test], data.y[~test])
        return root_mean_squared_error(data.y[test], model.predict(data.table[test]))

    one_hot = OneHotEncoder(handle_unknown="ignore")
    ridge = min(error(make_pipeline(one_hot, Ridge(alpha))) for alpha in (3, 10))
    assert max(error(fm.FMRegressor(random_state=seed)) for seed in range(2)) < share * ridge
