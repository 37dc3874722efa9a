"""Work done in a thread when the server starts, so that no lesson waits on the compiler."""

import logging
import threading
import time
from collections.abc import Iterable
from importlib import import_module

from threadpoolctl import threadpool_limits

# Modules of fm_app with a `warm_up()`: named, not imported, so that the home page is quick.
# Between them, the first group calls every kernel. The second only trains ahead of the visitors.
KERNEL_USERS = [
    "pair_models",
    "advert_models",
    "step_equations",
    "playground.knobs",
    "sweeps.job",
    "latent.models",
    "recommender.training",
]
LONG_RUNS = ["contests", "evaluation_runs"]

HEAD_START_SECONDS = 2.5  # the home page has the processor to itself for this long
NOTICE = "Compiling the models, on the first start only. A lesson may take a moment to appear."

_loading, _compiling = threading.Event(), threading.Event()


def loading() -> bool:
    """Whether kernels are still being read from the disk, or compiled."""
    return _loading.is_set()


def compiling() -> bool:
    return loading() and _compiling.is_set()


def _warm_up(modules: Iterable[str]) -> None:
    for name in modules:
        try:
            import_module(f"fm_app.{name}").warm_up()
        except Exception:  # the page that needs this step will meet the error and say so
            logging.getLogger(__name__).exception("Warming up %s failed", name)


def load_kernels() -> None:
    from numba.core import event

    class Notice(event.Listener):
        def on_start(self, _: object) -> None:
            _compiling.set()

        def on_end(self, _: object) -> None:
            """The notice stays, as the next kernel follows at once."""

    with event.install_listener("numba:compile", Notice()):
        _warm_up(KERNEL_USERS)


def start() -> None:
    def work() -> None:
        time.sleep(HEAD_START_SECONDS)
        load_kernels()
        # The matrices here are small, and BLAS's spare threads would only keep a core spinning.
        threadpool_limits(1, "blas")
        _loading.clear()
        _warm_up(LONG_RUNS)

    _loading.set()
    threading.Thread(target=work, name="warm-up", daemon=True).start()
