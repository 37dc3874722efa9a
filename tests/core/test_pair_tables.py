"""What the lesson on unseen pairs claims, over many seeds."""

import numpy as np
import pytest

from fm_core.lessons import pair_tables
from fm_core.lessons.pair_tables import SEEDS, click_chance, click_table, rating_table

CLICKS, RATINGS = click_table(), rating_table()
ESPN_NIKE, ESPN_ADIDAS, NBC_GUCCI = (0, 0), (0, 2), (2, 1)
ALICE_STAR_WARS, ALICE_STAR_TREK, BOB_STAR_WARS, BOB_STAR_TREK = (0, 2), (0, 3), (1, 2), (1, 3)


def guesses(table, cell, *settings, **keywords):
    return table.predictions(table.fit(*settings, **keywords))[:, cell[0], cell[1]]


def terms(table, cell, *settings, **keywords):
    models = table.fit(*settings, **keywords)
    return np.array([table.terms(model.equation(), cell) for model in models])


def test_the_tables_are_the_papers():
    assert CLICKS.counts.tolist() == [[100, 100, 1], [100, 100, 100], [100, 0, 100]]
    assert CLICKS.values[ESPN_NIKE] == 0.8 and CLICKS.unseen == [NBC_GUCCI]
    assert RATINGS.name(ALICE_STAR_WARS) == "Alice–Star Wars"
    assert RATINGS.values[RATINGS.counts > 0].tolist() == [5, 3, 1, 4, 5, 1, 5]


@pytest.mark.parametrize("kind", ["Linear", "Poly2", "FM"])
def test_the_terms_shown_add_up_to_the_prediction_shown(kind):
    models = CLICKS.fit(kind, 2, 0.03, range(1))
    chances = [click_chance(CLICKS.terms(models[0].equation(), cell)) for cell in CLICKS.cells]
    assert chances == pytest.approx(CLICKS.predictions(models).ravel(), abs=1e-5)


@pytest.mark.parametrize("cell", CLICKS.cells, ids=CLICKS.name)
def test_an_unseen_pair_weighs_nothing_in_poly2_and_something_in_an_fm(cell):
    table = CLICKS.hiding([cell])
    assert not terms(table, cell, "Poly2", 1, 0.03)[:, 3].any()
    assert terms(table, cell, "FM", 2, 0.03)[:, 3].all()


def test_a_hidden_cell_does_not_reach_the_model():
    table = CLICKS.hiding([ESPN_NIKE])
    other = click_table().hiding([ESPN_NIKE])
    other.values[ESPN_NIKE] = 0
    assert (guesses(table, ESPN_NIKE, "FM", 2, 0) == guesses(other, ESPN_NIKE, "FM", 2, 0)).all()


def test_nbc_takes_over_espns_dislike_of_gucci():
    assert terms(CLICKS, NBC_GUCCI, "FM", 2, 0.03)[:, 3].max() < -1


def test_one_showing_is_overruled_or_believed_as_the_settings_say():
    assert guesses(CLICKS, ESPN_ADIDAS, "Poly2", 1, 0.03).max() < 0.35
    assert guesses(CLICKS, ESPN_ADIDAS, "FM", 1, 0.03).min() > 0.7
    believed = guesses(CLICKS, ESPN_ADIDAS, "FM", 2, 0.0)
    assert np.median(believed) < 0.3 and np.mean(believed < 0.5) >= 0.85


def test_eight_cells_are_thin_evidence():
    guessed = guesses(CLICKS.hiding([ESPN_NIKE]), ESPN_NIKE, "FM", 2, 0.03)
    assert CLICKS.values[ESPN_NIKE] - guessed.max() > 0.25


@pytest.mark.parametrize("l2", [0.03, 0.1, 0.3])
def test_star_treks_own_bias_outweighs_the_pair(l2):
    found = terms(RATINGS, ALICE_STAR_TREK, "FM", 2, l2)
    overall, _, film, pair = found.T
    assert ((found.sum(axis=1) > 3) & (found.sum(axis=1) < 4.1)).all()
    assert (pair < 0).all() and (film > -2 * pair).all()
    assert np.median(film / (5 - overall)) > 0.5  # most of the surprise of its lone 5


def test_without_biases_the_papers_story_holds():
    stars = guesses(RATINGS, ALICE_STAR_TREK, "FM", 2, 0.1, linear_terms=False)
    assert stars.min() > 1 and stars.max() < 2.2


@pytest.mark.parametrize("cut, l2", [([BOB_STAR_WARS], 0.1), ([], 0.0)])
def test_with_no_link_or_no_penalty_the_start_decides(cut, l2):
    stars = guesses(RATINGS.hiding(cut), ALICE_STAR_TREK, "FM", 2, l2, linear_terms=False)
    assert np.ptp(stars) > 2


def test_the_chain_runs_through_seen_cells_from_the_row_to_the_column():
    assert RATINGS.chain(ALICE_STAR_TREK) == [ALICE_STAR_WARS, BOB_STAR_WARS, BOB_STAR_TREK]
    assert RATINGS.hiding([BOB_STAR_WARS]).chain(ALICE_STAR_TREK) == []
    for seed in SEEDS:
        table = pair_tables.planted_table(6, 0.65, seed)
        cell = table.unseen[0]
        chain = table.chain(cell)
        links = np.linalg.matrix_power(table.counts @ table.counts.T, 5) @ table.counts
        assert bool(chain) == bool(links[cell]) and set(chain) <= set(table.seen)
        if chain:
            assert (chain[0][0], chain[-1][1]) == cell
            assert all(a[0] == b[0] or a[1] == b[1] for a, b in zip(chain, chain[1:], strict=False))


def completions(hidden_share):
    tables = [pair_tables.planted_table(20, hidden_share, seed) for seed in SEEDS]
    results = list(map(pair_tables.complete, tables, SEEDS))
    return results, {m: np.array([r.misses[m] for r in results]) for m in results[0].misses}


def test_only_the_fm_fills_in_a_half_hidden_table():
    results, misses = completions(0.5)
    assert np.median(misses["FM"] / misses["Linear"]) < 0.4
    assert np.mean(misses["FM"] < misses["Poly2"]) >= 0.85
    for name in ("Poly2", "SVM"):
        assert (misses[name] > 0.85 * misses["Linear"]).all()
        for table, filled, *_ in results:
            assert np.abs(filled[name] - table.values)[table.counts > 0].mean() < 0.2


def test_the_fm_fails_too_when_too_much_is_hidden():
    _, misses = completions(0.9)
    assert np.median(misses["FM"] / misses["Poly2"]) > 0.9
