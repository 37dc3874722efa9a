import subprocess
import sys
from pathlib import Path

import numpy as np

from fm_app import course
from fm_core.lessons import first_look
from tests.app.harness import figures, move, open_page

FRESH_VISIT = """
import sys
from tests.app.harness import charts, open_page
assert charts(open_page("/"))
print(*{name.partition(".")[0] for name in sys.modules})
"""


def words(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption, *app.subheader])


def test_it_opens_without_the_compiler_or_scikit_learn():
    command, root = [sys.executable, "-c", FRESH_VISIT], Path(__file__).parents[2]
    loaded = set(subprocess.check_output(command, cwd=root, text=True).split())
    assert "fm_core" in loaded
    assert not loaded & {"numba", "llvmlite", "sklearn", "scipy", "lightfm"}


def test_the_hand_set_arrows_fit_and_turning_alice_changes_her_row_alone():
    app = open_page("/")
    before, known = np.array(figures(app)[1].data[0].z), first_look.KNOWN
    rated = ~np.isnan(known)
    assert rated.sum() == 7
    np.testing.assert_allclose(before[rated], known[rated], atol=1e-9)
    assert "set by hand" in words(app) and "fits the three ratings" in words(app)

    after = np.array(figures(move(app, turn=0, length=0.5))[1].data[0].z)
    films = np.array(list(first_look.HAND_SET.values()))[3:]
    np.testing.assert_allclose(after[0], 3 + films @ [0.5, 0])
    assert (after[0] != before[0]).all() and (after[1:] == before[1:]).all()
    assert "says 4.0 stars" in words(app) and "misses her real ratings by 1.9" in words(app)


def test_the_ground_is_shaded_by_alices_prediction():
    x, y = np.meshgrid(*[np.linspace(-2, 2, 3)] * 2)
    np.testing.assert_allclose(first_look.taste_map((0.3, -1), x[0]), 3 + 0.3 * x - y)


def test_the_route_has_every_page_with_its_minutes():
    labels = [link.proto.label for link in open_page("/").get("page_link")]
    for page in course.PAGES[1:]:
        label = next(label for label in labels if f"**{page.title}**" in label)
        assert label.endswith(f" {page.minutes} min") == bool(page.minutes)
