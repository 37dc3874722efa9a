import datetime as dt
import io
import runpy
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_svmlight_file
from sklearn.metrics import log_loss, root_mean_squared_error

from fm_core import DataError, TableEncoder, limits
from fm_core.data.roles import ROLES
from fm_core.workbench import exports, guessing
from fm_core.workbench.contest import ENTRANTS, run_contest
from fm_core.workbench.interactions import row_terms
from fm_core.workbench.leaderboard import BEHIND, UNSURE, compare
from fm_core.workbench.leaks import find_leaks
from fm_core.workbench.problem import as_dataset, make_problem
from fm_core.workbench.ranking import make_likes, run_ranking_contest, top_items
from fm_core.workbench.recipe import Origin, Recipe, script
from fm_core.workbench.sources import EXAMPLES, read_data
from fm_core.workbench.spellings import look_alikes
from tests.core import awkward_files as files
from tests.core.awkward_files import purchases, shop


def read(content, like=None):
    return read_data(io.BytesIO(content), like)


def silent(*_):
    pass


def contest_on(data, task, target="label", names=("FM",), **options):
    return run_contest(make_problem(data, task, target, **options), list(names), 0, silent)


@pytest.fixture(scope="module")
def sales():
    return contest_on(shop(600), "regression", "sales", ENTRANTS)


@pytest.mark.parametrize("name", files.TABLES)
def test_awkward_tables_are_read_and_their_target_is_guessed(name):
    content, rows, target = files.TABLES[name]
    table = read(content)
    assert (table.to_numpy().tolist(), guessing.guess_target(table)) == (rows, target)


def test_big_numbers_train_and_an_empty_cell_is_missing():
    contest = contest_on(read(files.BIG_NUMBERS), "classification", "clicked", ENTRANTS)
    assert set(contest.entries) == set(ENTRANTS)
    for entry in contest.entries.values():
        assert ((entry.predicted > 0) & (entry.predicted < 1)).all()
        assert "visits=(missing)" in entry.model.encoder_.feature_names_


def test_a_huge_index_trains_in_kilobytes(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", 20_000)
    contest = contest_on(read(files.HUGE_INDEX), "classification", names=["FFM"])
    assert contest.entries["FFM"].model.equation().V.shape[:2] == (4, 2)


def test_a_model_that_cannot_run_is_listed_with_its_reason():
    data = read(files.REPEATS)
    assert data.X[0].toarray().tolist() == [[1, 1, 0, 2, 0]]
    contest = contest_on(data, "classification", names=["FM", "FFM"])
    assert list(contest.entries) == ["FM"] and "no fields" in contest.absent["FFM"]
    with pytest.raises(DataError, match="no fields"):
        contest_on(data, "classification", names=["FFM"])


def test_a_grid_is_recognised_and_a_table_with_gaps_is_not():
    grid = read(files.GRID)
    assert guessing.looks_like_grid(grid)
    assert guessing.grid_to_long(grid).to_numpy().tolist() == [
        *(["ann", "Up", 4], ["ann", "Jaws", 2], ["bo", "Big", 5], ["cy", "Up", 3], ["cy", "Big", 1])
    ]
    assert not guessing.looks_like_grid(read(b"id,age,rating\na,,4\nb,30,\nc,41,2\n"))


def test_a_test_file_is_read_like_the_training_file():
    train = read(b"zip,age,rich\n0123,30,no\nAB1,40,yes\n77,50,no\n")
    test = read(b"77, 35, yes.\n77, 45, No\n", like=train)
    assert test["zip"].tolist() == ["77", "77"]
    assert make_problem(train, "classification", "rich", test_data=test).test.y.tolist() == [1, 0]


@pytest.mark.parametrize("blank", [{}, {"sales": np.nan}])
def test_a_test_file_without_a_target_gets_predictions(blank):
    new = shop(7, seed=1).drop(columns="sales").assign(**blank)
    contest = contest_on(shop(50), "regression", "sales", ["Linear"], test_data=new)
    model = contest.entries["Linear"].model
    table = exports.prediction_table(model, contest.problem)
    assert list(table) == ["row", "predicted", "drink", "region", "till"]
    np.testing.assert_array_equal(table["predicted"], model.predict(new))


WARM = pd.DataFrame({"t": [*map(str, range(30)), "warm"], "y": [0, 1] * 15 + [0]})


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (
            lambda: make_problem(read(files.ONE_CLASS), "classification", "clicked"),
            "only one value",
        ),
        (lambda: make_problem(WARM, "regression", "y", roles={"t": "binned"}), "row 31: 'warm'"),
        (lambda: make_problem(WARM, "regression", "t"), "Row 31 has 'warm'"),
        (
            lambda: make_problem(WARM, "regression", "y", test_data=WARM[["y"]].assign(u=1)),
            "test file: There is no column 't'",
        ),
        (
            lambda: make_problem(WARM, "classification", "y", test_data=WARM.assign(y=2)),
            "test file: 'y' holds '2'",
        ),
        (lambda: make_problem(WARM, "classification", "y", positive=["0", "1"]), "not all"),
        (lambda: make_problem(WARM, "regression", "y", test_share=20), "between 0 and 1"),
        (lambda: read(files.REPEATS, like=WARM), "one format"),
        (lambda: read(files.GRID, like=read(files.REPEATS)), "one format"),
        (lambda: make_likes(WARM, "t", "y"), "Add rows"),
    ],
)
def test_refusals_name_the_place_in_the_file(attempt, message):
    with pytest.raises(DataError, match=message):
        attempt()


