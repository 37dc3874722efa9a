"""What /evaluation computes, and the claims that it makes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from sklearn.metrics import ndcg_score, roc_auc_score

from fm_core.lab import mistakes, ranked_list
from fm_core.lab.mistakes import Score, Training
from fm_core.lab.ranked_list import RankedList
from fm_core.recommending.evaluation import evaluate
from fm_core.recommending.lightfm_ranker import lightfm_available
from tests.small_movielens import small_movielens

needs_lightfm = pytest.mark.skipif(not lightfm_available(), reason="LightFM is not installed")
SOUND = Training(mistakes.available_engine())


def trained(training):
    movies = small_movielens()
    split = mistakes.split_ratings(movies, training.random_split, training.seed)
    return split, mistakes.train(movies, split.train, training)


def measured(training):
    split, rankers = trained(training)
    return mistakes.measure(small_movielens(), split.test, training, rankers)


@pytest.mark.parametrize("seed", range(2))
def test_each_mistake_moves_the_scores_as_the_page_says(seed):
    sound = replace(SOUND, seed=seed)
    clean = measured(sound)
    assert clean.fair == clean.seen_hidden
    assert clean.seen_listed.model.precision < 0.7 * clean.fair.model.precision

    phantom = measured(replace(sound, phantom_films=True))
    for reported, fair, before in zip(phantom.seen_hidden, phantom.fair, clean.fair, strict=True):
        assert reported.auc > max(fair.auc, before.auc) + 0.03
    assert phantom.fair.popularity == clean.fair.popularity

    every = measured(replace(sound, every_rating=True))
    assert every.seen_hidden.model.precision > 1.2 * every.fair.model.precision
    weighted = measured(replace(sound, every_rating=True, stars_as_weights=True))
    assert weighted.fair.model.against(every.fair.model, "precision").endswith("the same")

    for leaky, honest in zip(
        measured(replace(sound, random_split=True)).fair, clean.fair, strict=True
    ):
        assert leaky.precision > 1.3 * honest.precision
    unregularised = measured(replace(sound, no_l2=True))
    assert unregularised.fair.model.against(clean.fair.model, "precision").endswith("the same")


@needs_lightfm
def test_the_model_equals_the_recipes_own_call_with_a_positional_rate_and_raw_stars():
    rate = mistakes.rate_when_positional(0.01)
    from lightfm import LightFM

    assert rate == mistakes.DEFAULT_RATE
    training = replace(SOUND, size=(8, 2), learning_rate=rate, no_l2=True, every_rating=True)
    split, (model, _) = trained(replace(training, stars_as_weights=True))
    stars = split.train.pivot(index="user", columns="item", values="rating")
    stars = stars.reindex(index=model.user_ids_, columns=model.item_ids_).fillna(0)
    weights = coo_matrix(stars.to_numpy(np.float32))

    def raised_to_five(weights, stars):
        """On this smaller catalogue, LightFM's cap bites from 2 stars."""
        return coo_matrix(
            (np.where(weights.data >= stars, 5, weights.data), weights.coords), weights.shape
        )

    def by_hand(weights):
        recipe = LightFM(8, 0.01, loss="warp", random_state=model._seed())
        return recipe.fit(weights.sign(), sample_weight=weights, epochs=2).item_embeddings

    assert np.allclose(by_hand(weights), model.items_.V, atol=1e-3)
    assert np.allclose(by_hand(raised_to_five(weights, 2)), model.items_.V, atol=1e-3)
    assert not np.allclose(by_hand(raised_to_five(weights, 0)), model.items_.V, atol=1e-3)


def test_a_gap_within_the_margin_is_not_called_a_change():
    score = Score(0.9, 0.1, 0.01, 0.02)
    assert score.against(score, "auc") == "the same"
    assert score.against(score._replace(precision=0.115), "precision") == "about the same"
    assert score.against(score._replace(auc=0.885), "auc") == "higher"
    assert score.against(score._replace(auc=0.915), "auc") == "lower"


def test_a_lists_metrics_equal_scikit_learns():
    random = np.random.default_rng(0)
    for _ in range(20):
        liked, k = random.permutation(60) < random.integers(1, 30), random.integers(1, 21)
        ranked, scores = RankedList(np.arange(60), liked), -np.arange(60.0)
        assert ranked.auc() == pytest.approx(roc_auc_score(liked, scores))
        assert np.divide(*ranked.gains(k)) == pytest.approx(ndcg_score([liked], [scores], k=k))


def test_lists_agree_with_the_scoreboard_and_duds_ruin_them_but_not_their_auc():
    split, (model, _) = trained(SOUND)
    likes = mistakes.likes_in(split.test)
    for user, row in evaluate(model, likes).per_user[:20].iterrows():
        ranked = ranked_list.ranked_list(model, user, likes)
        ours = ranked.auc(), ranked.precision(10), ranked.recall(10)
        assert ours == pytest.approx((row.auc, row.precision, row.recall), abs=1e-4)
        spoilt = ranked.with_duds_on_top(10)
        assert spoilt.precision(10) == 0 and sorted(spoilt.items) == sorted(ranked.items)
        assert 0 < ranked.auc() - spoilt.auc() < 0.01

        scores = model.recommend(user, 10**6)["score"].to_numpy()
        pulls = ranked_list.mean_pulls(ranked_list.margins_at(scores, 30), 10)
        assert pulls["WARP"] > pulls["BPR"]


@pytest.mark.parametrize("place", [1, 30, 900])
def test_mean_pulls_are_the_average_of_many_draws(place):
    scores = -np.sort(np.random.default_rng(0).normal(0, 1.5, 1000))
    margins = ranked_list.margins_at(scores, place)
    draws = [ranked_list.draw_negatives(margins, 10, seed) for seed in range(2000)]
    means = ranked_list.mean_pulls(margins, 10)
    assert (margins < 0).sum() == place - 1
    assert means["BPR"] == pytest.approx(np.mean([d.bpr_pull for d in draws]), abs=0.02)
    warp = np.mean([d.warp_pull for d in draws]) / np.log(len(scores))
    assert means["WARP"] == pytest.approx(warp, abs=0.03)
    assert all(
        (d.margins[:-1] >= 1).all() and (d.margins[-1] < 1) == (d.warp_pull > 0) for d in draws
    )
