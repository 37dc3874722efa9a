"""What the field-aware lesson claims."""

import numpy as np
import pytest

from fm_core.lessons import adverts
from fm_core.lessons.adverts import AdvertLog
from fm_core.models.definitions import FFM, FM, explain_terms

SEEDS = range(20)
LOG = AdvertLog(3)
ROW = LOG.row(["ESPN", "Nike", "Male"])
ESPN, NIKE, MALE = np.flatnonzero(ROW).tolist()
P, A, G = range(3)


def random_models(log, seed, k=2):
    random, n = np.random.default_rng(seed), len(log.features)
    w, V = random.normal(size=n), random.normal(size=(n, log.n_fields, k))
    return FM(0.3, w, V[:, 0]), FFM(0.3, w, V, np.array(log.field_of))


def test_the_terms_of_espn_nike_male_are_the_papers():
    fm, ffm = random_models(LOG, 0)
    w, v, u = fm.w, fm.V, ffm.V
    linear = {"w0": 0.3, "w[ESPN]": w[ESPN], "w[Nike]": w[NIKE], "w[Male]": w[MALE]}
    fm_pairs = {
        "v[ESPN]·v[Nike]": v[ESPN] @ v[NIKE],
        "v[ESPN]·v[Male]": v[ESPN] @ v[MALE],
        "v[Nike]·v[Male]": v[NIKE] @ v[MALE],
    }
    ffm_pairs = {
        "v[ESPN, A]·v[Nike, P]": u[ESPN, A] @ u[NIKE, P],
        "v[ESPN, G]·v[Male, P]": u[ESPN, G] @ u[MALE, P],
        "v[Nike, G]·v[Male, A]": u[NIKE, G] @ u[MALE, A],
    }
    for model, pairs in ((fm, fm_pairs), (ffm, ffm_pairs)):
        assert explain_terms(model, ROW, LOG.features, LOG.letters) == [*(linear | pairs).items()]


def test_with_two_fields_both_models_learn_the_same_numbers():
    log = AdvertLog(2)
    for seed in SEEDS:
        fm, ffm = (log.fit(kind, 2, seed).model for kind in ("FM", "FFM"))
        used = [ffm.V[i, 1 - field] for i, field in enumerate(log.field_of)]
        np.testing.assert_allclose(used, fm.V, atol=1e-3)


def test_the_log_holds_three_matches_that_no_single_factor_can_give():
    truth = LOG.truth.truth
    assert truth.pair_weight(ESPN, NIKE) > 0.5 and truth.pair_weight(ESPN, MALE) > 0.5
    assert truth.pair_weight(NIKE, MALE) < -0.5


@pytest.mark.parametrize("n_fields", [3, 4, 5])
def test_ffm_needs_a_smaller_k_and_fm_catches_up(n_fields):
    log = AdvertLog(n_fields)
    small_fm, large_fm, small_ffm = (
        np.array([log.fit(kind, k, seed).miss for seed in SEEDS])
        for kind, k in (("FM", 1), ("FM", 6), ("FFM", 1))
    )
    assert (small_fm > 3 * small_ffm).all()
    assert (large_fm < 0.02).all()


def test_a_change_spills_into_other_fields_only_in_an_fm():
    for seed in SEEDS:
        log = AdvertLog(3 + seed % 3)
        partners = [p for p, field in enumerate(log.field_of) if field != P]
        fm, ffm = (
            np.array(adverts.weight_changes(model, ESPN, NIKE, 0.5, partners))
            for model in random_models(log, seed)
        )
        assert fm[partners.index(NIKE)] == pytest.approx(0.5)
        assert ffm[partners.index(NIKE)] == pytest.approx(0.5)
        assert fm.all()
        assert [bool(change) for change in ffm] == [log.field_of[p] == A for p in partners]


@pytest.mark.parametrize("n_fields", [2, 3, 4, 5])
def test_costs_count_the_numbers_that_a_score_depends_on(n_fields):
    log = AdvertLog(n_fields)
    x = log.row([adverts.FIELDS[field][0] for field in log.fields])
    for model in random_models(log, 0, k=3):
        score, read = model.score(x), 0
        for place in np.ndindex(model.V.shape):
            kept, model.V[place] = model.V[place], 9.0
            read += model.score(x) != score
            model.V[place] = kept
        cost = adverts.costs(len(log.features), n_fields, 3)[type(model).__name__]
        assert cost == (model.V.size, read)
