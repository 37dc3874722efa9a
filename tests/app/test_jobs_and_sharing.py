import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from fm_app import escape, jobs
from fm_app.jobs import Job, Runner
from fm_app.shared import shared
from fm_core.errors import DataError


def endless(job):
    for _ in range(2000):
        job.report(0.5)
        threading.Event().wait(0.005)


def test_jobs_queue_and_a_visitor_has_one():
    runner, first, second, third = Runner(1), Job("a"), Job("b"), Job("c")
    runner.submit("Al", first, endless)
    runner.submit("Bo", second, lambda job: 42)
    assert second.status == "queued" and runner.place_in_queue(second) >= 1
    runner.submit("Al", third, lambda job: 7)
    assert third.ended.wait(5)
    assert (first.status, second.result, third.result) == ("cancelled", 42, 7)


def test_ten_closed_tabs_leave_no_job(monkeypatch):
    monkeypatch.setattr(jobs, "GRACE_SECONDS", 0.05)
    runner, left = Runner(2), [Job("a", visitor_is_here=lambda: False) for _ in range(10)]
    for visitor, job in enumerate(left):
        runner.submit(str(visitor), job, endless)
    assert all(job.ended.wait(5) and job.status == "cancelled" for job in left)


@pytest.mark.parametrize("error, shown", [(DataError("Why"), "Why"), (KeyError(), jobs.APOLOGY)])
def test_a_failed_job_has_a_message(error, shown):
    def work(job):
        raise error

    job = Job("a")
    job.run(work)
    assert (job.status, job.error) == ("failed", shown)


def test_shared_results_are_computed_once_bounded_and_protected():
    calls = []

    @shared(max_entries=1)
    def compute(n):
        calls.append(n)
        threading.Event().wait(0.05)
        return np.zeros(n), pd.DataFrame({"a": [n]})

    with ThreadPoolExecutor(4) as pool:
        array, table = list(pool.map(compute, [1] * 4))[0]
    table.loc[0, "a"] = 9
    assert compute(1)[1].loc[0, "a"] == 1 and not array.flags.writeable
    compute(2), compute(1)
    assert calls == [1, 2, 1]


def test_a_download_holds_no_formula():
    table = pd.DataFrame({"=a": ["=1+1", "@x", "-3", "é"], "b": [-1, 2, 3, 4]}, index=[3, 3, 1, 0])
    lines = escape.csv(table).decode("utf-8-sig").splitlines()
    assert lines == ["'=a,b", "'=1+1,-1", "'@x,2", "-3,3", "é,4"]
