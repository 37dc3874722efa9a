import numpy as np
import pandas as pd
import pytest

from fm_app.jobs import Job
from fm_app.playground.knobs import KNOBS, experiment_of
from fm_app.sweeps import job
from fm_app.sweeps.choices import STORIES
from fm_app.sweeps.sources import TOYS, Source
from fm_core.data.datasets import Dataset
from fm_core.lab.recording import record
from fm_core.lab.sweeps import Axis, Plan, sweep
from tests.app.harness import cancel_jobs, check, figures, finish_jobs, move, open_page, press

QUICK = {"epochs": 2, "seeds": 2}


def plan_for(source, **changes):
    """The page's plan, with some cells only: a tuple makes an axis, the first across."""
    axes = [Axis(name, values) for name, values in changes.items() if isinstance(values, tuple)]
    fixed = {name: value for name, value in changes.items() if not isinstance(value, tuple)}
    return Plan(*axes, **source.ladders().usual | {"n_seeds": 1} | fixed)


def over_worlds(**changes):
    """Training and validation scores, each worlds × rows × columns."""
    sources = [Source("planted", world) for world in range(20)]
    maps = [sweep(source.split(), plan_for(source, **changes)).scores() for source in sources]
    return np.array([m.train for m in maps]), np.array([m.validation for m in maps])


def test_bigger_k_and_the_guess():
    train, validation = over_worlds(k=(3, 64), l2=(0.0, 0.1, 1.0))
    little, enough, too_much = validation.transpose(1, 0, 2)
    assert (little[:, 1] > 1.05 * little[:, 0]).all()
    assert (enough[:, 1] < 1.05 * enough[:, 0]).all()
    assert (too_much > enough).all() and (train[:, 2] > 1.3 * train[:, 1]).all()
    assert (train.reshape(20, -1).argmin(axis=1) == 1).all()


def test_more_rows():
    _, validation = over_worlds(k=(3, 64), share=(0.2, 1.0))
    few, many = validation.transpose(1, 0, 2)
    assert (many < few).all()
    assert (many[:, 1] - many[:, 0] < few[:, 1] - few[:, 0]).sum() >= 18


def test_rate_and_epochs():
    _, validation = over_worlds(
        rate=(0.005, 0.05, 1.0), epochs=(2, 5, 10, 20, 50, 100), solver="sgd"
    )
    best_epochs = validation.argmin(axis=1)
    assert (best_epochs[:, 0] > best_epochs[:, 1]).all() and np.isinf(validation[..., 2]).all()


@pytest.mark.parametrize("seed", range(2))
def test_ffm_needs_early_stopping(seed):
    source = Source("insteval", seed)
    plan = plan_for(source, epochs=(1, 2, 5, 20), l2=(0.01,), k=4, kind="FFM")
    result = sweep(source.split(), plan)
    (scores,), (stopped,) = result.scores().validation, result.scores(True).validation
    assert scores.argmin() < 2 and scores[-1] > 1.1 * scores.min()
    assert stopped[-1] <= scores.min()


@pytest.mark.parametrize("name", TOYS)
def test_the_link_opens_the_very_run_of_the_cell(name):
    source = Source(name, 5)
    plan = plan_for(source, k=(3,), share=(0.15,), kind="FFM")
    settings = source.in_playground(plan, plan.at((0, 0)))
    in_playground = record(experiment_of(settings)).validation_loss[-1]
    assert sweep(source.split(), plan).scores().validation[0, 0] == pytest.approx(in_playground)
    for axis, values in source.ladders().values.items():
        for value in values:
            linked = source.in_playground(plan, plan.at((0, 0)) | {axis: value})
            assert all(linked[key] in KNOBS[key].options for key in linked)


def text(app):
    return " ".join(part.value for part in [*app.markdown, *app.caption, *app.info, *app.warning])


def test_the_finished_page_and_a_chosen_cell():
    app = finish_jobs(open_page("/hyperparameters", **QUICK))
    first = app.session_state["jobs"][job.LABEL]
    scores = first.result.sweep.scores()
    assert f"**{scores.test[scores.best()]:.3f}**" in text(app)
    move(app, at_k=64, at_l2=0.0, show="gap")
    cells, curves, by_k, *_ = figures(app)
    assert cells.data[1].text[7] == f"{scores.gap[0, 7]:.3f}"
    assert curves.data[1].y[-1] == pytest.approx(scores.validation[0, 7])
    assert by_k.data[1].y == pytest.approx(scores.validation[0].tolist())
    assert by_k.data[2].y[0] == first.result.gibbs[0]
    assert app.session_state["jobs"][job.LABEL] is first  # looking trains nothing


def test_a_story_is_told_only_while_its_settings_stand():
    app = open_page("/hyperparameters")
    for title, story in STORIES.items():
        assert story.moral in text(press(app, title))
    assert story.moral not in text(move(app, k=1))
    cancel_jobs(app)


def test_a_map_that_diverges_everywhere_says_so():
    app = finish_jobs(open_page("/hyperparameters", solver="sgd", rate=1.0, epochs=5, seeds=2))
    assert "Every cell diverged" in text(app)
    assert set(figures(app)[0].data[1].text) == {"✕"}


def test_the_map_waits_for_a_run_from_another_page():
    app = finish_jobs(open_page("/hyperparameters", **QUICK))
    other = app.session_state["jobs"]["Other"] = Job("Other")
    before = app.session_state["jobs"][job.LABEL]
    assert "will start when" in text(move(app, epochs=1))
    assert app.session_state["jobs"][job.LABEL] is before
    other.cancel()
    assert check(app.run()).session_state["jobs"][job.LABEL] is not before
    cancel_jobs(app)


def with_upload(n_rows, task):
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.choice(list("abcde"), n_rows) for name in ("<b>", "$x")})
    dataset = Dataset("mine.csv", table, random.integers(2, size=n_rows).astype(float), task)
    app = open_page("/hyperparameters", data="yours", seeds=2, across="epochs")
    assert "not chosen a table" in text(app)
    app.session_state["offered"] = ("settings", lambda: dataset)
    return finish_jobs(check(app.run()))


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_own_data_is_mapped_and_never_shared(task, monkeypatch):
    for cache in ("job._public_curve", "job._public_gibbs", "sources._public_split"):
        monkeypatch.setattr(f"fm_app.sweeps.{cache}", None)  # a call would fail the job
    app = with_upload(400, task)
    assert len(figures(app)) == 5 and "samples of 40 rows" in text(app)


def test_too_few_own_rows_are_refused():
    assert "60 usable rows" in with_upload(60, "regression").error[0].value
