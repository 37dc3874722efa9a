"""Every notebook runs from top to bottom, and its prose holds for what it computes."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import fm_core as fm

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("solutions/*.ipynb")])
LIGHTFM = "notebooks/4_lightfm_on_movielens.ipynb"
CHART = "application/vnd.plotly.v1+json"

# For each lesson: how many charts it draws, and its claims, as code to run after its last cell.
LESSONS = {
    "notebooks/1_encoding_and_the_fm_equation.ipynb": (
        5,
        """
        assert score(row("Alice", "Titanic")) > score(row("Alice", "Star Wars"))
        assert score(row("Bob", "Titanic")) < score(row("Bob", "Star Wars"))
        assert "Alice, Titanic" in Table(matrix_table(matrix, ratings))._repr_html_()
        assert len(values) == 7
        assert np.isclose(sum(values), score(row("Alice", "Titanic") + 0.5 * row("Rain")))
        assert np.isclose(fast, score(x))
        misses = result.misses
        assert misses["FM"] < 0.5 * misses["Linear"]
        assert min(misses["Poly2"], misses["SVM"]) > 0.9 * misses["Linear"]
        """,
    ),
    "notebooks/2_fm_against_ffm.ipynb": (
        4,
        """
        assert np.allclose(after.V[0], V[0] - eta * error * V[2])
        assert np.allclose(after.V[[1, 3]], V[[1, 3]])
        assert suits_ffm["FFM, k = 2"] < 0.55 < suits_ffm["FM, k = 6"] < suits_ffm["FM, k = 2"]
        assert suits_fm["FM, k = 2"] < suits_fm["FFM, k = 2"] - 0.05
        assert history["train_loss"].iloc[-1] < 0.25
        assert losses.idxmin() < 15 and losses.iloc[-1] > losses.min() + 0.05
        """,
    ),
    "notebooks/3_hyperparameters_and_latent_vectors.ipynb": (
        3,
        """
        free, _, tuned, squeezed = scores.validation
        assert free[0] < free[1] < free[2] == scores.validation.max()
        assert tuned[2] == scores.validation.min() and np.ptp(squeezed) < 0.003
        assert scores.train[:, column].argmin() == 0
        assert result.scores(stop_early=True).validation[0, column] < (free[2] + tuned[2]) / 2
        mean_rmse, linear_rmse, fm_rmse = test_rmse.values()
        assert 0 < linear_rmse - fm_rmse < (mean_rmse - linear_rmse) / 4
        assert "The Godfather: Part II (1974)" in neighbours("The Godfather (1972)").index
        assert near > anywhere + 0.15 and shadow.kept.sum() < 0.5
        places, years = films.V @ shadow.axes, films.about["year"].to_numpy(float)
        nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort()[:, 1:11]
        gaps = abs(years[:, None] - years)
        assert np.nanmedian(np.take_along_axis(gaps, nearest, 1)) < 0.7 * np.nanmedian(gaps)
        assert correlation > 0.9
        assert change < 1e-4
        """,
    ),
    LIGHTFM: (
        2,
        """
        assert LightFM(16, 0.01).learning_rate != 0.01
        assert careless < 0.7 * precision
        assert 0.85 < popular.auc < auc < 0.93
        assert popular.precision < precision < 0.1
        assert flattered > 2 * precision and random_popular.precision > 1.5 * popular.precision
        assert not top.index.isin(earlier.query("user == @user")["item"]).any()
        assert n_kept < 10
        """,
    ),
}


def read(name):
    return nbformat.read(ROOT / name, as_version=4)


@pytest.fixture(scope="module")
def run():
    """Runs cells and gives their outputs. Imports are slow, so one kernel is emptied and reused."""
    client = NotebookClient(new_notebook(), timeout=300)

    def run_cells(cells):
        client.nb = new_notebook(cells=[new_code_cell("%reset -f"), *cells])
        for position, cell in enumerate(client.nb.cells):
            client.execute_cell(cell, position)
        return [output for cell in client.nb.cells for output in cell.get("outputs", [])]

    # The path is that of `make notebooks`. More threads would only spin while other tests run.
    settings = {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with client.setup_kernel(cwd=str(ROOT / "notebooks"), env=os.environ | settings):
        yield run_cells


def shown_text(outputs):
    return [out["data"]["text/plain"] for out in outputs if out.output_type == "execute_result"]


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_runs_and_its_claims_hold(run, name):
    if name == LIGHTFM and not fm.lightfm_available():
        pytest.skip(
            "LightFM is not available: it has no build for this system, or is not installed"
        )
    n_charts, claims = LESSONS[name]
    outputs = run([*read(name).cells, new_code_cell(claims)])
    assert sum(CHART in output.get("data", {}) for output in outputs) == n_charts


def test_without_lightfm_its_notebook_says_so_and_the_last_section_runs(run):
    notebook = read(LIGHTFM)
    guard = next(cell for cell in notebook.cells if cell.cell_type == "code")
    guard.metadata["tags"] = ["raises-exception"]
    (last_section,) = (c for c in notebook.cells if "standalone" in c.metadata.get("tags", []))
    try:
        hide_lightfm = new_code_cell("import sys; sys.modules['lightfm'] = None")
        refusal, *rest = run([hide_lightfm, guard, last_section])
    finally:
        run([new_code_cell("import sys; del sys.modules['lightfm']")])
    assert "LightFM is not available here" in refusal.evalue
    printed = "".join(output.get("text", "") for output in rest)
    popularity, ranker = map(float, re.findall(r"precision@10 (\S+)", printed))
    assert ranker > popularity


@pytest.mark.parametrize(
    ("folder", "verdict"),
    [("solutions", "✓ Passed."), ("notebooks", "✗ Not yet. Write ")],
    ids=["solved", "blank"],
)
def test_the_homework_runs_solved_and_blank(run, folder, verdict):
    reports = shown_text(run(read(f"{folder}/homework.ipynb").cells))
    assert len(reports) == 7
    assert all(report.startswith(verdict) for report in reports), reports


def test_no_notebook_is_left_out():
    names = {path.relative_to(ROOT).as_posix() for path in NOTEBOOKS}
    assert names == {*LESSONS, "notebooks/homework.ipynb", "solutions/homework.ipynb"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_notebook_is_valid_with_no_stored_output_or_dead_link(path):
    notebook = read(path)
    nbformat.validate(notebook)
    for cell in notebook.cells:
        assert not cell.get("outputs") and not cell.get("execution_count")
        for target in re.findall(r"\]\((\S+\.ipynb)\)", cell.source):
            assert (path.parent / target).is_file()
