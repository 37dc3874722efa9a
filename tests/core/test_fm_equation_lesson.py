"""What the lesson on the FM equation claims, over many seeds."""

import numpy as np
import pytest

from fm_core.lessons import hand_made, low_rank
from fm_core.lessons.hand_made import Feature
from fm_core.lessons.pair_tables import rating_table

SEEDS = range(1, 21)  # the tables that the page offers


@pytest.mark.parametrize("seed", SEEDS)
def test_a_pairs_term_is_lengths_times_cosine_times_values(seed):
    random = np.random.default_rng(seed)
    features = [
        Feature("", random.integers(360), *random.random(2), random.integers(3) / 2) for _ in "abc"
    ]
    model, x = hand_made.model_and_row(features)
    terms = hand_made.every_term(model, x)
    assert list(terms) == [(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2)]
    assert sum(terms.values()) == pytest.approx(model.score(x))
    for i, j in list(terms)[4:]:
        a, b = features[i], features[j]
        angle = hand_made.angle_between(a, b)
        assert 0 <= angle <= 180
        expected = a.length * b.length * np.cos(np.radians(angle)) * a.x * b.x
        assert terms[i, j] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("degrees", range(0, 361, 45))
def test_user_and_film_alone_are_matrix_factorization_at_every_turn(degrees):
    model = hand_made.film_model()
    turned = hand_made.rotated(model, degrees)
    scores = [[turned.score(hand_made.film_row(u, f)) for f in range(4)] for u in range(3)]
    factorized = model.w0 + model.w[:3, None] + model.w[3:] + model.V[:3] @ model.V[3:].T
    np.testing.assert_allclose(scores, factorized)
    turn = np.exp(1j * np.radians(degrees))
    np.testing.assert_allclose(turned.V @ [1, 1j], model.V @ [1, 1j] * turn)


def test_training_lands_on_any_turn_with_the_same_predictions():
    table = rating_table()
    models = table.fit("FM", 2, 0.1, range(40))
    alice = np.array([model.equation().V[0] for model in models])
    assert len({tuple(signs) for signs in np.sign(alice)}) == 4
    assert table.predictions(models).std(axis=0).max() < 0.15


def misses(patterned, k):
    fits = [low_rank.fit(low_rank.draw_target(patterned, s), k, s) for s in SEEDS]
    return np.array([(fit.seen_miss, fit.hidden_miss) for fit in fits]).T


def test_large_k_fits_and_small_k_generalises(monkeypatch):
    (seen_2, hidden_2), (_, hidden_6), (seen_16, hidden_16) = (misses(True, k) for k in (2, 6, 16))
    assert seen_16.max() < 0.02 and seen_2.min() > 0.2
    assert (hidden_2 < hidden_6).all() and np.mean(hidden_2 < hidden_16) >= 0.85
    assert np.median(hidden_16 / hidden_6) < 0.9
    monkeypatch.setattr(low_rank, "START_SCALE", 1.0)
    assert (misses(True, 16)[1] > hidden_16).all()  # the short start is the reason


def test_pure_noise_is_fitted_but_never_predicted():
    seen, hidden = misses(False, 16)
    assert seen.max() < 0.02
    assert min(np.median(hidden), np.median(misses(False, 2)[1])) > 1  # worse than guessing 0


def test_hidden_pairs_do_not_reach_the_model():
    target = low_rank.draw_target(True, 1)
    changed = target._replace(W=np.where(target.hidden, 9, target.W))
    assert target.hidden.sum() == 60 and (target.hidden == target.hidden.T).all()
    np.testing.assert_array_equal(low_rank.fit(target, 2, 1).W, low_rank.fit(changed, 2, 1).W)
