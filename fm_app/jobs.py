"""Long runs in background threads: a few at a time, the rest in a queue. No Streamlit here."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Literal

from fm_core.errors import DataError

Status = Literal["queued", "running", "done", "failed", "cancelled"]

APOLOGY = "Sorry, something went wrong here. Try Reset. The details are in the server's log."
GRACE_SECONDS = 3.0  # a visitor whose connection drops for less than this keeps the job


class Cancelled(BaseException):  # not an Exception, so that no handler in the work swallows it
    """Raised by `Job.report` to unwind the work."""


@dataclass(eq=False)
class Job:
    label: str
    settings: Any = None
    visitor_is_here: Callable[[], bool] = lambda: True
    status: Status = "queued"
    fraction: float = 0.0
    text: str = ""
    partial: Any = None
    result: Any = None
    error: str = ""
    reports: int = 0
    ended: threading.Event = field(default_factory=threading.Event)
    _last_seen: float = field(default_factory=time.monotonic)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")

    def report(self, fraction: float, text: str = "", partial: Any = None) -> None:
        """For the work to call often: this is also where it stops when cancelled.

        The page reads `partial` from another thread, so pass a copy.
        """
        self._check()
        self.fraction, self.text = min(max(float(fraction), 0.0), 1.0), text
        if partial is not None:
            self.partial = partial
        self.reports += 1

    def cancel(self) -> None:
        self._move_to("cancelled")

    def _move_to(self, status: Status) -> None:
        with self._lock:
            if self.active:
                self.status = status

    def _check(self) -> None:
        if self.visitor_is_here():
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > GRACE_SECONDS:
            self.cancel()
        if not self.active:
            raise Cancelled

    def run(self, work: Callable[["Job"], Any]) -> None:
        try:
            self._check()
            self._move_to("running")
            self.result = work(self)
            self._move_to("done")
        except Cancelled:
            self.cancel()
        except DataError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("The job %r failed", self.label)
            self.error = APOLOGY
        finally:
            self._move_to("failed")
            self.ended.set()


class Runner:
    def __init__(self, at_once: int) -> None:
        self._pool = ThreadPoolExecutor(at_once, thread_name_prefix="job")
        self._lock = threading.Lock()
        self._latest: dict[str, Job] = {}  # by visitor, in order of arrival

    def submit(self, visitor: str, job: Job, work: Callable[[Job], Any]) -> None:
        """Queue the job in place of the one that this visitor had going."""
        with self._lock:
            if earlier := self._latest.pop(visitor, None):
                earlier.cancel()
            self._latest[visitor] = job
        self._pool.submit(self._run, visitor, job, work)

    def _run(self, visitor: str, job: Job, work: Callable[[Job], Any]) -> None:
        job.run(work)
        with self._lock:
            if self._latest.get(visitor) is job:
                del self._latest[visitor]

    def active(self) -> list[Job]:
        with self._lock:
            return [job for job in self._latest.values() if job.active]

    def place_in_queue(self, job: Job) -> int:
        """1 for the job that starts next, and 0 for one that is not waiting."""
        waiting = [other for other in self.active() if other.status == "queued"]
        return waiting.index(job) + 1 if job in waiting else 0


RUNNER = Runner(at_once=2)
