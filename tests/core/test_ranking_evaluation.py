from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics import ndcg_score, roc_auc_score

import fm_core as fm
from fm_core.recommending import evaluation
from fm_core.recommending.interactions import pair_matrix


class Fixed:
    """A ranker that is only a table of scores."""

    def __init__(self, table, seen=None):
        self.table = np.asarray(table)
        self.user_ids_, self.item_ids_ = (pd.RangeIndex(n) for n in self.table.shape)
        self.likes_ = csr_matrix(self.table.shape if seen is None else seen)

    def scores(self, users):
        return self.table[users]


def pairs(mask):
    return pd.DataFrame(np.argwhere(mask), columns=["user", "item"])


def random_likes(seed, n=600):
    rng = np.random.default_rng(seed)
    columns = {"user": 25, "item": 40, "timestamp": 200}
    return pd.DataFrame({name: rng.integers(size, size=n) for name, size in columns.items()})


@pytest.mark.parametrize("seed", range(5))
def test_metrics_agree_with_scikit_learn_even_with_ties(seed, monkeypatch):
    monkeypatch.setattr(evaluation, "BLOCK_SCORES", 1)
    rng = np.random.default_rng(seed)
    scores, kind = rng.integers(12, size=(40, 50)), rng.choice(3, (40, 50), p=[0.6, 0.2, 0.2])
    metrics = fm.evaluate(Fixed(scores, kind == 1), pairs(kind == 2), k=7)
    for user, row in metrics.per_user.iterrows():
        truth, own = (kind[user] == 2)[kind[user] != 1], scores[user][kind[user] != 1]
        assert row["auc"] == pytest.approx(roc_auc_score(truth, own))
        assert row["ndcg"] == pytest.approx(ndcg_score([truth], [own], k=7))
    tops = np.argsort(np.where(kind == 1, 1, -scores), axis=1, kind="stable")[:, :2]
    coverage = fm.evaluate(Fixed(scores, kind == 1), pairs(kind == 2), k=2).coverage
    assert coverage == len(np.unique(tops)) / 50


def test_tied_items_count_as_the_mean_over_their_orders():
    metrics = fm.evaluate(Fixed([[9, 5, 5, 5, 1]]), pairs([[0, 1, 0, 0, 1]]), k=3)
    hits = np.mean([1 in order[:2] for order in permutations([1, 2, 3])])
    assert (metrics.precision, metrics.recall) == pytest.approx((hits / 3, hits / 2))
    assert metrics.best_precision == pytest.approx(2 / 3)
    assert fm.evaluate(Fixed(np.zeros((4, 9))), pairs(np.eye(4, 9))).auc == 0.5


@pytest.mark.skipif(not fm.lightfm_available(), reason="LightFM is not installed")
def test_metrics_agree_with_lightfms_own():
    from lightfm import LightFM
    from lightfm.evaluation import auc_score, precision_at_k, recall_at_k

    split = fm.split_at_random(random_likes(0))
    train, test = (pair_matrix(part, pd.RangeIndex(25), pd.RangeIndex(40)) for part in split)
    model = LightFM(loss="warp", random_state=0).fit(train, epochs=5)
    ranker = Fixed([model.predict(user, np.arange(40)) for user in range(25)], train)
    for ours, on, hidden in [
        (fm.evaluate(ranker, split.test), test, train),
        (fm.evaluate(ranker, split.train, exclude_seen=False), train, None),
    ]:
        theirs = [f(model, on, hidden).mean() for f in (auc_score, precision_at_k, recall_at_k)]
        assert [ours.auc, ours.precision, ours.recall] == pytest.approx(theirs, abs=1e-6)


def test_unknown_users_are_counted_and_unknown_items_are_misses():
    test = pd.DataFrame({"user": [0, 0, 0, 7], "item": [0, 0, 99, 1]})
    metrics = fm.evaluate(Fixed([[3, 2, 1]]), test, k=1)
    assert (metrics.n_users, metrics.n_unknown_users, metrics.n_unknown_likes) == (1, 1, 1)
    assert (metrics.auc, metrics.precision, metrics.recall) == (1, 1, 0.5)


def test_among_ranks_only_the_given_items():
    ranker, test = Fixed([[4, 3, 2, 1]]), pairs([[0, 0, 1, 0]])
    assert fm.evaluate(ranker, test, k=1).precision == 0
    assert fm.evaluate(ranker, test, k=1, among=[2, 3]).precision == 1
    assert fm.evaluate(ranker, test, k=10**9).recall == 1


@pytest.mark.parametrize(
    ("ranker", "message"),
    [
        (Fixed([[np.nan, 1]]), "diverged"),
        (Fixed([[0, 1]], [[0, 1]]), "also in training"),
        (Fixed([[0]]), "No test like"),
    ],
)
def test_meaningless_evaluations_are_refused(ranker, message):
    with pytest.raises(fm.DataError, match=message):
        fm.evaluate(ranker, pairs([[0, 1]]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("split", [fm.split_at_random, fm.split_by_time, fm.split_cold_items])
def test_a_split_loses_no_row_and_shares_no_pair(split, seed):
    likes = random_likes(seed)
    train, test = split(likes, 0.3)
    assert sorted([*train.index, *test.index]) == list(likes.index)
    assert train.merge(test, on=["user", "item"]).empty
    assert 0.1 < len(test) / len(likes) < 0.5
    with pytest.raises(fm.DataError, match="no likes to"):
        split(likes.iloc[:1])


def test_time_splits_train_on_the_past_and_cold_items_are_unseen():
    likes = random_likes(0).drop_duplicates(["user", "item"])
    train, test = fm.split_by_time(likes)
    assert (
        train.groupby("user")["timestamp"].max() < test.groupby("user")["timestamp"].min()
    ).all()
    train, test = fm.split_by_time(likes, per_user=False)
    assert train["timestamp"].max() < test["timestamp"].min()
    train, test = fm.split_cold_items(likes)
    assert not set(train["item"]) & set(test["item"])
    with pytest.raises(fm.DataError, match="timestamp"):
        fm.split_by_time(likes[["user", "item"]])