def test_a_small_split_always_holds_rows_out_and_trains_on_both_classes():
    table = pd.DataFrame({"x": list("ab") * 6, "y": [1] + [0] * 11})
    for seed in range(60):
        problem = make_problem(table, "classification", "y", test_share=0.05, seed=seed)
        assert sorted([*problem.train.numbers, *problem.test.numbers]) == list(range(1, 13))
        assert len(problem.test.y) and set(problem.train.y) == {0, 1}


ODD_COLUMNS = [
    [[1, 2], [], None],
    [{"a": [1]}, None, {"a": []}],
    [[["a"]], [["b"]], None],
    [b"\xff", b"", None],
    [dt.time(1), dt.time(2), None],
    pd.to_datetime(["2024-01-31", None, "1700-02-01"], utc=True),
    pd.to_timedelta([1, None, 3], unit="D"),
    pd.array([True, None, False]),
    [1e30, -1e30, np.nan],
    ["a|b", "", None],
]


@pytest.mark.parametrize("values", ODD_COLUMNS, ids=lambda values: str(values[0])[:12])
def test_any_role_for_any_column_gives_finite_rows_or_a_data_error(values):
    for role in [None, *ROLES]:
        with suppress(DataError):
            X = TableEncoder(role).fit_transform(pd.DataFrame({"x": values}))
            assert X.shape[0] == 3 and np.isfinite(X.data).all()


def test_scores_agree_with_scikit_learn(sales):
    for name, entry in sales.entries.items():
        rmse = root_mean_squared_error(sales.problem.test.y, entry.predicted)
        assert sales.board.at[name, "score"] == pytest.approx(rmse)
    clicks = contest_on(EXAMPLES["Titanic"](), "classification", "survived", ["Linear"])
    loss = log_loss(clicks.problem.test.y, clicks.entries["Linear"].predicted)
    assert clicks.board.at["Linear", "score"] == pytest.approx(loss)
    assert clicks.board.at["Baseline", "verdict"] == BEHIND


def test_the_verdict_is_a_paired_t_test_and_four_times_the_cases_halve_a_whisker():
    ratios = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        a, b = rng.normal(0, 5, 800) + rng.normal([[0.1], [0]], 1, (2, 800))
        board = compare({"a": a, "b": b})
        assert (board["verdict"] == BEHIND).any() == (stats.ttest_rel(a, b).pvalue < 0.05)
        ratios.append(board["gap ±"].max() / compare({"a": a[:200], "b": b[:200]})["gap ±"].max())
    assert np.mean(ratios) == pytest.approx(0.5, abs=0.04)
    assert set(compare({"a": a[:29], "b": a[:29] + 9})["verdict"]) == {UNSURE}


def test_the_planted_pair_comes_first_and_single_effects_do_not():
    for seed in range(20):
        contest = contest_on(shop(500, seed), "regression", "sales")
        top = contest.entries["FM"].interactions.iloc[0]
        assert (top["first"], top["second"]) == ("drink=tea", "region=north")
        # An additive model takes up all but (1 − 1/4)² of the pair's 2.
        assert top["effect"] == pytest.approx(2 * 0.75**2, abs=0.45)


@pytest.mark.parametrize("name", ENTRANTS)
def test_a_rows_terms_are_those_that_explain_gives(sales, name):
    model = sales.entries[name].model
    terms = row_terms(model, sales.problem, 3)
    explained = model.explain(sales.problem.test.X.iloc[[3]])["value"]
    listed = [terms.w0, *(value for _, value in terms.largest)]
    np.testing.assert_allclose(sorted(listed), sorted(explained[explained != 0]), atol=1e-6)
    assert terms.score == pytest.approx(explained.sum(), abs=1e-4)


def test_a_row_of_unseen_values_is_explained_by_the_bias():
    strangers = shop(3).assign(drink="x", region="y", till="z")
    contest = contest_on(shop(30), "regression", "sales", ENTRANTS, test_data=strangers)
    for entry in contest.entries.values():
        terms = row_terms(entry.model, contest.problem, 0)
        assert (terms.largest, terms.score) == ([], pytest.approx(terms.w0, abs=1e-4))


