"""Challenges can be met, but not by standing still. The LightFM script's bugs are real."""

import numpy as np
import pytest

import fm_core as fm
from fm_core.exercises import challenges
from fm_core.exercises.lightfm_bugs import BUGS, SCRIPT, with_bug

SEEDS = range(20)


def test_the_hint_solves_the_ratings_from_those_that_show():
    for seed in SEEDS:
        table = challenges.HiddenRatings.draw(seed)
        assert table.ratings.min() >= 1 and table.ratings.max() <= 5
        assert table.errors(np.full((4, 4), 3.0))[1] > challenges.HAND_TARGET
        known = np.where(table.hidden, np.nan, table.ratings - 3)
        films = known[np.nanmean(abs(known), axis=1).argmax()]
        users = np.nanmean(known / films, axis=1)
        films = np.nanmean(known / users[:, None], axis=0)
        on_sliders = [numbers.round(1).clip(-2, 2) for numbers in (users, films)]
        assert table.errors(challenges.by_hand(*on_sliders))[1] < 1e-9


def test_an_overfitted_model_has_more_than_one_cure():
    for seed in SEEDS:
        target = challenges.tame_target(seed)
        assert challenges.tame(seed, 32, 0, 60).test > target
        assert challenges.tame(seed, 32, 0.1, 60).test <= target
        assert challenges.tame(seed, 2, 0.05, 60).test <= target


def test_the_leak_wins_on_validation_rows_and_loses_on_new_ones():
    sound = challenges.SOUND_COLUMNS
    for seed in SEEDS:
        honest, leaky = (challenges.choose(seed, "FFM", c) for c in (sound, [*sound, "tip"]))
        assert leaky.validation < honest.validation
        assert honest.test <= challenges.choose_target(seed) < leaky.test
        assert challenges.choose(seed, "FFM", [*sound, "receipt"]).test > honest.test


@pytest.mark.skipif(not fm.lightfm_available(), reason="LightFM is not available here")
@pytest.mark.filterwarnings("ignore:LightFM was compiled without OpenMP")
def test_each_bug_runs_silently_and_does_what_its_explanation_says():
    from lightfm import LightFM
    from lightfm.data import Dataset
    from lightfm.evaluation import auc_score

    movies = fm.load_movielens()
    ratings = movies.ratings.query("user <= 60 and item <= 700")
    films = movies.items.loc[ratings.item.unique()]

    def run(lines):
        names = {"fm": fm, "np": np, "Dataset": Dataset, "auc_score": auc_score}
        names |= {
            "ratings": ratings,
            "films": films,
            "genre_names": sorted(set(films.genres.sum())),
        }
        names["LightFM"] = lambda *args, **keywords: LightFM(*args, **keywords, random_state=0)
        exec("\n".join(lines), names)
        return names

    sound = run(SCRIPT)
    hated, gaps, rate, logistic, leak, seen, row, untagged = (run(with_bug(bug)) for bug in BUGS)
    assert hated["likes"].rating.min() < 2 and sound["likes"].rating.min() == 4
    assert gaps["seen"].shape[1] > len(films) and gaps["auc"].mean() > sound["auc"].mean()
    assert rate["model"].learning_rate != sound["model"].learning_rate == 0.1
    assert logistic["scores"].min() > 0 > sound["scores"].min()
    assert leak["auc"].mean() > sound["auc"].mean() > seen["auc"].mean()
    assert row["row"] != sound["row"]
    assert not np.allclose(untagged["scores"], sound["scores"])
