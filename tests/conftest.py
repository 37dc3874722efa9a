"""Fixtures for tests in a real browser. Each worker has one server."""

import os

import pytest


@pytest.fixture(scope="session")
def server():
    from tests.browser import driver

    with driver.serve() as url:
        yield url


# Playwright keeps an event loop running while it is open, which would break other modules' tests.
@pytest.fixture(scope="module")
def browser():
    from tests.browser import driver

    if not driver.CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium on PATH")
    with driver.chromium() as running:
        yield running


@pytest.fixture
def new_tab(browser):
    """Opens a new visitor's tab on a server: `new_tab(url, color_scheme="dark")`."""
    from tests.browser import driver

    contexts = []

    def open_tab(url, **options):
        contexts.append(browser.new_context(base_url=url, **{"viewport": driver.LAPTOP} | options))
        return contexts[-1].new_page()

    yield open_tab
    for context in contexts:
        context.close()


@pytest.fixture
def tab(new_tab, server):
    return new_tab(server)
