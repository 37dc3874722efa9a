"""The app's process, for the benchmarks that start one."""

import time

import psutil

from fm_app.warmup import HEAD_START_SECONDS


def the_server() -> psutil.Process:
    return next(child for child in psutil.Process().children() if "--port" in child.cmdline())


def wait_for_warm_up(server: psutil.Process) -> None:
    time.sleep(HEAD_START_SECONDS)
    while server.cpu_percent(2) > 20:
        pass
