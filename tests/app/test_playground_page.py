import json
from functools import cache

import numpy as np
import pytest

from fm_app.playground import knobs
from fm_app.playground.stories import STORIES
from fm_core.lab.recording import record
from fm_core.lab.trials import Trial, run_trial, split_toy
from tests.app.harness import move, open_page, press

SEEDS = range(20)


def experiments(changes):
    """Each has its own truth, its own rows and its own start."""
    return [knobs.experiment_of(changes | {"seed": seed, "world": seed}) for seed in SEEDS]


class Losses:
    """One number for each seed. A trial is the page's run without the snapshots, and quicker."""

    def __init__(self, changes):
        chosen, epochs = experiments(changes), (1, 2, 3, 5, 10, 30, knobs.DEFAULTS["epochs"])
        curves = [
            run_trial(split_of(e.recipe), Trial(e.settings, 1, epochs, e.seed)) for e in chosen
        ]
        validation = np.sqrt([curve.folds[:, :10].mean(axis=1) for curve in curves])
        self.train = np.sqrt([curve.train[-1] for curve in curves])
        self.validation, self.best = validation[:, -1], validation.min(axis=1)
        self.noise = chosen[0].recipe.noise


split_of = cache(split_toy)


def told(title):
    story = STORIES[title]
    return Losses(story.changes), Losses(story.changes | story.rival)


def test_underfit():
    small, enough = told("Underfit")
    assert (small.train > 1.25 * small.noise).all()
    assert (small.validation > 1.15 * enough.validation).all()


def test_overfit():
    free, held = told("Overfit")
    assert (free.train < 0.6 * free.noise).all() and (free.validation > 1.1 * free.best).all()
    assert (held.validation < 1.05 * held.best).all() and (held.validation < free.validation).all()


def test_rate_too_high():
    wild, calm = told("Rate too high")
    assert np.isinf(wild.train).all() and (calm.validation < 1.5 * calm.noise).all()


def test_zero_start():
    story = STORIES["Zero start"]
    stuck = [record(experiment) for experiment in experiments(story.changes)]
    assert not any(run.views[0].places.any() for run in stuck)
    assert all(run.train_loss[-1] < run.train_loss[0] for run in stuck)
    free = Losses(story.changes | story.rival)
    assert (free.validation < [run.validation_loss[-1] for run in stuck]).all()


@pytest.mark.parametrize("title", ["FFM wins", "FM wins"])
def test_the_named_model_wins(title):
    winner, loser = told(title)
    assert (1.05 * winner.validation < loser.validation).all()


def test_the_guess():
    usual, large, held = Losses({}), Losses({"k": 16}), Losses({"k": 16, "l2": 0.1})
    assert (large.train < usual.train).all() and (large.validation > usual.validation).all()
    assert (held.validation - held.train < large.validation - large.train).all()


def scene(app):
    return json.loads(app.get("bidi_component")[0].proto.json)


def text(app):
    return " ".join(part.value for part in [*app.markdown, *app.warning])


def test_a_story_is_told_only_while_its_settings_stand():
    app = open_page("/playground")
    for title, story in STORIES.items():
        assert story.moral in text(press(app, title))
        assert len(scene(app)["loss"]["curves"]) == 2
    assert story.moral not in text(move(app, noise=1.5))


def test_pin_compare_swap_and_unpin():
    app = press(open_page("/playground", k=4), "Pin")
    pinned = scene(app)["loss"]["curves"][0]["validation"]
    move(app, k=1)
    assert scene(app)["loss"]["curves"][1]["validation"] == pinned
    assert "pinned run has k = 4" in text(app) and "worse." in text(app)
    assert scene(press(app, "Swap"))["loss"]["curves"][0]["validation"] == pinned
    assert "pinned run has k = 1" in text(app) and "better." in text(app)
    assert "not a fair match" in text(move(app, world=1))
    assert len(scene(move(app, task="classification"))["loss"]["curves"]) == 1
    assert "pinned" not in text(press(app, "Unpin"))


@pytest.mark.parametrize("hidden", ["", "Alice–Titanic,Bob–Star Wars"])
def test_a_pinned_table_keeps_its_held_out_cells(hidden):
    app = press(open_page("/playground", data="films", hide_films=hidden), "Pin")
    before = scene(app)["grid"]
    assert sum(before["heldOut"]) == (7 if hidden else 5)
    assert "the same settings" in text(app)
    assert scene(press(move(app, data="clicks"), "Swap"))["grid"] == before


def test_train_on_continues_the_same_run():
    app = open_page("/playground", epochs=20)
    before, after = scene(app), scene(press(app, "Train on"))
    assert after["epochs"][-1] == 50 and after["lineage"] == before["lineage"]
    assert after["run"] != before["run"]


@pytest.mark.parametrize("model", ["Linear", "Poly2", "FM", "FFM"])
def test_a_diverging_run_is_explained_and_sends_only_numbers(model):
    app = open_page("/playground", model=model, solver="sgd", rate=1.0, l2=1.0, k=64, init=1.0)
    assert "diverged in epoch" in app.warning[0].value
    json.dumps(scene(app), allow_nan=False)
