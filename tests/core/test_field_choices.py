"""The claims of the lesson on fields."""

import io
from itertools import product

import numpy as np
import pytest

from fm_core.data.sparse_text import format_row, read_sparse
from fm_core.lessons import grouping, temperature
from fm_core.lessons.grouping import COLUMNS, FEATURES
from fm_core.lessons.temperature import GRID, STORIES, Encoding
from fm_core.models.definitions import FFM, FM
from fm_core.models.trainer import Settings, one_step

SEEDS = range(20)
ROW = ["ESPN", "Nike", "Male", "Apple"]
ROWS = list(product(*COLUMNS.values()))


@pytest.mark.parametrize("split", [False, True])
def test_every_grouping_gives_each_feature_one_field(split):
    for chosen in product([False, True], repeat=len(COLUMNS)):
        merged = [column for column, on in zip(COLUMNS, chosen, strict=True) if on]
        fields = grouping.group(merged, split)
        assert sorted(n for field in fields.fields for n in field.features) == sorted(FEATURES)
        used = set().union(*map(fields.vectors_used, ROWS))
        slots = product(FEATURES, range(len(fields.fields)))
        assert used == {slot for slot in slots if fields.can_meet(*slot)}


def test_one_field_is_an_fm_and_fits_worse_while_more_fields_gain_nothing():
    for seed in SEEDS:
        usual, split, merged = (
            grouping.fit("FFM", fields, seed)
            for fields in (grouping.group(), grouping.group((), True), grouping.group(COLUMNS))
        )
        fm = grouping.fit("FM", grouping.group(), seed).model
        assert type(fm) is FM and type(merged.model) is FFM
        np.testing.assert_allclose(merged.model.V[:, 0], fm.V, atol=1e-3)
        assert merged.miss > usual.miss
        assert split.miss == pytest.approx(usual.miss, abs=0.003)


@pytest.mark.parametrize("split", [False, True])
def test_split_makers_share_no_evidence(split):
    fields = grouping.group((), split)
    before = grouping.fit("FFM", fields).model
    samsung = grouping.encode([*ROW[:3], "Samsung"])
    after = one_step(before, samsung, 0.5, Settings("FFM", "classification", solver="sgd"))
    pair = FEATURES.index("ESPN"), FEATURES.index("Apple")
    assert (after.pair_weight(*pair) == before.pair_weight(*pair)) == split


def test_the_libffm_line():
    assert Encoding().token(34.2) == "T:T:34.2"
    assert [Encoding(10).token(t) for t in (29.9, 30, 34.2)] == ["T:20:1", "T:30:1", "T:30:1"]
    assert grouping.group().tokens(ROW) == ["P:ESPN:1", "A:Nike:1", "G:Male:1", "M:Apple:1"]
    x, fields = grouping.with_temperature(
        grouping.group(["Publisher", "Maker"]), ROW, Encoding(10), 34.2
    )
    line = format_row(x, 1, fields)
    assert line == "1 0:0:1 1:3:1 2:6:1 0:8:1 3:14:1"
    assert read_sparse(io.BytesIO(line.encode())).X.nnz == 5


@pytest.mark.parametrize(
    ("story", "dummy_wins"),
    [("A steady trend", True), ("A sweet spot", False), ("Few rows, thin bins", True)],
)
def test_neither_encoding_always_wins(story, dummy_wins):
    bend, n_rows, width = STORIES[story]
    for seed in SEEDS:
        days = temperature.draw_days(n_rows, bend, seed)
        dummy, binned = (temperature.fit(Encoding(w), days, seed) for w in (None, width))
        assert (dummy.error(bend) < binned.error(bend)) == dummy_wins


def test_each_encoding_is_fitted_as_well_as_it_can_be():
    """The dummy field gives the least-squares line, and bins give each bin's mean."""
    for seed in SEEDS:
        days = temperature.draw_days(200, seed % 2, seed)
        dummy, binned = (temperature.fit(Encoding(w), days, seed) for w in (None, 10))
        for drink in range(2):
            degrees, cups = days.degrees[days.drink == drink], days.cups[days.drink == drink]
            line = np.polyval(np.polyfit(degrees, cups, 1), GRID)
            means = np.array([cups[degrees // 10 == b].mean() for b in range(4)])
            assert np.abs(dummy.curves[drink] - line).mean() < 2
            assert np.abs(binned.curves[drink] - means[(GRID // 10).astype(int)]).mean() < 2
            assert np.abs(np.diff(dummy.curves[drink], 2)).max() < 1e-3


@pytest.mark.parametrize("width", [None, 2, 20])
def test_the_worked_equation_gives_the_plotted_curve(width):
    fit = temperature.fit(Encoding(width), temperature.draw_days(20, 0.5, 0), 0)
    for place in (0, 77, -1):
        base, slope, cups = fit.parts(1, GRID[place])
        assert base + slope * fit.encoding.entry(GRID[place])[1] == pytest.approx(cups)
        assert cups == pytest.approx(fit.curves[1, place], abs=1e-3)
