import io

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_svmlight_file

from fm_core import DataError, limits, read_sparse, write_sparse
from fm_core.data.sparse_text import format_row

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def read(text, **options):
    return read_sparse(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_untidy_libsvm(encoding):
    data = read(
        "# made by Zoë\r\n+1 qid:3 9:1 0:2\t9:.5 \r\n\r\n0 # none\r-1 4:-2e1".encode(encoding)
    )
    assert data.X.toarray().tolist() == [[2, 0, 1.5], [0, 0, 0], [0, -20, 0]]
    assert (data.y.tolist(), data.feature_names, data.fields) == ([1, 0, -1], ["0", "4", "9"], None)


def test_indices_and_fields_are_compacted():
    data = read("1 7:999999999999999999:1 3:5:2\n0 3:6:1\n")
    assert data.X.toarray().tolist() == [[2, 0, 1], [0, 1, 0]]
    assert data.fields.tolist() == [0, 0, 1]
    assert data.feature_names == ["3:5", "3:6", "7:999999999999999999"]


def test_fields_may_each_count_from_zero():
    assert read("1 0:0:1 1:0:1\n").fields.tolist() == [0, 1]


@pytest.mark.parametrize("field", ["", "2:"])
def test_a_test_file_gets_the_training_columns(field):
    train = read("1 @3:1 @8:1\n0 @5:1\n".replace("@", field))
    test = read("1 @4:9 @5:2\n0 @99:1\n1 @3:7\n".replace("@", field), like=train)
    assert test.X.toarray().tolist() == [[0, 2, 0], [0, 0, 0], [7, 0, 0]]
    assert (test.n_unseen, test.feature_names) == (2, train.feature_names)


def test_a_test_file_must_share_the_format():
    with pytest.raises(DataError, match="one format"):
        read("1 0:1:1", like=read("1 1:1"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:1\r\n\r\n0 6:", "Line 3: '6:'"),
        ("1 0:1:1\n0 1:1", "Line 2: '1:1' is a libsvm token in a libffm file"),
        ("1 1:1\r0 0:1:1", "Line 2: '0:1:1' is a libffm token in a libsvm file"),
        ("1:1 2:1", "Line 1: '1:1' is not a label"),
        ("1 -2:1", "'-2:1'"),
        ("1 2:nan", "'2:nan'"),
        ("1 2:1e39", "'2:1e39'"),
        ("1 2:0,5", "'2:0,5'"),
        ("1 2:3e38 2:3e38", "add up"),
        ("1 " + "9" * 19 + ":1", "18 digits"),
        ("# nothing\n", "no features"),
        ("1 " + " ".join(f"{field}:0:1" for field in range(1001)), "more fields"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_place(text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_row_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(read("1 1:1\n" * 2).y) == 2
    with pytest.raises(DataError, match="more rows"):
        read("1 1:1\n" * 3)


@quick
@given(st.floats(-1e30, 1e30), st.sampled_from(["{!r}", "{:e}", "{:.3f}", "{:+.25f}", "{:G}"]))
def test_numbers_are_read_as_python_reads_them(number, form):
    text = form.format(number)
    data = read(f"{text} 1:{text}")
    assert data.y[0] == pytest.approx(float(text), rel=1e-14, abs=1e-280)
    assert data.X[0, 0] == pytest.approx(np.float32(text), rel=2e-7, abs=1e-44)


@pytest.mark.parametrize("seed", range(3))
def test_writing_agrees_with_scikit_learn_and_reads_back(seed, tmp_path):
    rng = np.random.default_rng(seed)
    X = sp.random(80, 9, 0.3, "csr", np.float32, rng)
    y, fields = rng.integers(1, 50, 80) / 10, np.arange(9) // 3
    write_sparse(tmp_path / "a.svm", X, y)
    write_sparse(tmp_path / "a.ffm", X, y, fields)
    peer_X, peer_y = load_svmlight_file(tmp_path / "a.svm", dtype=np.float32, zero_based=True)
    svm, ffm = read_sparse(tmp_path / "a.svm"), read_sparse(tmp_path / "a.ffm")
    for found_X, found_y in [(peer_X, peer_y), (svm.X, svm.y), (ffm.X, ffm.y)]:
        np.testing.assert_array_equal(found_X.toarray(), X.toarray())
        np.testing.assert_array_equal(found_y, y)
    np.testing.assert_array_equal(ffm.fields, fields)


def test_one_row_as_a_line():
    assert format_row([1, 0, 34.2], 1, fields=[0, 0, 1]) == "1 0:0:1 1:2:34.2"
    assert format_row(sp.csr_matrix([[0, 0.5]]), 4.5) == "4.5 1:0.5"
    assert format_row([0, 0], True) == "1"


@pytest.mark.parametrize(
    "arguments", [([[np.nan]], [1]), ([[1]], ["yes"]), ([[1]], [1, 0]), ([[1]], [1], [0, 1])]
)
def test_a_refused_write_leaves_the_old_file(arguments, tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(DataError):
        write_sparse(tmp_path / "a", *arguments)
    assert (tmp_path / "a").read_text() == "old"


PIECES = [*"01:: \n\r\t#.-+eq", "qid:", "9" * 19, "1 2:3", " 1:2:3", "é"]


@quick
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_input_gives_valid_rows_or_a_data_error(text):
    try:
        data = read(text)
    except DataError:
        return
    data.X.check_format(full_check=True)
    assert np.isfinite(data.X.data).all() and len(data.y) == data.X.shape[0]
