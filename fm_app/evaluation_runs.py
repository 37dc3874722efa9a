"""The models behind /evaluation. Each is trained and scored once, for all visitors."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import pandas as pd

from fm_app import background, movies
from fm_app.jobs import Job
from fm_app.shared import shared
from fm_core.lab import mistakes
from fm_core.lab.mistakes import Measured, Training
from fm_core.recommending.ranker import Ranker
from fm_core.recommending.splits import Split

OnEpoch = Callable[[int, Ranker], object] | None

# A few numbers for each setting of the page's switches, of which there are fewer than 100.
RESULTS: dict[Training, Measured] = {}


@shared(max_entries=2)
def _split(at_random: bool) -> Split:
    return mistakes.split_ratings(movies.movielens(), at_random)


@shared(max_entries=1)
def held_out_likes() -> pd.DataFrame:
    return mistakes.likes_in(_split(False).test)


@shared(max_entries=2)
def sound_rankers(engine: str, _on_epoch: OnEpoch = None) -> tuple[Ranker, Ranker]:
    """The small model with no mistake, and popularity. Of the others, only scores are kept."""
    return mistakes.train(movies.movielens(), _split(False).train, Training(engine), _on_epoch)


@shared(max_entries=100)
def _measure(training: Training, _on_epoch: OnEpoch = None) -> None:
    data, split = movies.movielens(), _split(training.random_split)
    if training == Training(training.engine):
        rankers = sound_rankers(training.engine, _on_epoch=_on_epoch)
    else:
        rankers = mistakes.train(data, split.train, training, _on_epoch)
    RESULTS[training] = mistakes.measure(data, split.test, training, rankers)


def first_run(engine: str) -> list[Training]:
    sound = Training(engine)
    return [sound, *sound.one_switch_away(), replace(sound, loss="bpr")]


def warm_up() -> None:
    for training in first_run(mistakes.available_engine()):
        _measure(training)


def request(needed: Iterable[Training], likely_next: Iterable[Training]) -> None:
    """Fill `RESULTS` in the background, in this order. Nothing starts if it holds them all."""
    needed = list(needed)
    wanted = list(dict.fromkeys([*needed, *likely_next]))
    missing = [training for training in wanted if training not in RESULTS]

    def work(job: Job) -> None:
        def report(done: int, epoch: int, _: object = None) -> None:
            text = "this setting" if missing[done] in needed else "ahead, for your next switch"
            job.report((done + epoch / missing[done].size[1]) / len(missing), text)

        for done, training in enumerate(missing):
            report(done, 0)
            _measure(training, _on_epoch=partial(report, done))

    if missing:
        background.run("Training", work, wanted)
