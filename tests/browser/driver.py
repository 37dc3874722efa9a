"""Start a real server and drive Chromium against it."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)

_SETTLED = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const quiet = all('[data-test-script-state="notRunning"] h1').length
        && !all('[data-stale="true"], [data-testid="stSkeleton"]').length
        && all('[data-testid^="stBidiComponent"]').every(part => part.shadowRoot || part.firstChild)
        && !all('.chart[aria-busy="true"]').some(chart => chart.checkVisibility());
    window.quietSince = quiet ? window.quietSince || performance.now() : 0;
    return quiet && performance.now() - window.quietSince > 300;
}"""


@contextmanager
def serve(command=(sys.executable, "-m", "fm_app.launcher"), cwd=ROOT, env=None):
    """Yield the address of a fresh server."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arguments = [*command, "--no-browser", "--port", str(port)]
    process = subprocess.Popen(arguments, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None and time.monotonic() < deadline, "No server came up"
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        yield browser
        browser.close()


def settle(tab):
    """Wait until the script has ended and every chart is drawn."""
    tab.evaluate("window.quietSince = 0")
    tab.wait_for_function(_SETTLED, polling=50, timeout=120_000)
    return tab


def visit(tab, address):
    tab.goto(address)
    return settle(tab)


def problems(tab):
    """The text of every error on the page, broken equations included."""
    errors = '[data-testid="stException"], [data-testid="stAlertContentError"], .katex-error'
    return tab.locator(errors).all_inner_texts()
