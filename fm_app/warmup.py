"""Work done in a thread when the server starts, so that no lesson waits on the compiler."""

import logging
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

# Each step imports what it needs itself, so that importing this module stays quick.
STEPS: list[Callable[[], object]] = []

HEAD_START_SECONDS = 1.5  # the home page has the processor to itself for this long
NOTICE = "Compiling the models, on the first start only. A lesson may take a moment to appear."

_working = threading.Event()


def busy() -> bool:
    return _working.is_set()


def run_steps() -> None:
    _working.set()
    for step in STEPS:
        try:
            step()
        except Exception:  # the page that needs this step will meet the error and say so
            logging.getLogger(__name__).exception("A warm-up step failed")
    _working.clear()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    def warm_up() -> None:
        time.sleep(HEAD_START_SECONDS)
        run_steps()

    threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
    yield
