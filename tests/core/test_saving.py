import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fm_core as fm
from fm_core.models.estimators import ESTIMATORS
from fm_core.saving import model_file

FIXTURES = Path(__file__).parent / "saved_models"
TABLE = pd.DataFrame(
    {
        "user": ["007", "7", None, "Zoë"] * 3,
        "ad_id": [1, 2, 10000169349117863715] * 4,
        "genres": ["a|b", "b", "c"] * 4,
        "age": np.linspace(20.5, 60, 12),
        "heat": np.linspace(-3, 30, 12),
        "when": pd.date_range("2024-01-01", periods=12, freq="301h"),
    }
)
RATINGS = np.arange(12) % 5 + 1.0
CLICKS = np.where(RATINGS > 2, "yes", "no")
LIKES = pd.DataFrame({"user": list("aabbcc"), "item": [10, 20, 20, 30, 30, 40]})
GENRES = pd.DataFrame({"genres": [("x",), ("x", "y"), ("y",), ()]}, index=[10, 20, 30, 40])


def target(model):
    return RATINGS if model.task == "regression" else CLICKS


def as_bytes(model):
    file = io.BytesIO()
    fm.save(model, file)
    return file.getvalue()


@pytest.mark.parametrize(
    "model",
    [
        *(Estimator(roles={"heat": "scaled"}) for Estimator in ESTIMATORS.values()),
        fm.FMRegressor(solver="gibbs", n_epochs=5, random_state=np.random.RandomState(0)),
        fm.FMClassifier(solver="gibbs", n_epochs=5),
    ],
    ids=lambda model: f"{type(model).__name__}-{model.solver}",
)
def test_a_loaded_estimator_predicts_and_trains_on_identically(model, tmp_path):
    fm.save(model.fit(TABLE, target(model)), tmp_path / "model.fm")
    loaded = fm.load(tmp_path / "model.fm")
    np.testing.assert_array_equal(loaded.predict(TABLE), model.predict(TABLE))
    pd.testing.assert_frame_equal(loaded.explain(TABLE[:1]), model.explain(TABLE[:1]))
    pd.testing.assert_frame_equal(loaded.history_, model.history_)
    if model.solver != "gibbs":
        for either in (model, loaded):
            either.partial_fit(TABLE, target(model))
    np.testing.assert_array_equal(loaded.raw_score(TABLE), model.raw_score(TABLE))


@pytest.mark.parametrize("loss", ["softmax", "warp"])
def test_a_loaded_ranker_recommends_identically(loss):
    ranker = fm.FMRanker(n_factors=3, n_epochs=3, loss=loss).fit(LIKES, item_features=GENRES)
    loaded = fm.load(io.BytesIO(as_bytes(ranker)))
    pd.testing.assert_frame_equal(loaded.recommend("a"), ranker.recommend("a"))
    for_me = [either.fold_in("me", [10]).recommend("me") for either in (ranker, loaded)]
    pd.testing.assert_frame_equal(*for_me)


@pytest.mark.parametrize("name", ["ffm", "poly2", "gibbs", "ranker"])
def test_version_1_files_still_open(name):
    model = fm.load(FIXTURES / f"v1_{name}.fm")
    expected = json.loads((FIXTURES / "v1_scores.json").read_text())[name]
    scores = model.scores(["a"])[0] if name == "ranker" else model.raw_score(TABLE)
    np.testing.assert_allclose(scores, expected, atol=1e-5)


@pytest.fixture
def small():
    return fm.FMRegressor(n_epochs=2).fit(TABLE, RATINGS)


def test_any_cut_or_changed_byte_is_refused(small):
    data = as_bytes(small)
    for place in [*range(2, len(data), 97), len(data) - 1]:
        for broken in (data[:place], data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]):
            with pytest.raises(fm.DataError, match="cut short or altered"):
                fm.load(io.BytesIO(broken))
    with pytest.raises(fm.DataError, match="not an FM Lab model"):
        fm.load(io.BytesIO(b"user,item\n"))


def test_a_newer_file_is_refused(small, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "VERSION", 2)
        data = as_bytes(small)
    with pytest.raises(fm.DataError, match="version 2.*Upgrade"):
        fm.load(io.BytesIO(data))


def test_arrays_that_would_send_the_kernels_out_of_bounds_are_refused(small):
    small.model_.weights.field[0] = 99
    with pytest.raises(fm.DataError, match="do not fit together"):
        fm.load(io.BytesIO(as_bytes(small)))


def test_a_failed_save_leaves_the_old_file(small, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "model.fm").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(fm.DataError, match="No space"):
        fm.save(small, tmp_path / "model.fm")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("model", "message"), [(fm.FMRanker(), "not been"), ({}, "cannot be")])
def test_only_trained_models_are_saved(model, message):
    with pytest.raises(fm.DataError, match=message):
        as_bytes(model)
