"""FM and FFM against xLearn, LIBFFM and modern-fm: an epoch, a given quality, and predicting."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sklearn.metrics import log_loss

from benchmarks.cases import cases
from benchmarks.engines import Case, Engine, Trial, ours, peers
from benchmarks.timing import apart, fastest, print_table

CLOSE_ENOUGH = 1.002  # a loss within 0.2% counts as the same quality
HEADER = ["Data", "k", "Peer", "Our epoch", "Epoch", "on 2", "Best loss: ours, peer's"]
HEADER += ["To the same loss", "on 2", "Predict"]


class Result(NamedTuple):
    trial: Trial
    seconds: float
    loss: float


@apart
def try_out(engine: Engine, case: Case, trial: Trial) -> Result:
    start = time.perf_counter()
    predict = engine.fit(trial)
    return Result(trial, time.perf_counter() - start, log_loss(case.y_val, predict()))


def search(engine: Engine, case: Case) -> Iterator[Result]:
    """Each of the engine's settings, for more and more epochs until the loss turns up."""
    for setting in engine.settings:
        loss = float("inf")
        for n_epochs in case.epochs_to_try:
            yield (result := try_out(engine, case, Trial(*setting, n_epochs)))
            if result.loss > loss:
                break
            loss = result.loss


@apart
def epoch_seconds(engine: Engine, n_threads: int) -> float:
    """The difference between two runs, which leaves out loading and saving."""
    short, long = (Trial(*engine.settings[0], n_epochs, n_threads) for n_epochs in (1, 5))
    return (fastest(lambda: engine.fit(long)) - fastest(lambda: engine.fit(short))) / 4


@apart
def seconds_to(loss: float, engine: Engine, results: list[Result], n_threads: int = 1) -> float:
    """The whole call of the quickest run that got there, timed afresh."""
    reached = [result for result in results if result.loss <= loss]
    trial = min(reached, key=lambda result: result.seconds).trial._replace(n_threads=n_threads)
    return fastest(lambda: engine.fit(trial), 2)


@apart
def predict_seconds(engine: Engine) -> float:
    return fastest(engine.fit(Trial(*engine.settings[0], 1)))


def times(ratio: float) -> str:
    return f"{ratio:.1f}×"


def compare(case: Case, folder: Path) -> Iterator[list[object]]:
    us = ours(case, folder)
    us.fit(Trial(*us.settings[0], 1))()  # compiles, the first time
    our_results = list(search(us, case))
    for make in peers(case):
        peer = make(case, folder)
        our_epoch = epoch_seconds(us, 1)
        epochs = [epoch_seconds(peer, n_threads) for n_threads in (1, 2)]
        results = list(search(peer, case))
        our_best, best = (min(result.loss for result in found) for found in (our_results, results))
        goal = CLOSE_ENOUGH * max(our_best, best)  # the lowest that both reach
        our_time = seconds_to(goal, us, our_results)
        to_loss = [seconds_to(goal, peer, results, threads) for threads in (1, 2)]
        yield [
            *(case.name, case.k, peer.name, f"{1000 * our_epoch:.0f} ms"),
            *(times(seconds / our_epoch) for seconds in (epochs[0], min(epochs))),
            f"{our_best:.4f}, {best:.4f}",
            *(times(seconds / our_time) for seconds in (to_loss[0], min(to_loss))),
            times(predict_seconds(peer) / predict_seconds(us)),
        ]


def rows(kind: str) -> Iterator[list[object]]:
    for case in cases(kind):
        with TemporaryDirectory() as folder:
            yield from compare(case, Path(folder))


def main() -> None:
    for kind in ("FM", "FFM"):
        print_table(f"{kind}: the peer's time over ours", HEADER, rows(kind))
