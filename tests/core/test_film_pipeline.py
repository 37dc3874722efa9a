"""The recommender page's calculations, its LightFM script, and what it claims."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fm_core as fm
from fm_core.recommending import corners, film_lists, pipeline
from fm_core.recommending.lightfm_script import lightfm_script
from fm_core.recommending.pipeline import Recipe
from tests.small_releases import release_files, zipped

needs_lightfm = pytest.mark.skipif(not fm.lightfm_available(), reason="LightFM is not installed")
ENGINE = "LightFM" if fm.lightfm_available() else "FMRanker"
RELEASE = zipped(release_files("ml-1m"))
SMALL = fm.load_movielens(io.BytesIO(RELEASE))


def likes_for(recipe, movies=SMALL):
    return pipeline.split_likes(movies, recipe.stars, recipe.split, recipe.seed)


@pytest.fixture(scope="module")
def sample():
    """A quarter of the bundled users, with the films that they rated."""
    movies = fm.load_movielens()
    ratings = movies.ratings[movies.ratings["user"] % 4 == 0]
    return replace(movies, ratings=ratings, items=movies.items.loc[np.unique(ratings["item"])])


@needs_lightfm
@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe(split="time", features="genres", people=True, normalize=True, weights=True),
        Recipe(loss="logistic", split="time", weights=True, epochs=50),
        Recipe(loss="warp-kos", features="ids", draws=100, seed=3),
    ],
)
def test_the_script_runs_on_the_same_split_and_learns_as_well(recipe, tmp_path):
    (tmp_path / "release.zip").write_bytes(RELEASE)
    likes, made = likes_for(recipe), {}
    for piece in lightfm_script(recipe, likes, str(tmp_path / "release.zip"), user=2):
        exec(piece, made)
    pd.testing.assert_frame_equal(made["likes"][made["held_out"]], likes.test)
    ours = pipeline.train(SMALL, likes, recipe)
    assert made["on_test"].mean() == pytest.approx(ours.curve[-1].test.auc, abs=0.06)
    theirs = made["features"]["item_features"].toarray()
    np.testing.assert_allclose(np.sort(theirs), np.sort(ours.ranker.items_.design.X.toarray()))
    assert set(made["unrated"]) == set(ours.ranker.recommend(2, n=99)["item"])


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("loss", ["softmax", "warp"])
def test_reasons_add_up_and_marks_are_true(loss, seed):
    recipe = Recipe("FMRanker", loss=loss, people=True, k=4, epochs=1, seed=seed)
    likes, user = likes_for(recipe), 1 + seed
    films = pipeline.film_features(SMALL.items, "decades")
    ranker = recipe.ranker().fit(likes.train, films, SMALL.users, dislikes=likes.lower)
    top = film_lists.top_films(ranker, user, 99, False, likes)
    film, score = top["item"][seed], top["score"][seed]
    lines = film_lists.reasons(ranker, user, film)
    assert len(lines) == 9 and lines["n_terms"].sum() == len(ranker.explain(user, film))
    assert lines["value"].sum() == pytest.approx(score, abs=1e-4)
    assert sum(film_lists.weights_and_pairs(ranker, user, film)) == pytest.approx(score, abs=1e-4)

    stars = top["item"].map(SMALL.ratings.query("user == @user").set_index("item")["rating"])
    held_out = top["item"].isin(likes.test.query("user == @user")["item"])
    expected = np.select(
        [held_out, stars >= 4, stars < 4],
        ["held-out like", "already liked", "rated lower"],
        "not rated",
    )
    assert top["status"].tolist() == expected.tolist()


def test_a_split_by_time_keeps_later_dislikes_from_training():
    likes = likes_for(Recipe(split="time"))
    known = pd.concat([likes.train, likes.lower]).groupby("user")["timestamp"].max()
    assert (likes.test["timestamp"] > likes.test["user"].map(known)).all()
    assert corners.share_before_training_ends(likes) == 0
    assert corners.share_before_training_ends(likes_for(Recipe())) > 0.7


def test_each_reported_run_stays_as_it_was_at_its_epoch():
    recipe, runs = Recipe(ENGINE, epochs=5), []
    likes = likes_for(recipe)
    last = pipeline.train(SMALL, likes, recipe, lambda share, text, run: runs.append(run))
    assert [point.epoch for point in last.curve] == [1, 2, 3, 4, 5]
    assert [fm.evaluate(run.ranker, likes.test) for run in runs] == [p.test for p in last.curve]


def test_a_new_films_place_is_its_place_in_the_list():
    recipe = Recipe(ENGINE)
    ranker = pipeline.train(SMALL, likes_for(recipe), recipe).ranker
    keenest = film_lists.audience_of_new_film(
        ranker, SMALL, "decades", ["Comedy"], 1994, 5
    ).dropna()
    assert (keenest.index % 3 == 1).all()  # the users who are planted to like comedies
    film = pd.DataFrame({"genre": [("Comedy",)], "decade": ["1990s"]}, ["new"])
    grown = ranker.with_new_items(film)
    for user, place in keenest["place"].items():
        assert grown.recommend(user, n=99)["item"][place - 1] == "new"


def test_on_real_ratings_features_place_new_films_and_ids_cannot(sample):
    recipe = pipeline.good_default(ENGINE)
    results = pipeline.cold_start_contest(sample, likes_for(recipe, sample), recipe)
    assert results["ids"]["new"].auc == pytest.approx(0.5)
    assert results["decades"]["new"].auc > 0.6


@pytest.mark.parametrize("engine", [pytest.param("LightFM", marks=needs_lightfm), "FMRanker"])
def test_the_common_recipe_is_better_only_on_training_likes(sample, engine):
    likes = likes_for(Recipe(), sample)
    good, common = (
        pipeline.train(sample, likes, recipe(engine)).curve[-1]
        for recipe in (pipeline.good_default, pipeline.common_recipe)
    )
    assert common.train.precision > good.train.precision + 0.1
    assert common.test.precision < good.test.precision
    assert common.test.auc < good.test.auc
