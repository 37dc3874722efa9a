import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_core.data.encoding import TableEncoder
from fm_core.data.papers import film_ratings
from fm_core.lessons import design_matrix as maths

NAMES = ["M*A*S*H", "Succe$s and Exce$s", "<b>bold</b>", "=1+1", "a|b", "7", "7.0", "nan"]
COLUMNS = ["user", "film", "time", "rating"]


def test_the_papers_matrix():
    t = 1 / 3
    expected = [
        [1, 0, 0,  1, 0, 0, 0,  t, t, t, 0,    13,  0, 0, 0, 0],
        [1, 0, 0,  0, 1, 0, 0,  t, t, t, 0,    14,  1, 0, 0, 0],
        [1, 0, 0,  0, 0, 1, 0,  t, t, t, 0,    16,  0, 1, 0, 0],
        [0, 1, 0,  0, 0, 1, 0,  0, 0, .5, .5,  5,   0, 0, 0, 0],
        [0, 1, 0,  0, 0, 0, 1,  0, 0, .5, .5,  8,   0, 0, 1, 0],
        [0, 0, 1,  1, 0, 0, 0,  .5, 0, .5, 0,  9,   0, 0, 0, 0],
        [0, 0, 1,  0, 0, 1, 0,  .5, 0, .5, 0,  12,  1, 0, 0, 0],
    ]  # fmt: skip
    matrix = maths.encode_ratings(film_ratings(), maths.CONTEXT)
    np.testing.assert_allclose(matrix.X, expected, rtol=1e-6)
    assert matrix.y.tolist() == [5, 3, 1, 4, 5, 1, 5]
    assert matrix.leaks.sum(axis=1).tolist() == [3, 2, 1, 2, 1, 2, 1]


def test_the_library_encodes_the_same_rows():
    ratings = film_ratings()
    encoder = TableEncoder({"user": "category", "film": "category", "time": "number"})
    expected = encoder.fit_transform(ratings.drop(columns="rating")).toarray()
    np.testing.assert_array_equal(maths.encode_ratings(ratings, ["time"]).X, expected)


def test_the_one_hot_example():
    assert maths.one_rating(1, 2, 3, 4).tolist() == [1, 0, 0, 0, 1, 0, 0]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(NAMES[:3]),
            st.sampled_from(NAMES),
            st.sampled_from([1.0, 2.0, 3.0, np.nan]),
            st.floats(1, 5),
        ),
        min_size=1,
        max_size=8,
    ),
    st.booleans(),
)
def test_any_table_encodes_as_written_out_by_hand(rows, past_only):
    matrix = maths.encode_ratings(pd.DataFrame(rows, columns=COLUMNS), maths.CONTEXT, past_only)
    names = [(field, name) for field, features in matrix.blocks.items() for name in features]
    for x, leaks, (user, film, time, _) in zip(matrix.X, matrix.leaks, rows, strict=True):
        own = [row for row in rows if row[0] == user]
        past = [row[1] for row in sorted((r for r in own if r[2] < time), key=lambda r: r[2])]
        rated = set(past) if past_only else {row[1] for row in own}
        expected = {("user", user): 1, ("film", film): 1}
        expected |= {("rated", name): 1 / len(rated) for name in rated}
        expected |= {("last", name): 1 for name in past[-1:]}
        expected |= {} if np.isnan(time) else {("time", "month"): time}
        assert {names[i]: x[i] for i in np.flatnonzero(x)} == pytest.approx(expected)
        assert {names[i][1] for i in np.flatnonzero(leaks)} == rated - set(past)


def test_unusable_rows_are_named_and_the_rest_kept():
    rows = [(" A ", "X", 1, 5), (None, "X", 1, 5), ("A", " ", 1, 5), ("A", "X", 1, None)]
    rows += [("A", "X", 1, 9), ("A", "X", -3, 2), ("B", "X", None, 2)]
    usable, left_out = maths.usable_ratings(pd.DataFrame(rows, columns=COLUMNS))
    assert usable["user"].tolist() == ["A", "B"]
    assert list(left_out.values()) == [[2], [3], [4, 5], [6]]


def test_zeros_sink_the_little_known_film():
    grid = maths.rating_grid(film_ratings())
    assert maths.worst_hit_by_zeros(grid) == ("Star Trek", 5, pytest.approx(5 / 3))


def test_counted_sizes_match_a_real_row():
    row = maths.encode_ratings(film_ratings(), maths.CONTEXT).X[2]
    size = maths.row_size(3, 4, 3, maths.CONTEXT)
    assert (size.n, size.m) == (len(row), np.count_nonzero(row))
    assert size.sparsity == pytest.approx((row == 0).mean())
    assert maths.row_size(10**6, 10**6, 3, maths.CONTEXT).m == size.m
