"""The contests of the four models. Each is played once, for all visitors."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fm_app.jobs import Job
from fm_app.shared import shared
from fm_core.data.datasets import insteval_ratings, movielens_ratings
from fm_core.lessons import contest
from fm_core.lessons.contest import World, diamond_prices

SIZES = (4, 10, 18, 30, 300)
DEPENDENCES = (1.0, 0.2, 0.0)
SEED_COUNTS = (5, 10, 20)
SIMPLE = 2  # the rank of the default truth

Report = Callable[..., object]

REAL = {"InstEval": insteval_ratings, "MovieLens": movielens_ratings, "Diamonds": diamond_prices}


@shared(max_entries=1024)
def _round(world: World, seed: int) -> dict[Any, float]:
    return world.play(seed)


class Planted(NamedTuple):
    world: World
    n_seeds: int

    def play(self, report: Report) -> contest.Outcome:
        rounds = []
        for seed in range(self.n_seeds):
            report()
            rounds.append(_round(self.world, seed))
        return contest.over_seeds(rounds)


class Real(NamedTuple):
    name: str
    split: int

    def play(self, report: Report) -> contest.RealOutcome:
        return contest.play_on(REAL[self.name](), self.split, report)


Match = Planted | Real
_finished: set[Match] = set()  # the page can name about a hundred, and the cache holds them all


@shared(max_entries=256)
def outcome(match: Match, _report: Report = lambda *_: None) -> Any:
    result = match.play(_report)
    _finished.add(match)
    return result


def finished(matches: Sequence[Match]) -> dict[Any, Any]:
    """The outcomes that anyone has computed so far. It does not wait for the others."""
    return {match: outcome(match) for match in matches if match in _finished}


def play(matches: Sequence[Match], job: Job) -> None:
    waiting = [match for match in matches if match not in _finished]
    for done, match in enumerate(waiting):
        progress = done / len(waiting), f"{done + 1} of {len(waiting)}"
        outcome(match, _report=lambda *_, progress=progress: job.report(*progress))


def win_map(rank: int, n_seeds: int) -> list[list[Planted]]:
    """A truth without pairs has no vectors to depend on a field, so its map has one row."""
    dependences = DEPENDENCES if rank else (0.0,)
    return [[Planted(World(n, d, rank), n_seeds) for n in SIZES] for d in dependences]


def warm_up() -> None:
    """Play what the page shows first."""
    for row in win_map(SIMPLE, SEED_COUNTS[0]):
        for match in row:
            outcome(match)
    outcome(Real(next(iter(REAL)), 1))
