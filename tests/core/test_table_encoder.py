import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_core import DataError, TableEncoder
from fm_core.data.roles import guess_role

RNG = np.random.default_rng(0)
N = 5000


def test_the_one_hot_example():
    table = pd.DataFrame(
        {"user": pd.Categorical([1], [1, 2, 3]), "film": pd.Categorical([2], [1, 2, 3, 4])}
    )
    encoder = TableEncoder()
    assert encoder.fit_transform(table).toarray().tolist() == [[1, 0, 0, 0, 1, 0, 0]]
    assert encoder.feature_names_[4] == "film=2"
    assert encoder.fields_.tolist() == [0, 0, 0, 1, 1, 1, 1]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.text(max_size=3) | st.none(), st.integers()), min_size=1, max_size=9))
def test_categories_read_back_as_they_went_in(rows):
    table = pd.DataFrame(rows, columns=["a", "b"], dtype=object)
    encoder = TableEncoder({"a": "category", "b": "category"})
    X = encoder.fit_transform(table)
    back = encoder.inverse_transform(X).astype(object)
    assert (X.sum(axis=1) == 2).all()
    assert list(back.where(back.notna(), None).itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("userId", RNG.integers(1, 10**6, 2000).repeat(2), "category"),
        ("s", RNG.integers(1, 900, N), "category"),
        ("d", RNG.zipf(1.3, N) % 300, "category"),
        ("fnlwgt", RNG.lognormal(12, 0.5, N).astype(int), "binned"),
        ("x", RNG.normal(40, 10, N).astype(int), "binned"),
        ("price", RNG.integers(1, 900, N), "binned"),
        ("x", RNG.normal(size=N), "binned"),
        ("x", RNG.integers(-1, 2, N), "category"),
        ("x", RNG.integers(9 * 10**8, 15 * 10**8, N), "date"),
        ("when", pd.date_range("2020", periods=N, freq="h"), "date"),
        ("order date", RNG.integers(45_000, 45_400, N), "date"),
        ("day", [20240131, 20240201], "date"),
        ("timestamp", RNG.uniform(9e8, 15e8, N), "date"),
        ("pay per day", RNG.integers(30_000, 50_000, N), "binned"),
        ("row", np.arange(N), "ignore"),
        ("genres", ["Action|Comedy", "Drama"], "multi"),
        ("genres", [["Action", "Comedy"], []], "multi"),
        ("blank", [None, None], "ignore"),
    ],
)
def test_guessed_roles(name, values, role):
    assert guess_role(pd.Series(values, name=name)) == role


@pytest.mark.parametrize(("role", "x"), [("multi", 1), ("shares", 0.5)])
def test_cells_with_several_values(role, x):
    encoder = TableEncoder({"genres": role}).fit(pd.DataFrame({"genres": ["a|b", "c"]}))
    X = encoder.transform(pd.DataFrame({"genres": [["b", "a", "b", "new"], {"c"}, None, "a | b"]}))
    assert X.toarray().tolist() == [[x, x, 0], [0, 0, 1], [0, 0, 0], [x, x, 0]]
    assert encoder.inverse_transform(X).genres.tolist() == [("a", "b"), ("c",), (), ("a", "b")]


def test_bins_come_from_the_training_rows_and_hold_equally_many():
    train = pd.DataFrame({"t": np.arange(100) + 0.5})
    encoder = TableEncoder(bins={"t": 4})
    assert encoder.fit_transform(train).sum(axis=0).tolist() == [[25] * 4]
    far_out = encoder.transform(pd.DataFrame({"t": [-1e9, 34.2, 1e9]}))
    assert encoder.inverse_transform(far_out).t.tolist() == ["<25.5", "[25.5, 50.5)", "≥75.5"]


def test_a_mostly_zero_quantity_keeps_several_bins():
    gain = np.where(np.arange(2000) % 20, 0, np.arange(2000) + 0.5)
    assert TableEncoder().fit_transform(pd.DataFrame({"gain": gain})).shape[1] > 4


def test_a_dummy_field_is_scaled_and_an_empty_cell_is_not_a_zero():
    table = pd.DataFrame({"t": [0.0, 10.0, None]})
    encoder = TableEncoder({"t": "scaled"})
    X = encoder.fit_transform(table)
    assert encoder.feature_names_ == ["t", "t=(missing)"]
    assert X.toarray().tolist() == [[-1, 0], [1, 0], [0, 1]]
    pd.testing.assert_frame_equal(encoder.inverse_transform(X), table)


def test_ids_match_across_number_types_and_unseen_ones_are_absent():
    encoder = TableEncoder().fit(pd.DataFrame({"user": [7, 8]}))
    for users in ([8.0, None, 9.0], ["8", None, "9"]):
        rows = encoder.transform(pd.DataFrame({"extra": 0, "user": users}))
        assert rows.toarray().tolist() == [[0, 1], [0, 0], [0, 0]]


def test_dates_become_a_few_features_however_they_are_stored():
    moments = pd.Series(pd.date_range("2020-01-01", periods=3000, freq="7h", unit="s"))
    encoder = TableEncoder({"t": "date"})
    X = encoder.fit_transform(moments.to_frame("t"))
    assert X.shape[1] < 80
    assert encoder.inverse_transform(X[1]).t[0][1:] == ("Jan", "Wed", "07h")
    seconds = moments.astype("int64")
    serials = (moments - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    in_utc = moments.dt.tz_localize("UTC")
    for spelling in (seconds, seconds * 1000, serials, moments.astype(str), in_utc):
        assert (encoder.transform(spelling.to_frame("t")) != X).nnz == 0
    leap_day = encoder.transform(pd.DataFrame({"t": [20200229, None]}))
    assert encoder.inverse_transform(leap_day).t[0][1:] == ("Feb", "Sat", "00h")
    assert leap_day[1].nnz == 0


@pytest.mark.parametrize(
    ("roles", "table", "message"),
    [
        ({"t": "binned"}, pd.DataFrame({"t": ["1", "warm"]}), "'t', row 2: 'warm'"),
        (None, pd.DataFrame({"t": [1.5, np.inf]}), "row 2: 'inf'"),
        ({"T": "binned"}, pd.DataFrame({"t": [1]}), "no column 'T'"),
        ({"t": "fancy"}, pd.DataFrame({"t": [1]}), "role 'fancy'"),
        (None, pd.DataFrame([[1, 2]], columns=["t", "t"]), "Two columns"),
        (None, pd.DataFrame(np.zeros((1, 1001))), "limit"),
        (None, pd.DataFrame({"t": [None]}), "no column to learn from"),
    ],
)
def test_refusals_name_the_place(roles, table, message):
    with pytest.raises(DataError, match=message):
        TableEncoder(roles).fit(table)