def test_a_leak_is_found_but_not_an_id_or_an_honest_column():
    for seed in range(20):
        table = shop(200, seed).drop(columns="till")
        table = table.assign(tax=table["sales"] * 0.2, receipt=[f"r{i}" for i in range(200)])
        problem = make_problem(table, "regression", "sales", roles={"receipt": "category"})
        assert list(find_leaks(problem)) == ["tax"]
    cards = EXAMPLES["Credit cards"]()
    for seed in range(20):
        problem = make_problem(cards, "classification", "approved", seed=seed)
        assert list(find_leaks(problem)) == ["card spending"]


def test_look_alike_spellings():
    table = pd.DataFrame({"a": ["Book", "BOOK", "Ｂｏｏｋ", "Book.", "Pen"], "b": list("vwxyz")})
    assert look_alikes(table) == {"a": ["Book", "BOOK", "Ｂｏｏｋ", "Book."]}


@pytest.mark.parametrize("name", ["FM", "Bayesian FM"])
def test_exported_vectors_and_rows_give_the_models_scores(sales, name):
    model = sales.entries[name].model
    archive = zipfile.ZipFile(io.BytesIO(exports.sparse_archive(model, sales.problem)))
    table = exports.vector_table(model, sales.problem)
    X, y = load_svmlight_file(archive.open("test.libsvm"), n_features=len(table), zero_based=True)
    V = table.filter(regex=r"^v\d").to_numpy()
    pairs = ((X @ V) ** 2 - X @ V**2).sum(axis=1) / 2
    scores = model.equation().w0 + X @ table["w"].to_numpy() + pairs
    np.testing.assert_allclose(scores, model.raw_score(sales.problem.test.X), atol=1e-3)
    np.testing.assert_allclose(y, sales.problem.test.y)
    assert read(archive.read("train.libffm")).fields.tolist() == model.encoder_.fields_.tolist()


def test_ffm_vectors_are_listed_by_feature_and_field(sales):
    model = sales.entries["FFM"].model
    table = exports.vector_table(model, sales.problem).set_index(["feature", "towards"])
    tea = model.encoder_.feature_names_.index("drink=tea")
    np.testing.assert_allclose(table.loc["drink=tea", "till"][1:], model.equation().V[tea, 2])


def test_sparse_rows_reach_the_other_pages_unchanged():
    data = read(b"1 0:1:1 1:5:0.5\n0 0:2:1 0:1:1\n1 1:7:1\n")
    dataset = as_dataset("mine", data, "classification", "label", {})
    X = TableEncoder(dataset.roles).fit_transform(dataset.table)
    assert sorted(X.toarray().T.tolist()) == sorted(data.X.toarray().T.tolist())


def test_a_pair_bought_many_times_is_on_one_side_of_the_split():
    for seed in range(20):
        likes = make_likes(purchases(), "customer", "product", seed=seed)
        assert likes.train.merge(likes.test).empty


def repeated(recipe, contest, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "run.py").write_text(script(recipe, contest), encoding="utf-8")
    return runpy.run_path("run.py")["board"]


def test_a_test_file_may_spell_the_names_otherwise():
    train = read(b"zip_code,Rating\n01234,1\n90210,2\n")
    test = read(b"rating,Zip Code\n3,90210\n", like=train)
    assert test.to_dict("list") == {"Rating": [3], "zip_code": ["90210"]}


def test_the_script_repeats_a_run_whatever_the_names(tmp_path, monkeypatch):
    name, target = "it's {x}.csv", '"""\\ é'
    for file, seed in [(name, 0), ("test.csv", 1)]:
        shop(60, seed).rename(columns={"sales": target}).to_csv(tmp_path / file, index=False)
    data, test = read_data(tmp_path / name), read_data(tmp_path / "test.csv")
    choices = {"task": "regression", "target": target, "roles": {"till": "ignore"}, "seed": 3}
    contest = run_contest(make_problem(data, test_data=test, **choices), [*ENTRANTS], 3, silent)
    recipe = Recipe(Origin(name, ("a", "b"), "test.csv"), choices, tuple(ENTRANTS))
    pd.testing.assert_frame_equal(repeated(recipe, contest, tmp_path, monkeypatch), contest.board)


def test_rankers_find_the_tribes_and_their_script_repeats_it(tmp_path, monkeypatch):
    table = purchases()
    table.to_csv(tmp_path / "a.csv", index=False)
    assert guessing.guess_target(table) is None
    choices = {"user": "customer", "item": "product", "seed": 1}
    contest = run_ranking_contest(make_likes(table, **choices), 1, silent)
    assert contest.board.at["Popularity", "verdict"] == BEHIND
    lists = top_items(contest.rankers["FMRanker"], contest.likes)
    assert lists.merge(contest.likes.known).empty and (lists.groupby("user").size() == 10).all()
    board = repeated(Recipe(Origin("a.csv", ("a",)), choices), contest, tmp_path, monkeypatch)
    pd.testing.assert_frame_equal(board, contest.board)
