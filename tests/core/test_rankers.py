"""One contract for every ranker, then what is particular to each engine."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import fm_core as fm
from fm_core.recommending import lightfm_ranker

needs_lightfm = pytest.mark.skipif(not fm.lightfm_available(), reason="LightFM is not installed")
GENRES = ["Action", "Comedy", "Drama"]


def planted(seed=0):
    """Three clubs of users, each fond of one genre. Ids are text, or numbers with gaps."""
    rng = np.random.default_rng(seed)
    films = pd.DataFrame({"genres": [(GENRES[n % 3],) for n in range(60)]}, 10 + 7 * np.arange(60))
    people = pd.DataFrame(
        {"club": [GENRES[n % 3] for n in range(90)]}, [f"u{n}" for n in range(90)]
    )
    likes = [
        (user, item)
        for user, club in people["club"].items()
        for item, genres in films["genres"].items()
        if rng.random() < (0.6 if club in genres else 0.01)
    ]
    return pd.DataFrame(likes, columns=["user", "item"]), films, people


LIKES, FILMS, PEOPLE = planted()
LEARNERS = [
    *(fm.FMRanker(loss=loss, n_factors=8, random_state=0) for loss in fm.FMRanker.losses),
    *(
        pytest.param(fm.LightFMRanker(loss=loss, n_factors=8, random_state=0), marks=needs_lightfm)
        for loss in ("warp", "bpr", "warp-kos")
    ),
]


def name_of(ranker):
    return f"{ranker.engine}-{getattr(ranker, 'loss', '')}"


@pytest.fixture(params=LEARNERS, ids=name_of)
def learner(request):
    return clone(request.param)


@pytest.fixture(params=[*LEARNERS, fm.PopularityRanker()], ids=name_of, scope="module")
def fitted(request):
    return clone(request.param).fit(LIKES, FILMS, PEOPLE)


def genre_share(items, genre):
    return np.mean([genre in genres for genres in FILMS.loc[items, "genres"]])


def all_scores(ranker):
    return ranker.scores(ranker.user_ids_)


def test_a_list_is_the_best_unseen_items_under_their_own_ids(fitted):
    scores = pd.Series(fitted.scores(["u4"])[0], fitted.item_ids_)
    seen = LIKES.query("user == 'u4'")["item"]
    top = fitted.recommend("u4", n=5)
    assert list(top.columns) == ["item", "score"]
    assert top["item"].tolist() == scores.drop(seen).nlargest(5).index.tolist()
    np.testing.assert_array_equal(top["score"], scores[top["item"]])
    assert len(fitted.recommend("u4", n=999)) == len(FILMS) - len(seen)
    assert len(fitted.recommend("u4", n=999, exclude_seen=False)) == len(FILMS)


def test_terms_add_up_to_the_score(fitted):
    for ranker, user in [(fitted, "u4"), (fitted.fold_in("me", [10, 31]), "me")]:
        for item, score in ranker.recommend(user, n=3).itertuples(index=False):
            assert ranker.explain(user, item)["value"].sum() == pytest.approx(score, abs=1e-4)


def test_newcomers_leave_the_original_and_everybody_else_unchanged(fitted):
    before = all_scores(fitted)
    grown = (
        fitted.fold_in("me", [10], disliked=[17])
        .with_new_items(pd.DataFrame({"genres": [("Comedy", "Unheard of")]}, ["new"]))
        .with_new_users(pd.DataFrame({"club": ["Drama"]}, ["guest"]))
        .fold_in("you", [10, "new"])
    )
    np.testing.assert_array_equal(all_scores(fitted), before)
    np.testing.assert_allclose(all_scores(grown)[:-3, :-1], before, atol=1e-5)
    assert set(grown.item_ids_) - set(grown.recommend("me", n=99)["item"]) == {10, 17}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.recommend("nobody"), "no user 'nobody'"),
        (lambda r: r.recommend("u1", n=0), "n is 0"),
        (lambda r: r.explain("u1", 2**32 + 10), "no item 4294967306"),
        (lambda r: r.similar_items("10"), "no item '10'"),
        (lambda r: r.fold_in("u1", [10]), "already has the user"),
        (lambda r: r.fold_in("me", []), "at least one"),
    ],
)
def test_bad_questions_are_refused(fitted, call, message):
    with pytest.raises(fm.DataError, match=message):
        call(fitted)


@pytest.mark.parametrize("seed", range(3))
def test_planted_tastes_are_recovered(learner, seed):
    train, test = fm.split_at_random(planted(seed)[0], random_state=seed)
    learner.set_params(random_state=seed, n_epochs=60).fit(train)
    assert fm.evaluate(learner, test).auc > 0.82
    assert fm.evaluate(fm.PopularityRanker().fit(train), test).auc < 0.6
    assert genre_share(learner.similar_items(10, n=5)["item"], "Action") >= 0.8
    newcomer = learner.fold_in("me", [17, 38, 59, 80])
    assert genre_share(newcomer.recommend("me", n=5)["item"], "Comedy") >= 0.8


def test_features_place_new_items_and_users(learner):
    learner.fit(LIKES, FILMS, PEOPLE)
    grown = learner.with_new_items(pd.DataFrame({"genres": ["Drama"]}, ["new"]))
    assert set(PEOPLE.loc[grown.audience("new")["user"], "club"]) == {"Drama"}
    grown = learner.with_new_users(pd.DataFrame({"club": ["Comedy"]}, ["guest"]))
    assert genre_share(grown.recommend("guest")["item"], "Comedy") == 1


def test_audience_is_each_users_standard_score(learner):
    scores = pd.DataFrame(all_scores(learner.fit(LIKES)), learner.user_ids_, learner.item_ids_)
    expected = (scores[24] - scores.mean(axis=1)) / scores.std(axis=1, ddof=0)
    audience = learner.audience(24, n=99).set_index("user")["score"]
    np.testing.assert_allclose(audience[expected.index], expected, atol=1e-3)


def test_only_the_seed_and_the_set_of_pairs_decide_the_model(learner):
    first = all_scores(learner.set_params(n_epochs=3).fit(LIKES))
    messy = pd.concat([LIKES, LIKES.iloc[:50]]).sample(frac=1, random_state=0).assign(rating=-1)
    np.testing.assert_array_equal(all_scores(learner.fit(messy.astype("category"))), first)
    assert not np.allclose(all_scores(learner.set_params(random_state=1).fit(LIKES)), first)


def test_the_callback_sees_each_epoch_and_can_cancel(learner):
    seen = {}

    def watch(epoch, ranker):
        seen[epoch] = all_scores(ranker)
        if epoch == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learner.fit(LIKES, on_epoch=watch)
    assert list(seen) == [1, 2, 3]
    np.testing.assert_array_equal(all_scores(learner.set_params(n_epochs=2).fit(LIKES)), seen[2])


def test_divergence_names_the_epoch_and_leaves_no_model(learner):
    learner.set_params(n_epochs=2).fit(LIKES)
    with pytest.raises(fm.DivergenceError, match="epoch 1"):
        learner.set_params(learning_rate=1e30, l2=0).fit(LIKES)
    with pytest.raises(ValueError, match="not fitted"):
        learner.recommend("u1")


def test_heavier_likes_rank_higher(learner):
    weights = np.where(LIKES["item"] % 2 == 0, 500, 10)
    if learner.loss == "warp-kos":
        with pytest.raises(fm.DataError, match="takes no weights"):
            learner.fit(LIKES, sample_weight=weights)
        return
    means = all_scores(learner.fit(LIKES, sample_weight=weights)).mean(axis=0)
    heavy = learner.item_ids_ % 2 == 0
    assert np.mean(means[heavy][:, None] > means[~heavy]) > 0.9


def test_three_items_and_names_shared_by_ids_and_features(learner):
    likes = pd.DataFrame({"user": [1, 1, 2, 3], "item": [1995, 1996, 1996, 1997]})
    films = pd.DataFrame({"made": [1995, 1995, 1997]}, [1995, 1996, 1998])
    learner.set_params(normalize_features=True).fit(likes, films)
    assert set(learner.recommend(np.int64(1))["item"]) == {1997, 1998}
    assert set(learner.explain(1, 1995)["item_feature"]) - {""} == {"item=1995", "made=1995"}
    np.testing.assert_allclose(learner.items_.design.X.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"interactions": LIKES.iloc[:0]}, "no likes"),
        ({"interactions": LIKES.rename(columns={"item": "film"})}, "column named 'item'"),
        ({"interactions": pd.DataFrame({"user": [1, None], "item": 1})}, "no user in row 2"),
        ({"interactions": pd.DataFrame({"user": [1, 2], "item": 1})}, "every item"),
        ({"item_features": FILMS.rename(index=str)}, "same ids"),
        ({"item_features": FILMS.reset_index(names="item")}, "set_index"),
        ({"item_features": FILMS.iloc[[0, 0]]}, "twice"),
        ({"sample_weight": np.arange(len(LIKES))}, "row 1 is not a number above zero"),
        ({"sample_weight": [1]}, "one number for each"),
        ({"dislikes": LIKES.iloc[:1]}, "both likes and dislikes"),
    ],
)
def test_bad_data_is_refused(learner, arguments, message):
    with pytest.raises(fm.DataError, match=message):
        learner.fit(**{"interactions": LIKES} | arguments)


@pytest.mark.parametrize(
    "setting", [{"n_factors": 0}, {"n_factors": 10**9}, {"learning_rate": -1}, {"loss": "hinge"}]
)
def test_bad_settings_are_refused(learner, setting):
    with pytest.raises(fm.DataError, match=next(iter(setting))):
        learner.set_params(**setting).fit(LIKES)


def test_folding_in_a_known_history_gives_that_users_scores():
    ranker = fm.FMRanker(n_epochs=5).fit(LIKES, FILMS)
    twin = ranker.fold_in("twin", LIKES.query("user == 'u4'")["item"])
    np.testing.assert_allclose(twin.scores(["twin"]), ranker.scores(["u4"]), atol=1e-5)


@needs_lightfm
def test_scores_are_lightfms_own(monkeypatch):
    import lightfm

    models, fit_partial = [], lightfm.LightFM.fit_partial
    monkeypatch.setattr(
        lightfm.LightFM, "fit_partial", lambda *a, **k: models.append(fit_partial(*a, **k))
    )
    ranker = fm.LightFMRanker(n_epochs=2, learning_rate=0.07).fit(LIKES, FILMS, PEOPLE)
    expected = models[-1].predict(
        5, np.arange(60), item_features=ranker.items_.design.X, user_features=ranker.users_.design.X
    )
    np.testing.assert_allclose(all_scores(ranker)[5], expected, atol=1e-5)
    assert models[-1].learning_rate == 0.07


@needs_lightfm
def test_logistic_needs_dislikes_and_learns_from_them():
    ranker = fm.LightFMRanker(loss="logistic", n_epochs=100, random_state=0)
    with pytest.raises(fm.DataError, match="dislikes="):
        ranker.fit(LIKES)
    every_pair = pd.MultiIndex.from_product([PEOPLE.index, FILMS.index], names=["user", "item"])
    others = every_pair.difference(pd.MultiIndex.from_frame(LIKES)).to_frame(index=False)
    train, test = fm.split_at_random(LIKES)
    ranker.fit(train, FILMS, dislikes=others.sample(frac=0.3, random_state=0))
    assert fm.evaluate(ranker, test).auc > 0.82


@needs_lightfm
def test_lightfms_bpr_refuses_a_user_with_no_negative():
    with pytest.raises(fm.DataError, match="no negative"):
        fm.LightFMRanker(loss="bpr").fit(pd.DataFrame({"user": [1, 1, 2], "item": [1, 2, 1]}))


def test_without_lightfm_the_error_names_the_other_engine(monkeypatch):
    monkeypatch.setattr(lightfm_ranker, "find_spec", lambda name: None)
    with pytest.raises(fm.DataError, match="Use FMRanker"):
        fm.LightFMRanker().fit(LIKES)


@pytest.mark.parametrize(
    ("ranker", "floor"),
    [(fm.FMRanker(), 0.175), pytest.param(fm.LightFMRanker(), 0.165, marks=needs_lightfm)],
)
def test_defaults_reach_their_floor_on_movielens(ranker, floor):
    likes = fm.load_movielens().ratings.query("rating >= 4")
    precisions = [
        fm.evaluate(ranker.set_params(random_state=seed).fit(train), test).precision
        for seed in range(2)
        for train, test in [fm.split_at_random(likes, random_state=seed)]
    ]
    assert np.mean(precisions) > floor
