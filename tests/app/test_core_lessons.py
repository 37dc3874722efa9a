"""The pages on unseen pairs, the FM equation and linear time, in their telling and odd states."""

import json

import numpy as np
import pytest

from fm_app.charts import pair_grids, tiles
from fm_app.pair_models import CLICKS
from tests.app.harness import figures, move, open_page, press


def words(app):
    return " ".join(element.value for kind in (app.markdown, app.latex) for element in kind)


def keys(cells):
    return [CLICKS.name(cell).replace("–", "-") for cell in cells]


def test_a_hidden_cell_leaves_the_data_and_poly2():
    app = open_page("/unseen-pairs", pair="ESPN-Adidas")
    assert "**ESPN–Adidas** once" in words(app)
    press(app, "Be far out")
    data, _, _, _, poly2_weights, *_ = figures(app)
    assert data.data[1].text[:2] == ("?", "10/100") and poly2_weights.data[0].z[0][0] == 0
    assert "The hidden answer is **80%**" in words(app)


def test_one_cell_left_and_none():
    app = open_page("/unseen-pairs", hide=keys(CLICKS.seen[1:]))
    assert "FM has no evidence either" in words(app)
    move(app, hide=keys(CLICKS.seen))
    assert "nothing to learn from" in app.info[0].value


def test_cutting_the_link_from_alice_to_star_trek():
    app = open_page("/unseen-pairs")
    assert "Alice–Star Wars → Bob–Star Wars → Bob–Star Trek" in words(app)
    assert "No chain of ratings" in words(press(app, "Cut the link, and the start decides"))


def test_a_moved_vector_stays_moved_and_x_scales_its_terms():
    app = move(open_page("/fm"), film_degrees=105, film_length=2.0)
    terms = np.array(figures(press(app, "Downpour"))[1].data[1].x)
    assert terms[4] == pytest.approx(1.25 * 2) and terms[-1] == pytest.approx(terms[:-1].sum())
    halved = np.array(figures(move(app, weather_x=1.0))[1].data[1].x)
    assert terms[:-1] == pytest.approx(halved[:-1] * [1, 1, 1, 2, 1, 2, 2])


def test_turning_changes_the_vectors_and_not_their_products():
    app = open_page("/fm")
    before, after = figures(app)[3].data, figures(move(app, turn=70))[3].data
    assert before[1].text != after[1].text
    np.testing.assert_allclose(np.array(before[0].z, float), np.array(after[0].z, float))


def test_a_click_on_a_vector_keeps_the_other_end_of_the_pair():
    cells = pair_grids.product_grid(np.ones((4, 1)), "ab", "cd", (1, 1))["data"][-1]
    places = dict(zip(zip(cells["y"], cells["x"], strict=True), cells["customdata"], strict=True))
    assert (places[1, 0], places[0, 1], places[1, 1]) == ([0, 1], [1, 0], [0, 0])


def test_the_tiles_cover_the_square_with_their_true_areas():
    a = np.array([3, 0, -2, 0.5])
    floor = tiles.tiled_square(a, 3)["data"][0]
    signs = np.where(np.array(floor["marker"]["pattern"]["shape"]) == "/", -1, 1)
    areas = signs * floor["width"] * np.array(floor["y"])
    assert areas == pytest.approx(np.outer(a[a != 0], a[a != 0]).ravel())


@pytest.mark.parametrize(
    "rows, total",
    [
        ([], "0"),
        ([[2, 3, 4]], "0"),
        ([[None, None, None], [0, 1, 1]], "0"),
        ([[1, 1, 2], [0.5, -3, 0.1]], "-1.4"),
        ([[1, 1e99, 0]] * 12, "2268"),
    ],
)
def test_all_three_totals_agree_on_any_table(rows, total):
    app = open_page("/linear-time", row=json.dumps(rows), step=4)
    figures(app)
    assert words(app).count(rf"= \mathbf{{{total}}}$") == 3
    assert bool(app.warning) == (len(rows) > 8)
